package holdings

import (
	"fmt"
	"slices"
	"strings"
)

// LocalData stands where a member has its service IRI.
const LocalData = "urn:fedquery:local-data"

// Catalog says what members hold. It does not change, and its JSON is that of "fedquery describe".
type Catalog struct {
	Members []*Member `json:"members"`
	Links   []Link    `json:"links"`
}

// Basis is a way in which something was learnt of a member.
type Basis string

// The bases.
const (
	Mapping Basis = "mapping"
	Schema  Basis = "schema"
	Summary Basis = "summary"
	VoID    Basis = "void"
	Counts  Basis = "counts" // the member has counted all its triples
	Data    Basis = "data"   // all its triples have been read
	Sample  Basis = "sample"
)

// Member describes the default graph of a member. A count of 0 means that it is not known.
type Member struct {
	IRI   string  `json:"iri"`
	Kind  string  `json:"kind"`
	Basis []Basis `json:"basis"`
	// Complete says that the member has no other classes and predicates than those listed.
	Complete bool `json:"complete"`
	// Problem says why the member could not be asked.
	Problem    string      `json:"problem,omitempty"`
	Triples    int64       `json:"triples,omitempty"`
	Parameters []Parameter `json:"parameters"`
	// The largest classes and predicates come first.
	Classes    []*Class     `json:"classes"`
	Predicates []*Predicate `json:"predicates"`

	subjects resources
}

// Parameter is an input of a web API.
type Parameter struct {
	Name     string `json:"name"`
	Required bool   `json:"required"`
	Datatype string `json:"datatype,omitempty"`
	// Filled is set if the engine takes the value from the patterns, so that a query needs no PARAMS.
	Filled bool `json:"filled,omitempty"`
}

// Class is an object of rdf:type.
type Class struct {
	IRI       string `json:"iri"`
	Instances int64  `json:"instances,omitempty"`
	// Predicates are those known of its instances.
	Predicates []string `json:"predicates"`
}

// Predicate describes the triples with one predicate.
type Predicate struct {
	IRI     string `json:"iri"`
	Triples int64  `json:"triples,omitempty"`
	// Datatypes and Targets are the known datatypes and classes of the objects.
	Datatypes []string `json:"datatypes"`
	Targets   []string `json:"targets"`
	// Samples are objects, written as in a query.
	Samples []string `json:"samples"`

	objects resources
}

// Terms returns the sorted IRIs of all classes and predicates, and whether there are no others.
func (c *Catalog) Terms() (classes, predicates []string, complete bool) {
	complete = true
	for _, m := range c.Members {
		classes, predicates = append(classes, m.terms(RoleClass)...), append(predicates, m.terms(RolePredicate)...)
		complete = complete && m.Complete
	}
	return sorted(classes), sorted(predicates), complete
}

// Warnings name the members that could not be asked.
func (c *Catalog) Warnings() (warnings []string) {
	for _, m := range c.Members {
		if m.Problem != "" {
			warnings = append(warnings, fmt.Sprintf("<%s> is not fully described: %s", m.IRI, m.Problem))
		}
	}
	return warnings
}

// Search returns the classes, predicates and links in whose IRIs or sample values a text occurs, in any letter case.
// A class that is found brings its predicates. Members that have nothing left are dropped, unless that may be for want
// of knowledge.
func (c *Catalog) Search(text string, prefixes map[string]string) *Catalog {
	if text = strings.ToLower(strings.TrimSpace(text)); text == "" {
		return c
	}
	occurs := func(within string) bool { return strings.Contains(strings.ToLower(within), text) }
	names := func(iri string) bool { return occurs(iri) || occurs(Name(iri, prefixes)) }
	found := &Catalog{Members: []*Member{}, Links: filter(c.Links, func(l Link) bool { return names(l.Predicate) })}
	for _, m := range c.Members {
		part, ofClasses := *m, map[string]bool{}
		part.Classes = filter(m.Classes, func(class *Class) bool { return names(class.IRI) })
		for _, class := range part.Classes {
			for _, predicate := range class.Predicates {
				ofClasses[predicate] = true
			}
		}
		part.Predicates = filter(m.Predicates, func(p *Predicate) bool {
			return ofClasses[p.IRI] || names(p.IRI) || slices.ContainsFunc(p.Samples, occurs)
		})
		if len(part.Classes)+len(part.Predicates) > 0 || !m.Complete {
			found.Members = append(found.Members, &part)
		}
	}
	return found
}

// NeedsParams reports whether every query of the member needs PARAMS.
func (m *Member) NeedsParams() bool {
	return slices.ContainsFunc(m.Parameters, func(p Parameter) bool { return p.Required && !p.Filled })
}

func (m *Member) terms(role Role) (iris []string) {
	if role == RoleClass {
		for _, class := range m.Classes {
			iris = append(iris, class.IRI)
		}
		return iris
	}
	for _, predicate := range m.Predicates {
		iris = append(iris, predicate.IRI)
	}
	return iris
}

// filter never returns nil, which JSON would show as null.
func filter[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(append([]T{}, all...), func(item T) bool { return !keep(item) })
}

// sorted returns the distinct texts, and never nil.
func sorted(texts []string) []string {
	texts = append([]string{}, texts...)
	slices.Sort(texts)
	return slices.Compact(texts)
}
