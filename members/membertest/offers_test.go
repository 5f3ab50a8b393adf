package membertest

import (
	"context"
	"os"
	"slices"
	"testing"

	"github.com/fedquery/fedquery/internal/standin"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf/graph"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// loose is a Negotiator that is as inexact as the contract allows, and has the fault that it is told to have.
type loose struct{ memory }

func (loose) Learn(context.Context) error { return nil }

func (m loose) Offer(pattern algebra.Op) members.Support {
	if m.Accepts(pattern) {
		return members.Exact
	}
	switch top := pattern.(type) {
	case *algebra.Filter:
		if m.fault == "offered-filters" {
			return members.Exact
		}
	case *algebra.Distinct:
		if m.fault == "offered-distinct" {
			return members.Exact
		}
	case *algebra.Slice:
		if top.Offset > 0 {
			return members.Declined
		}
	case *algebra.Group:
		if slices.ContainsFunc(top.Aggregates, isUnmergeable) {
			return members.Declined
		}
	default:
		return members.Declined
	}
	return members.Inexact
}

func (m loose) loosen(pattern algebra.Op) algebra.Op {
	switch top := pattern.(type) {
	case *algebra.Filter:
		return top.Input
	case *algebra.Distinct:
		return top.Input
	case *algebra.Slice:
		order, isSorted := top.Input.(*algebra.OrderBy)
		switch {
		case m.fault == "offered-slices":
			return &algebra.Slice{Input: top.Input, Limit: top.Limit - 1}
		case m.fault == "offered-top-k" && isSorted:
			return &algebra.Slice{Input: order.Input, Limit: top.Limit}
		}
		return &algebra.Slice{Input: top.Input, Limit: top.Limit + 2}
	case *algebra.Group:
		split := &algebra.Group{Input: top.Input, Keys: algebra.Possible(top.Input), Aggregates: top.Aggregates}
		if m.fault == "offered-groups" {
			return &algebra.Distinct{Input: &algebra.Project{Input: split, Vars: algebra.Possible(top)}}
		}
		return split
	}
	return pattern
}

func (m loose) Evaluate(ctx context.Context, request members.Request, out members.Sink) error {
	request.Pattern = m.loosen(request.Pattern)
	return m.memory.Evaluate(ctx, request, out)
}

func TestNegotiator(t *testing.T) {
	member := loose{memory{fault: os.Getenv(faultVariable), view: standin.MixedValues()}}
	s := &suite{Fixture: Fixture{Member: member, Rounds: defaultRounds}, graph: graph.Of(member.view...)}
	for _, c := range offerChecks() {
		t.Run(c.name, func(t *testing.T) { c.run(t, s) })
	}
}

func TestFaultyOffersAreFound(t *testing.T) {
	for _, c := range offerChecks() {
		expectFailure(t, "TestNegotiator", c.name)
	}
}
