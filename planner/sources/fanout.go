package sources

import (
	"slices"
	"strconv"

	"github.com/fedquery/fedquery/planner/logical"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/planner/stats"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/summary"
)

// To the rules and the join order, a request that fans out to many members is one request. This file answers the
// questions for which its members have to be told apart.

// groupAlike gathers the members that accept the same patterns.
func groupAlike(all []*plan.Member) (groups [][]*plan.Member) {
	positions := map[string]int{}
	for _, member := range all {
		i, seen := positions[member.Alike]
		if !seen || member.Alike == "" {
			i, groups = len(groups), append(groups, nil)
			positions[member.Alike] = i
		}
		groups[i] = append(groups[i], member)
	}
	return groups
}

// MemberFor returns the member that stands for a request's target in a physical plan, if keys may come for keyVars.
func (s *Selection) MemberFor(request *logical.Request, keyVars algebra.Vars) *plan.Member {
	target := request.Target
	first := target.Members[0]
	if !target.IsFanOut() {
		return first
	}
	return &plan.Member{
		Name: strconv.Itoa(len(target.Members)) + " members", Source: first.Source, Traits: first.Traits, Each: target.Members,
		Routing: s.routing(request, keyVars),
	}
}

// routing says which members of a request get a key. Probes know only the authorities of each member's terms.
func (s *Selection) routing(request *logical.Request, keyVars algebra.Vars) plan.Routing {
	all := request.Target.Members
	if !slices.ContainsFunc(all, func(member *plan.Member) bool { return s.Patterns.Members[member].Summary == nil }) {
		return plan.ToHolders
	}
	for _, name := range keyVars {
		for _, place := range stats.Places(request.Pattern, name) {
			if terms := s.termsAt(request.Target, place); s.Step(1) && isColocated(all, terms, all, terms) {
				return plan.ToOne
			}
		}
	}
	return plan.ToAll
}

// Colocated reports whether the solutions of two requests can be compatible only if they come from one member.
func (s *Selection) Colocated(left, right *logical.Request) bool {
	if !s.Patterns.Covers(left.Target) || !s.Patterns.Covers(right.Target) {
		return false
	}
	for _, name := range left.Props().Certain.Only(right.Props().Certain) {
		for _, l := range stats.Places(left.Pattern, name) {
			for _, r := range stats.Places(right.Pattern, name) {
				if !s.Step(0) {
					return false
				}
				if isColocated(left.Target.Members, s.termsAt(left.Target, l), right.Target.Members, s.termsAt(right.Target, r)) {
					return true
				}
			}
		}
	}
	return false
}

// isColocated reports whether each set on the left can share terms only with the same member's set on the right.
func isColocated(left []*plan.Member, leftTerms []*summary.Terms, right []*plan.Member, rightTerms []*summary.Terms) bool {
	for i, j := range summary.Overlaps(leftTerms, rightTerms) {
		if left[i] != right[j] {
			return false
		}
	}
	return true
}

// termsAt returns, for each member of a target, the terms that it may have in a place.
func (s *Selection) termsAt(target logical.Target, place stats.Place) []*summary.Terms {
	terms := make([]*summary.Terms, len(target.Members))
	for i, member := range target.Members {
		if found := s.Patterns.Members[member].About(place.Shape); found.None {
			terms[i] = &summary.Terms{}
		} else {
			terms[i] = found.Terms[place.Position]
		}
	}
	return terms
}

// Router returns the function that deals the keys of a fan-out to the members that may have them.
func (s *Selection) Router(request *logical.Request, keyVars algebra.Vars) func([][]rdf.Term) [][][]rdf.Term {
	// places holds, for each key column and each place of its variable, the terms of each member.
	places := make([][][]*summary.Terms, len(keyVars))
	for column, name := range keyVars {
		for _, place := range stats.Places(request.Pattern, name) {
			places[column] = append(places[column], s.termsAt(request.Target, place))
		}
	}
	count := len(request.Target.Members)
	return func(keys [][]rdf.Term) [][][]rdf.Term {
		dealt, admitted := make([][][]rdf.Term, count), make([]bool, count)
		for _, key := range keys {
			for i := range admitted {
				admitted[i] = true
			}
			for column, term := range key {
				prepared := summary.KeyOf(term)
				for _, terms := range places[column] {
					for i := 0; i < len(terms) && !term.IsZero(); i++ {
						admitted[i] = admitted[i] && terms[i].MayContain(prepared)
					}
				}
			}
			for i := range dealt {
				if admitted[i] {
					dealt[i] = append(dealt[i], key)
				}
			}
		}
		return dealt
	}
}
