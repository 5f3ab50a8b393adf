package graphql

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// Plan is how to answer triple patterns with keys for some of their variables.
type Plan struct {
	view *View
	tree
	keyVars []string
	// conditions hold of every solution that is wanted, and the caller tests them. ordering is nil unless sorted.
	conditions []algebra.Expr
	ordering   *ordering
	// routes has one element for each type that the root can have.
	routes []route
}

// route is the way to the objects of one type at the root.
type route struct {
	target *objectType
	way    way
	// entry, unless nil, is called with the value of a term of the pattern for each of the given inputs.
	entry *entry
	given []given
}

// way is a kind of route. Lower ones are better.
type way int

const (
	byLookup    way = iota // a complete entry for a single object
	byFilter               // a complete list, narrowed by arguments
	byCrawl                // all objects of the type
	byGuess                // an entry that may not give all objects with the values of its arguments
	byFreePaths            // the objects that are reached without arguments, which may not be all
	unreachable
)

// Plan returns the plan for patterns that pass [IsTree]. Its error says what to bind if no entry point leads to them.
// Solutions that fail the conditions may be left out.
func (v *View) Plan(patterns []rdf.Triple, keyVars []string, conditions ...algebra.Expr) (*Plan, error) {
	var best *Plan
	for _, t := range trees(patterns) {
		p := &Plan{view: v, tree: t, keyVars: keyVars, conditions: conditions}
		if p.findRoutes(); best == nil || p.worst() < best.worst() {
			best = p
		}
	}
	if best == nil {
		return nil, errors.New("the triple patterns do not make one GraphQL query")
	}
	// A key is most often an object that an earlier request gave, which can be got again where it stood.
	if i := slices.IndexFunc(best.routes, func(r route) bool { return r.way == unreachable }); i >= 0 && !best.isKey(best.root.term) {
		return nil, best.advice(best.routes[i].target)
	}
	return best, nil
}

func (p *Plan) isKey(term rdf.Term) bool {
	return term.IsVariable() && slices.Contains(p.keyVars, term.Value())
}

func (p *Plan) isKnown(term rdf.Term) bool { return !term.IsVariable() || p.isKey(term) }

func (p *Plan) worst() (worst way) {
	for _, r := range p.routes {
		if p.isKey(p.root.term) {
			r.way = min(r.way, byFilter)
		}
		worst = max(worst, r.way)
	}
	return worst
}

func (p *Plan) findRoutes() {
	p.view.inferTypes(p.root)
	types := slices.DeleteFunc(slices.Clone(p.view.types), func(t *objectType) bool { return !p.root.types[t] })
	// A type that nothing leads to has no objects. To ask for nothing but such types is a mistake worth telling.
	if slices.ContainsFunc(types, func(t *objectType) bool { return t.inView }) {
		types = slices.DeleteFunc(types, func(t *objectType) bool { return !t.inView })
	}
	lenient := p.root.namesNoType() && !p.isKey(p.root.term) && slices.ContainsFunc(types, func(t *objectType) bool { return t.free })
	for _, t := range types {
		best := route{target: t, way: unreachable}
		if t.inView && t.behind == nil {
			best.way = byCrawl
		} else if lenient {
			best.way = byFreePaths
		}
		for _, e := range t.entries {
			if r, ok := p.through(e); ok && (best.entry == nil && r.way < best.way || best.entry != nil && r.compare(best) < 0) {
				best = r
			}
		}
		p.routes = append(p.routes, best)
	}
}

func (r route) compare(other route) int {
	return cmp.Or(cmp.Compare(r.way, other.way), r.entry.effort()-other.entry.effort(), len(other.given)-len(r.given))
}

// through returns the route through an entry, if the pattern gives a value to some of its inputs and to all it requires.
func (p *Plan) through(e *entry) (r route, ok bool) {
	r = route{target: e.target, entry: e, way: byGuess}
	if r.given, ok = p.givenTo(e); !ok {
		return r, false
	}
	// A list that may be cut short is no better than a guess while another gives everything.
	listing := e.target.listing
	complete := e.complete || e.list && listsAll(e.field) && !slices.ContainsFunc(e.narrowedBy, func(name string) bool {
		return !slices.ContainsFunc(r.given, func(g given) bool { return g.Name == name })
	})
	if complete && !e.isMany() {
		r.way = byLookup
	} else if complete && (!e.mayBeShort() || listing == nil || listing.mayBeShort()) {
		r.way = byFilter
	}
	return r, len(r.given) > 0
}

