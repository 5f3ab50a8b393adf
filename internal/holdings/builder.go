package holdings

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/internal/outline"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/summary"
)

const (
	maxSamples = 3
	// A longer value is running text, of which a sample shows the start.
	maxSampleLength = 80
)

// resources is what is known of a set of IRIs.
type resources struct {
	// seen holds IRIs that are in the set, and namespaces those that its IRIs start with. For subjects, both give
	// the classes.
	seen, namespaces map[string][]string
	summary          *summary.Terms
}

func (r *resources) addIRI(iri string, classes []string) {
	r.seen = addTo(r.seen, iri, classes)
	r.addPrefix(iri, classes)
}

func (r *resources) addPrefix(prefix string, classes []string) {
	if namespace, _ := split(prefix); namespace != "" {
		r.namespaces = addTo(r.namespaces, namespace, classes)
	}
}

func addTo(sets map[string][]string, key string, values []string) map[string][]string {
	if sets == nil {
		sets = map[string][]string{}
	}
	sets[key] = sorted(append(sets[key], values...))
	return sets
}

// split cuts an IRI before its local name.
func split(iri string) (namespace, local string) {
	at := strings.LastIndexAny(iri, "/#:") + 1
	return iri[:at], iri[at:]
}

// builder merges all that is learnt of one member.
type builder struct {
	Member
	classes    map[string]*Class
	predicates map[string]*Predicate
	shapes     []*outline.Shape
	// triples are those that have been read.
	triples []rdf.Triple
}

func (b *builder) rest(on Basis) {
	if !slices.Contains(b.Basis, on) {
		b.Basis = append(b.Basis, on)
	}
}

func (b *builder) class(iri string) *Class {
	if b.classes[iri] == nil {
		b.classes[iri] = &Class{IRI: iri}
	}
	return b.classes[iri]
}

func (b *builder) predicate(iri string) *Predicate {
	if b.predicates[iri] == nil {
		b.predicates[iri] = &Predicate{IRI: iri, Samples: []string{}}
	}
	return b.predicates[iri]
}

// use notes that instances of the classes have a predicate.
func (b *builder) use(predicate string, classes []string) {
	for _, iri := range classes {
		if class := b.class(iri); predicate != rdf.RDFType {
			class.Predicates = append(class.Predicates, predicate)
		}
	}
}

func (b *builder) addOutline(o *outline.Outline, basis Basis) {
	b.rest(basis)
	b.Complete, b.shapes = !o.Open, o.Shapes
	byPrefix := map[string][]string{}
	for _, shape := range o.Shapes {
		if shape.Prefix != "" {
			byPrefix[shape.Prefix] = append(byPrefix[shape.Prefix], shape.Classes()...)
		}
	}
	for _, shape := range o.Shapes {
		classes := shape.Classes()
		b.subjects.addPrefix(shape.Prefix, classes)
		for _, class := range classes {
			b.class(class).Instances += shape.Count
		}
		for _, property := range shape.Properties {
			p := b.predicate(property.Predicate)
			b.use(p.IRI, classes)
			p.Targets = slices.Concat(p.Targets, property.Classes, byPrefix[property.Prefix])
			p.objects.addPrefix(property.Prefix, nil)
			if property.Datatype != "" {
				p.Datatypes = append(p.Datatypes, property.Datatype)
			}
			p.addObject(property.Constant)
		}
	}
}

// maxSummarised is the number of classes at which a summary stops listing them.
const maxSummarised = 10_000

// addSummary takes a summary whose file is damaged for an incomplete one.
func (b *builder) addSummary(s *summary.Member) {
	b.rest(Summary)
	b.Complete = true
	for _, iri := range append(s.Predicates(), summary.AllPredicates) {
		switch triples, _ := s.Of(iri); {
		case triples == nil:
			b.Complete = false
		case iri == summary.AllPredicates:
			b.Triples, b.subjects.summary = triples.Count, &triples.Subjects
		default:
			p := b.predicate(iri)
			p.Triples, p.objects.summary = triples.Count, &triples.Objects
			b.Complete = b.Complete && len(triples.Classes) < maxSummarised
			for class, instances := range triples.Classes {
				b.class(class).Instances = instances
			}
		}
	}
}

func (p *Predicate) addObject(object rdf.Term) {
	switch {
	case object.IsIRI():
		p.objects.addIRI(object.Value(), nil)
	case object.IsLiteral():
		p.Datatypes = append(p.Datatypes, object.Datatype())
		if text := []rune(object.Value()); len(text) > maxSampleLength {
			object = rdf.String(string(text[:maxSampleLength]) + "…")
		}
	default:
		return
	}
	if len(p.Samples) < maxSamples && sparql.Printable(object) && len(object.Value()) <= 4*(maxSampleLength+1) {
		if text := sparql.PrintExpr(&algebra.Term{Term: object}, nil); !slices.Contains(p.Samples, text) {
			p.Samples = append(p.Samples, text)
		}
	}
}

// addTriples notes triples that have been read.
func (b *builder) addTriples(triples []rdf.Triple) {
	for _, t := range triples {
		if t.Predicate.IsIRI() {
			b.predicate(t.Predicate.Value()).addObject(t.Object)
			b.triples = append(b.triples, t)
		}
		if isTyping(t) {
			b.class(t.Object.Value())
		}
	}
}

func isTyping(t rdf.Triple) bool { return t.Predicate.Value() == rdf.RDFType && t.Object.IsIRI() }

// countTriples takes the triples that have been read for all that there are.
func (b *builder) countTriples() {
	b.rest(Data)
	b.Complete, b.Triples = true, int64(len(b.triples))
	for _, t := range b.triples {
		b.predicate(t.Predicate.Value()).Triples++
		if isTyping(t) {
			b.class(t.Object.Value()).Instances++
		}
	}
}

// member returns the result. It works out which classes go with which predicates in the triples that have been read.
func (b *builder) member() *Member {
	types := map[rdf.Term][]string{}
	for _, t := range b.triples {
		if isTyping(t) && !slices.Contains(types[t.Subject], t.Object.Value()) {
			types[t.Subject] = append(types[t.Subject], t.Object.Value())
		}
	}
	for _, t := range b.triples {
		p := b.predicate(t.Predicate.Value())
		b.use(p.IRI, types[t.Subject])
		p.Targets = append(p.Targets, types[t.Object]...)
		if t.Subject.IsIRI() {
			b.subjects.addIRI(t.Subject.Value(), types[t.Subject])
		}
	}
	m := b.Member
	m.Classes, m.Predicates = b.sortedClasses(), b.sortedPredicates()
	for _, class := range m.Classes {
		class.Predicates = slices.Clone(sorted(class.Predicates))
	}
	for _, p := range m.Predicates {
		p.Datatypes, p.Targets = slices.Clone(sorted(p.Datatypes)), slices.Clone(sorted(p.Targets))
	}
	return &m
}

func (b *builder) sortedClasses() []*Class {
	return largestFirst(b.classes, func(c *Class) int64 { return c.Instances })
}

func (b *builder) sortedPredicates() []*Predicate {
	return largestFirst(b.predicates, func(p *Predicate) int64 { return p.Triples })
}

func largestFirst[T any](byIRI map[string]T, size func(T) int64) []T {
	all := make([]T, 0, len(byIRI))
	for _, iri := range slices.Sorted(maps.Keys(byIRI)) {
		all = append(all, byIRI[iri])
	}
	slices.SortStableFunc(all, func(a, b T) int { return cmp.Compare(size(b), size(a)) })
	return all
}
