package graph_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
)

func tripleOf(terms ...rdf.Term) *rapid.Generator[rdf.Triple] {
	term := rapid.SampledFrom(terms)
	return rapid.Custom(func(t *rapid.T) rdf.Triple {
		return rdf.Triple{Subject: term.Draw(t, "s"), Predicate: term.Draw(t, "p"), Object: term.Draw(t, "o")}
	})
}

func TestMatchEqualsScan(t *testing.T) {
	a, b, c := rdf.IRI("a:"), rdf.Blank("b"), rdf.String("c")
	rapid.Check(t, func(t *rapid.T) {
		triples := rapid.SliceOf(tripleOf(a, b, c)).Draw(t, "triples")
		pattern := tripleOf(a, b, c, rdf.Term{}, rdf.Term{}).Draw(t, "pattern")
		fits := func(want, got rdf.Term) bool { return want.IsZero() || want == got }
		want, got := map[rdf.Triple]int{}, map[rdf.Triple]int{}
		for _, x := range triples {
			if fits(pattern.Subject, x.Subject) && fits(pattern.Predicate, x.Predicate) && fits(pattern.Object, x.Object) {
				want[x] = 1
			}
		}
		g := graph.Of(triples...)
		for x := range g.Match(pattern) {
			got[x]++
		}
		if !maps.Equal(got, want) || g.Count(pattern) != len(want) {
			t.Fatalf("got %v (count %d), want %v", got, g.Count(pattern), want)
		}
	})
}
