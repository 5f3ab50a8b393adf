package physical

import (
	"slices"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/logical"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/planner/rules"
	"github.com/fedquery/fedquery/planner/sources"
)

// join returns the plan for a join of any kind between a plan and a node.
func (b *Builder) join(kind plan.JoinKind, left plan.Node, right logical.Node, conditions []*logical.Expr, w want) plan.Node {
	have, props := left.Shape().Vars, right.Props()
	shared := have.Only(props.Possible)
	if kind == plan.Minus && len(shared) == 0 {
		return left
	}
	b.Fail(neverBound(props.Required.Without(have)))
	node := &plan.Join{Kind: kind, KeyVars: have.Only(props.Keyable)}
	if kind == plan.Minus {
		// A key shows in the right rows. MINUS must not take that for a variable which the pattern has bound.
		certain := props.Certain
		if silent, ok := right.(*logical.Silent); ok {
			certain = silent.Input.Props().Certain
		}
		node.Domain, node.KeyVars = shared, node.KeyVars.Only(certain)
	}
	node.KeyVars = node.KeyVars.With(props.Required.Only(have)...)

	early, late := logical.Partition(conditions, func(condition *logical.Expr) bool {
		return condition.IsPlain() && !condition.Vars.Without(left.Shape().Certain).Meets(props.Possible)
	})
	if len(early) > 0 {
		left, node.Precondition = b.evaluable(left, logical.NewExpr(conjunction(early)))
	}
	node.Left = left
	b.buildRight(node, right, late, w)
	b.shapeJoin(node, right, w)
	b.paceJoin(node, right)
	if w.limit == 0 {
		b.sendKeysAhead(node)
	}
	return node
}

func (b *Builder) buildRight(node *plan.Join, right logical.Node, conditions []*logical.Expr, w want) {
	left, merges := node.Left.Shape(), node.Kind == plan.Inner || node.Kind == plan.Optional
	shared := left.Vars.Only(right.Props().Possible)
	need := want{vars: shared.With(node.KeyVars...), set: w.set || !merges}
	if merges {
		need.vars = need.vars.With(w.vars...)
	}
	if len(conditions) > 0 {
		need.vars = need.vars.With(logical.VarsOf(conditions...)...)
		need.set = need.set && !slices.ContainsFunc(conditions, (*logical.Expr).IsVolatile)
	} else if node.KeyVars.Covers(shared) {
		// Every right row is a match. A cut-off batch could still hide the match of another key from an OPTIONAL.
		call, isCall := right.(*logical.Call)
		switch {
		case node.Kind == plan.Inner:
			need.limit = w.limit
			if _, isRequest := right.(*logical.Request); isRequest {
				need.top = w.top
			}
		case isCall && len(call.Params) > 0 && merges:
			need.limit = w.limit
		case node.Kind == plan.Exists && len(node.KeyVars) == 0:
			need.limit = 1
		}
	}
	if slices.ContainsFunc(conditions, (*logical.Expr).HasExists) {
		// A join cannot wait for an EXISTS between two rows, so the right side gets all that the condition reads.
		node.KeyVars = left.Vars.Only(need.vars)
		node.Right = b.filter(b.build(right, keysOf(node.KeyVars, left.Rows), need), conditions...)
		return
	}
	node.Condition, node.Right = conjunction(conditions), b.buildOn(right, keysOf(node.KeyVars, left.Rows), need)
	if silent, ok := node.Right.(*plan.Silent); ok {
		silent.OrNothing = node.Kind == plan.Minus
	}
}

func (b *Builder) shapeJoin(node *plan.Join, right logical.Node, w want) {
	left := node.Left.Shape()
	node.Output = plan.Output{Vars: left.Vars, Certain: left.Certain, Rows: left.Rows}
	switch node.Kind {
	case plan.Inner:
		node.Vars, node.Certain = node.Vars.With(node.Right.Shape().Vars...), node.Certain.With(node.Right.Shape().Certain...)
		node.Rows = b.rowsWith(node.Left, right)
	case plan.Optional:
		node.Vars, node.Rows = node.Vars.With(node.Right.Shape().Vars...), max(left.Rows, b.rowsWith(node.Left, right))
	case plan.Exists:
		node.Vars = node.Vars.With(b.Fresh())
		return
	}
	node.Vars, node.Certain = node.Vars.Only(w.vars), node.Certain.Only(w.vars)
}

