package planner

import (
	"context"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fedquery/fedquery/internal/tuning"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/summary"
)

// Catalog tells the planner about the federation. Its errors are for the user to read.
type Catalog interface {
	// Listed returns the described member with the given service IRI, or nil.
	Listed(iri string) *plan.Member
	// Unlisted returns a member for an IRI that is not described, if that is allowed.
	Unlisted(iri string) (*plan.Member, error)
	// MayForward returns nil if a nested SERVICE clause with the given IRI may be sent to the member.
	MayForward(member *plan.Member, iri string) error
}

// Options are the circumstances of one query.
type Options struct {
	Catalog Catalog
	// Patterns outside SERVICE match Data or, if that is nil, the union of Home.
	Data *graph.Dataset
	Home []*plan.Member
	// Bindings are substituted for their variables throughout the query.
	Bindings map[string]rdf.Term
	// Summaries, unless nil, returns the summary of a member if there is one that has not expired.
	Summaries func(*plan.Member) *summary.Member
	// Knowledge is what earlier queries have learned about the members.
	Knowledge *Knowledge
	// KeepOrder joins in the order of the query's text.
	KeepOrder bool
	// Offline makes no request while planning.
	Offline bool
	// Patient waits for every probe, even when the first answers have settled the plan.
	Patient bool
	// Trusting sends members even what they doubt, for a caller that checks the answer itself.
	Trusting bool
	tuning.Knobs
}

// Plan is a planned query.
type Plan struct {
	// Root has the selected variables as columns, none for ASK, and three for a form that gives triples.
	Root plan.Node
	// Assignment returns the query with every pattern inside the SERVICE clause that answers it.
	Assignment func() *algebra.Query
	Pruned     []Pruning
}

// Pruning names the members that are not asked for a triple pattern, on the word of their summaries.
type Pruning struct {
	Pattern rdf.Triple
	Members []string
}

// Make plans a query. Probes that are still under way when it returns end with ctx.
func Make(ctx context.Context, query *algebra.Query, options Options) (*Plan, error) {
	if options.Knowledge == nil {
		options.Knowledge = &Knowledge{}
	}
	pattern := prepare(query.Pattern, options.Bindings, time.Now())
	p := &planner{ctx: ctx, shared: &shared{Options: options, dataset: query.Dataset}}
	p.survey(pattern, query.Template)
	return p.planForm(query, pattern)
}

// shared is what the plan of a query and the plans made while it runs have in common.
type shared struct {
	Options
	dataset *algebra.Dataset
	facts
	witnesses                  map[*source]witness
	sources, tallies, verdicts sync.Map
	counter                    atomic.Int64
}

// planner makes one plan. Its methods go on after an error, of which it keeps the first, so that rewrites stay
// plain functions from tree to tree.
type planner struct {
	*shared
	ctx    context.Context
	err    error
	pruned []Pruning
	effort int
}

func (p *planner) fail(err error) {
	if p.err == nil {
		p.err = err
	}
}

// fresh returns a variable name that nothing else uses.
func (p *planner) fresh() string {
	for {
		if name := "_v" + strconv.FormatInt(p.counter.Add(1), 10); !p.mentioned[name] {
			return name
		}
	}
}

// assign locates and simplifies a pattern.
func (p *planner) assign(op algebra.Op, at site) algebra.Op { return p.simplify(p.locate(op, at)) }

// later returns a planner for a plan that is made while the query runs.
func (p *planner) later(ctx context.Context) *planner {
	return &planner{shared: p.shared, ctx: ctx}
}
