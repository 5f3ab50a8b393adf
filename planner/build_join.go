package planner

import (
	"context"
	"slices"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/expr"
)

// buildGroup joins the operands of op to in, and tests each condition as soon as its variables are final.
func (p *planner) buildGroup(op algebra.Op, condition algebra.Expr, in plan.Node, w want) plan.Node {
	ops, conditions := flatten(op)
	conditions = addConditions(conditions, condition)
	ordered := p.order(p.operandsFor(ops, conditions), in)
	inner := w
	if slices.ContainsFunc(conditions, expr.Volatile) {
		inner.set = false
	}
	for i, o := range ordered {
		var open algebra.Vars
		need := inner.all(algebra.ExprVars(algebra.And(append(conditions, alwaysTrue)...))...)
		for _, later := range ordered[i+1:] {
			open, need = open.With(later.vars...), need.all(later.vars.With(later.required...)...)
		}
		if i == len(ordered)-1 && len(conditions) == 0 {
			need.limit = w.limit
		}
		if bgp, ok := o.op.(*algebra.BGP); ok {
			in = match(in, bgp, o.joined(in.Shape().Rows, setOf(in.Shape().Vars)))
		} else {
			in = p.build(o.op, in, need)
		}
		var final []algebra.Expr
		final, conditions = partition(conditions, func(condition algebra.Expr) bool {
			return !hasExists(condition) && !expr.Volatile(condition) &&
				!algebra.ExprVars(condition).Without(in.Shape().Certain).Meets(open)
		})
		in = p.filter(in, final...)
	}
	return p.filter(in, conditions...)
}

// operandsFor splits local BGPs into triple patterns, and adds the values to which conditions pin variables.
func (p *planner) operandsFor(ops []algebra.Op, conditions []algebra.Expr) (operands []algebra.Op) {
	whole := algebra.JoinOf(ops...)
	for _, condition := range conditions {
		if table, ok := allowedValues(condition); ok && algebra.Certain(whole).Only(p.keyable(whole)).Covers(table.Vars) {
			operands = append(operands, table)
		}
	}
	for _, op := range ops {
		bgp, ok := op.(*algebra.BGP)
		if !ok {
			operands = append(operands, op)
			continue
		}
		for _, t := range bgp.Patterns {
			operands = append(operands, bgpOf(t))
		}
	}
	return operands
}

func match(in plan.Node, triple *algebra.BGP, rows float64) plan.Node {
	node, vars := &plan.Match{Unary: over(in), Pattern: triple.Patterns[0]}, algebra.Possible(triple)
	node.Output = plan.Output{Vars: node.Vars.With(vars...), Certain: node.Certain.With(vars...), Rows: rows}
	return node
}

// join returns the plan for a join of any kind between a plan and an assignment.
func (p *planner) join(kind plan.JoinKind, left plan.Node, right algebra.Op, condition algebra.Expr, w want) plan.Node {
	have, possible, required := left.Shape().Vars, algebra.Possible(right), p.required(right)
	shared := have.Only(possible)
	if kind == plan.Minus && len(shared) == 0 {
		return left
	}
	p.fail(neverBound(required.Without(have)))
	node := &plan.Join{Kind: kind, KeyVars: have.Only(p.keyable(right))}
	if kind == plan.Minus {
		// A key shows in the right rows. MINUS must not take that for a variable which the pattern has bound.
		node.Domain, node.KeyVars = shared, node.KeyVars.Only(algebra.Certain(unsilenced(right)))
	}
	node.KeyVars = node.KeyVars.With(required.Only(have)...)

	early, late := partition(algebra.Conjuncts(condition), func(condition algebra.Expr) bool {
		return !hasExists(condition) && !expr.Volatile(condition) &&
			!algebra.ExprVars(condition).Without(left.Shape().Certain).Meets(possible)
	})
	if len(early) > 0 {
		left, node.Precondition = p.evaluable(left, algebra.And(early...))
	}
	node.Left, node.Condition = left, algebra.And(late...)
	p.buildRight(node, right, w)
	p.shapeJoin(node, right, w)
	p.paceJoin(node, right)
	return node
}

// unsilenced returns the pattern of a SILENT clause of an Evaluator, and any other op as it is.
func unsilenced(op algebra.Op) algebra.Op {
	if service, ok := op.(*algebra.Service); ok && service.Silent {
		if inner, ok := service.Input.(*algebra.Service); ok && inner.Name == service.Name {
			return inner
		}
	}
	return op
}

