package graphql

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/rdf"
)

// start turns the keys into the first tasks.
func (r *run) start() error {
	var tasks taskSet
	var crawled []*objectType
	for _, route := range r.routes {
		again, selected := r.rootSelection([]*objectType{route.target})[0], r.selectionFor(route)
		var calls []*call
		for _, key := range r.Keys {
			subject := r.valueOf(r.root.term, key)
			if t, _, _ := r.view.identify(subject); t != route.target && !subject.IsVariable() {
				continue
			}
			if at := r.Places.find(subject); at != nil {
				r.sendsKeys = r.sendsKeys || r.view.lookup(at) != nil
				if err := r.view.askAgain(&tasks, at, "key", again); err != nil {
					return err
				}
				continue
			}
			switch {
			case route.way == unreachable:
				return fmt.Errorf("%w: %w", ErrUnreachable, r.advice(route.target))
			case route.entry == nil && !slices.Contains(crawled, route.target):
				crawled = append(crawled, route.target)
			case route.entry != nil:
				calls = append(calls, r.callsFor(route, key)...)
			}
		}
		for _, c := range batched(calls, route.given) {
			r.doubt(route)
			r.sendsKeys = r.sendsKeys || slices.ContainsFunc(route.given, func(g given) bool { return r.isKey(g.term) })
			if r.leaders != nil {
				c.arguments = append(c.arguments, r.ordering.by)
			}
			for _, c := range c.variants() {
				tasks.add(c.name(), func() *task { return &task{pick: &pick{c, selected}} })
			}
		}
	}
	r.crawl = r.newCrawl(crawled)
	r.next = append(tasks.take(), r.beginnings(r.crawl)...)
	if len(r.keyVars) == 0 && len(r.next) == 1 && r.next[0].wanted == nil && r.next[0].field.isPaged() {
		r.next[0].page.most = r.firstPageSize()
	}
	return nil
}

// firstPageSize returns how many objects are likely to be enough, or 0. A sorted page has some more, for ties.
func (r *run) firstPageSize() int {
	const spare, tooMany = 10, 1 << 20
	if r.leaders != nil {
		return int(min(r.leaders.Limit, tooMany)) + spare
	}
	if r.ordering != nil {
		return 0
	}
	return int(min(r.Wanted, tooMany))
}

// doubt warns of an entry that is used for want of a complete one.
func (r *run) doubt(route route) {
	if f := route.entry.field; route.way == byGuess {
		r.warnOnce(false, fmt.Sprintf("%v is the only way to these objects of %s, and may not give all that have the values of its "+
			"arguments; if it does, add fq:completeField %q to the mapping configuration", f, route.target.name, f))
	}
}

// valueOf returns what a key binds a term of the pattern to, or else the term.
func (p *Plan) valueOf(term rdf.Term, key []rdf.Term) rdf.Term {
	if p.isKey(term) {
		return key[slices.Index(p.keyVars, term.Value())]
	}
	return term
}

// selectionFor selects for all types whose routes start with the same field, so that equal calls can be one.
func (p *Plan) selectionFor(route route) selection {
	var types []*objectType
	for _, other := range p.routes {
		if route.entry != nil && other.entry != nil && other.entry.field == route.entry.field {
			types = append(types, other.target)
		}
	}
	if route.entry != nil && route.entry.wrapped != nil {
		items := route.entry.wrapped
		return selection{{of: items.owner, picks: []*pick{{&call{field: items}, p.rootSelection(types)}}}}
	}
	return p.rootSelection(types)
}

// beginnings returns the first tasks of a crawl.
func (p *Plan) beginnings(c *crawl) []*task {
	var tasks taskSet
	for _, e := range p.view.entries {
		if !c.startsAt(e) {
			continue
		}
		for _, variant := range (&call{field: e.field}).variants() {
			t := tasks.add(variant.name(), func() *task { return &task{pick: &pick{call: variant}} })
			t.sub = append(t.sub, p.visit(e.target, nil, c, nil))
		}
	}
	return tasks.take()
}

// Explain returns the first query of a run, as it would be for one key.
func (p *Plan) Explain() string {
	var tasks taskSet
	var notes []string
	var crawled []*objectType
	for _, route := range p.routes {
		if p.isKey(p.root.term) && route.way != byLookup {
			notes = append(notes, "# an object of "+route.target.name+" that an earlier reply gave is asked for where it stood")
		}
		if route.entry == nil && route.way != unreachable {
			crawled = append(crawled, route.target)
		} else if route.entry != nil {
			c := &call{field: route.entry.field}
			for _, g := range route.given {
				a := argument{input: g.input, value: g.term}
				if g.texts != nil {
					a.value = fmt.Sprintf("the filter on %v", g.term)
				}
				c.arguments = append(c.arguments, a)
			}
			if p.ordering != nil {
				by := p.ordering.by
				by.value = "the order: " + by.text
				c.arguments = append(c.arguments, by)
			}
			for _, c := range c.variants() {
				tasks.add(c.name(), func() *task { return &task{pick: &pick{c, p.selectionFor(route)}} })
			}
		}
	}
	all := append(tasks.take(), p.beginnings(p.newCrawl(crawled))...)
	if len(all) == 0 && len(notes) == 0 {
		return "# nothing in the schema matches, so no request is made"
	}
	if len(all) > 0 {
		query := printQuery(all, p.view.config.PageSize)
		lines := []string{query.Text}
		for i := range len(query.Variables) {
			lines = append(lines, fmt.Sprintf("# $v%d is from %v", i, query.Variables[fmt.Sprint("v", i)]))
		}
		notes = append(lines, notes...)
	}
	return strings.Join(notes, "\n")
}
