package property

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// dataset is a default graph and named graphs, as plain lists.
type dataset struct {
	graph []rdf.Triple
	named map[rdf.Term][]rdf.Triple
}

func (d dataset) names() []rdf.Term {
	return slices.SortedFunc(maps.Keys(d.named), func(a, b rdf.Term) int { return strings.Compare(a.Value(), b.Value()) })
}

func merge(first, second []rdf.Triple) []rdf.Triple {
	all := slices.Clone(first)
	for _, t := range second {
		if !slices.Contains(all, t) {
			all = append(all, t)
		}
	}
	return all
}

// chosen returns the dataset that FROM clauses describe. A graph that is not there is empty.
func (d dataset) chosen(from *algebra.Dataset) dataset {
	if from == nil {
		return d
	}
	chosen := dataset{named: map[rdf.Term][]rdf.Triple{}}
	for _, iri := range from.Default {
		chosen.graph = merge(chosen.graph, d.named[rdf.IRI(iri)])
	}
	for _, iri := range from.Named {
		chosen.named[rdf.IRI(iri)] = d.named[rdf.IRI(iri)]
	}
	return chosen
}

func (d dataset) nQuads() string {
	var text strings.Builder
	for _, t := range d.graph {
		fmt.Fprintln(&text, t, ".")
	}
	for _, name := range d.names() {
		for _, t := range d.named[name] {
			fmt.Fprintln(&text, t, name, ".")
		}
	}
	return text.String()
}

func (d dataset) file(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "data.nq")
	if err := os.WriteFile(path, []byte(d.nQuads()), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func (d dataset) indexed() *graph.Dataset {
	indexed := &graph.Dataset{Default: graph.Of(d.graph...), Named: map[rdf.Term]*graph.Graph{}}
	for name, triples := range d.named {
		indexed.Named[name] = graph.Of(triples...)
	}
	return indexed
}
