package planner

import (
	"fmt"
	"math"
	"slices"

	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/sparql/algebra"
)

func (p *planner) buildModifier(op algebra.Op, keys plan.Node, w want) plan.Node {
	keyVars := keys.Shape().Vars
	switch op := op.(type) {
	case *algebra.Project:
		w.vars = algebra.Vars(op.Vars).Only(w.vars).With(keyVars...)
		return project(p.build(op.Input, keys, w), w.vars)
	case *algebra.Distinct:
		if w.set {
			return p.build(op.Input, keys, w)
		}
		vars := algebra.Possible(op).With(keyVars...)
		return &plan.Distinct{Unary: over(project(p.build(op.Input, keys, want{vars: vars, set: true}), vars))}
	case *algebra.Reduced:
		return p.build(op.Input, keys, w)
	case *algebra.OrderBy:
		return p.buildSort(op, keys, w)
	case *algebra.Group:
		return p.buildAggregation(op, keys)
	case *algebra.Slice:
		inner := want{vars: w.vars, set: w.set && op.Offset == 0 && op.Limit == 1}
		if op.Limit != algebra.NoLimit && op.Offset <= math.MaxInt64-op.Limit {
			inner.limit = op.Offset + op.Limit
		}
		node := &plan.Slice{Unary: over(p.build(op.Input, keys, inner)), Offset: op.Offset, Limit: op.Limit}
		node.Rows = rowsFrom(op, []float64{node.Rows})
		return node
	}
	panic(fmt.Sprintf("planner: no plan for %T", op))
}

// readBy returns the variables that op's own expressions read.
func readBy(op algebra.Op) (vars algebra.Vars) {
	for _, e := range algebra.Exprs(op) {
		vars = vars.With(algebra.ExprVars(e)...)
	}
	return vars
}

// withColumns returns op with expressions that can be evaluated on the rows of the returned plan.
func withColumns[T algebra.Op](p *planner, op T, input plan.Node) (T, plan.Node) {
	rebuilt := algebra.Rebuild(op, nil, func(e algebra.Expr) algebra.Expr {
		input, e = p.evaluable(input, e)
		return e
	})
	return rebuilt.(T), input
}

// buildSort relies on a limit coming from a Slice right above: no other consumer has a use for the order.
func (p *planner) buildSort(op *algebra.OrderBy, keys plan.Node, w want) plan.Node {
	op, input := withColumns(p, op, p.build(op.Input, keys, w.all(readBy(op)...)))
	input = project(input, input.Shape().Vars.Only(w.vars.With(readBy(op)...)))
	return &plan.Sort{Unary: over(input), Keys: op.Keys, Limit: w.limit}
}

func (p *planner) buildAggregation(op *algebra.Group, start plan.Node) plan.Node {
	countsRepeats := slices.ContainsFunc(op.Aggregates, func(a algebra.Aggregate) bool {
		return !a.Distinct && a.Name != "MIN" && a.Name != "MAX" && a.Name != "SAMPLE"
	})
	keys := algebra.Vars{}.With(op.Keys...)
	op, input := withColumns(p, op, p.build(op.Input, start, want{vars: keys.With(readBy(op)...), set: !countsRepeats}))
	node := &plan.Group{Unary: over(input), Keys: keys, Aggregates: op.Aggregates}
	node.Output = plan.Output{Vars: algebra.Possible(op), Certain: node.Certain.Only(keys), Rows: rowsFrom(op, []float64{node.Rows})}
	return node
}
