package sparql

import (
	"slices"
	"strings"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// A pattern is portable if every store answers it correctly. This file and dialect_exprs.go list what Virtuoso 7.2.5,
// the one that departs furthest from the standard, has been seen to get right.

// needsTheStore reports whether a pattern uses a store's own functions or services. It then has to go there as it is.
func needsTheStore(pattern algebra.Op) bool {
	for op := range algebra.All(pattern) {
		switch op := op.(type) {
		case *algebra.Service:
			return true
		case *algebra.Group:
			if slices.ContainsFunc(op.Aggregates, func(a algebra.Aggregate) bool { return strings.Contains(a.Name, ":") }) {
				return true
			}
		}
		if slices.ContainsFunc(algebra.Exprs(op), callsStoreFunction) {
			return true
		}
	}
	return false
}

func isPortable(pattern algebra.Op) bool {
	loops, leaves := false, 0
	for op := range algebra.All(pattern) {
		if !isSafe(op) {
			return false
		}
		switch op := op.(type) {
		case *algebra.BGP:
			loops, leaves = loops || slices.ContainsFunc(op.Patterns, repeatsVariable), leaves+len(op.Patterns)
		case *algebra.Values:
			leaves++
		}
	}
	return !loops || leaves <= 1
}

// repeatsVariable finds ?x :p ?x, which beside another pattern may be run as ?x :p ?y.
func repeatsVariable(t rdf.Triple) bool {
	return t.Subject.IsVariable() && (t.Subject == t.Predicate || t.Subject == t.Object) ||
		t.Predicate.IsVariable() && t.Predicate == t.Object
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
		return joinSafely(op.Left, op.Right) && algebra.Certain(op.Left).Meets(algebra.Certain(op.Right)) &&
			isFlat(op.Right, op.Left)
	case *algebra.Filter:
		return isSafeCondition(op.Condition, op.Input)
	case *algebra.Extend:
		return kindOf(op.Expr) != unsafe && algebra.Possible(op.Input).Covers(algebra.ExprVars(op.Expr))
	case *algebra.Group:
		return !groupsAnyObject(op) && countsSafely(op)
	case *algebra.OrderBy:
		return false // See topk.go.
	case *algebra.Slice:
		return op.Limit != algebra.NoLimit // OFFSET alone is refused.
	}
	return true
}

// countsSafely allows only counts, of solutions or of a variable. If a subquery leaves that variable unbound, it may be
// counted all the same. For other aggregates, see aggregates.go.
func countsSafely(group *algebra.Group) bool {
	hasSubquery := false
	for op := range algebra.All(group.Input) {
		_, selects := op.(*algebra.Project)
		hasSubquery = hasSubquery || selects
	}
	certain := algebra.Certain(group.Input)
	return !slices.ContainsFunc(group.Aggregates, func(a algebra.Aggregate) bool {
		if a.Name != "COUNT" || len(a.Args) == 0 {
			return a.Name != "COUNT"
		}
		name := variableOf(a.Args[0])
		return name == "" || hasSubquery && !certain.Has(name)
	})
}

// joinSafely wants every variable that two patterns name to be always bound in both. Virtuoso joins an
// unbound variable with nothing, as SQL does a NULL.
func joinSafely(patterns ...algebra.Op) bool {
	alwaysBound := map[string]bool{} // for each variable so far
	for _, pattern := range patterns {
		if isIntricateSubquery(pattern) {
			return false
		}
		vars := algebra.Mentioned(pattern)
		uncertain := vars.Without(algebra.Certain(pattern))
		for _, name := range uncertain {
			if _, named := alwaysBound[name]; named {
				return false
			}
		}
		for _, name := range vars {
			if bound, named := alwaysBound[name]; named && !bound {
				return false
			}
			alwaysBound[name] = true
		}
		for _, name := range uncertain {
			alwaysBound[name] = false
		}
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
		return !hasExists(op.Condition) && !algebra.ExprVars(op.Condition).Meets(algebra.Mentioned(outer)) &&
			isFlat(op.Input, outer)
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
