package agent

import (
	"context"
	"errors"
	"slices"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/internal/holdings"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
)

const maxUnknown, maxMembers = 20, 100

type checkArguments struct {
	Query string `json:"query" jsonschema:"a SPARQL query"`
}

type verdict struct {
	Valid       bool               `json:"valid" jsonschema:"the query can be run, though unknown terms match nothing"`
	Error       *fault             `json:"error,omitempty"`
	Unknown     []holdings.Unknown `json:"unknown,omitempty" jsonschema:"predicates and classes that no member has"`
	Members     []string           `json:"members,omitempty" jsonschema:"the members that the query would ask"`
	MoreMembers int                `json:"moreMembers,omitempty"`
	Warnings    []string           `json:"warnings"`
}

type fault struct {
	Message string `json:"message"`
	Line    int    `json:"line,omitempty"`
	Column  int    `json:"column,omitempty"`
}

func (h Host) check(ctx context.Context, in checkArguments) (verdict, error) {
	v := verdict{Warnings: []string{}}
	result, done, err := h.Query(ctx, in.Query)
	_, ofMember := errors.AsType[*fedquery.MemberError](err)
	if input, ok := errors.AsType[*fedquery.InputError](err); ok && !ofMember {
		v.Error = &fault{shorten(err.Error(), 4*maxMessage), input.Line, input.Column}
	} else if err != nil {
		return v, err
	} else {
		defer done()
		asked := membersOf(result.Plan(ctx))
		v.Members = holdings.Names(first(asked, maxMembers), h.Engine.Prefixes())
		v.Valid, v.MoreMembers, v.Warnings = true, len(asked)-len(v.Members), brief(result.Warnings())
	}
	v.Unknown, err = h.unknowns(ctx, in.Query)
	return v, err
}

func (h Host) unknowns(ctx context.Context, query string) ([]holdings.Unknown, error) {
	survey := holdings.Of(h.Engine)
	err := survey.Learn(ctx, query)
	return first(survey.Unknowns(query), maxUnknown), err
}

// membersOf returns the members of a plan's SERVICE clauses. Those that the data chooses are not among them.
func membersOf(plan *fedquery.Plan) (iris []string) {
	assigned, err := sparql.Parse(plan.Assignment, sparql.Options{})
	if err != nil || assigned.Pattern == nil {
		return nil
	}
	for op := range algebra.All(assigned.Pattern) {
		if service, ok := op.(*algebra.Service); ok && service.Name.IsIRI() {
			iris = append(iris, service.Name.Value())
		}
	}
	slices.Sort(iris)
	return slices.Compact(iris)
}
