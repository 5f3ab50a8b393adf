package graph

import "github.com/fedquery/fedquery/rdf"

// Dataset is a default graph and any number of named graphs.
type Dataset struct {
	Default *Graph
	Named   map[rdf.Term]*Graph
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
