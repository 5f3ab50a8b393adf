package graph

import (
	"iter"
	"math"
	"runtime"

	"github.com/fedquery/fedquery/internal/spool"
	"github.com/fedquery/fedquery/rdf"
)

// entry is a triple as term numbers, rotated to the order of the index that holds it.
type entry [3]uint32

// store holds the graphs of one dataset.
type store struct {
	terms dictionary
	// indexes[i] holds one graph after the other, each sorted starting from position i: SPO, POS and OSP.
	indexes [3]spool.Array[entry]
}

// Graph is an immutable set of triples, safe for concurrent use. The nil Graph is empty.
type Graph struct {
	store *store
	// from and to bound its part of each index.
	from, to int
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

// Match returns the triples that equal the pattern wherever its terms are not zero.
func (g *Graph) Match(pattern rdf.Triple) iter.Seq[rdf.Triple] {
	return func(yield func(rdf.Triple) bool) {
		terms := pattern.Terms()
		entries, first, given := g.find(&terms)
		for i, e := range entries {
			for column := given; column < 3; column++ {
				if i == 0 || e[column] != entries[i-1][column] {
					terms[(first+column)%3] = g.store.terms.term(e[column])
				}
			}
			if !yield(rdf.Triple{Subject: terms[0], Predicate: terms[1], Object: terms[2]}) {
				break
			}
		}
		runtime.KeepAlive(g)
	}
}

// Count returns how many triples Match gives, without visiting them.
func (g *Graph) Count(pattern rdf.Triple) int {
	terms := pattern.Terms()
	entries, _, _ := g.find(&terms)
	runtime.KeepAlive(g)
	return len(entries)
}

// find returns the matching range of the index whose leading columns are the given terms, and how many those are.
func (g *Graph) find(terms *[3]rdf.Term) (entries []entry, first, given int) {
	if g == nil {
		return nil, 0, 0
	}
	for i := range terms {
		if !terms[i].IsZero() && terms[(i+2)%3].IsZero() {
			first = i
		}
	}
	lowest, highest := entry{}, entry{math.MaxUint32, math.MaxUint32, math.MaxUint32}
	for ; given < 3 && !terms[(first+given)%3].IsZero(); given++ {
		number, known := g.store.terms.find(terms[(first+given)%3])
		if !known {
			return nil, 0, 0
		}
		lowest[given], highest[given] = number, number
	}
	entries = g.store.indexes[first].Items[g.from:g.to]
	entries = entries[countBefore(entries, lowest):]
	// Most ranges are short, so their end is looked for near their start. No term has the highest number.
	if given == 3 {
		highest[2]++
	}
	reach := 1
	for reach < len(entries) && entries[reach].less(&highest) {
		reach *= 4
	}
	return entries[:countBefore(entries[:min(reach, len(entries))], highest)], first, given
}

func (e *entry) less(other *entry) bool {
	a, b := uint64(e[0])<<32|uint64(e[1]), uint64(other[0])<<32|uint64(other[1])
	return a < b || a == b && e[2] < other[2]
}

func countBefore(sorted []entry, bound entry) int {
	low, high := 0, len(sorted)
	for low < high {
		if middle := int(uint(low+high) / 2); sorted[middle].less(&bound) {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}