// advice says how the objects of a type could be reached.
func (p *Plan) advice(t *objectType) error {
	var remedies []string
	for _, e := range t.entries {
		if e.needsInput() {
			remedies = append(remedies, e.howToBind(p.root.term))
		} else if e.list && t.key != nil {
			remedies = append(remedies, fmt.Sprintf("add fq:completeField %q to the mapping configuration, if that list has them all", e.field))
		}
	}
	if i := slices.IndexFunc(t.incoming, func(f *field) bool { return f.owner.inView && f.owner != t }); i >= 0 {
		remedy := fmt.Sprintf("reach %v as the object of %v", p.root.term, t.incoming[i].predicates[0])
		if t.behind != nil && t.behind.target != t {
			remedy += ", and " + t.behind.howToBind(rdf.Variable(strings.ToLower(t.behind.target.name)))
		}
		remedies = append(remedies, remedy)
	}
	if len(remedies) > 0 {
		return fmt.Errorf("no field of %s is known to list every %s; %s", p.view.query.name, t.name, strings.Join(remedies, ", or "))
	}
	for _, f := range p.view.query.fields {
		for _, a := range f.required() {
			if own := t.scalar(a.Name); slices.Contains(f.targets, t) && (own == nil || !fits(own, a.Type)) {
				return fmt.Errorf("%v needs the argument %s, which a pattern cannot bind, since %s has no field "+
					"%s of the type %s; if it stands for another, "+
					`add fq:argument [ fq:name "%[1]v.%[2]s" ; fq:filters "FIELD" ]`,
					f, a.Name, t.name, a.Name, strings.TrimSuffix(a.Type.String(), "!"))
			}
		}
	}
	return fmt.Errorf("no field of %s leads to the type %s", p.view.query.name, t.name)
}

func (e *entry) howToBind(subject rdf.Term) string {
	var names, patterns []string
	for _, in := range e.inputs {
		if in.required {
			var path []string
			for _, f := range append(slices.Clip(in.via), in.field) {
				path = append(path, f.predicates[0].String())
			}
			variable := in.Name[strings.LastIndex(in.Name, ".")+1:]
			names, patterns = append(names, in.Name), append(patterns, strings.Join(path, "/")+" ?"+variable)
		}
	}
	return fmt.Sprintf("bind the argument %s of %v by giving a value in { %v %s }",
		strings.Join(names, " and "), e.field, subject, strings.Join(patterns, " ; "))
}

// unusedLookup returns an entry such as userByEmail that could save a route its crawl, if only it were known to give
// every match.
func (p *Plan) unusedLookup(r route) *entry {
	for _, e := range r.target.entries {
		if _, usable := p.through(e); usable && r.way == byCrawl && !p.isKey(p.root.term) && !e.isMany() &&
			findsOne(e.field, e.inputs[0].Name) {
			return e
		}
	}
	return nil
}

// caveats says why the plan may miss objects, or cost more than it needs to.
func (p *Plan) caveats() (caveats []string) {
	var unlisted []string
	for _, r := range p.routes {
		if r.way == byFreePaths {
			unlisted = append(unlisted, r.target.name)
		}
		if e := p.unusedLookup(r); e != nil {
			caveats = append(caveats, fmt.Sprintf("all objects of %s are read to find a few; if no two have the "+
				"same %s, add fq:completeField %q to the mapping configuration, and they are looked up",
				r.target.name, e.inputs[0].field.name, e.field))
		}
	}
	if len(unlisted) > 0 {
		caveats = append(caveats, fmt.Sprintf("%v matches only what can be reached without arguments; there may be more objects of %s",
			p.root.term, strings.Join(unlisted, ", ")))
	}
	return caveats
}
