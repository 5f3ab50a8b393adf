package physical

import (
	"slices"

	"github.com/fedquery/fedquery/planner/logical"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/planner/stats"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// evaluable prepares a plan for an expression: each EXISTS becomes a column, and each variable gets one. The variables
// that the expression is about to assign must not have a column, so they read another that is unbound.
func (b *Builder) evaluable(node plan.Node, e *logical.Expr, assigned ...string) (plan.Node, algebra.Expr) {
	written := algebra.MapExpr(e.Written, func(part algebra.Expr) algebra.Expr {
		switch part := part.(type) {
		case *algebra.Exists:
			node = b.markExists(node, e.ExistsOf(part))
			return algebra.Var(node.Shape().Vars[len(node.Shape().Vars)-1])
		case *algebra.Term:
			if part.Term.IsVariable() && slices.Contains(assigned, part.Term.Value()) {
				return algebra.Var(b.Fresh())
			}
		}
		return part
	})
	return project(node, node.Shape().Vars.Without(assigned).With(algebra.ExprVars(written)...)), written
}

// conjunction returns conditions that hold no EXISTS as one, or nil for none.
func conjunction(conditions []*logical.Expr) algebra.Expr {
	written := make([]algebra.Expr, len(conditions))
	for i, condition := range conditions {
		written[i] = condition.Written
	}
	return algebra.And(written...)
}

func (b *Builder) filter(node plan.Node, conditions ...*logical.Expr) plan.Node {
	// The rows that other conditions turn away need no EXISTS.
	costly, cheap := logical.Partition(conditions, (*logical.Expr).HasExists)
	if len(cheap) > 0 {
		costly = slices.Insert(costly, 0, logical.NewExpr(conjunction(cheap)))
	}
	for _, condition := range costly {
		input, e := b.evaluable(node, condition)
		filter := &plan.Filter{Unary: over(input), Condition: e}
		filter.Rows *= stats.FilterShare
		node = filter
	}
	return node
}

// solutionID is what BNODE(?x) takes as a second argument, so that one label gives one node within a solution.
var solutionID = algebra.Apply("BNODE")

func (b *Builder) buildExtend(n *logical.Extend, in plan.Node, w want) plan.Node {
	if !w.vars.Has(n.Var) {
		return b.build(n.Input, in, w)
	}
	inner := w.with(n.Expr.Vars...)
	inner.set = w.set && !n.Expr.IsVolatile()
	input, e := b.evaluable(b.build(n.Input, in, inner), n.Expr, n.Var)
	e = algebra.MapExpr(e, func(e algebra.Expr) algebra.Expr {
		call, ok := e.(*algebra.Call)
		if !ok || call.Name != "BNODE" || len(call.Args) != 1 {
			return e
		}
		var id string
		input, id = b.withSolutionID(input)
		return algebra.Apply("BNODE", call.Args[0], algebra.Var(id))
	})
	node := extend(input, n.Var, e)
	node.Certain = node.Certain.With(n.Props().Certain.Only(node.Vars)...)
	return node
}

func extend(input plan.Node, name string, e algebra.Expr) *plan.Extend {
	node := &plan.Extend{Unary: over(input), Expr: e}
	node.Vars = node.Vars.With(name)
	return node
}

func (b *Builder) withSolutionID(input plan.Node) (plan.Node, string) {
	for node, ok := input.(*plan.Extend); ok; node, ok = node.Input.(*plan.Extend) {
		if node.Expr == solutionID {
			return input, node.Vars[len(node.Vars)-1]
		}
	}
	name := b.Fresh()
	return extend(input, name, solutionID), name
}
