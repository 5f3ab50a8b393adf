package physical

import (
	"context"
	"sync"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/planner/logical"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/planner/rules"
	"github.com/fedquery/fedquery/planner/stats"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// This file builds the steps that ask members.

func (b *Builder) buildRequest(request *logical.Request, keys plan.Node, w want) plan.Node {
	keyVars, ranked := keys.Shape().Vars, request
	request = b.unsortedIfFew(request)
	props := request.Props()
	b.Fail(b.Sources.Reaches(request, keyVars))
	node := &plan.Request{Member: b.Sources.MemberFor(request, keyVars), KeyVars: keyVars, Dataset: request.Target.Dataset}
	node.Vars = props.Possible.Only(w.vars.With(keyVars...))
	node.Certain, node.Rows, node.Guessed = props.Certain.Only(node.Vars), b.rowsWith(keys, request), b.Stats.Size(request).Guessed

	need := rules.Need{Vars: node.Vars, Set: w.set}
	switch {
	case len(keyVars) == 0:
		need.Limit, node.Ranking = w.limit, b.Sources.Ranking(ranked)
	case request.Target.IsFanOut():
		node.Route = b.Sources.Router(request, keyVars)
	case w.top != nil:
		node.ForBatch = b.topKForEachBatch(request, keyVars, *w.top)
	}
	pattern := b.Rules.Narrow(request, need)
	if pattern == request.Pattern {
		node.Observe = b.Stats.Observer(request)
	}
	node.Pattern = logical.Algebra(pattern)
	return node
}

func (b *Builder) buildCall(call *logical.Call, keys plan.Node, w want) plan.Node {
	b.Fail(neverBound(call.Props().Required.Without(keys.Shape().Vars)))
	outer := b.Stats.Data
	b.Stats.Data = stats.KeptBy(call)
	input := b.build(call.Input, keys, w)
	b.Stats.Data = outer
	node := &plan.Load{
		Unary: over(input), Member: call.Member, KeyVars: keys.Shape().Vars,
		Params: call.Params, Predicates: call.Predicates, Silent: call.Silent,
	}
	node.Rows = b.rowsWith(keys, call)
	if call.Silent {
		node.Certain = nil
	}
	// Loading may stop early only if every solution over part of the graph is also one over all of it.
	if !logical.Has(call.Input, logical.HasNegation|logical.HasMember) {
		node.Limit = w.limit
	}
	return node
}

func (b *Builder) buildDeferred(n *logical.Deferred, keys plan.Node, w want) plan.Node {
	keyVars := keys.Shape().Vars
	b.Fail(neverBound(n.Props().Required.Without(keyVars)))
	node := &plan.Deferred{KeyVars: keyVars, By: algebra.Vars{n.By}, Pattern: logical.Algebra(n)}
	node.Vars = keyVars.With(n.Props().Possible.Only(w.vars)...)
	node.Certain, node.Rows = n.Props().Certain.Only(node.Vars), b.rowsWith(keys, n)
	var plans sync.Map
	later := b.Later
	node.Plan = func(ctx context.Context, values []rdf.Term) (plan.Node, error) {
		if known, ok := plans.Load(values[0]); ok {
			return known.(plan.Node), nil
		}
		planned, err := later(ctx, func(b *Builder) plan.Node {
			return b.build(b.translateDeferred(n, values[0]), keys, w.all(node.Vars...))
		})
		if err == nil {
			plans.Store(values[0], planned)
		}
		return planned, err
	}
	return node
}

func (b *Builder) translateDeferred(n *logical.Deferred, value rdf.Term) logical.Node {
	if scope := n.Scope; scope.Remote {
		scope.Graph = value
		return b.translate(n.Pattern, scope)
	}
	clause := *n.Pattern.(*algebra.Service)
	var err error = diag.Errorf("SERVICE %v needs an IRI, but a solution gives it %v", clause.Name, value)
	if value.IsIRI() {
		_, err = b.Sources.Resolve(value)
	}
	switch {
	case err == nil:
		clause.Name = value
		return b.translate(&clause, logical.Scope{})
	case clause.Silent:
		journal.From(b.Context).Warn("SERVICE SILENT %v failed and gave one empty solution: %v", clause.Name, err)
	default:
		b.Fail(err)
	}
	return logical.Unit()
}

func (b *Builder) buildClosure(n *logical.Closure, keys plan.Node) plan.Node {
	repeat, keyVars, ends := n.Pattern.Path.(*algebra.Repeat), keys.Shape().Vars, n.Props().Possible
	stepFrom := func(pattern logical.Node, vars ...string) plan.Node {
		return project(b.build(pattern, keysOf(vars[:1], keys.Shape().Rows), want{vars: vars, set: true}), vars)
	}
	closure := &plan.Closure{
		Output:  plan.Output{Vars: keyVars.With(ends...), Certain: ends, Rows: b.rowsWith(keys, n)},
		KeyVars: keyVars, Path: n.Pattern, Zero: logical.MatchesEmpty(repeat), More: repeat.More,
		Forward: stepFrom(n.Step, n.Near, n.Far), Backward: stepFrom(n.Step, n.Far, n.Near),
	}
	if n.Nodes != nil {
		closure.Nodes = stepFrom(n.Nodes, n.Near)
	}
	return closure
}

func neverBound(vars algebra.Vars) error {
	if len(vars) == 0 {
		return nil
	}
	return diag.Errorf("a SERVICE clause needs a value for ?%s, but nothing binds it in the enclosing group, or on "+
		"the left of an enclosing OPTIONAL, MINUS or EXISTS", vars[0])
}
