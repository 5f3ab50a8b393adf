package planner

import (
	"slices"

	"github.com/fedquery/fedquery/sparql/algebra"
)

func isVariable(e algebra.Expr) bool {
	term, ok := e.(*algebra.Term)
	return ok && term.Term.IsVariable()
}

// countsOnly reports whether a member would give the same groups as the engine. Counting is exact everywhere, while
// stores differ in the precision of sums and in what an error does to an aggregate.
func countsOnly(group *algebra.Group) bool {
	return !slices.ContainsFunc(group.Aggregates, func(a algebra.Aggregate) bool {
		return a.Name != "COUNT" || len(a.Args) > 0 && !isVariable(a.Args[0])
	})
}

// maxTopK is the most rows that endpoints commonly agree to sort.
const maxTopK = 10_000

// pushTopK asks each request beneath ORDER BY and LIMIT for its own first rows only. The engine still sorts those.
// DISTINCT in between forbids it: the first k rows may be fewer than k distinct ones.
func (p *planner) pushTopK(slice *algebra.Slice) algebra.Op {
	project, ok := slice.Input.(*algebra.Project)
	if !ok || slice.Limit == algebra.NoLimit || slice.Limit > maxTopK || slice.Offset > maxTopK-slice.Limit {
		return slice
	}
	order, ok := project.Input.(*algebra.OrderBy)
	if !ok || slices.ContainsFunc(order.Keys, func(key algebra.OrderKey) bool { return !isVariable(key.Expr) }) {
		return slice
	}
	var vars algebra.Vars
	for _, key := range order.Keys {
		vars = vars.With(algebra.ExprVars(key.Expr)...)
	}
	var first func(algebra.Op) algebra.Op
	first = func(op algebra.Op) algebra.Op {
		if s, pattern, ok := p.request(op); ok {
			top := &algebra.Slice{Input: &algebra.OrderBy{Input: pattern, Keys: order.Keys}, Limit: slice.Offset + slice.Limit}
			if !hasBuiltin(pattern) && algebra.Possible(pattern).Covers(vars) && p.accepts(s, top) {
				return s.clause(top)
			}
		}
		switch op.(type) {
		case *algebra.Union:
			return algebra.Rebuild(op, first, nil)
		case *algebra.LeftJoin, *algebra.Extend:
			if filterPasses(op, vars) {
				return withInput(op, 0, first(algebra.Inputs(op)[0]))
			}
		}
		return op
	}
	return withInput(slice, 0, withInput(project, 0, withInput(order, 0, first(order.Input))))
}
