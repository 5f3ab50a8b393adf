package lpg

import (
	"slices"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// Offer says how well a pattern translates. It holds for any schema and any keys, since they only rule readings out.
func (m *Mapping) Offer(op algebra.Op) members.Support {
	p, ok := newPattern(op)
	if !ok {
		return members.Declined
	}
	readings, ok := m.readings(p, nil)
	if !ok || slices.ContainsFunc(readings, func(r reading) bool { return !r.isConnected(p) }) {
		return members.Declined
	}
	q := &Query{pattern: p}
	for _, r := range readings {
		q.addBranches(m, p, r)
	}
	return q.support(op)
}

// support declines an operator unless all beneath it is exact.
func (q *Query) support(op algebra.Op) members.Support {
	for _, input := range algebra.Inputs(op) {
		if q.support(input) != members.Exact {
			return members.Declined
		}
	}
	switch op := op.(type) {
	case *algebra.Filter:
		return q.filterSupport(op.Condition)
	case *algebra.Distinct:
		if !q.isDistinct() {
			return members.Inexact
		}
	case *algebra.Group:
		return q.inexactUnless(func(b *branch) bool { return b.readsAllProperties })
	case *algebra.Slice:
		return q.inexactUnless(func(b *branch) bool { return q.pattern.order != nil && b.sorting.clause == "" })
	}
	return members.Exact
}

func (q *Query) inexactUnless(cannot func(*branch) bool) members.Support {
	if slices.ContainsFunc(q.branches, cannot) {
		return members.Declined
	}
	return members.Inexact
}

// filterSupport declines a conjunct that narrows no branch.
func (q *Query) filterSupport(filter algebra.Expr) members.Support {
	support := members.Exact
	for _, conjunct := range algebra.Conjuncts(filter) {
		i := slices.Index(q.pattern.filters, conjunct)
		switch {
		case !slices.ContainsFunc(q.branches, func(b *branch) bool { return !b.filters[i].exact }):
		case slices.ContainsFunc(q.branches, func(b *branch) bool { return b.filters[i].cypher != "" }):
			support = members.Inexact
		default:
			return members.Declined
		}
	}
	return support
}

// isDistinct reports whether the reply has no duplicates under DISTINCT.
func (q *Query) isDistinct() bool {
	p := q.pattern
	if !slices.ContainsFunc(p.slots, func(s slot) bool { return s.term.IsVariable() && !s.wanted }) {
		return true // The solutions of a basic graph pattern differ.
	}
	for i, b := range q.branches {
		if !b.isDistinctByEntities() || slices.ContainsFunc(q.branches[:i], b.mayOverlap) {
			return false
		}
	}
	return true
}

// isDistinctByEntities reports whether records with different nodes or edges give different solutions under DISTINCT,
// and each record gives a solution only once.
func (b *branch) isDistinctByEntities() bool {
	isHidden := func(slot int) bool {
		return slot != noSlot && !b.pattern.slots[slot].wanted && !b.pattern.slots[slot].isConstant()
	}
	for slot, entity := range b.entities {
		if isHidden(slot) && (len(b.read) == 0 || slices.Contains(b.read, entity)) {
			return false
		}
	}
	return !slices.ContainsFunc(b.steps, func(s step) bool {
		return !s.once && slices.ContainsFunc(s.slots[:], isHidden)
	})
}

// mayOverlap is false if a wanted slot is a node in one branch and an edge in the other, or a node of another key.
func (b *branch) mayOverlap(other *branch) bool {
	for slot := range b.entities {
		if b.pattern.slots[slot].wanted && other.entities[slot] != "" &&
			(b.isEdge(slot) != other.isEdge(slot) || b.lookups[slot].way != other.lookups[slot].way) {
			return false
		}
	}
	return true
}
