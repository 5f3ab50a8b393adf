package holdings

import (
	"maps"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/vocab"
)

// use is an IRI in the clauses for one service, which is zero outside SERVICE.
type use struct {
	iri     string
	service rdf.Term
}

// reading is a parsed query, with the roles and the places of its IRIs.
type reading struct {
	prefixes map[string]string
	roles    map[use]Role
	mentions []sparql.Mention
}

func (s *Survey) read(text string) (r reading) {
	query, err := sparql.Parse(text, sparql.Options{
		Prefixes: s.options.Prefixes, OnIRI: func(m sparql.Mention) { r.mentions = append(r.mentions, m) },
	})
	// A catalog describes default graphs, and FROM picks others.
	if err != nil || query.Pattern == nil || query.Dataset != nil {
		return reading{}
	}
	r.prefixes, r.roles = map[string]string{}, map[use]Role{}
	maps.Copy(r.prefixes, s.options.Prefixes)
	maps.Copy(r.prefixes, query.Prefixes)
	r.addPattern(query.Pattern, rdf.Term{})
	return r
}

func (r reading) addPattern(op algebra.Op, service rdf.Term) {
	switch op := op.(type) {
	case *algebra.Graph:
		return
	case *algebra.Service:
		service = op.Name
	case *algebra.PathPattern:
		r.addPath(op.Path, service)
	case *algebra.BGP:
		for _, t := range op.Patterns {
			r.add(t.Predicate, service, RolePredicate)
			if t.Predicate == rdf.IRI(rdf.RDFType) {
				r.add(t.Object, service, RoleClass)
			}
		}
	}
	for _, input := range algebra.Inputs(op) {
		r.addPattern(input, service)
	}
	for _, e := range algebra.Exprs(op) {
		for part := range algebra.Parts(e) {
			if exists, ok := part.(*algebra.Exists); ok {
				r.addPattern(exists.Pattern, service)
			}
		}
	}
}

func (r reading) addPath(path algebra.Path, service rdf.Term) {
	var parts []algebra.Path
	switch path := path.(type) {
	case *algebra.Link:
		r.add(path.Predicate, service, RolePredicate)
	case *algebra.Inverse:
		parts = append(parts, path.Path)
	case *algebra.Repeat:
		parts = append(parts, path.Path)
	case *algebra.Sequence:
		parts = path.Steps
	case *algebra.Alternative:
		parts = path.Choices
	}
	for _, part := range parts {
		r.addPath(part, service)
	}
}

// add leaves out the predicates that the engine itself gives a row whose call has failed.
func (r reading) add(term, service rdf.Term, role Role) {
	if iri := term.Value(); term.IsIRI() && iri != vocab.FQStatus && iri != vocab.FQError {
		r.roles[use{iri, service}] = role
	}
}
