package lpg

import (
	"slices"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// NameKind says what a name in a database is the name of.
type NameKind int

// The kinds of name.
const (
	Label NameKind = iota
	Type
	Property
)

// Schema lists the names that a database has, by NameKind.
type Schema [Property + 1][]string

// Has reports whether the database has a name.
func (s *Schema) Has(kind NameKind, name string) bool { return slices.Contains(s[kind], name) }

func (m *Mapping) naming(kind NameKind) naming {
	return [...]naming{Label: m.labels, Type: m.types, Property: m.properties}[kind]
}

// Unknown is a predicate or a label of a pattern that stands for no name in the database.
type Unknown struct {
	Term    rdf.Term
	IsLabel bool
}

// Unknowns returns those of a pattern. Has tells which names the database has.
func (m *Mapping) Unknowns(op algebra.Op, has func(NameKind, string) bool) (unknowns []Unknown) {
	isKnown := func(kind NameKind, term rdf.Term) bool {
		return slices.ContainsFunc(m.naming(kind).namesOf(term), func(name string) bool { return has(kind, name) })
	}
	var check func(rdf.Triple)
	check = func(t rdf.Triple) {
		if t.Object.IsTriple() {
			check(t.Object.Triple())
		}
		switch p := t.Predicate; {
		case !p.IsIRI() || p.Value() == rdf.RDFReifies || isKnown(Type, p) || isKnown(Property, p):
		case p != m.labelPredicate:
			unknowns = append(unknowns, Unknown{Term: p})
		case (t.Object.IsIRI() || t.Object.IsLiteral()) && !isKnown(Label, t.Object):
			unknowns = append(unknowns, Unknown{Term: t.Object, IsLabel: true})
		}
	}
	for part := range algebra.All(op) {
		if bgp, ok := part.(*algebra.BGP); ok {
			for _, triple := range bgp.Patterns {
				check(triple)
			}
		}
	}
	return unknowns
}

// Nearest returns the label or predicate of a database that is spelled most like an unknown one, or "".
func (m *Mapping) Nearest(unknown Unknown, schema *Schema) string {
	kinds, candidates := []NameKind{Type, Property}, []string{m.labelPredicate.String()}
	if unknown.IsLabel {
		kinds, candidates = []NameKind{Label}, nil
	}
	for _, kind := range kinds {
		for _, name := range schema[kind] {
			if term := m.naming(kind).termOf(name); !term.IsZero() {
				candidates = append(candidates, term.String())
			}
		}
	}
	return diag.Nearest(unknown.Term.String(), candidates)
}
