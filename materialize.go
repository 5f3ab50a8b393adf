package fedquery

import (
	"context"
	"errors"

	"github.com/fedquery/fedquery/internal/catalog"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// Materialize streams the whole RDF view of a member to emit, whose errors it returns unchanged. It remembers
// nothing, so a quad may come more than once. The member must need no parameters.
func (e *Engine) Materialize(ctx context.Context, serviceIRI string, emit func(rdf.Quad) error) (warnings []string, err error) {
	member, err := e.catalog.Find(serviceIRI)
	if err != nil {
		return nil, err
	}
	if catalog.NeedsParameters(member) {
		return nil, diag.Errorf("member <%s> needs parameters, so it has no whole view; use a CONSTRUCT query with PARAMS", serviceIRI)
	}
	if loader, ok := member.Source.(members.Loader); ok {
		load := func(ctx context.Context, add func(rdf.Quad) error) error {
			return loader.Load(ctx, members.Call{}, add)
		}
		return e.loadView(ctx, member, load, emit)
	}
	if database, ok := members.As[dumper](member.Source); ok {
		return e.loadView(ctx, member, database.Dump, emit)
	}
	return e.queryView(ctx, member, emit)
}

// dumper is a member that has a quicker way to its whole view than a query, and keeps the names of its graphs.
type dumper interface {
	Dump(ctx context.Context, add func(rdf.Quad) error) error
}

func (e *Engine) loadView(ctx context.Context, member *plan.Member, load func(context.Context, func(rdf.Quad) error) error,
	emit func(rdf.Quad) error,
) ([]string, error) {
	log := &journal.Journal{}
	var refusal error
	err := load(journal.With(ctx, log), func(quad rdf.Quad) error {
		if refusal == nil {
			refusal = emit(quad)
		}
		return refusal
	})
	switch {
	case refusal != nil:
		err = refusal
	case errors.Is(err, members.ErrSkipped), err == nil && log.Partial():
		err = ErrPartial
	case err != nil:
		err = &MemberError{Member: member.Name, Err: e.catalog.RedactError(err)}
	}
	return log.Warnings(), err
}

func (e *Engine) queryView(ctx context.Context, member *plan.Member, emit func(rdf.Quad) error) ([]string, error) {
	var pattern algebra.Op = &algebra.BGP{Patterns: []rdf.Triple{{Subject: rdf.Variable("s"), Predicate: rdf.Variable("p"), Object: rdf.Variable("o")}}}
	named := &algebra.Graph{Name: rdf.Variable("g"), Input: pattern}
	if evaluator, ok := member.Source.(members.Evaluator); ok && evaluator.Accepts(named) {
		pattern = algebra.UnionOf(pattern, named)
	}
	service := &algebra.Service{Name: rdf.IRI(member.Name), Input: pattern}
	result, err := e.Query(ctx, "SELECT ?s ?p ?o ?g {"+sparql.PrintPattern(service, nil)+"}")
	if err != nil {
		return nil, err
	}
	for row, err := range result.Rows() {
		if err == nil {
			err = emit(rdf.Quad{Triple: tripleOf(row.terms), Graph: row.terms[3]})
		}
		if err != nil {
			return result.Warnings(), err
		}
	}
	return result.Warnings(), nil
}
