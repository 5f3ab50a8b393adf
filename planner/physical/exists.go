package physical

import (
	"context"
	"slices"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/logical"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// markExists adds a last column that says whether the pattern has a solution once a row's values are put into it.
func (b *Builder) markExists(rows plan.Node, exists logical.Exists) plan.Node {
	outer := rows.Shape().Vars.Only(exists.Plan.Props().Mentioned)
	inner, conditions := b.liftConditions(exists.Plan, outer)
	if !slices.ContainsFunc(outer, func(name string) bool { return !substitutesAsJoin(inner, name) }) {
		return b.join(plan.Exists, rows, inner, conditions, want{})
	}
	b.Fail(neverBound(exists.Plan.Props().Required.Without(outer)))
	each := &plan.Deferred{KeyVars: outer, By: outer, Pattern: logical.Algebra(exists.Plan)}
	each.Output = plan.Output{Vars: outer, Rows: 1}
	later := b.Later
	each.Plan = func(ctx context.Context, values []rdf.Term) (plan.Node, error) {
		bindings, scope := map[string]rdf.Term{}, exists.Scope
		for i, value := range values {
			if value.IsZero() {
				continue
			}
			bindings[outer[i]] = value
			if scope.Graph == rdf.Variable(outer[i]) {
				scope.Graph = value
			}
		}
		return later(ctx, func(b *Builder) plan.Node {
			pattern := b.translate(logical.Substitute(exists.Written.Pattern, bindings), scope)
			found := logical.New(&logical.Slice{Input: logical.New(&logical.Project{Input: pattern}), Limit: 1})
			return b.build(found, keysOf(outer, 1), want{vars: outer, set: true})
		})
	}
	node := &plan.Join{Output: *rows.Shape(), Kind: plan.Exists, Left: rows, Right: each, KeyVars: outer, MaxKeys: 1, Parallel: planParallel}
	node.Vars = node.Vars.With(b.Fresh())
	return node
}

// liftConditions takes off a pattern the topmost conditions that read outer variables which the pattern may leave
// unbound. Tested on the merged row they mean what substitution means, and the rest can often be batched.
func (b *Builder) liftConditions(n logical.Node, outer algebra.Vars) (logical.Node, []*logical.Expr) {
	switch n := n.(type) {
	case *logical.Request:
		inner, lifted := b.liftConditions(n.Pattern, outer)
		// What the engine cannot evaluate as the member would stays with the member.
		staysBehind := func(e *logical.Expr) bool { return e.Extension || e.HasExists() }
		if len(lifted) == 0 || slices.ContainsFunc(lifted, staysBehind) || n.Partial || b.Sources.Offer(n.Target, inner) != members.Exact {
			return n, nil
		}
		return logical.New(&logical.Request{Target: n.Target, Pattern: inner}), lifted
	case *logical.Filter:
		inner, lifted := b.liftConditions(n.Input, outer)
		open := outer.Without(inner.Props().Certain)
		more, kept := logical.Partition(n.Conditions, func(e *logical.Expr) bool { return e.Vars.Meets(open) })
		if len(lifted)+len(more) > 0 {
			return logical.FilterOf(inner, kept...), append(lifted, more...)
		}
	case *logical.Join:
		var all []*logical.Expr
		inputs := slices.Clone(n.Inputs)
		for i, input := range n.Inputs {
			inner, lifted := b.liftConditions(input, outer)
			if len(lifted) > 0 && logical.Decides(inner, logical.VarsOf(lifted...), logical.Without(n.Inputs, i)...) {
				inputs[i], all = inner, append(all, lifted...)
			}
		}
		if len(all) > 0 {
			return logical.JoinOf(inputs...), all
		}
	}
	return n, nil
}

// substitutesAsJoin reports whether putting a value for a variable into a node gives solutions exactly when joining it
// with that value does. Only then can EXISTS be answered for many rows at once. It holds if the variable is certainly
// bound wherever it is read. It fails for ?x :p* ?y, where a constant matches itself though the graph lacks it.
func substitutesAsJoin(n logical.Node, name string) bool {
	if !n.Props().Mentioned.Has(name) {
		return true
	}
	switch n := n.(type) {
	case *logical.Request:
		return substitutesAsJoin(n.Pattern, name)
	case *logical.Path:
		return !logical.MatchesEmpty(n.Pattern.Path)
	case *logical.Closure:
		return !logical.MatchesEmpty(n.Pattern.Path)
	case *logical.Forward:
		return isBGP(n.Service.Input)
	case *logical.Deferred:
		if service, ok := n.Pattern.(*algebra.Service); ok {
			return isBGP(service.Input) || !algebra.Mentioned(service.Input).Has(name)
		}
		return false
	case *logical.Slice, *logical.Group:
		return false
	case *logical.Project:
		return !n.Vars.Has(name) || substitutesAsJoin(n.Input, name)
	case *logical.Minus:
		if logical.OwnVars(n).Has(name) {
			return false
		}
	case *logical.Distinct:
	default:
		if logical.Blocked(n).Has(name) {
			return false
		}
	}
	return !slices.ContainsFunc(logical.Parts(n), func(part logical.Node) bool { return !substitutesAsJoin(part, name) })
}

func isBGP(op algebra.Op) bool {
	_, ok := op.(*algebra.BGP)
	return ok
}
