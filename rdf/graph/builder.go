package graph

import (
	"math"
	"runtime"

	"github.com/fedquery/fedquery/internal/packed"
	"github.com/fedquery/fedquery/internal/spool"
	"github.com/fedquery/fedquery/rdf"
)

// Builder collects triples for a Graph. The zero Builder is ready to use.
type Builder struct{ dataset DatasetBuilder }

// Add adds a triple. Adding it again changes nothing.
func (b *Builder) Add(t rdf.Triple) { b.dataset.Add(rdf.Quad{Triple: t}) }

// Graph returns the triples added so far and empties the Builder.
func (b *Builder) Graph() *Graph { return b.dataset.Dataset().Default }

// DatasetBuilder collects quads for a Dataset. The zero DatasetBuilder is ready to use.
type DatasetBuilder struct {
	terms dictionary
	// triples are in order of arrival, and runs says which graphs they are in.
	triples spool.Array[entry]
	runs    spool.Array[run]
	// names numbers the named graphs from 1, and nameBytes is the size of their names. The default graph is 0.
	names     map[rdf.Term]uint32
	nameBytes int64
	// last is the quad that was added last. The next often has the same subject and graph.
	last rdf.Quad
}

// run is a number of triples in a row that are in one graph.
type run struct{ graph, count uint32 }

// AddGraph makes a graph exist even if it stays empty. The zero name is the default graph.
func (b *DatasetBuilder) AddGraph(name rdf.Term) { b.numberOf(name) }

func (b *DatasetBuilder) numberOf(name rdf.Term) uint32 {
	number, known := b.names[name]
	if !known && !name.IsZero() {
		if b.names == nil {
			b.names = map[rdf.Term]uint32{}
		}
		number = uint32(len(b.names) + 1)
		b.names[packed.Clone(name)] = number
		b.nameBytes += int64(packed.Len(name))
	}
	return number
}

// Add adds a quad. Adding it again changes nothing.
func (b *DatasetBuilder) Add(q rdf.Quad) {
	count := len(b.triples.Items)
	if count == 0 || q.Graph != b.last.Graph || b.runs.Items[len(b.runs.Items)-1].count == math.MaxUint32 {
		b.runs.Append(run{graph: b.numberOf(q.Graph)})
	}
	b.runs.Items[len(b.runs.Items)-1].count++
	var subject uint32
	if count > 0 && q.Subject == b.last.Subject {
		subject = b.triples.Items[count-1][0]
	} else {
		subject = b.terms.intern(q.Subject)
	}
	b.triples.Append(entry{subject, b.terms.intern(q.Predicate), b.terms.intern(q.Object)})
	b.last = q
}

// Terms returns the number of different terms added so far, which must stay below [MaxTerms].
func (b *DatasetBuilder) Terms() int { return b.terms.len() }

// Size returns about how many bytes the Dataset will take.
func (b *DatasetBuilder) Size() int64 {
	const graphBytes = 128
	return b.terms.size() + 3*b.triples.Bytes() + b.nameBytes + graphBytes*int64(len(b.names))
}

// Discard empties the builder.
func (b *DatasetBuilder) Discard() {
	b.terms.free()
	b.triples.Free()
	b.runs.Free()
	*b = DatasetBuilder{}
}

// Dataset returns the quads added so far and empties the builder.
func (b *DatasetBuilder) Dataset() *Dataset {
	defer b.Discard()
	s := &store{terms: b.terms}
	b.terms = dictionary{}
	s.terms.seal()
	graphs := b.groupByGraph(s)
	s.sortIndexes(graphs, b.triples.Items)
	d := &Dataset{Default: &graphs[0], Named: make(map[rdf.Term]*Graph, len(b.names))}
	for name, number := range b.names {
		d.Named[name] = &graphs[number]
	}
	return d
}

// groupByGraph fills the first index with one graph after the other.
func (b *DatasetBuilder) groupByGraph(s *store) []Graph {
	graphs, start := make([]Graph, len(b.names)+1), 0
	for _, r := range b.runs.Items {
		graphs[r.graph].to += int(r.count)
	}
	for i, g := range graphs {
		graphs[i], start = Graph{s, start, start}, start+g.to
	}
	s.indexes[0] = spool.NewArray[entry](len(b.triples.Items))
	s.indexes[0].Seal()
	rest := b.triples.Items
	for _, r := range b.runs.Items {
		g := &graphs[r.graph]
		g.to += copy(s.indexes[0].Items[g.to:], rest[:r.count])
		rest = rest[r.count:]
	}
	runtime.KeepAlive(b)
	return graphs
}
