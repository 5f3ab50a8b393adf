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
// Under DISTINCT it asks for distinct rows, since the first k rows may be fewer than k distinct ones.
func (p *planner) pushTopK(slice *algebra.Slice) algebra.Op {
	below := slice.Input
	_, distinct := below.(*algebra.Distinct)
	if distinct {
		below = algebra.Inputs(below)[0]
	}
	project, ok := below.(*algebra.Project)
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
	if distinct && !algebra.Vars(project.Vars).Covers(vars) {
		return slice
	}
	var first func(algebra.Op) algebra.Op
	first = func(op algebra.Op) algebra.Op {
		if s, pattern, ok := p.request(op); ok {
			top := &algebra.Slice{Input: &algebra.OrderBy{Input: pattern, Keys: order.Keys}, Limit: slice.Offset + slice.Limit}
			if distinct {
				top.Input = &algebra.Distinct{Input: &algebra.Project{Input: top.Input, Vars: algebra.Possible(pattern).Only(project.Vars)}}
			}
			if !hasBuiltin(pattern) && algebra.Possible(pattern).Covers(vars) && p.accepts(s, top) {
				return s.clause(top)
			}
		}
		switch op.(type) {
		case *algebra.Union:
			return algebra.Rebuild(op, first, nil)
		case *algebra.LeftJoin, *algebra.Extend:
			if !distinct && filterPasses(op, vars) {
				return withInput(op, 0, first(algebra.Inputs(op)[0]))
			}
		}
		return op
	}
	below = withInput(project, 0, withInput(order, 0, first(order.Input)))
	if distinct {
		below = &algebra.Distinct{Input: below}
	}
	return withInput(slice, 0, below)
}

// countAtMembers has each member of a union count its own rows, and adds the counts up. It does not apply to
// COUNT(DISTINCT ?x), nor to a union that needs DISTINCT: two members may have the same value.
func (p *planner) countAtMembers(group *algebra.Group) algebra.Op {
	branches := branchesOf([]algebra.Op{group.Input})
	sums := make([]algebra.Aggregate, len(group.Aggregates))
	counts := slices.Clone(group.Aggregates)
	for i, count := range group.Aggregates {
		if count.Distinct {
			return group
		}
		counts[i].Var = p.fresh()
		sums[i] = algebra.Aggregate{Var: count.Var, Name: "SUM", Args: []algebra.Expr{algebra.Var(counts[i].Var)}}
	}
	for i, branch := range branches {
		s, pattern, ok := p.request(branch)
		partial := &algebra.Group{Input: pattern, Keys: group.Keys, Aggregates: counts}
		if !ok || hasBuiltin(pattern) || !p.accepts(s, partial) {
			return group
		}
		branches[i] = s.clause(partial)
	}
	return &algebra.Group{Input: algebra.UnionOf(branches...), Keys: group.Keys, Aggregates: sums}
}
