package planner

import (
	"slices"

	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// want is what the consumer of a plan needs.
type want struct {
	vars algebra.Vars
	// set says that it does not matter how often a row occurs.
	set bool
	// limit, if positive, is a number of rows of which any will do.
	limit int64
}

// all returns w for an input of which every row is needed, with further variables.
func (w want) all(vars ...string) want { return want{vars: w.vars.With(vars...), set: w.set} }

func (w want) with(vars ...string) want { return want{w.vars.With(vars...), w.set, w.limit} }

func keysOf(vars algebra.Vars, rows float64) *plan.Keys {
	if len(vars) == 0 {
		rows = 1
	}
	return &plan.Keys{Leaf: plan.Leaf{Output: plan.Output{Vars: vars, Rows: rows}}}
}

// isStart reports whether in is the one empty row that every evaluation without keys starts from.
func isStart(in plan.Node) bool {
	keys, ok := in.(*plan.Keys)
	return ok && len(keys.Vars) == 0
}

// over returns the header of a node that has the shape of its input.
func over(input plan.Node) plan.Unary { return plan.Unary{Output: *input.Shape(), Input: input} }

func project(input plan.Node, vars algebra.Vars) plan.Node {
	if slices.Equal(input.Shape().Vars, vars) {
		return input
	}
	if inner, ok := input.(*plan.Project); ok && !inner.Input.Shape().Vars.Without(inner.Vars).Meets(vars) {
		input = inner.Input
	}
	node := &plan.Project{Unary: over(input)}
	node.Vars, node.Certain = vars, node.Certain.Only(vars)
	return node
}

// build returns the plan for the join of in with an assignment.
func (p *planner) build(op algebra.Op, in plan.Node, w want) plan.Node {
	if isStart(in) || p.continues(op, in) {
		return p.buildOn(op, in, w)
	}
	return p.join(plan.Inner, in, op, nil, w)
}

// continues reports whether op can take the rows of in as they are, with no join of its own around it.
func (p *planner) continues(op algebra.Op, in plan.Node) bool {
	if _, _, isRequest := p.request(op); isRequest || standsAlone(op) || in.Shape().Vars.Meets(blocked(op)) {
		return false
	}
	switch op := op.(type) {
	case *algebra.BGP, *algebra.Join, *algebra.Filter, *algebra.Extend, *algebra.Unfold, *algebra.LeftJoin, *algebra.Minus:
		return true
	case *algebra.Service:
		if len(op.Params) > 0 {
			return false
		}
	}
	// The others read their input more than once, or need to see it end.
	_, isKeys := in.(*plan.Keys)
	return isKeys
}

// buildOn evaluates op from the rows of in. The caller has made sure that this equals their join.
func (p *planner) buildOn(op algebra.Op, in plan.Node, w want) plan.Node {
	if p.exhausted(op) {
		return project(in, in.Shape().Vars.With(algebra.Possible(op)...))
	}
	switch op := op.(type) {
	case *algebra.BGP, *algebra.Join:
		return p.buildGroup(op, nil, in, w)
	case *algebra.Filter:
		return p.buildGroup(op.Input, op.Condition, in, w)
	case *algebra.LeftJoin:
		return p.join(plan.Optional, p.build(op.Left, in, w.with(rightVars(op)...)), op.Right, op.Condition, w)
	case *algebra.Minus:
		return p.join(plan.Minus, p.build(op.Left, in, w.all(rightVars(op)...)), op.Right, nil, w)
	case *algebra.Union:
		return p.buildUnion(op, in, w)
	case *algebra.Service:
		return p.buildService(op, in, w)
	case *algebra.PathPattern:
		return p.buildClosure(op, site{}, in)
	case *algebra.Graph:
		node := &plan.InGraph{Unary: over(p.build(op.Input, in, w.all(algebra.TermVars(op.Name)...))), Name: op.Name, KeyVars: in.Shape().Vars}
		node.Vars, node.Certain = node.Vars.With(algebra.TermVars(op.Name)...), node.Certain.With(algebra.TermVars(op.Name)...)
		return node
	case *algebra.Values:
		return &plan.Table{Leaf: plan.Leaf{Output: plan.Output{Vars: op.Vars, Certain: algebra.Certain(op), Rows: float64(len(op.Rows))}}, Data: op.Rows}
	case *algebra.Extend:
		return p.buildExtend(op, in, w)
	case *algebra.Unfold:
		input, e := p.evaluable(p.build(op.Input, in, w.all(algebra.ExprVars(op.Expr)...)), op.Expr, op.First, op.Second)
		node := &plan.Unfold{Unary: over(input), Expr: e}
		node.Vars = node.Vars.With(op.First, op.Second)
		return node
	}
	return p.buildModifier(op, in, w)
}

func (p *planner) buildUnion(op *algebra.Union, keys plan.Node, w want) plan.Node {
	node := &plan.Union{}
	for i, input := range op.Inputs {
		branch := p.build(input, keys, w)
		shape := branch.Shape()
		node.Branches, node.Rows = append(node.Branches, branch), node.Rows+shape.Rows
		if node.Vars = node.Vars.With(shape.Vars.Only(w.vars)...); i == 0 {
			node.Certain = shape.Certain
		}
		node.Certain = node.Certain.Only(shape.Certain).Only(w.vars)
	}
	return node
}

// solutionID is what BNODE(?x) takes as a second argument, so that one label gives one node within a solution.
var solutionID = algebra.Apply("BNODE")

func (p *planner) buildExtend(op *algebra.Extend, in plan.Node, w want) plan.Node {
	if !w.vars.Has(op.Var) {
		return p.build(op.Input, in, w)
	}
	inner := w.with(algebra.ExprVars(op.Expr)...)
	inner.set = w.set && !standsAlone(op)
	input, e := p.evaluable(p.build(op.Input, in, inner), op.Expr, op.Var)
	e = algebra.MapExpr(e, func(e algebra.Expr) algebra.Expr {
		call, ok := e.(*algebra.Call)
		if !ok || call.Name != "BNODE" || len(call.Args) != 1 {
			return e
		}
		var id string
		input, id = p.withSolutionID(input)
		return algebra.Apply("BNODE", call.Args[0], algebra.Var(id))
	})
	node := extend(input, op.Var, e)
	node.Certain = node.Certain.With(algebra.Certain(op).Only(node.Vars)...)
	return node
}

func extend(input plan.Node, name string, e algebra.Expr) *plan.Extend {
	node := &plan.Extend{Unary: over(input), Expr: e}
	node.Vars = node.Vars.With(name)
	return node
}

func (p *planner) withSolutionID(input plan.Node) (plan.Node, string) {
	for node, ok := input.(*plan.Extend); ok; node, ok = node.Input.(*plan.Extend) {
		if node.Expr == solutionID {
			return input, node.Vars[len(node.Vars)-1]
		}
	}
	name := p.fresh()
	return extend(input, name, solutionID), name
}

// evaluable prepares a plan for an expression: each EXISTS becomes a column, and each variable gets one. The variables
// that the expression is about to assign must not have a column, so they read another that is unbound.
func (p *planner) evaluable(node plan.Node, e algebra.Expr, assigned ...string) (plan.Node, algebra.Expr) {
	e = algebra.MapExpr(e, func(e algebra.Expr) algebra.Expr {
		switch e := e.(type) {
		case *algebra.Exists:
			node = p.markExists(node, e.Pattern)
			return algebra.Var(node.Shape().Vars[len(node.Shape().Vars)-1])
		case *algebra.Term:
			if e.Term.IsVariable() && slices.Contains(assigned, e.Term.Value()) {
				return algebra.Var(p.fresh())
			}
		}
		return e
	})
	return project(node, node.Shape().Vars.Without(assigned).With(algebra.ExprVars(e)...)), e
}

func (p *planner) filter(node plan.Node, conditions ...algebra.Expr) plan.Node {
	// The rows that plain conditions turn away need no EXISTS.
	costly, plain := partition(conditions, hasExists)
	if len(plain) > 0 {
		costly = slices.Insert(costly, 0, algebra.And(plain...))
	}
	for _, condition := range costly {
		input, e := p.evaluable(node, condition)
		filter := &plan.Filter{Unary: over(input), Condition: e}
		filter.Rows *= filterShare
		node = filter
	}
	return node
}