// The pace of a join whose right side is a plan, and not a single request. The joins inside it split batches further.
const (
	planKeys     = 1000
	planParallel = 10
)

// paceJoin sets the size and number of batches, and whether to fetch instead.
func (b *Builder) paceJoin(node *plan.Join, right logical.Node) {
	node.MaxKeys, node.Parallel = planKeys, 1
	if plan.IsRemote(node.Right) {
		node.Parallel = planParallel
	}
	_, isRequest := node.Right.(*plan.Request)
	switch inner := node.Right.(type) {
	case *plan.Request:
		node.MaxKeys, node.Parallel = inner.Member.Traits.MaxKeys, inner.Member.Traits.Parallel
		if request, ok := right.(*logical.Request); ok && inner.ForBatch == nil {
			b.offerFetch(node, inner.Member, request)
		}
	case *plan.Load:
		if len(inner.Params) > 0 {
			node.MaxKeys, node.Parallel = 1, inner.Member.Traits.Parallel
			return
		}
	}
	node.FullBatchesOnly = plan.Any(node.Right, func(n plan.Node) bool {
		request, ok := n.(*plan.Request)
		if ok && request.Member.Traits.Scans {
			node.MaxKeys = max(node.MaxKeys, request.Member.Traits.MaxKeys)
		}
		return ok && (len(request.Member.Each) > sources.ManyMembers || request.Member.Traits.Scans)
	})
	if limit := b.Sources.MaxKeys; limit > 0 {
		node.MaxKeys = min(node.MaxKeys, limit)
	}
	node.SingleBatch = logical.Has(right, logical.HasSilent) && !isRequest
}

func (b *Builder) offerFetch(node *plan.Join, member *plan.Member, request *logical.Request) {
	if len(node.KeyVars) == 0 || member.Traits.BindJoin != members.BindIfCheaper || b.Sources.Reaches(request, nil) != nil {
		return
	}
	node.Estimate = b.Stats.AskFullFetch(request)
	// Keys that may be numbers would be sent all the same.
	mayBeLiteral := slices.ContainsFunc(node.KeyVars, func(name string) bool { return !b.Resources[name] })
	estimate, known := b.Stats.FullFetch(request)
	if b.keysOnly || !known || estimate.AtLeast || member.Traits.RewritesLiterals && mayBeLiteral {
		return
	}
	// One batch of keys with one member each takes no more requests than the fetch, and often far fewer.
	if member.Routing == plan.ToOne && node.Left.Shape().Rows <= float64(member.Traits.MaxKeys) {
		return
	}
	cost := plan.FetchCost(member, float64(estimate.Rows), float64(estimate.Requests))
	if plan.IsRemote(node.Left) {
		cost-- // It runs beside the left side.
	}
	node.Fetch = cost < plan.BindCost(member, node.Left.Shape().Rows, node.Rows)
}

// sendKeysAhead lets a bind join wait for its member beside the joins before it, if it needs nothing of them. They
// must be expected to keep their rows: after a selective one, most keys would have been sent in vain. So no member
// whose requests are scarce or costly gets keys this way.
func (b *Builder) sendKeysAhead(node *plan.Join) {
	const keptShare = 0.9
	request, ok := node.Right.(*plan.Request)
	if !ok || len(node.KeyVars) == 0 || node.Fetch || node.FullBatchesOnly || node.Precondition != nil ||
		request.Member.Traits.Metered || request.ForBatch != nil || !b.Rules.Enabled(rules.KeysAhead) {
		return
	}
	for before, ok := node.Left.(*plan.Join); ok; before, ok = before.Left.(*plan.Join) {
		from := before.Left.Shape()
		_, isCall := before.Right.(*plan.Load) // Its estimate is a mere guess, and most calls find something.
		if before.Kind == plan.Minus || before.Kind == plan.Exists || !isCall && before.Rows < keptShare*from.Rows ||
			!from.Certain.Covers(node.KeyVars) {
			break
		}
		if plan.IsRemote(before.Right) && len(before.KeyVars) > 0 && !before.Fetch {
			node.KeysFrom = before.Left
		}
	}
	if node.KeysFrom != nil {
		b.Rules.Fire(rules.KeysAhead)
	}
}
