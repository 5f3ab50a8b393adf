package webapi

import (
	"cmp"
	"maps"
	"slices"

	"github.com/fedquery/fedquery/wrappers/rml/unfold"
)

// This file gathers wants into calls. A call is a want that has no more values than its filters take.

// itinerary is the calls of one route that get all wanted items.
type itinerary struct {
	route *route
	calls []want
	// listing, unless nil, is one call of the member's own route that gets them too, among others.
	listing want
	// unreached counts the keys that leave a required parameter open.
	unreached int
}

// choose returns the member's own calls, or those of a lookup if they aim better. wantsOn gives each key's wants.
func (it *Items) choose(star *unfold.Star, wantsOn func(*route) [][]want) itinerary {
	best := it.route.itinerary(wantsOn(it.route))
	listing := best.listing
	for _, r := range it.routes[1:] {
		if len(best.calls) == 0 && best.unreached == 0 || !r.covers(star) {
			continue
		}
		other := r.itinerary(wantsOn(r))
		if other.unreached == 0 && other.aims(func(filter) bool { return true }) && (best.unreached > 0 ||
			!best.aims(func(f filter) bool { return f.identifies }) || len(other.calls) < len(best.calls)) {
			best = other
		}
	}
	best.listing = listing
	if best.route == it.route && !slices.ContainsFunc(best.calls, func(call want) bool {
		return !slices.EqualFunc(call, listing, slices.Equal) || slices.ContainsFunc(slices.Concat(call...), isPending)
	}) {
		best.listing = nil
	}
	if best.listing != nil {
		best.listing = slices.Clone(listing)
		for i, values := range listing {
			if slices.ContainsFunc(values, isPending) {
				best.listing[i] = nil
			}
		}
		if !it.route.isComplete(best.listing) {
			best.listing = nil
		}
	}
	return best
}

// aims reports whether there are calls, and each gives a value to a filter that passes a test.
func (way itinerary) aims(test func(filter) bool) bool {
	return len(way.calls) > 0 && !slices.ContainsFunc(way.calls, func(call want) bool {
		return !slices.ContainsFunc(way.route.filters, func(f filter) bool {
			return call[way.route.indexOf(f)] != nil && test(f)
		})
	})
}

// isComplete reports whether a want has values for all required parameters.
func (r *route) isComplete(w want) bool {
	for i, f := range r.filters {
		if f.parameter.Required && w[i] == nil {
			return false
		}
	}
	return true
}

// itinerary plans the calls for the wants of some keys.
func (r *route) itinerary(byKey [][]want) itinerary {
	way := itinerary{route: r}
	var wants []want
	for _, ofKey := range byKey {
		ofKey = slices.DeleteFunc(ofKey, r.dropMisfits)
		// Where one kind of row can be asked for, the others hold only copies of the same subject.
		complete := slices.DeleteFunc(slices.Clone(ofKey), func(w want) bool { return !r.isComplete(w) })
		if wants = append(wants, complete...); len(ofKey) > 0 && len(complete) == 0 {
			way.unreached++
		}
	}
	if len(wants) == 0 {
		return way
	}
	var by []int
	for i, f := range r.filters {
		if f.parameter.Required {
			by = append(by, i)
		}
	}
	way.calls = r.split(wants, by)
	if len(way.calls) == 1 && way.unreached == 0 && !r.firstPageOnly() {
		way.listing = way.calls[0]
	}
	if best := r.mostSelective(wants); best >= 0 && !way.aims(func(f filter) bool { return f.identifies }) {
		way.calls = r.split(wants, append(by, best))
	}
	return way
}

// dropMisfits removes the values that a parameter's datatype rules out, and reports whether no item is then wanted.
func (r *route) dropMisfits(w want) (impossible bool) {
	for i, f := range r.filters {
		fitting := slices.DeleteFunc(slices.Clone(w[i]), func(value string) bool { return !f.fits(value) })
		switch {
		case len(fitting) > 0:
			w[i] = fitting
		case w[i] != nil && f.Comparison == "":
			return true
		default:
			w[i] = nil
		}
	}
	return false
}

// mostSelective returns the optional equality that all wants have values for, and that is likely to keep the fewest
// items for each: one that identifies them, or else the one with most values. It returns -1 if there is none.
func (r *route) mostSelective(wants []want) int {
	best, most := -1, 0
	for i, f := range r.filters {
		if values := valuesAt(wants, i); values != nil && f.Comparison == "" && !f.parameter.Required {
			if f.identifies {
				return i
			}
			if len(values) > most {
				best, most = i, len(values)
			}
		}
	}
	return best
}

// valuesAt returns the values that wants have for a filter, in order, or nil if one of them has none.
func valuesAt(wants []want, filter int) []string {
	values := map[string]bool{}
	for _, w := range wants {
		if w[filter] == nil {
			return nil
		}
		for _, value := range w[filter] {
			values[value] = true
		}
	}
	shortFirst := func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) }
	return slices.SortedFunc(maps.Keys(values), shortFirst)
}

// split makes as many calls as the given filters need for their values. Any other filter is used in the calls that
// have few enough values for it.
func (r *route) split(wants []want, by []int) (calls []want) {
	if len(by) == 0 {
		call := make(want, len(r.filters))
		for i, f := range r.filters {
			if values := valuesAt(wants, i); len(values) <= f.MaxValues {
				call[i] = values
			}
		}
		return []want{call}
	}
	// Filters for one value come first, so that each batch holds only values that go with theirs.
	by = slices.SortedStableFunc(slices.Values(by), func(a, b int) int {
		return r.filters[a].MaxValues - r.filters[b].MaxValues
	})
	byValue, i := map[string][]want{}, by[0]
	for _, w := range wants {
		for _, value := range w[i] {
			one := slices.Clone(w)
			one[i] = []string{value}
			byValue[value] = append(byValue[value], one)
		}
	}
	for batch := range slices.Chunk(valuesAt(wants, i), r.filters[i].MaxValues) {
		var together []want
		for _, value := range batch {
			together = append(together, byValue[value]...)
		}
		calls = append(calls, r.split(together, by[1:])...)
	}
	return calls
}
