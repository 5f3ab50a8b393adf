package rml

import (
	"fmt"

	"github.com/fedquery/fedquery/internal/outline"
	"github.com/fedquery/fedquery/rdf"
)

// Statistics is what a database adds to a mapping.
type Statistics interface {
	// Rows estimates the size of a source, or returns 0.
	Rows(source *LogicalSource) int64
	// Datatype returns the natural datatype of a reference, or "".
	Datatype(source *LogicalSource, reference string) string
}

// Outline returns the kinds of triple that rules give, with a shape for each subject map. Statistics may be nil.
func Outline(rules []Rule, statistics Statistics) *outline.Outline {
	all, shapes := &outline.Outline{}, map[string]*outline.Shape{}
	for _, r := range rules {
		key := r.Subject.key(r.Source)
		if shapes[key] == nil {
			shapes[key] = &outline.Shape{Prefix: r.Subject.prefix()}
			all.Shapes = append(all.Shapes, shapes[key])
			if statistics != nil && r.Subject.Constant.IsZero() {
				shapes[key].Count = statistics.Rows(r.Source)
			}
		}
		predicate := r.Predicate.Constant
		all.Open = all.Open || predicate.IsZero() || predicate.Value() == rdf.RDFType && r.Object.Constant.IsZero()
		if !predicate.IsZero() {
			shapes[key].Properties = append(shapes[key].Properties, outline.Property{
				Predicate: predicate.Value(), Constant: r.Object.Constant, Prefix: r.Object.prefix(),
				Datatype: r.datatype(statistics),
			})
		}
	}
	return all
}

// key is the same for term maps that give the same terms.
func (m *TermMap) key(source *LogicalSource) string {
	return fmt.Sprintf("%p %v %q %q %d", source, m.Constant, m.Texts, m.References, m.ID)
}

// prefix returns the fixed start of the map's IRIs, or "".
func (m *TermMap) prefix() string {
	if m.Kind != rdf.KindIRI || len(m.Texts) == 0 || !hasScheme(m.Texts[0]) {
		return ""
	}
	return m.Texts[0]
}

// datatype returns that of the rule's objects, or "" if they are no literals or the data decides.
func (r Rule) datatype(statistics Statistics) string {
	switch m := r.Object; {
	case m.Kind != rdf.KindLiteral || m.Computed || !m.Constant.IsZero():
		return ""
	case m.Language != nil:
		return rdf.RDFNamespace + "langString"
	case m.Datatype != nil:
		return m.Datatype.Constant.Value()
	case m.Texts != nil:
		return rdf.XSDString
	case statistics != nil && len(m.References) == 1:
		return statistics.Datatype(r.Source, m.References[0])
	}
	return ""
}
