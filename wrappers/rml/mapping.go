package rml

import (
	"slices"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/rml/sources"
)

// Mapping is a set of triples maps. It does not change, and is safe for concurrent use.
type Mapping struct {
	maps []*triplesMap
	// computed and unstable are the places of all calls, and of those whose results differ from run to run.
	computed, unstable []diag.Position
}

// Computed returns the places where the mapping has a function, an expression or a condition.
func (m *Mapping) Computed() []diag.Position { return m.computed }

// Unstable returns the places where the mapping calls a function whose results differ from run to run.
func (m *Mapping) Unstable() []diag.Position { return m.unstable }

// Source is what a logical source reads. A member's mapping may leave the path empty.
type Source struct {
	// Path is the file name or address as written.
	Path string
	// Root is the directory that a relative Path starts from, if the mapping gives one. "." is the working directory.
	Root string
	// InMappingDirectory says that a relative Path starts from the directory of the mapping file.
	InMappingDirectory bool
	// MediaType is the format that is expected.
	MediaType string
	// Position is where the mapping names the source.
	Position diag.Position
}

// document is a source together with the way to read it. One pass serves all logical sources over a document.
type document struct {
	Source
	format                sources.Format
	encoding, compression string
}

// logicalSource is an iteration over a document. Expressions refer to references by their index here.
type logicalSource struct {
	document   *document
	iterator   string
	compiled   sources.Path
	nulls      []string
	notation   notation
	position   diag.Position
	references []string
	paths      []sources.Path
	// places holds where each reference is first written.
	places []diag.Position
}

type triplesMap struct {
	source  *logicalSource
	base    string
	subject *termMap
	graphs  []*termMap
	// rules are the predicate-object maps, and one more for the classes.
	rules []*rule
}

type rule struct {
	predicates, objects, graphs []*termMap
	joins                       []*join
}

// join is a referencing object map. Without conditions, the parent's subject comes from the child's own row.
type join struct {
	parent                *triplesMap
	childKeys, parentKeys []*termMap
}

// Predicates returns the predicates that the mapping names. Complete says that it can give no others.
func (m *Mapping) Predicates() (predicates []rdf.Term, complete bool) {
	complete = true
	for _, triples := range m.maps {
		for _, rule := range triples.rules {
			predicates = appendConstants(predicates, rule.predicates)
			complete = complete && allConstant(rule.predicates)
		}
	}
	return predicates, complete
}

// PredicateIRIs returns the IRIs of the predicates that the mapping names. The nil Mapping has none.
func (m *Mapping) PredicateIRIs() (iris []string) {
	if m == nil {
		return nil
	}
	predicates, _ := m.Predicates()
	for _, predicate := range predicates {
		iris = append(iris, predicate.Value())
	}
	return iris
}

// Classes returns the objects of rdf:type that the mapping names. Complete says that it can give no others.
func (m *Mapping) Classes() (classes []rdf.Term, complete bool) {
	complete = true
	for _, triples := range m.maps {
		for _, rule := range triples.rules {
			if rule.canGive([]rdf.Term{rdf.IRI(rdf.RDFType)}) {
				classes = appendConstants(classes, rule.objects)
				complete = complete && allConstant(rule.objects) && len(rule.joins) == 0
			}
		}
	}
	return classes, complete
}

// MayMatch returns false only if the mapping can give no triple that matches the pattern.
func (m *Mapping) MayMatch(pattern rdf.Triple) bool {
	if !pattern.Predicate.IsIRI() {
		return true
	}
	if predicates, complete := m.Predicates(); complete && !slices.Contains(predicates, pattern.Predicate) {
		return false
	}
	if pattern.Predicate.Value() != rdf.RDFType || !pattern.Object.IsIRI() {
		return true
	}
	classes, complete := m.Classes()
	return !complete || slices.Contains(classes, pattern.Object)
}

// Sources returns what the mapping reads to give the predicates, or to give everything if they are nil.
func (m *Mapping) Sources(predicates []rdf.Term) (read []Source) {
	for _, pass := range m.plan(predicates) {
		if !slices.Contains(read, pass.document.Source) {
			read = append(read, pass.document.Source)
		}
	}
	return read
}

// MediaTypes returns the formats that the mapping's sources are expected in, for an Accept header.
func (m *Mapping) MediaTypes() []string {
	var types []string
	for _, triples := range m.maps {
		if mediaType := triples.source.document.MediaType; !slices.Contains(types, mediaType) {
			types = append(types, mediaType)
		}
	}
	return types
}

func (r *rule) canGive(predicates []rdf.Term) bool {
	return slices.ContainsFunc(r.predicates, func(m *termMap) bool {
		return m.constant.IsZero() || slices.Contains(predicates, m.constant)
	})
}

func appendConstants(terms []rdf.Term, maps []*termMap) []rdf.Term {
	for _, m := range maps {
		if !m.constant.IsZero() && !slices.Contains(terms, m.constant) {
			terms = append(terms, m.constant)
		}
	}
	return terms
}

func allConstant(maps []*termMap) bool {
	return !slices.ContainsFunc(maps, func(m *termMap) bool { return m.constant.IsZero() })
}
