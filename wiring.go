package fedquery

import (
	"github.com/fedquery/fedquery/internal/catalog"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf/graph"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/summary"
)

// wiring is the catalog, with the names that some files of this package still use for its parts.
type wiring struct {
	*catalog.Catalog
	clients *catalog.Catalog
	byIRI   map[string]bool
}

func wire(c *catalog.Catalog) *wiring {
	w := &wiring{c, c, map[string]bool{}}
	for _, entry := range c.Entries() {
		for _, iri := range entry.Descriptor.ServiceIRIs {
			w.byIRI[iri] = true
		}
	}
	return w
}

func needsParameters(member *plan.Member) bool { return catalog.NeedsParameters(member) }

func (e *Engine) summaryOf(member *plan.Member) *summary.Member { return e.catalog.Summary(member) }

// choose returns the dataset that FROM clauses pick from the local graphs. It never fetches an IRI.
func choose(data *graph.Dataset, from *algebra.Dataset, j *journal.Journal) *graph.Dataset {
	if data == nil || from == nil {
		return data
	}
	chosen, missing := data.Choose(from.Default, from.Named)
	for _, name := range missing {
		j.Warn("there is no graph <%s>, so it counts as empty; load it with --graph", name)
	}
	return chosen
}
