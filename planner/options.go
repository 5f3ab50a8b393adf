package planner

import (
	"github.com/fedquery/fedquery/internal/tuning"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/planner/sources"
	"github.com/fedquery/fedquery/planner/stats"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/summary"
)

// Options are the circumstances of one query.
type Options struct {
	Catalog sources.Catalog
	// Patterns outside SERVICE match Data or, if that is nil, the union of Home.
	Data *graph.Dataset
	Home []*plan.Member
	// HomeIsLocal says that those members are the local data.
	HomeIsLocal bool
	// Bindings are substituted for their variables throughout the query.
	Bindings map[string]rdf.Term
	// Summaries, unless nil, returns the summary of a member if there is one that has not expired.
	Summaries func(*plan.Member) *summary.Member
	// Statistics is what earlier queries have learned about the members.
	Statistics *stats.Cache
	// KeepOrder joins in the order of the query's text.
	KeepOrder bool
	// Offline makes no request while planning.
	Offline bool
	// WaitForAllProbes waits even when the first estimates have settled the plan, which then does not depend on timing.
	WaitForAllProbes bool
	// SkipDialectChecks sends members also what their store may get wrong, for a caller that checks the answer itself.
	SkipDialectChecks bool
	tuning.Knobs
}

// Plan is a planned query.
type Plan struct {
	// Root has the selected variables as columns, none for ASK, and three for a form that gives triples.
	Root plan.Node
	// Assignment returns the query with every pattern inside the SERVICE clause that answers it.
	Assignment func() *algebra.Query
	// Rules names the rules that have been applied.
	Rules  []string
	Pruned []sources.Pruning
	// Ended is to be called once the query has run, so that later plans know how quickly its members answered.
	Ended func()
}
