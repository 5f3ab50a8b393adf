package sparql

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// Virtuoso, which runs many public endpoints, answers much of standard SPARQL wrongly and with status 200. This file and
// doubts_expr.go list what version 7.2.5 has been seen to get right. All else goes only to other stores.

// Offer takes what every store answers correctly at once, and the rest only from a store that is known to conform.
func (m *Member) Offer(pattern algebra.Op) members.Support {
	conforms := m.conforms.Load()
	switch {
	case !m.Accepts(pattern):
		return members.Declined
	case conforms != nil && *conforms || !m.doubts(pattern):
		return members.Exact
	case conforms == nil:
		return members.Undecided
	}
	return members.Declined
}

// doubts reports whether some stores answer a pattern wrongly. One that uses a store's own functions or services has
// to go to it as it is.
func (m *Member) doubts(pattern algebra.Op) bool {
	if m.settings.FullPushdown {
		return false
	}
	doubted, loops, leaves := false, false, 0
	for op := range algebra.All(pattern) {
		if _, ok := op.(*algebra.Service); ok || slices.ContainsFunc(algebra.Exprs(op), callsStoreFunction) {
			return false
		}
		switch op := op.(type) {
		case *algebra.BGP:
			loops, leaves = loops || slices.ContainsFunc(op.Patterns, repeatsVariable), leaves+len(op.Patterns)
		case *algebra.Values:
			leaves++
		}
		doubted = doubted || !isSafe(op)
	}
	return doubted || loops && leaves > 1
}

// repeatsVariable finds ?x :p ?x, which beside another pattern may be run as ?x :p ?y.
func repeatsVariable(t rdf.Triple) bool {
	return t.Subject.IsVariable() && (t.Subject == t.Predicate || t.Subject == t.Object) || t.Predicate.IsVariable() && t.Predicate == t.Object
}

func callsStoreFunction(e algebra.Expr) bool {
	for part := range algebra.Parts(e) {
		if function, ok := part.(*algebra.Function); ok && !strings.HasPrefix(function.IRI, rdf.XSDNamespace) {
			return true
		}
	}
	return false
}

// isSafe judges one node, its inputs aside.
func isSafe(op algebra.Op) bool {
	switch op := op.(type) {
	case *algebra.PathPattern:
		return false // Alternatives lose solutions, and repeated paths repeat them.
	case *algebra.Join:
		return joinSafely(op.Inputs...)
	case *algebra.LeftJoin:
		// A condition that reads the left side is always false.
		return joinSafely(op.Left, op.Right) && (op.Condition == nil || isSafeCondition(op.Condition, op.Right) &&
			algebra.Certain(op.Right).Covers(algebra.ExprVars(op.Condition).Only(algebra.Mentioned(op.Left))))
	case *algebra.Minus:
		// It is run as NOT EXISTS.
		return joinSafely(op.Left, op.Right) && algebra.Certain(op.Left).Meets(algebra.Certain(op.Right)) && isFlat(op.Right, op.Left)
	case *algebra.Filter:
		return isSafeCondition(op.Condition, op.Input)
	case *algebra.Extend:
		return kindOf(op.Expr) != unsafe && algebra.Possible(op.Input).Covers(algebra.ExprVars(op.Expr))
	case *algebra.Group:
		return !groupsAnyObject(op) && !slices.ContainsFunc(algebra.Exprs(op), isUnsafe)
	case *algebra.OrderBy:
		return !slices.ContainsFunc(algebra.Exprs(op), isUnsafe)
	}
	return true
}

// joinSafely wants every variable that two patterns name to be always bound in both. Virtuoso joins an
// unbound variable with nothing, as SQL does a NULL.
func joinSafely(patterns ...algebra.Op) bool {
	var named, open algebra.Vars
	for _, pattern := range patterns {
		vars := algebra.Mentioned(pattern)
		uncertain := vars.Without(algebra.Certain(pattern))
		if vars.Meets(open) || uncertain.Meets(named) || isIntricateSubquery(pattern) {
			return false
		}
		named, open = named.With(vars...), open.With(uncertain...)
	}
	return true
}

// isIntricateSubquery finds the subqueries that can lose an EXISTS when they are joined.
func isIntricateSubquery(pattern algebra.Op) bool {
	var selects, tests bool
	for op := range algebra.All(pattern) {
		_, isProject := op.(*algebra.Project)
		_, isMinus := op.(*algebra.Minus)
		selects, tests = selects || isProject, tests || isMinus || slices.ContainsFunc(algebra.Exprs(op), hasExists)
	}
	return selects && tests
}

func hasExists(e algebra.Expr) bool {
	for part := range algebra.Parts(e) {
		if _, ok := part.(*algebra.Exists); ok {
			return true
		}
	}
	return false
}

// isFlat reports whether a pattern is triple patterns with plain conditions on variables that outer lacks.
func isFlat(pattern, outer algebra.Op) bool {
	switch op := pattern.(type) {
	case *algebra.Graph:
		return isFlat(op.Input, outer)
	case *algebra.Filter:
		return !hasExists(op.Condition) && !algebra.ExprVars(op.Condition).Meets(algebra.Mentioned(outer)) && isFlat(op.Input, outer)
	}
	_, ok := pattern.(*algebra.BGP)
	return ok
}

// groupsAnyObject reports whether a key is the object of a variable predicate. Such groups are dropped where numbers and
// other terms mix.
func groupsAnyObject(group *algebra.Group) bool {
	for op := range algebra.All(group.Input) {
		if bgp, ok := op.(*algebra.BGP); ok && slices.ContainsFunc(bgp.Patterns, func(t rdf.Triple) bool {
			return t.Predicate.IsVariable() && t.Object.IsVariable() && slices.Contains(group.Keys, t.Object.Value())
		}) {
			return true
		}
	}
	return false
}

// halving tells Virtuoso from other stores, behind a proxy too: it divides integers as SQL does.
var halving = &algebra.Query{Pattern: &algebra.Project{Vars: []string{"half"}, Input: &algebra.Extend{
	Input: algebra.JoinOf(), Var: "half",
	Expr: algebra.Apply("/", &algebra.Term{Term: rdf.Literal("1", rdf.XSDInteger)}, &algebra.Term{Term: rdf.Literal("2", rdf.XSDInteger)}),
}}}

// Learn finds out whether the store conforms. A member is asked until it has answered once.
func (m *Member) Learn(ctx context.Context) error {
	if m.conforms.Load() != nil {
		return nil
	}
	response, err := m.send(ctx, halving, false)
	if err != nil {
		return err
	}
	var half float64
	if err := m.read(response, []string{"half"}, func(row []rdf.Term) error {
		half, _ = strconv.ParseFloat(row[0].Value(), 64) // Anything else is not a half.
		return nil
	}); err != nil {
		return err
	}
	conforms := half == 0.5 && !isVirtuoso(response)
	m.conforms.Store(&conforms)
	return nil
}
