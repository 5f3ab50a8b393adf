package rules

import (
	"slices"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/logical"
	"github.com/fedquery/fedquery/planner/plan"
)

// absorb makes a node one request, if all its parts are requests that one target answers together, and exactly.
// It returns nil otherwise. A function beyond the standard stays behind: outside SERVICE it must not mean whatever
// some member makes of it.
func (o *Optimizer) absorb(n logical.Node) logical.Node {
	if slices.ContainsFunc(logical.Exprs(n), func(e *logical.Expr) bool { return e.Extension }) {
		return nil
	}
	var requests []*logical.Request
	for _, part := range logical.Parts(n) {
		request, ok := part.(*logical.Request)
		if !ok || request.Partial || logical.Has(request, logical.HasBuiltin) && !onlyShapesAnswer(n) {
			return nil
		}
		requests = append(requests, request)
	}
	target, ok := o.commonTarget(n, requests)
	if !ok {
		return nil
	}
	pattern := logical.Map(n, func(part logical.Node) logical.Node { return part.(*logical.Request).Pattern })
	switch merged := pattern.(type) {
	case *logical.Join:
		pattern = logical.MergePatterns(merged.Inputs...)
	case *logical.Project:
		pattern = logical.ProjectOf(merged.Input, merged.Vars)
	}
	if o.Members.Offer(target, pattern) != members.Exact {
		return nil
	}
	return logical.New(&logical.Request{Target: target, Pattern: pattern})
}

// onlyShapesAnswer reports whether a node leaves the group of a built-in service as it was written.
func onlyShapesAnswer(n logical.Node) bool {
	switch n.(type) {
	case *logical.Project, *logical.Distinct, *logical.Slice:
		return true
	}
	return false
}

// commonTarget returns the target at which a node can be evaluated whole, given the requests that are its parts.
func (o *Optimizer) commonTarget(n logical.Node, requests []*logical.Request) (logical.Target, bool) {
	common := requests[0].Target
	same := !slices.ContainsFunc(requests, func(r *logical.Request) bool { return !r.Target.Equal(common) })
	common.Selected = !logical.Has(n, logical.HasNegation) &&
		!slices.ContainsFunc(requests, func(r *logical.Request) bool { return !r.Target.Selected })
	if same && !common.IsFanOut() {
		return common, true
	}
	switch n.(type) {
	case *logical.Slice, *logical.Group, *logical.Distinct:
		return common, false // Each member could only do these for its own rows.
	case *logical.Union:
		return common, same
	}
	_, isJoin := n.(*logical.Join)
	for _, other := range requests[1:] {
		// The right side of an OPTIONAL must be selected: only then has no other member a match that it would find.
		selected := other.Target.IsFanOut() || other.Target.Selected && (common.IsFanOut() || requests[0].Target.Selected)
		if !selected && (!isJoin || !common.IsFanOut()) || !o.Members.Colocated(requests[0], other) {
			return common, false
		}
		if isJoin {
			shared := make(map[*plan.Member]bool, len(other.Target.Members))
			for _, member := range other.Target.Members {
				shared[member] = true
			}
			common.Members, _ = logical.Partition(common.Members, func(member *plan.Member) bool { return shared[member] })
		}
	}
	return common, len(common.Members) > 0
}

// asRequest returns a node as a request to which more can be added, or nil. It sends along the BINDs above a request,
// which by themselves would only make its reply larger.
func (o *Optimizer) asRequest(n logical.Node) *logical.Request {
	if extend, ok := n.(*logical.Extend); ok && extend.Expr.IsPlain() {
		if input := o.asRequest(extend.Input); input != nil {
			n = o.absorb(logical.WithInput(extend, 0, input))
		}
	}
	request, ok := n.(*logical.Request)
	if !ok || request.Partial || logical.Has(request, logical.HasBuiltin) {
		return nil
	}
	return request
}

// reduce returns the request for a pattern that aggregates or cuts short that of whole, and that the engine evaluates
// again. It returns nil if the members decline.
func (o *Optimizer) reduce(whole *logical.Request, pattern logical.Node) *logical.Request {
	if o.Members.Offer(whole.Target, pattern) < members.Inexact {
		return nil
	}
	return logical.New(&logical.Request{Target: whole.Target, Pattern: pattern, Partial: true, Whole: whole})
}

// modifierIntoRequest has a member project, remove duplicates or slice.
func modifierIntoRequest(o *Optimizer, n logical.Node) logical.Node {
	if distinct, ok := n.(*logical.Distinct); ok && distinct.Reduced || !onlyShapesAnswer(n) {
		return nil
	}
	return o.absorb(n)
}