func (p *planner) buildRight(node *plan.Join, right algebra.Op, w want) {
	left, merges := node.Left.Shape(), node.Kind == plan.Inner || node.Kind == plan.Optional
	shared := left.Vars.Only(algebra.Possible(right))
	need := want{vars: shared.With(node.KeyVars...), set: w.set || !merges}
	if merges {
		need.vars = need.vars.With(w.vars...)
	}
	if node.Condition != nil {
		need.vars = need.vars.With(algebra.ExprVars(node.Condition)...)
		need.set = need.set && !expr.Volatile(node.Condition)
	} else if node.KeyVars.Covers(shared) {
		// Every right row is a match. A cut-off batch could still hide the match of another key from an OPTIONAL.
		if service, ok := right.(*algebra.Service); node.Kind == plan.Inner || ok && len(service.Params) > 0 && merges {
			need.limit = w.limit
		} else if node.Kind == plan.Exists && len(node.KeyVars) == 0 {
			need.limit = 1
		}
	}
	if node.Condition != nil && hasExists(node.Condition) {
		// A join cannot wait for an EXISTS between two rows, so the right side gets all that the condition reads.
		node.KeyVars = left.Vars.Only(need.vars)
		node.Right = p.filter(p.build(right, keysOf(node.KeyVars, left.Rows), need), algebra.Conjuncts(node.Condition)...)
		node.Condition = nil
		return
	}
	node.Right = p.buildOn(right, keysOf(node.KeyVars, left.Rows), need)
	if silent, ok := node.Right.(*plan.Silent); ok {
		silent.OrNothing = node.Kind == plan.Minus
	}
}

func (p *planner) shapeJoin(node *plan.Join, right algebra.Op, w want) {
	left := node.Left.Shape()
	node.Output = plan.Output{Vars: left.Vars, Certain: left.Certain, Rows: left.Rows}
	switch node.Kind {
	case plan.Inner:
		node.Vars, node.Certain = node.Vars.With(node.Right.Shape().Vars...), node.Certain.With(node.Right.Shape().Certain...)
		node.Rows = p.rowsWith(node.Left, right)
	case plan.Optional:
		node.Vars, node.Rows = node.Vars.With(node.Right.Shape().Vars...), max(left.Rows, p.rowsWith(node.Left, right))
	case plan.Exists:
		node.Vars = node.Vars.With(p.fresh())
		return
	}
	node.Vars, node.Certain = node.Vars.Only(w.vars), node.Certain.Only(w.vars)
}

// The pace of a join whose right side is a plan, and not a single request. The joins inside it split batches further.
const (
	planKeys     = 1000
	planParallel = 10
	// manyMembers is the size of a fan-out from which one more batch costs more than it can save in waiting.
	manyMembers = 8
)

// paceJoin sets the size and number of batches, and whether to fetch instead.
func (p *planner) paceJoin(node *plan.Join, right algebra.Op) {
	node.MaxKeys, node.Parallel = planKeys, 1
	if plan.IsRemote(node.Right) {
		node.Parallel = planParallel
	}
	switch inner := node.Right.(type) {
	case *plan.Request:
		node.MaxKeys, node.Parallel = inner.Member.Traits.MaxKeys, inner.Member.Traits.Parallel
		p.offerFetch(node, right)
	case *plan.Load:
		if len(inner.Params) > 0 {
			node.MaxKeys, node.Parallel = 1, inner.Member.Traits.Parallel
			return
		}
	}
	node.Thrifty = plan.Any(node.Right, func(n plan.Node) bool {
		request, ok := n.(*plan.Request)
		return ok && len(request.Member.Each) > manyMembers
	})
	if p.MaxKeys > 0 {
		node.MaxKeys = min(node.MaxKeys, p.MaxKeys)
	}
	node.Whole = contains(right, func(service *algebra.Service) bool {
		s := p.sourceNamed(service.Name)
		return service.Silent && len(service.Params) == 0 && (s == nil || s.evaluator != nil)
	}) && !isRequest(node.Right)
}

func isRequest(node plan.Node) bool {
	_, ok := node.(*plan.Request)
	return ok
}

func (p *planner) offerFetch(node *plan.Join, right algebra.Op) {
	s, pattern, ok := p.request(right)
	if !ok {
		return
	}
	traits := s.member.Traits
	if len(node.KeyVars) == 0 || traits.BindJoin != members.BindIfCheaper || p.reaches(right, nil) != nil {
		return
	}
	node.Estimate = func(ctx context.Context) (members.Estimate, bool) {
		estimate, known := p.askEstimate(ctx, s, pattern)
		return estimate, known && !estimate.AtLeast
	}
	// Keys that may be numbers would be sent all the same.
	mayBeLiteral := slices.ContainsFunc(node.KeyVars, func(name string) bool { return !p.resources[name] })
	estimate, known := p.knownEstimate(s, pattern)
	if !known || estimate.AtLeast || traits.RewritesLiterals && mayBeLiteral {
		return
	}
	cost := plan.FetchCost(s.member, float64(estimate.Rows), float64(estimate.Requests))
	if plan.IsRemote(node.Left) {
		cost--
	}
	node.Fetch = cost < plan.BindCost(s.member, node.Left.Shape().Rows, node.Rows)
}
