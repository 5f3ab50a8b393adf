package vocabmap

import (
	"fmt"
	"iter"
	"slices"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/vocab"
)

// Mapping is a set of rules from local IRIs to global ones. It is safe for concurrent use.
type Mapping struct {
	// entities holds the owl:sameAs rules, and terms all others.
	entities, terms relation
}

// relation holds rules in both directions, in the order of the file.
type relation struct {
	globals, locals map[rdf.Term][]rdf.Term
	targets         []rdf.Term
}

// Read collects the rules among the statements that a parser emits, and ignores the other statements.
// It returns the parser's error unchanged.
func Read(parse func(emit func(rdf.Quad) error) error) (*Mapping, error) {
	m := &Mapping{}
	var unions []rdf.Triple
	first, rest := map[rdf.Term]rdf.Term{}, map[rdf.Term]rdf.Term{}
	err := parse(func(q rdf.Quad) error {
		switch q.Predicate.Value() {
		case vocab.OWLSameAs:
			m.entities.add(q.Subject, q.Object)
		case vocab.OWLEquivalentClass, vocab.OWLEquivalentProperty, vocab.RDFSSubClassOf, vocab.RDFSSubPropertyOf:
			m.terms.add(q.Subject, q.Object)
		case vocab.OWLUnionOf:
			unions = append(unions, q.Triple)
		case rdf.RDFFirst:
			first[q.Subject] = q.Object
		case rdf.RDFRest:
			rest[q.Subject] = q.Object
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, union := range unions {
		for cell, length := union.Object, 0; cell != rdf.IRI(rdf.RDFNil); cell, length = rest[cell], length+1 {
			if first[cell].IsZero() || length > len(first) {
				return nil, fmt.Errorf("the owl:unionOf of %s is not a list; write the local classes in parentheses, as ( … )", union.Subject)
			}
			m.terms.add(first[cell], union.Subject)
		}
	}
	return m, nil
}

// IsEmpty reports whether the mapping has no rule.
func (m *Mapping) IsEmpty() bool { return len(m.entities.targets)+len(m.terms.targets) == 0 }

// add skips statements about blank nodes, such as an ontology's restrictions, and about literals.
func (r *relation) add(local, global rdf.Term) {
	if !local.IsIRI() || !global.IsIRI() || slices.Contains(r.globals[local], global) {
		return
	}
	if r.globals == nil {
		r.globals, r.locals = map[rdf.Term][]rdf.Term{}, map[rdf.Term][]rdf.Term{}
	}
	if r.locals[global] == nil {
		r.targets = append(r.targets, global)
	}
	r.globals[local] = append(r.globals[local], global)
	r.locals[global] = append(r.locals[global], local)
}

func (r *relation) up(local rdf.Term) []rdf.Term {
	if globals := r.globals[local]; globals != nil {
		return globals
	}
	return []rdf.Term{local}
}

// down is the inverse of up. It includes the global term itself, unless a rule maps that away.
func (r *relation) down(global rdf.Term) []rdf.Term {
	if r.globals[global] != nil {
		return r.locals[global]
	}
	return append(slices.Clip(r.locals[global]), global)
}

// position is a place in a quad. The first three index rdf.Triple.Terms.
type position int

const (
	subject position = iota
	predicate
	object
	graphName
)

// up returns the global terms that a local term at a position stands for. The caller must not change them.
func (m *Mapping) up(at position, local rdf.Term) []rdf.Term {
	switch at {
	case subject:
		return m.entities.up(local)
	case predicate:
		return m.terms.up(local)
	case object:
		return through(m.entities.up(local), m.terms.up)
	}
	return []rdf.Term{local}
}

// down is the inverse of up.
func (m *Mapping) down(at position, global rdf.Term) []rdf.Term {
	switch at {
	case subject:
		return m.entities.down(global)
	case predicate:
		return m.terms.down(global)
	case object:
		return through(m.terms.down(global), m.entities.down)
	}
	return []rdf.Term{global}
}

// Globals yields the triples that a local one stands for.
func (m *Mapping) Globals(local rdf.Triple) iter.Seq[rdf.Triple] { return translations(local, m.up) }

// Locals yields the local spellings of a triple pattern.
func (m *Mapping) Locals(global rdf.Triple) iter.Seq[rdf.Triple] { return translations(global, m.down) }

func translations(t rdf.Triple, step func(position, rdf.Term) []rdf.Term) iter.Seq[rdf.Triple] {
	choices := [][]rdf.Term{step(subject, t.Subject), step(predicate, t.Predicate), step(object, t.Object)}
	return func(yield func(rdf.Triple) bool) {
		for terms := range combinations(choices) {
			if !yield(rdf.Triple{Subject: terms[subject], Predicate: terms[predicate], Object: terms[object]}) {
				return
			}
		}
	}
}

// isTarget reports whether a rule leads to the term. Any other term has at most one local spelling: itself.
func (m *Mapping) isTarget(global rdf.Term) bool {
	return m.entities.locals[global] != nil || m.terms.locals[global] != nil
}

// isSource reports whether a rule replaces the term.
func (m *Mapping) isSource(local rdf.Term) bool {
	return m.entities.globals[local] != nil || m.terms.globals[local] != nil
}

// through returns the set of all that step gives for the terms.
func through(terms []rdf.Term, step func(rdf.Term) []rdf.Term) (all []rdf.Term) {
	if len(terms) == 1 {
		return step(terms[0])
	}
	seen := map[rdf.Term]bool{}
	for _, term := range terms {
		for _, next := range step(term) {
			if !seen[next] {
				seen[next] = true
				all = append(all, next)
			}
		}
	}
	return all
}

// combinations yields every way to pick one element from each list. It reuses the slice that it yields.
func combinations[T any](lists [][]T) iter.Seq[[]T] {
	return func(yield func([]T) bool) { pick(lists, make([]T, 0, len(lists)), yield) }
}

func pick[T any](lists [][]T, picked []T, yield func([]T) bool) bool {
	if len(lists) == 0 {
		return yield(picked)
	}
	for _, element := range lists[0] {
		if !pick(lists[1:], append(picked, element), yield) {
			return false
		}
	}
	return true
}
