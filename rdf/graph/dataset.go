package graph

import "github.com/fedquery/fedquery/rdf"

// Dataset is a default graph and any number of named graphs.
type Dataset struct {
	Default *Graph
	Named   map[rdf.Term]*Graph
}

// DatasetBuilder collects quads for a Dataset. The zero DatasetBuilder is ready to use.
type DatasetBuilder struct {
	unnamed Builder
	named   map[rdf.Term]*Builder
}

// Graph returns the builder of the graph with the given name, which exists from then on even if it stays empty.
// The zero name is the default graph.
func (b *DatasetBuilder) Graph(name rdf.Term) *Builder {
	if name.IsZero() {
		return &b.unnamed
	}
	if b.named == nil {
		b.named = map[rdf.Term]*Builder{}
	}
	if b.named[name] == nil {
		b.named[name] = &Builder{}
	}
	return b.named[name]
}

// Add adds a quad.
func (b *DatasetBuilder) Add(q rdf.Quad) { b.Graph(q.Graph).Add(q.Triple) }

// Dataset returns the quads added so far and empties the builder.
func (b *DatasetBuilder) Dataset() *Dataset {
	d := &Dataset{Default: b.unnamed.Graph(), Named: make(map[rdf.Term]*Graph, len(b.named))}
	for name, builder := range b.named {
		d.Named[name] = builder.Graph()
	}
	b.named = nil
	return d
}

// Choose returns the dataset that FROM and FROM NAMED clauses pick, and the IRIs that name no graph and count as empty.
func (d *Dataset) Choose(from, fromNamed []string) (chosen *Dataset, missing []string) {
	pick := func(iri string) *Graph {
		if g := d.Named[rdf.IRI(iri)]; g != nil {
			return g
		}
		missing = append(missing, iri)
		return Of()
	}
	var defaults []*Graph
	for _, iri := range from {
		defaults = append(defaults, pick(iri))
	}
	chosen = &Dataset{Default: Merge(defaults...), Named: map[rdf.Term]*Graph{}}
	for _, iri := range fromNamed {
		chosen.Named[rdf.IRI(iri)] = pick(iri)
	}
	return chosen, missing
}
