package sources

import (
	"cmp"
	"slices"

	"github.com/fedquery/fedquery/planner/logical"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/planner/stats"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/summary"
)

// Ranking returns the order in which to ask the members of a fan-out for their first rows, or nil if all are to be
// asked at once. Summaries must show that the first sort key is a number at all of them, or a date at all.
func (s *Selection) Ranking(request *logical.Request) *plan.Ranking {
	slice, ok := request.Pattern.(*logical.Slice)
	atOnce := cmp.Or(s.ManyMembers, ManyMembers)
	if !ok || !request.Partial || len(request.Target.Members) <= atOnce || !s.Patterns.Covers(request.Target) {
		return nil
	}
	order, ok := slice.Input.(*logical.OrderBy)
	if !ok || !order.Keys[0].Expr.IsVariable() {
		return nil
	}
	key := order.Keys[0]
	ranges := s.rangesAt(request.Target, stats.Places(order.Input, key.Expr.Vars[0]))
	if ranges == nil {
		return nil
	}
	// With the signs turned for a descending order, the lowest values come first.
	oriented := func(r summary.Range) summary.Range {
		if key.Descending {
			return r.Negated()
		}
		return r
	}
	best := make([]int, len(ranges))
	for i := range ranges {
		best[i], ranges[i] = i, oriented(ranges[i])
	}
	slices.SortStableFunc(best, func(i, j int) int { return cmp.Compare(ranges[i].Low, ranges[j].Low) })
	// Unless half the members start after those first ones do, and may so be spared, it is not worth a round trip.
	if ranges[best[len(best)/2]].Low <= ranges[best[atOnce-1]].Low {
		return nil
	}
	_, distinct := order.Input.(*logical.Distinct)
	return &plan.Ranking{Var: key.Expr.Vars[0], First: best[:atOnce], Rest: func(values []rdf.Term) []int {
		var highs []float64
		for _, value := range values {
			if r := summary.RangeOf(value); r.Scale == ranges[0].Scale {
				highs = append(highs, oriented(r).High)
			}
		}
		// Two members may have given the same row, but rows with different values are different.
		if slices.Sort(highs); distinct {
			highs = slices.Compact(highs)
		}
		return slices.DeleteFunc(slices.Clone(best[atOnce:]), func(i int) bool {
			return int64(len(highs)) >= slice.Limit && ranges[i].Low > highs[slice.Limit-1]
		})
	}}
}

// rangesAt returns the range of a variable with the given places at each member, or nil unless all have one scale.
func (s *Selection) rangesAt(target logical.Target, places []stats.Place) []summary.Range {
	ranges := make([]summary.Range, len(target.Members))
	for i, member := range target.Members {
		for _, place := range places {
			if known := s.Patterns.Members[member].About(place.Shape).Summary; known != nil && place.Position == 2 {
				ranges[i] = ranges[i].Intersect(known.Values)
			}
		}
		if !ranges[i].Known() || ranges[i].Scale != ranges[0].Scale {
			return nil
		}
	}
	return ranges
}
