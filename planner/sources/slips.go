package sources

import (
	"context"
	"slices"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/planner/stats"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// A predicate that no member has gives no rows, rightly, and is almost surely misspelt. This file warns of it.

// predicateList is the ability of a [members.Vocabulary] that can name its predicates.
type predicateList interface {
	Predicates(ctx context.Context) []string
}

// checkPredicates warns of the predicates in a clause that the member's mapping lacks.
func (s *Selection) checkPredicates(member *plan.Member, clause algebra.Op) {
	vocabulary, ok := members.As[members.Vocabulary](member.Source)
	if _, lists := members.As[predicateList](member.Source); !ok || !lists || s.Offline && isEvaluator(member) {
		return
	}
	checked := map[rdf.Term]bool{}
	for _, quad := range ownQuads(clause) {
		if !quad.Predicate.IsIRI() || checked[quad.Predicate] {
			continue
		}
		checked[quad.Predicate] = true
		may, err := vocabulary.MayMatch(s.Context, predicateShape(quad.Predicate).Pattern())
		if err != nil {
			return // The request itself will report it.
		}
		if !may {
			s.warn("member <%s> has no predicate %v%s", member.Name, quad.Predicate, s.suggestion(quad.Predicate, member))
		}
	}
}

// checkUnionHas warns if statistics show that none of the members has a predicate.
func (s *Selection) checkUnionHas(predicate rdf.Term, all []*plan.Member) {
	mayHave := func(member *plan.Member) bool {
		return !s.Patterns.Members[member].About(predicateShape(predicate)).None
	}
	if predicate.IsIRI() && !slices.ContainsFunc(all, mayHave) {
		s.warn("no member has the predicate %v%s", predicate, s.suggestion(predicate, all...))
	}
}

func predicateShape(predicate rdf.Term) stats.Shape {
	return stats.Shape{Triple: rdf.Triple{Predicate: predicate}}
}

func (s *Selection) suggestion(predicate rdf.Term, all ...*plan.Member) string {
	var known []string
	for _, member := range all {
		if summary := s.Patterns.Members[member].Summary; summary != nil {
			known = append(known, summary.Predicates()...)
		} else if list, ok := members.As[predicateList](member.Source); ok {
			known = append(known, list.Predicates(s.Context)...)
		}
	}
	slices.Sort(known)
	if nearest := diag.Nearest(predicate.Value(), slices.Compact(known)); nearest != "" {
		return "; the nearest is <" + nearest + ">"
	}
	return ""
}
