package planner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/summary"
)

// A join among many members sends every key to each of them, unless it is known whose IRIs each one holds. So where
// many members have no summary, a second probe asks them for the authorities in the places that join.

// maxFamilies is how many authorities a probe asks for. A place with more may hold anything.
const maxFamilies = 32

// probeFamilies adds terms to the probed evidence.
func (p *planner) probeFamilies(sources []*source, triples []rdf.Triple) {
	asked := map[*source][]occurrence{}
	for _, place := range joinPlaces(triples) {
		holders, _ := partition(sources, func(s *source) bool {
			e := p.witnesses[s].probed[place.shape]
			return e.counted && !e.capped && !e.none && e.terms[place.position] == nil
		})
		if len(holders) >= cmp.Or(p.ManyMembers, manyMembers+1) {
			for _, s := range holders {
				asked[s] = append(asked[s], place)
			}
		}
	}
	var probes sync.WaitGroup
	for s, places := range asked {
		probes.Go(func() { p.addFamilies(s, places) })
	}
	probes.Wait()
}

// joinPlaces returns the subjects and objects whose variables occur more than once.
func joinPlaces(triples []rdf.Triple) (places []occurrence) {
	all := bgpOf(triples...)
	for _, name := range algebra.TripleVars(triples...) {
		found := occurrences(all, name)
		for _, place := range found {
			if len(found) > 1 && place.position != 1 && !slices.Contains(places, place) {
				places = append(places, place)
			}
		}
	}
	return places
}

func (p *planner) addFamilies(s *source, places []occurrence) {
	probed := p.witnesses[s].probed
	key := func(place occurrence) string { return fmt.Sprint(s.member.ID, place.shape, place.position) }
	add := func(place occurrence, terms *summary.Terms) {
		e := probed[place.shape]
		e.terms[place.position] = terms
		probed[place.shape] = e
	}
	var missing []occurrence
	for _, place := range places {
		if terms, known := p.Knowledge.families.peek(key(place)); known {
			add(place, terms)
		} else {
			missing = append(missing, place)
		}
	}
	if len(missing) == 0 {
		return
	}
	request, sink := members.Request{Pattern: familyPattern(missing), Vars: familyColumns}, make(familySink, len(missing))
	ctx, cancel := context.WithTimeout(p.ctx, selectionDeadline)
	defer cancel()
	if !s.evaluator.Accepts(request.Pattern) || s.evaluator.Evaluate(ctx, request, sink) != nil {
		return
	}
	for i, place := range missing {
		// The families are all there only if they add up to the matches that were counted.
		terms, matches := summary.TermsOf(sink[i])
		if float64(matches) != probed[place.shape].rows {
			terms = nil
		}
		add(place, terms)
		p.Knowledge.families.put(key(place), evidenceLifetime, terms)
	}
}

var familyColumns = []string{"place", "family", "count"}

// familyPattern has a solution for each family of each place, with the columns above.
func familyPattern(places []occurrence) algebra.Op {
	branches := make([]algebra.Op, len(places))
	for i, place := range places {
		t := patternOf(place.shape)
		group := &algebra.Group{
			Input:      &algebra.Extend{Input: bgpOf(t), Var: familyColumns[1], Expr: summary.FamilyOf(t.Terms()[place.position].Value())},
			Keys:       familyColumns[1:2],
			Aggregates: []algebra.Aggregate{{Var: familyColumns[2], Name: "COUNT"}},
		}
		numbered := &algebra.Extend{Input: group, Var: familyColumns[0], Expr: integer(i)}
		branches[i] = &algebra.Slice{Input: &algebra.Project{Input: numbered, Vars: familyColumns}, Limit: maxFamilies}
	}
	return algebra.UnionOf(branches...)
}

// familySink holds the families of each place.
type familySink [][]summary.Family

func (familySink) EndResponse() error { return nil }

func (f familySink) Row(terms []rdf.Term) error {
	place, placeErr := strconv.Atoi(terms[0].Value())
	count, countErr := strconv.ParseInt(terms[2].Value(), 10, 64)
	if placeErr != nil || countErr != nil || place < 0 || place >= len(f) || len(f[place]) == maxFamilies {
		return fmt.Errorf("the counts %v make no sense", terms)
	}
	f[place] = append(f[place], summary.Family{Name: terms[1], Triples: count})
	return nil
}
