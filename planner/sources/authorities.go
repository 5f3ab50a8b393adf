package sources

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/logical"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/planner/stats"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/summary"
)

// A join among many members sends every key to each of them, unless it is known whose IRIs each one holds. So where
// many members have no summary, a second probe asks them for the IRI authorities in the places that join.

const (
	// ManyMembers is the size of a fan-out beyond which one more request to each costs more than a round trip.
	ManyMembers = 8
	// maxAuthorities is how many a probe asks for. A place with more may hold anything.
	maxAuthorities = 32
)

// probeAuthorities adds terms to the probed statistics.
func (s *Selection) probeAuthorities(probed []*plan.Member, quads []rdf.Quad) {
	asked := map[*plan.Member][]stats.Place{}
	for _, place := range joinPlaces(quads) {
		holders, _ := logical.Partition(probed, func(member *plan.Member) bool {
			found := s.Patterns.Members[member].Probed[place.Shape]
			return found.Counted && !found.Capped && !found.None && found.Terms[place.Position] == nil
		})
		if len(holders) >= cmp.Or(s.ManyMembers, ManyMembers+1) {
			for _, member := range holders {
				asked[member] = append(asked[member], place)
			}
		}
	}
	s.forEach(slices.Collect(maps.Keys(asked)), func(ctx context.Context, _ int, member *plan.Member) {
		s.addAuthorities(ctx, member, asked[member])
	})
}

// joinPlaces returns the subjects and objects whose variables occur more than once.
func joinPlaces(quads []rdf.Quad) (places []stats.Place) {
	uses, seen := map[rdf.Term]int{}, map[stats.Place]bool{}
	for _, quad := range quads {
		for _, term := range quad.Terms() {
			uses[term]++
		}
	}
	for _, quad := range quads {
		for position, term := range quad.Terms() {
			place := stats.Place{Shape: stats.ShapeOf(quad.Triple, quad.Graph), Position: position}
			if term.IsVariable() && uses[term] > 1 && position != 1 && !seen[place] {
				seen[place], places = true, append(places, place)
			}
		}
	}
	return places
}

func (s *Selection) addAuthorities(ctx context.Context, member *plan.Member, places []stats.Place) {
	probed := s.Patterns.Members[member].Probed
	key := func(place stats.Place) string {
		return s.shapeKey("authorities "+strconv.Itoa(place.Position), member, place.Shape)
	}
	add := func(place stats.Place, terms *summary.Terms) {
		found := probed[place.Shape]
		found.Terms[place.Position] = terms
		probed[place.Shape] = found
	}
	var missing []stats.Place
	for _, place := range places {
		if terms, known := stats.Peek[*summary.Terms](s.Cache, key(place)); known {
			add(place, terms)
		} else {
			missing = append(missing, place)
		}
	}
	if len(missing) == 0 {
		return
	}
	request := members.Request{Pattern: familyPattern(missing), Vars: familyColumns, Dataset: s.Dataset}
	evaluator, sink := member.Source.(members.Evaluator), make(familySink, len(missing))
	if !evaluator.Accepts(request.Pattern) || evaluator.Evaluate(ctx, request, sink) != nil {
		return
	}
	for i, place := range missing {
		// The families are all there only if they add up to the matches that were counted.
		terms, matches := summary.TermsOf(sink[i])
		if float64(matches) != probed[place.Shape].Rows {
			terms = nil
		}
		add(place, terms)
		s.Cache.Put(key(place), selectionLifetime, terms)
	}
}

var familyColumns = []string{"place", "family", "count"}

// familyPattern has a solution for each family of each place, with the columns above.
func familyPattern(places []stats.Place) algebra.Op {
	branches := make([]algebra.Op, len(places))
	for i, place := range places {
		t := place.Shape.Pattern()
		group := &algebra.Group{
			Input:      &algebra.Extend{Input: place.Shape.Op(), Var: familyColumns[1], Expr: summary.FamilyOf(t.Terms()[place.Position].Value())},
			Keys:       familyColumns[1:2],
			Aggregates: []algebra.Aggregate{{Var: familyColumns[2], Name: "COUNT"}},
		}
		numbered := &algebra.Extend{Input: group, Var: familyColumns[0], Expr: integer(i)}
		branches[i] = &algebra.Slice{Input: &algebra.Project{Input: numbered, Vars: familyColumns}, Limit: maxAuthorities}
	}
	return algebra.UnionOf(branches...)
}

// familySink holds the families of each place.
type familySink [][]summary.Family

func (familySink) EndResponse() error { return nil }

func (f familySink) Row(terms []rdf.Term) error {
	place, placeErr := strconv.Atoi(terms[0].Value())
	count, countErr := strconv.ParseInt(terms[2].Value(), 10, 64)
	if placeErr != nil || countErr != nil || place < 0 || place >= len(f) || len(f[place]) == maxAuthorities {
		return fmt.Errorf("the counts %v make no sense", terms)
	}
	f[place] = append(f[place], summary.Family{Name: terms[1], Triples: count})
	return nil
}
