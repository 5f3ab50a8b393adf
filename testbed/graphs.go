package testbed

import (
	"context"
	"strings"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/testbed/world"
)

// Graphs holds triples by the IRI of their graph.
type Graphs map[string][]rdf.Triple

// StartVirtuoso starts a further Virtuoso, with data of the caller's, and returns its "host:port". The name stands for
// it in ReuseVariable.
func (b *Bed) StartVirtuoso(name string, graphs Graphs) (string, error) {
	start := func(ctx context.Context, l *Launch) error {
		var trig strings.Builder
		for graph, triples := range graphs {
			trig.WriteString("<" + graph + "> {\n" + string(world.NTriples(triples)) + "}\n")
		}
		if err := l.WriteFile("data.trig", trig.String()); err != nil {
			return err
		}
		// The flag 256 means TriG.
		return runVirtuoso(ctx, l, "DB.DBA.TTLP_MT(file_to_string_output('data.trig'), '', 'urn:unused', 256);")
	}
	return b.reuseOrLaunch(&Server{Name: name, Path: Virtuoso.Path, Install: Virtuoso.Install, Start: start})
}

// StartOracle is StartVirtuoso for a further Oracle.
func (b *Bed) StartOracle(name string, graphs Graphs) (string, error) {
	start := func(ctx context.Context, l *Launch) error {
		if err := runOxigraph(ctx, l); err != nil {
			return err
		}
		for graph, triples := range graphs {
			if err := putGraph(ctx, l, graph, triples); err != nil {
				return err
			}
		}
		return nil
	}
	return b.reuseOrLaunch(&Server{Name: name, Path: Oracle.Path, Install: Oracle.Install, Start: start})
}
