package physical

import (
	"context"
	"math"
	"slices"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/logical"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/planner/rules"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// ORDER BY with LIMIT over a join needs only a few rows of the request that binds the sort keys. Either the join
// starts from that request's first rows, or it ends with them.

// spareRows is the share by which the first attempt exceeds the limit, for rows that find no partner.
const spareRows = 1.5

// topKThroughJoin starts a join from the first rows of the request that is sorted by, and takes more of them only if
// too few have partners. It returns nil where the other operands are so selective that they had better start.
func (b *Builder) topKThroughJoin(n logical.Node, top rules.FirstRows, w want) plan.Node {
	if !b.Rules.Enabled(rules.TopKThroughJoin) || b.Rules.KeepOrder || n.Props().MaxRows <= top.Limit ||
		logical.Has(n, logical.HasVolatile) {
		return nil
	}
	size := int64(math.Ceil(spareRows * float64(top.Limit)))
	var request *logical.Request
	var driver *logical.Slice
	cut := logical.ReplaceRequest(n, func(r *logical.Request) logical.Node {
		if r == n || size > rules.MaxTopK || !r.Props().Certain.Covers(top.Vars()) || !b.startsWell(n, r, size) {
			return nil
		}
		request, driver = r, b.firstRows(r, top, size)
		if driver == nil {
			return nil
		}
		return driver
	})
	if cut == nil {
		return nil
	}
	b.Rules.Fire(rules.TopKThroughJoin)
	outer := b.keysOnly
	b.keysOnly = true
	node := &plan.Widen{Unary: over(b.sort(cut, top.Order, keysOf(nil, 1), w, nil)), Limit: top.Limit, Size: size}
	node.Driver, b.keysOnly = b.slices[driver], outer
	later := b.Later
	node.Wider = func(ctx context.Context, size int64) (wider plan.Node, all bool, err error) {
		wider, err = later(ctx, func(b *Builder) plan.Node {
			var rows logical.Node = request
			if first := b.firstRows(request, top, size); first != nil {
				rows = first
			}
			all = rows == request
			return b.Build(rows, node.Driver.Shape().Vars, false)
		})
		return wider, all, err
	}
	return node
}

// firstRows returns exactly the first rows of a request, or nil if its members would have to send all.
func (b *Builder) firstRows(request *logical.Request, top rules.FirstRows, size int64) *logical.Slice {
	top.Limit = size
	if size > rules.MaxTopK {
		return nil
	}
	first := b.Rules.FirstOf(request, top)
	if first == nil {
		return nil
	}
	return top.Of(first).(*logical.Slice)
}

// startsWell reports whether the rows of a request that it takes to fill the limit are fewer than any other start.
func (b *Builder) startsWell(n logical.Node, request *logical.Request, size int64) bool {
	if b.Sources.Reaches(request, nil) != nil || request.Target.Members[0].Traits.BindJoin == members.BindAlways {
		return false
	}
	all := b.Stats.Size(request)
	needed := float64(size) * max(1, all.Rows/max(b.Stats.Size(n).Rows, 1))
	for part := n; ; part = logical.Inputs(part)[0] {
		switch part.(type) {
		case *logical.LeftJoin, *logical.Minus, *logical.Filter, *logical.Extend:
			continue
		}
		operands, _ := logical.Flatten(part)
		return (all.Guessed || needed < all.Rows/2) && !slices.ContainsFunc(operands, func(other logical.Node) bool {
			return other != request && len(other.Props().Required) == 0 && b.Stats.Size(other).Rows < min(needed, all.Rows)
		})
	}
}

// topKForEachBatch returns the function that asks for just the first rows of a batch of keys, or nil. The caller has
// made sure that each of the request's rows gives a row of the answer.
func (b *Builder) topKForEachBatch(request *logical.Request, keyVars algebra.Vars, top rules.FirstRows) func([]string, [][]rdf.Term) algebra.Op {
	// The keys must stand beneath the LIMIT, as a table. Only IRIs are sure to match there as they would as keys.
	withKeys := func(vars []string, keys [][]rdf.Term) logical.Node {
		return logical.JoinOf(logical.New(&logical.Table{Vars: vars, Rows: keys}), request.Pattern)
	}
	if !b.Rules.Enabled(rules.TopKForEachBatch) || request.Partial || logical.Has(request, logical.HasBuiltin) ||
		!request.Props().Certain.Covers(top.Vars()) || slices.ContainsFunc(keyVars, func(name string) bool { return !b.Resources[name] }) {
		return nil
	}
	sample := [][]rdf.Term{slices.Repeat([]rdf.Term{rdf.IRI("urn:key")}, len(keyVars))}
	if b.Sources.Offer(request.Target, top.Of(withKeys(keyVars, sample))) < members.Inexact {
		return nil
	}
	b.Rules.Fire(rules.TopKForEachBatch)
	member := request.Target.Members[0].Source.(members.Evaluator)
	return func(vars []string, keys [][]rdf.Term) algebra.Op {
		if slices.ContainsFunc(slices.Concat(keys...), func(key rdf.Term) bool { return !key.IsIRI() || !logical.Sendable(key) }) {
			return nil
		}
		if pattern := logical.Algebra(top.Of(withKeys(vars, keys))); members.Offer(member, pattern) >= members.Inexact {
			return pattern
		}
		return nil
	}
}

// fewToSort is the number of rows that a member sends sooner than it plans and runs a sort.
const fewToSort = 50

// unsortedIfFew returns the request for all rows in place of one for the first, if the members are known to have few.
func (b *Builder) unsortedIfFew(request *logical.Request) *logical.Request {
	slice, isSliced := request.Pattern.(*logical.Slice)
	if !isSliced || request.Whole == nil || slice.Props().Order == nil || !b.Rules.Enabled(rules.FewRowsUnsorted) {
		return request
	}
	if size := b.Stats.Size(request.Whole); size.Guessed || size.Rows > fewToSort*float64(len(request.Target.Members)) {
		return request
	}
	b.Rules.Fire(rules.FewRowsUnsorted)
	return request.Whole
}
