package physical

import (
	"context"
	"slices"

	"github.com/fedquery/fedquery/planner/logical"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/planner/rules"
	"github.com/fedquery/fedquery/planner/sources"
	"github.com/fedquery/fedquery/planner/stats"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// Builder builds one plan. It is not safe for concurrent use.
type Builder struct {
	*logical.Planning
	Sources *sources.Selection
	Rules   *rules.Optimizer
	Stats   *stats.Estimator
	// Later makes a plan with a new Builder, while the query runs. It is safe for concurrent use.
	Later func(ctx context.Context, build func(*Builder) plan.Node) (plan.Node, error)

	// distinct estimates the number of values of the variables that have been bound so far.
	distinct map[string]float64
	// keysOnly keeps joins from starting a full fetch, in a plan that may run several times.
	keysOnly bool
	// slices maps each LIMIT to its step.
	slices map[*logical.Slice]plan.Node
}

// Build returns the plan whose rows have the given variables. set says that it does not matter how often one occurs.
func (b *Builder) Build(n logical.Node, vars algebra.Vars, set bool) plan.Node {
	return project(b.build(n, keysOf(nil, 1), want{vars: vars, set: set}), vars)
}

// translate returns the logical plan of a pattern that is only known while the query runs.
func (b *Builder) translate(op algebra.Op, scope logical.Scope) logical.Node {
	return b.Sources.BindParameters(b.Rules.Optimize(b.Sources.Translate(op, scope)))
}

// want is what the consumer of a plan needs.
type want struct {
	vars algebra.Vars
	// set says that it does not matter how often a row occurs.
	set bool
	// limit, if positive, is a number of rows of which any will do.
	limit int64
	// top, unless nil, says that only the first rows in some order are needed. Only a sort gives it, to a join.
	top *rules.FirstRows
}

// all returns w for an input of which every row is needed, with further variables.
func (w want) all(vars ...string) want { return want{vars: w.vars.With(vars...), set: w.set} }

func (w want) with(vars ...string) want {
	return want{vars: w.vars.With(vars...), set: w.set, limit: w.limit}
}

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

// build returns the plan for the join of in with a node.
func (b *Builder) build(n logical.Node, in plan.Node, w want) plan.Node {
	if isStart(in) || continues(n, in) {
		return b.buildOn(n, in, w)
	}
	return b.join(plan.Inner, in, n, nil, w)
}

// continues reports whether a node can take the rows of in as they are, with no join of its own around it.
func continues(n logical.Node, in plan.Node) bool {
	if logical.StandsAlone(n) || in.Shape().Vars.Meets(logical.Blocked(n)) {
		return false
	}
	switch n := n.(type) {
	case *logical.Scan, *logical.Join, *logical.Filter, *logical.Extend, *logical.Unfold, *logical.LeftJoin, *logical.Minus:
		return true
	case *logical.Request:
		return false
	case *logical.Call:
		if len(n.Params) > 0 {
			return false
		}
	}
	// The others read their input more than once, or need to see it end.
	_, isKeys := in.(*plan.Keys)
	return isKeys
}

// buildOn evaluates a node from the rows of in. The caller has made sure that this equals their join.
func (b *Builder) buildOn(n logical.Node, in plan.Node, w want) plan.Node {
	if !b.Step(len(in.Shape().Vars) + len(w.vars)) {
		return project(in, in.Shape().Vars.With(n.Props().Possible...))
	}
	switch n := n.(type) {
	case *logical.Scan, *logical.Join:
		return b.buildGroup(n, nil, in, w)
	case *logical.Filter:
		return b.buildGroup(n.Input, n.Conditions, in, w)
	case *logical.Request:
		return b.buildRequest(n, in, w)
	}
	w.top = nil
	switch n := n.(type) {
	case *logical.LeftJoin:
		return b.join(plan.Optional, b.build(n.Left, in, w.with(logical.OwnVars(n)...)), n.Right, n.Conditions, w)
	case *logical.Minus:
		return b.join(plan.Minus, b.build(n.Left, in, w.all(logical.OwnVars(n)...)), n.Right, nil, w)
	case *logical.Union:
		return b.buildUnion(n, in, w)
	case *logical.Call:
		return b.buildCall(n, in, w)
	case *logical.Silent:
		b.Fail(neverBound(n.Props().Required.Without(in.Shape().Vars)))
		node := &plan.Silent{Unary: over(b.build(n.Input, in, w)), Service: n.Member.Name, KeyVars: in.Shape().Vars}
		node.Certain = nil
		return node
	case *logical.Deferred:
		return b.buildDeferred(n, in, w)
	case *logical.Closure:
		return b.buildClosure(n, in)
	case *logical.InGraph:
		name := algebra.TermVars(n.Name)
		node := &plan.InGraph{Unary: over(b.build(n.Input, in, w.all(name...))), Name: n.Name, KeyVars: in.Shape().Vars}
		node.Vars, node.Certain = node.Vars.With(name...), node.Certain.With(name...)
		return node
	case *logical.Table:
		output := plan.Output{Vars: n.Vars, Certain: n.Props().Certain, Rows: float64(len(n.Rows))}
		return &plan.Table{Leaf: plan.Leaf{Output: output}, Data: n.Rows}
	case *logical.Extend:
		return b.buildExtend(n, in, w)
	case *logical.Unfold:
		input, e := b.evaluable(b.build(n.Input, in, w.all(n.Expr.Vars...)), n.Expr, n.First, n.Second)
		node := &plan.Unfold{Unary: over(input), Expr: e}
		node.Vars = node.Vars.With(n.First, n.Second)
		return node
	}
	return b.buildModifier(n, in, w)
}

func (b *Builder) buildUnion(union *logical.Union, keys plan.Node, w want) plan.Node {
	node := &plan.Union{}
	var vars []string
	for i, input := range union.Inputs {
		branch := b.build(input, keys, w)
		shape := branch.Shape()
		node.Branches, node.Rows, vars = append(node.Branches, branch), node.Rows+shape.Rows, append(vars, shape.Vars...)
		if i == 0 {
			node.Certain = shape.Certain.Only(w.vars)
		}
		node.Certain = node.Certain.Only(shape.Certain)
	}
	node.Vars = algebra.Vars{}.With(vars...).Only(w.vars)
	return node
}

// prefixOf describes the rows of a plan to the estimator.
func (b *Builder) prefixOf(in plan.Node) *stats.Prefix {
	prefix := stats.NewPrefix(in.Shape().Rows, in.Shape().Vars)
	for _, name := range in.Shape().Vars {
		if distinct, ok := b.distinct[name]; ok {
			prefix.Distinct[name] = distinct
		}
	}
	return prefix
}

// rowsWith estimates the join of a plan with a node.
func (b *Builder) rowsWith(in plan.Node, n logical.Node) float64 {
	b.Step(n.Props().Size)
	return b.prefixOf(in).RowsWith(b.Stats.Operand(n))
}
