package graph

import (
	"cmp"
	"iter"
	"slices"
	"sort"
	"sync"

	"github.com/fedquery/fedquery/rdf"
)

// entry is a triple as term numbers, rotated to the order of the index that holds it.
type entry [3]uint32

// Graph is an immutable set of triples, safe for concurrent use. The nil Graph is empty.
type Graph struct {
	numbers map[rdf.Term]uint32
	terms   []rdf.Term
	// indexes[i] is sorted starting from position i: SPO, POS and OSP. Each is built on first use.
	indexes [3]func() []entry
}

// Builder collects triples for a Graph. The zero Builder is ready to use.
type Builder struct {
	numbers map[rdf.Term]uint32
	terms   []rdf.Term
	entries []entry
}

// Add adds a triple. Adding it again changes nothing.
func (b *Builder) Add(t rdf.Triple) {
	if b.numbers == nil {
		b.numbers = map[rdf.Term]uint32{}
	}
	var e entry
	for i, term := range t.Terms() {
		number, known := b.numbers[term]
		if !known {
			number = uint32(len(b.terms))
			b.numbers[term] = number
			b.terms = append(b.terms, term)
		}
		e[i] = number
	}
	b.entries = append(b.entries, e)
}

// Terms returns the different terms added so far, in order of arrival. The caller must not change the slice.
func (b *Builder) Terms() []rdf.Term { return b.terms }

// Graph returns the triples added so far and empties the Builder.
func (b *Builder) Graph() *Graph {
	slices.SortFunc(b.entries, compareEntries)
	spo := slices.Compact(b.entries)
	g := &Graph{numbers: b.numbers, terms: b.terms}
	g.indexes[0] = func() []entry { return spo }
	for first := 1; first < 3; first++ {
		g.indexes[first] = sync.OnceValue(func() []entry {
			index := make([]entry, len(spo))
			for i, e := range spo {
				index[i] = entry{e[first], e[(first+1)%3], e[(first+2)%3]}
			}
			slices.SortFunc(index, compareEntries)
			return index
		})
	}
	*b = Builder{}
	return g
}

// Of returns the graph of the given triples.
func Of(triples ...rdf.Triple) *Graph {
	var b Builder
	for _, t := range triples {
		b.Add(t)
	}
	return b.Graph()
}

// Merge returns the set union of graphs.
func Merge(graphs ...*Graph) *Graph {
	if len(graphs) == 1 {
		return graphs[0]
	}
	var b Builder
	for _, g := range graphs {
		for t := range g.Match(rdf.Triple{}) {
			b.Add(t)
		}
	}
	return b.Graph()
}

func compareEntries(a, b entry) int {
	if a[0] != b[0] {
		return cmp.Compare(a[0], b[0])
	}
	return cmp.Compare(uint64(a[1])<<32|uint64(a[2]), uint64(b[1])<<32|uint64(b[2]))
}

// Match returns the triples that equal the pattern wherever its terms are not zero.
func (g *Graph) Match(pattern rdf.Triple) iter.Seq[rdf.Triple] {
	return func(yield func(rdf.Triple) bool) {
		entries, first := g.find(pattern)
		s, p, o := (3-first)%3, (4-first)%3, (5-first)%3
		for _, e := range entries {
			if !yield(rdf.Triple{Subject: g.terms[e[s]], Predicate: g.terms[e[p]], Object: g.terms[e[o]]}) {
				return
			}
		}
	}
}

// Count returns how many triples Match gives, without visiting them.
func (g *Graph) Count(pattern rdf.Triple) int {
	entries, _ := g.find(pattern)
	return len(entries)
}

// find returns the matching range of the index whose leading positions are the pattern's given terms.
func (g *Graph) find(pattern rdf.Triple) (entries []entry, first int) {
	if g == nil {
		return nil, 0
	}
	terms := pattern.Terms()
	for i := range terms {
		if !terms[i].IsZero() && terms[(i+2)%3].IsZero() {
			first = i
		}
	}
	entries = g.indexes[first]()
	for column := 0; column < 3 && !terms[(first+column)%3].IsZero(); column++ {
		number, known := g.numbers[terms[(first+column)%3]]
		if !known {
			return nil, 0
		}
		entries = entries[sort.Search(len(entries), func(i int) bool { return entries[i][column] >= number }):]
		entries = entries[:sort.Search(len(entries), func(i int) bool { return entries[i][column] > number })]
	}
	return entries, first
}
