package graphql

import (
	"context"
	"slices"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/expr"
	wrapper "github.com/fedquery/fedquery/wrappers/graphql"
)

// shape is a tree of triple patterns, perhaps under a filter or under ORDER BY with LIMIT.
type shape struct {
	// triples is nil for a pattern of another shape.
	triples    *algebra.BGP
	conditions []algebra.Expr
	first      *wrapper.First
}

func shapeOf(pattern algebra.Op) (s shape) {
	switch op := pattern.(type) {
	case *algebra.Filter:
		pattern, s.conditions = op.Input, expr.Conjuncts(op.Condition)
	case *algebra.Slice:
		order, sorted := op.Input.(*algebra.OrderBy)
		if !sorted || op.Offset != 0 || op.Limit == algebra.NoLimit {
			return shape{}
		}
		key, isTerm := order.Keys[0].Expr.(*algebra.Term)
		if !isTerm || !key.Term.IsVariable() {
			return shape{}
		}
		pattern, s.first = order.Input, &wrapper.First{
			Var: key.Term.Value(), Descending: order.Keys[0].Descending, Limit: op.Limit, WithTies: len(order.Keys) > 1,
		}
	}
	if bgp, ok := pattern.(*algebra.BGP); ok && wrapper.IsTree(bgp.Patterns) {
		s.triples = bgp
	}
	return s
}

// Offer implements [members.Negotiator]. Filters and orders are inexact: they go into arguments where the schema has
// some for them, and the engine applies them again.
func (m *Member) Offer(pattern algebra.Op) members.Support {
	s := shapeOf(pattern)
	switch view := m.view.Load(); {
	case s.triples == nil:
	case s.first != nil && view == nil:
		return members.Undecided
	case s.first != nil:
		if plan, err := view.Plan(s.triples.Patterns, nil); err == nil && plan.Sorted(*s.first) != nil {
			return members.Inexact
		}
	case s.conditions == nil:
		return members.Exact
	case slices.ContainsFunc(s.conditions, isBound):
		return members.Inexact
	}
	return members.Declined
}

func isBound(condition algebra.Expr) bool {
	vars := algebra.ExprVars(condition)
	if len(vars) != 1 {
		return false
	}
	_, _, ok := expr.BoundOf(condition, rdf.Variable(vars[0]))
	return ok
}

// Learn reads the schema.
func (m *Member) Learn(ctx context.Context) error {
	_, err := m.knownView(ctx)
	return err
}
