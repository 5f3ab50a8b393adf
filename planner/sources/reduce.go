package sources

import (
	"cmp"
	"slices"

	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/planner/stats"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/summary"
)

// This file is semi-join reduction over statistics. It drops what each pattern may match at each member if that fails
// a condition or has no partner in another pattern, until nothing changes. Every test errs on the side of keeping, so
// a triple that is part of a solution is never dropped.

const (
	// maxReduced bounds the patterns that are reduced together, since each is compared with all others.
	maxReduced = 32
	// maxRounds ends a reduction that loses only a little in each round, as along a long cycle.
	maxRounds = 8
)

// ends are the positions in a triple that statistics describe.
var ends = [...]int{summary.Subjects: 0, summary.Objects: 2}

// share is what one member may still contribute to a pattern.
type share struct {
	member *plan.Member
	found  *stats.Pattern
	// pairs are the triples that are left. It is nil if the statistics do not list them, and may be theirs.
	pairs []summary.Pair
}

// relation is a pattern under reduction.
type relation struct {
	*candidate
	shares []share
	// domains holds what the subjects and objects can be. seen holds the domains that the shares have been tested on.
	domains [2]*domain
	seen    map[*domain]bool
}

// reduce leaves out the members that cannot contribute to a solution of all candidates that passes the conditions.
func reduce(candidates []candidate, conditions []algebra.Expr) {
	for chunk := range slices.Chunk(candidates, maxReduced) {
		r := reduction{conditions: conditions, uses: map[rdf.Term][]**domain{}}
		relations := make([]*relation, len(chunk))
		for i := range chunk {
			relations[i] = r.relationOf(&chunk[i])
		}
		for round, changed := 0, true; changed && round < maxRounds; round++ {
			slices.SortStableFunc(relations, func(a, b *relation) int { return cmp.Compare(a.size(), b.size()) })
			changed = false
			for pending := slices.Clone(relations); len(pending) > 0; {
				// One that can be narrowed goes first, so that large domains are seldom made.
				next := max(slices.IndexFunc(pending, r.hasNews), 0)
				changed = r.revise(pending[next]) || changed
				pending = slices.Delete(pending, next, next+1)
			}
		}
		for _, one := range relations {
			left := make(map[*plan.Member]bool, len(one.shares))
			for _, s := range one.shares {
				left[s.member] = true
			}
			one.keep(func(member *plan.Member) bool { return left[member] })
		}
	}
}

type reduction struct {
	conditions []algebra.Expr
	// uses points to the domain of each place of a variable, which is nil until that pattern has been revised.
	uses map[rdf.Term][]**domain
}

// relationOf applies what needs no other pattern: constants, and conditions on text.
func (r *reduction) relationOf(c *candidate) *relation {
	one := &relation{candidate: c, shares: make([]share, 0, len(c.members)), seen: map[*domain]bool{}}
	for i, member := range c.members {
		s := share{member: member, found: &c.matches[i]}
		if known := s.found.Summary; known != nil && len(known.Pairs) > 0 {
			s.pairs = known.Pairs
		}
		one.shares = append(one.shares, s)
	}
	for end, position := range ends {
		switch term := c.triple.Terms()[position]; {
		case term.IsVariable():
			r.uses[term] = append(r.uses[term], &one.domains[end])
		case !term.IsBlank():
			only := newCodeSet(1)
			only.add(summary.KeyOf(term).Code())
			one.retain(func(s *share) bool { return s.pairs == nil || s.retainCodes(summary.Position(end), only) })
		}
	}
	if object := c.triple.Object; object.IsVariable() {
		for _, condition := range r.conditions {
			if test := textTest(condition, object); test != nil {
				one.retain(func(s *share) bool { return s.found.Summary == nil || test(s.found.Summary.Text) })
			}
		}
	}
	return one
}

func (r *relation) size() (size int) {
	for _, s := range r.shares {
		size += cmp.Or(len(s.pairs), int(s.found.Rows), 1)
	}
	return size
}

// retain keeps the shares for which test, which may narrow them, holds.
func (r *relation) retain(test func(*share) bool) {
	kept := r.shares[:0]
	for i := range r.shares {
		if test(&r.shares[i]) {
			kept = append(kept, r.shares[i])
		}
	}
	r.shares = kept
}

// hasNews reports whether another pattern has a domain that a relation has not been tested on.
func (r *reduction) hasNews(one *relation) bool {
	for end, position := range ends {
		if slices.ContainsFunc(r.uses[one.triple.Terms()[position]], func(use **domain) bool { return one.isNews(use, end) }) {
			return true
		}
	}
	return false
}

func (r *relation) isNews(use **domain, end int) bool {
	return *use != nil && use != &r.domains[end] && !r.seen[*use]
}

// revise tests a relation against the other patterns and the conditions, and reports whether its domains are new.
func (r *reduction) revise(one *relation) bool {
	shares, size, terms := len(one.shares), one.size(), one.triple.Terms()
	for end, position := range ends {
		for _, use := range r.uses[terms[position]] {
			if other := *use; one.isNews(use, end) {
				one.seen[other] = true
				one.retain(func(s *share) bool { return other.narrow(s, summary.Position(end)) })
			}
		}
	}
	if object := one.triple.Object; object.IsVariable() {
		allowed := r.rangeOf(object)
		for _, condition := range r.conditions {
			allowed = allowed.Intersect(allowedRange(condition, object, r.rangeOf))
		}
		one.retain(func(s *share) bool { return s.narrowToRange(allowed) })
	}
	changed := false
	for end, position := range ends {
		if terms[position].IsVariable() && (one.domains[end] == nil || len(one.shares) != shares || one.size() != size) {
			one.domains[end], changed = domainOf(one.shares, summary.Position(end), len(r.uses[terms[position]]) > 1), true
		}
	}
	return changed
}

// rangeOf returns what the patterns allow a variable's value to be.
func (r *reduction) rangeOf(variable rdf.Term) (values summary.Range) {
	for _, use := range r.uses[variable] {
		if *use != nil {
			values = values.Intersect((*use).values)
		}
	}
	return values
}

func (s *share) narrowToRange(allowed summary.Range) bool {
	known := s.found.Summary
	if known == nil || !known.Values.Known() || !allowed.Known() {
		return true
	}
	isOutside := func(p summary.Pair) bool { return !known.ValueOf(p).MayMeet(allowed) }
	if !known.Values.MayMeet(allowed) {
		return false
	} else if !slices.ContainsFunc(s.pairs, isOutside) {
		return true
	}
	s.pairs = slices.DeleteFunc(slices.Clone(s.pairs), isOutside)
	return len(s.pairs) > 0
}

// values returns the range of the objects that are left.
func (s *share) values() summary.Range {
	known := s.found.Summary
	switch {
	case known == nil:
		return summary.Range{}
	case s.pairs == nil || !known.Values.Known():
		return known.Values
	}
	values := known.ValueOf(s.pairs[0])
	for _, p := range s.pairs[1:] {
		values = values.Hull(known.ValueOf(p))
	}
	return values
}
