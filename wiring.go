package fedquery

import (
	"github.com/fedquery/fedquery/internal/catalog"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf/graph"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/summary"
)

// wiring is the catalog, with the name under which explain.go redacts errors.
type wiring struct {
	*catalog.Catalog
	clients *catalog.Catalog
}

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
