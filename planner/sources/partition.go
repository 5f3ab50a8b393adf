package sources

import (
	"slices"

	"github.com/fedquery/fedquery/planner/logical"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/summary"
)

// A join of unions asks each member once for every pattern, one pattern after the other. Where most members join only
// with themselves, a union of joins is cheaper: those get the whole join in one request, beside the join of the others.

// splitIsolated returns the candidates at the members that share no join term with another member, and at the rest.
// It returns nil for the first unless they are most members, or if some patterns share no variable.
func splitIsolated(candidates []candidate) (isolated, linked []candidate) {
	if len(candidates) > maxReduced || !slices.ContainsFunc(candidates, func(c candidate) bool { return len(c.members) > 1 }) {
		return nil, nil
	}
	type use struct{ candidate, position int }
	last, connected, isLinked := map[rdf.Term]use{}, logical.NewSets(len(candidates)), map[*plan.Member]bool{}
	for i, c := range candidates {
		for position, term := range c.triple.Terms() {
			// If the members of a solution's triples differ, they do so for two neighbours among a variable's uses.
			if u, used := last[term]; used && connected.Find(u.candidate) != connected.Find(i) {
				connected.Unite(u.candidate, i)
				other := candidates[u.candidate]
				for l, r := range summary.Overlaps(c.terms(position), other.terms(u.position)) {
					if c.members[l] != other.members[r] {
						isLinked[c.members[l]], isLinked[other.members[r]] = true, true
					}
				}
			}
			if term.IsVariable() {
				last[term] = use{i, position}
			}
		}
	}
	isolated, linked = slices.Clone(candidates), slices.Clone(candidates)
	for i := range candidates {
		isolated[i].keep(func(member *plan.Member) bool { return !isLinked[member] })
		linked[i].keep(func(member *plan.Member) bool { return isLinked[member] })
		if connected.Find(i) != 0 || len(isolated[i].members) <= len(linked[i].members) {
			return nil, nil
		}
	}
	return isolated, linked
}
