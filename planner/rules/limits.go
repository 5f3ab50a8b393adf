package rules

import (
	"math"
	"slices"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/logical"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// MaxTopK is the most rows that endpoints commonly agree to sort.
const MaxTopK = 10_000

// FirstRows says that only the first solutions of a node are needed.
type FirstRows struct {
	Limit int64
	// Order is nil if any will do. Its keys are plain variables.
	Order []logical.SortKey
	// distinct, unless nil, are the variables whose distinct values are counted.
	distinct algebra.Vars
}

// TopK returns the need for the first solutions in an order, unless members cannot be asked for those.
func TopK(order []logical.SortKey, limit int64) (FirstRows, bool) {
	byVariables := !slices.ContainsFunc(order, func(key logical.SortKey) bool { return !key.Expr.IsVariable() })
	return FirstRows{Limit: limit, Order: order}, byVariables && limit > 0 && limit <= MaxTopK
}

// Vars returns the variables that are sorted by.
func (f FirstRows) Vars() algebra.Vars { return logical.VarsOf(logical.SortExprs(f.Order)...) }

// Of returns the node that gives just those solutions of n.
func (f FirstRows) Of(n logical.Node) logical.Node {
	if f.distinct != nil {
		n = logical.DistinctOf(n, n.Props().Possible.Only(f.distinct))
	}
	if f.Order != nil {
		n = logical.New(&logical.OrderBy{Input: n, Keys: f.Order})
	}
	return logical.New(&logical.Slice{Input: n, Limit: f.Limit})
}

// FirstOf returns a request that gives at least the first solutions of another, or nil.
func (o *Optimizer) FirstOf(request *logical.Request, f FirstRows) *logical.Request {
	if request.Partial || logical.Has(request, logical.HasBuiltin) || request.Props().MaxRows <= f.Limit ||
		!request.Props().Possible.Covers(f.Vars()) {
		return nil
	}
	return o.reduce(request, f.Of(request.Pattern))
}

// pushFirstRows finds the node of which a slice needs only the first solutions, and returns the slice with what cut
// makes of that node, or nil.
func pushFirstRows(slice *logical.Slice, cut func(logical.Node, FirstRows) logical.Node) logical.Node {
	if slice.Limit == algebra.NoLimit || slice.Offset > math.MaxInt64-slice.Limit || !logical.Has(slice, logical.HasRemote) {
		return nil
	}
	var descend func(n logical.Node, f FirstRows) logical.Node
	beneath := func(n logical.Node, f FirstRows) logical.Node {
		if input := descend(logical.Inputs(n)[0], f); input != nil {
			return logical.WithInput(n, 0, input)
		}
		return nil
	}
	descend = func(n logical.Node, f FirstRows) logical.Node {
		switch n := n.(type) {
		case *logical.Distinct:
			// The first k rows may be fewer than k distinct ones, so members must count distinct rows too.
			ordered := f.Order != nil || n.Props().Order != nil
			if _, projected := n.Input.(*logical.Project); projected && ordered && f.distinct == nil && !n.Reduced {
				f.distinct = algebra.Vars{}.With(n.Props().Possible...)
				return beneath(n, f)
			}
			return nil
		case *logical.OrderBy:
			top, ok := TopK(n.Keys, f.Limit)
			top.distinct = f.distinct
			if !ok || f.Order != nil || f.distinct != nil && !f.distinct.Covers(top.Vars()) {
				return nil
			}
			return beneath(n, top)
		case *logical.Project:
			if n.Vars.Covers(f.Vars().With(f.distinct...)) {
				return beneath(n, f)
			}
			return nil
		case *logical.Extend:
			if f.distinct == nil && passes(n, f.Vars()) {
				return beneath(n, f)
			}
		}
		if f.Order == nil && (f.distinct != nil || n.Props().Order != nil) {
			return nil
		}
		return cut(n, f)
	}
	return beneath(slice, FirstRows{Limit: slice.Offset + slice.Limit})
}

// topKIntoRequest asks a request beneath ORDER BY and LIMIT for its first rows only. The engine still sorts those.
func topKIntoRequest(o *Optimizer, slice *logical.Slice) logical.Node {
	return pushFirstRows(slice, func(n logical.Node, f FirstRows) logical.Node {
		if f.Order == nil {
			return nil
		}
		if request := o.asRequest(n); request != nil {
			if first := o.FirstOf(request, f); first != nil {
				return first
			}
		}
		return nil
	})
}

// topKIntoUnion takes the first rows of each remote branch, among which the first rows of the union must be.
func topKIntoUnion(_ *Optimizer, slice *logical.Slice) logical.Node {
	return pushFirstRows(slice, func(n logical.Node, f FirstRows) logical.Node {
		if _, ok := n.(*logical.Union); !ok || f.Order == nil {
			return nil
		}
		cut := logical.Map(n, func(branch logical.Node) logical.Node {
			props := branch.Props()
			if !logical.Has(branch, logical.HasRemote) || props.MaxRows <= f.Limit || !props.Possible.Covers(f.Vars()) {
				return branch
			}
			return f.Of(branch)
		})
		if cut == n {
			return nil
		}
		return cut
	})
}

// limitThroughOptional cuts the left side of an OPTIONAL short, since each of its rows gives at least one. The right
// side is then asked for those rows alone. It must not bind a variable that is sorted by.
func limitThroughOptional(_ *Optimizer, slice *logical.Slice) logical.Node {
	var cutLeft func(n logical.Node, f FirstRows) logical.Node
	cutLeft = func(n logical.Node, f FirstRows) logical.Node {
		optional, ok := n.(*logical.LeftJoin)
		if !ok || f.distinct != nil || !passes(optional, f.Vars()) || optional.Left.Props().MaxRows <= f.Limit {
			return nil
		}
		if _, nested := optional.Left.(*logical.LeftJoin); nested && passes(optional.Left, f.Vars()) {
			if left := cutLeft(optional.Left, f); left != nil {
				return logical.WithInput(optional, 0, left)
			}
			return nil
		}
		return logical.WithInput(optional, 0, f.Of(optional.Left))
	}
	return pushFirstRows(slice, cutLeft)
}

// Need is what the consumer of a request needs of it.
type Need struct {
	Vars algebra.Vars
	// Set says that it does not matter how often a row occurs.
	Set bool
	// Limit, if positive, is a number of rows of which any will do.
	Limit int64
}

// Narrow applies DistinctIntoRequest and LimitIntoRequest. The consumer does not rely on either.
func (o *Optimizer) Narrow(request *logical.Request, need Need) logical.Node {
	pattern, exact := request.Pattern, !request.Partial
	offer := func(rule string, narrower logical.Node) {
		if !exact || !o.Enabled(rule) {
			return
		}
		// An inexact reply would lose the order that the consumer relies on.
		support := o.Members.Offer(request.Target, narrower)
		if support == members.Exact || support == members.Inexact && pattern.Props().Order == nil {
			pattern, exact = narrower, support == members.Exact
			o.Fire(rule)
		}
	}
	dropsColumns := len(need.Vars) > 0 && len(need.Vars) < len(request.Props().Possible)
	if need.Set && need.Limit != 1 && dropsColumns && !logical.Has(request, logical.HasBuiltin|logical.HasSort) {
		offer(DistinctIntoRequest, logical.DistinctOf(pattern, need.Vars))
	}
	if _, sliced := pattern.(*logical.Slice); need.Limit > 0 && !sliced {
		offer(LimitIntoRequest, FirstRows{Limit: need.Limit}.Of(pattern))
	}
	return pattern
}
