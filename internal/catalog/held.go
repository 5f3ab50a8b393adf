package catalog

import (
	"context"
	"maps"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
)

// held is the local RDF data as a member, so that it can form a union with the tables. Its dataset may be nil.
type held struct{ data *graph.Dataset }

func (held) Traits() members.Traits { return members.Traits{Kind: string(federation.File)} }

// Dataset spares the engine a copy. It needs no prefix, since no other blank nodes have the labels of local data.
func (h held) Dataset(context.Context, string, func(*graph.Dataset) bool) (*graph.Dataset, error) {
	if h.data == nil {
		return new(graph.DatasetBuilder).Dataset(), nil
	}
	return h.data, nil
}

func (h held) Load(_ context.Context, _ members.Call, add func(rdf.Quad) error) error {
	for name, triples := range h.graphs() {
		for triple := range triples.Match(rdf.Triple{}) {
			if err := add(rdf.Quad{Triple: triple, Graph: name}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (h held) MayMatch(_ context.Context, pattern rdf.Triple) (bool, error) {
	var wider rdf.Triple
	if pattern.Predicate.IsIRI() {
		wider.Predicate = pattern.Predicate
	}
	if pattern.Object.IsIRI() {
		wider.Object = pattern.Object
	}
	for _, triples := range h.graphs() {
		if triples.Count(wider) > 0 {
			return true, nil
		}
	}
	return false, nil
}

// graphs returns the graphs by name, the default graph under the zero Term.
func (h held) graphs() map[rdf.Term]*graph.Graph {
	if h.data == nil {
		return nil
	}
	all := map[rdf.Term]*graph.Graph{{}: h.data.Default}
	maps.Copy(all, h.data.Named)
	return all
}
