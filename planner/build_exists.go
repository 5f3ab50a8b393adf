package planner

import (
	"context"
	"slices"

	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// markExists adds a last column that says whether the pattern has a solution once a row's values are put into it.
func (p *planner) markExists(rows plan.Node, pattern algebra.Op) plan.Node {
	outer := rows.Shape().Vars.Only(algebra.Mentioned(pattern))
	inner, conditions := p.liftConditions(pattern, outer)
	if !slices.ContainsFunc(outer, func(name string) bool { return !substitutesAsJoin(inner, name) }) {
		return p.join(plan.Exists, rows, inner, algebra.And(conditions...), want{})
	}
	p.fail(neverBound(p.required(pattern).Without(outer)))
	each := &plan.Deferred{KeyVars: outer, By: outer, Pattern: pattern}
	each.Output = plan.Output{Vars: outer, Rows: 1}
	each.Plan = func(ctx context.Context, values []rdf.Term) (plan.Node, error) {
		bindings := map[string]rdf.Term{}
		for i, value := range values {
			if !value.IsZero() {
				bindings[outer[i]] = value
			}
		}
		q := p.later(ctx)
		found := &algebra.Slice{Input: &algebra.Project{Input: q.assign(substitute(pattern, bindings), site{})}, Limit: 1}
		return q.build(found, keysOf(outer, 1), want{vars: outer, set: true}), q.err
	}
	node := &plan.Join{Output: *rows.Shape(), Kind: plan.Exists, Left: rows, Right: each, KeyVars: outer, MaxKeys: 1, Parallel: planParallel}
	node.Vars = node.Vars.With(p.fresh())
	return node
}

// liftConditions takes off a pattern the topmost conditions that read outer variables which the pattern may leave
// unbound. Tested on the merged row they mean what substitution means, and the rest can often be batched.
func (p *planner) liftConditions(op algebra.Op, outer algebra.Vars) (algebra.Op, []algebra.Expr) {
	if s, pattern, ok := p.request(op); ok {
		inner, lifted := p.liftConditions(pattern, outer)
		// What the engine cannot evaluate as the member would stays with the member.
		if len(lifted) == 0 || slices.ContainsFunc(lifted, callsExtension) || slices.ContainsFunc(lifted, hasExists) || !p.accepts(s, inner) {
			return op, nil
		}
		return s.clause(inner), lifted
	}
	switch op := op.(type) {
	case *algebra.Filter:
		inner, lifted := p.liftConditions(op.Input, outer)
		open := outer.Without(algebra.Certain(inner))
		more, kept := partition(algebra.Conjuncts(op.Condition), func(e algebra.Expr) bool { return algebra.ExprVars(e).Meets(open) })
		return algebra.FilterOf(inner, kept...), append(lifted, more...)
	case *algebra.Join:
		var all []algebra.Expr
		inputs := slices.Clone(op.Inputs)
		for i, input := range op.Inputs {
			inner, lifted := p.liftConditions(input, outer)
			if len(lifted) > 0 && decides(inner, algebra.ExprVars(algebra.And(lifted...)), without(op.Inputs, i)...) {
				inputs[i], all = inner, append(all, lifted...)
			}
		}
		return algebra.JoinOf(inputs...), all
	}
	return op, nil
}
