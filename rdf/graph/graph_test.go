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

// The graphs are large enough for several passes of the radix sort, and the text for a mapped file.
func TestALargeDatasetEqualsItsQuads(t *testing.T) {
	random, padding := rand.New(rand.NewPCG(1, 2)), strings.Repeat("x", 500)
	iri := func(among int) rdf.Term { return rdf.IRI(fmt.Sprint("x:", random.IntN(among), padding)) }
	names := []rdf.Term{{}, rdf.IRI("x:a"), rdf.Blank("b"), {}}
	var builder graph.DatasetBuilder
	quads, counts := map[rdf.Quad]bool{}, map[rdf.Quad]int{}
	masked := func(q rdf.Quad, mask int) rdf.Quad {
		for i, term := range []*rdf.Term{&q.Subject, &q.Predicate, &q.Object} {
			if mask>>i&1 == 0 {
				*term = rdf.Term{}
			}
		}
		return q
	}
	for i := range 15_000 {
		q := rdf.Quad{Triple: rdf.Triple{Subject: iri(500), Predicate: iri(3), Object: iri(40_000)}, Graph: names[i/100%4]}
		for range 1 + i%2 {
			builder.Add(q)
		}
		for mask := 0; mask < 8 && !quads[q]; mask++ {
			counts[masked(q, mask)]++
		}
		quads[q] = true
	}
	builder.AddGraph(rdf.IRI("x:empty"))
	dataset := builder.Dataset()
	if len(dataset.Named) != 3 || dataset.Named[rdf.IRI("x:empty")].Count(rdf.Triple{}) != 0 {
		t.Errorf("the named graphs are %v", dataset.Named)
	}
	dataset.Named[rdf.Term{}] = dataset.Default
	var kept rdf.Quad
	for pattern, want := range counts {
		got := 0
		for triple := range dataset.Named[pattern.Graph].Match(pattern.Triple) {
			if got, kept = got+1, (rdf.Quad{Triple: triple, Graph: pattern.Graph}); !quads[kept] {
				t.Fatalf("%v was never added", kept)
			}
		}
		if got != want {
			t.Fatalf("%d triples match %v, want %d", got, pattern, want)
		}
	}
	runtime.GC()
	runtime.GC()
	if !quads[kept] {
		t.Error("a term has not outlasted its graph")
	}
}
