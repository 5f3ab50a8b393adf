package graphql

import (
	"context"
	"slices"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// matcher finds the solutions of a run's patterns in its fragment.
type matcher struct {
	*run
	// slots numbers the variables, and bound holds their values so far.
	slots map[rdf.Term]int
	bound []rdf.Term
	// allowed holds the values that the keys have for a slot, or nil if it is not a key's.
	allowed []map[rdf.Term]bool
	// keysByFirst holds the keys by their first term.
	keysByFirst map[rdf.Term][][]rdf.Term
	row         []rdf.Term
	steps       int
}

func newMatcher(r *run) *matcher {
	vars := algebra.TripleVars(r.order...).With(r.Vars...).With(r.keyVars...)
	m := &matcher{
		run: r, slots: map[rdf.Term]int{}, bound: make([]rdf.Term, len(vars)), allowed: make([]map[rdf.Term]bool, len(vars)),
		keysByFirst: map[rdf.Term][][]rdf.Term{}, row: make([]rdf.Term, len(r.Vars)),
	}
	for i, name := range vars {
		m.slots[rdf.Variable(name)] = i
	}
	for i, name := range r.keyVars {
		values := map[rdf.Term]bool{}
		for _, key := range r.Keys {
			if values[key[i]] = true; i == 0 {
				m.keysByFirst[key[0]] = append(m.keysByFirst[key[0]], key)
			}
		}
		m.allowed[m.slots[rdf.Variable(name)]] = values
	}
	return m
}

func (m *matcher) matchRoots(ctx context.Context) error {
	for _, o := range m.fragment.roots {
		if err := m.with(m.root.term, o.term, func() error { return m.match(ctx, m.order) }); err != nil {
			return err
		}
	}
	return m.EndResponse()
}

func (m *matcher) value(term rdf.Term) rdf.Term {
	if term.IsVariable() {
		return m.bound[m.slots[term]]
	}
	return term
}

// with calls then if a term of the pattern can have the value, and binds it for that long.
func (m *matcher) with(term, value rdf.Term, then func() error) error {
	if known := m.value(term); known == value {
		return then()
	} else if !known.IsZero() {
		return nil
	}
	slot := m.slots[term]
	if m.allowed[slot] != nil && !m.allowed[slot][value] {
		return nil
	}
	m.bound[slot] = value
	err := then()
	m.bound[slot] = rdf.Term{}
	return err
}

func (m *matcher) match(ctx context.Context, patterns []rdf.Triple) error {
	if m.steps++; m.steps%1024 == 0 && ctx.Err() != nil {
		return ctx.Err()
	}
	if len(patterns) == 0 {
		return m.emit()
	}
	pattern := patterns[0]
	o := m.fragment.objects[m.value(pattern.Subject)]
	if o == nil {
		return nil
	}
	rest := func() error { return m.match(ctx, patterns[1:]) }
	try := func(predicate rdf.Term, values []rdf.Term) error {
		return m.with(pattern.Predicate, predicate, func() error {
			for _, value := range values {
				if err := m.with(pattern.Object, value, rest); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err := try(rdf.IRI(rdf.RDFType), o.of.classes); err != nil {
		return err
	}
	for _, f := range o.of.fields {
		for _, predicate := range f.predicates {
			if err := try(predicate, o.values[f]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *matcher) emit() error {
	of := func(name string) rdf.Term { return m.value(rdf.Variable(name)) }
	if len(m.keyVars) > 1 && !slices.ContainsFunc(m.keysByFirst[of(m.keyVars[0])], func(key []rdf.Term) bool {
		return slices.EqualFunc(key, m.keyVars, func(term rdf.Term, name string) bool { return term == of(name) })
	}) {
		return nil
	}
	if m.leaders != nil {
		m.leaders.note(of(m.leaders.Var))
	}
	for i, name := range m.Vars {
		m.row[i] = of(name)
		if o := m.fragment.objects[m.row[i]]; o != nil {
			m.Places.remember(o.place)
		}
	}
	return m.Row(m.row)
}
