package lpg

import (
	"slices"

	"github.com/fedquery/fedquery/internal/outline"
	"github.com/fedquery/fedquery/rdf"
)

// Outline returns a shape for each label, and one with all predicates: a schema does not say which nodes have which.
func (m *Mapping) Outline(schema *Schema) *outline.Outline {
	all, rest := &outline.Outline{}, &outline.Shape{}
	for _, label := range schema[Label] {
		term := m.labels.termOf(label)
		if term.IsZero() {
			continue
		}
		shape := &outline.Shape{
			Prefix: m.idPrefix, Properties: []outline.Property{{Predicate: m.labelPredicate.Value(), Constant: term}},
		}
		if i := slices.IndexFunc(m.keys, func(key NodeKey) bool { return key.Label == label }); i >= 0 {
			shape.Prefix = m.keys[i].Prefix
		}
		all.Shapes = append(all.Shapes, shape)
	}
	for _, kind := range []NameKind{Type, Property} {
		for _, name := range schema[kind] {
			if term := m.naming(kind).termOf(name); term.IsIRI() {
				rest.Properties = append(rest.Properties, outline.Property{Predicate: term.Value()})
			}
		}
	}
	if len(schema[Type]) > 0 {
		rest.Properties = append(rest.Properties, outline.Property{Predicate: rdf.RDFReifies})
	}
	all.Shapes = append(all.Shapes, rest)
	return all
}
