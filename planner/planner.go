package planner

import (
	"context"
	"time"

	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/internal/panics"
	"github.com/fedquery/fedquery/planner/logical"
	"github.com/fedquery/fedquery/planner/physical"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/planner/rules"
	"github.com/fedquery/fedquery/planner/sources"
	"github.com/fedquery/fedquery/planner/stats"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// Make plans a query. Probes that are still under way when it returns end with ctx.
func Make(ctx context.Context, query *algebra.Query, options Options) (_ *Plan, err error) {
	defer panics.Catch(&err)
	form := formOf(query, prepare(ctx, query.Pattern, options.Bindings, time.Now()), options.Data != nil || options.HomeIsLocal)
	p := newPlanner(form, query.Dataset, options)

	home := p.stages(ctx)
	scope := home.Sources.HomeScope()
	if err := home.Err(); err != nil {
		return nil, err
	}

	planned := &Plan{}
	var optimized logical.Node
	var early *earlyRequest
	planned.Root, err = p.run(ctx, func(stages *physical.Builder) plan.Node {
		translated := stages.Sources.Translate(form.pattern, scope)
		optimized = stages.Sources.BindParameters(stages.Rules.Optimize(translated))
		if stages.Err() != nil || stages.Sources.IsUndecided() {
			return nil
		}
		if !options.Offline && !options.KeepOrder {
			// An early request belongs to no step yet, so a watch could not place it.
			if early == nil && !options.WaitForAllProbes && !journal.IsWatched(ctx) && stages.Stats.WillWait(optimized) {
				guessing := p.stages(ctx)
				if guessed := guessing.Build(optimized, form.vars, form.set); guessing.Err() == nil {
					early = startEarly(ctx, guessed)
				}
			}
			stages.Stats.Probe(ctx, optimized, options.WaitForAllProbes)
			stats.NoteLatencies(optimized, journal.From(ctx))
		}
		root := stages.Build(optimized, form.vars, form.set)
		planned.Rules, planned.Pruned = stages.Rules.Fired(), stages.Sources.Pruned
		return form.finish(root)
	})
	early.offerTo(planned.Root)
	if err != nil {
		return nil, err
	}
	planned.Assignment = func() *algebra.Query { return form.assignment(optimized) }
	planned.Ended = func() { stats.NoteLatencies(optimized, journal.From(ctx)) }
	return planned, nil
}

// planner is what the plan of a query and the plans made while it runs have in common.
type planner struct {
	options    Options
	variables  *logical.Variables
	federation *sources.Federation
}

func newPlanner(form *form, dataset *algebra.Dataset, options Options) *planner {
	if options.Statistics == nil {
		options.Statistics = &stats.Cache{}
	}
	return &planner{options, form.variables, &sources.Federation{
		Catalog: options.Catalog, HasLocalData: options.Data != nil, Home: options.Home, Query: form.pattern, Dataset: dataset,
		Summaries: options.Summaries, Cache: options.Statistics,
		Offline: options.Offline, SkipDialectChecks: options.SkipDialectChecks, Knobs: options.Knobs,
	}}
}

// run makes a plan. If members could not answer an offer yet, it has them learn what they need, and starts again.
func (p *planner) run(ctx context.Context, build func(*physical.Builder) plan.Node) (plan.Node, error) {
	for {
		stages := p.stages(ctx)
		root := build(stages)
		if stages.Err() != nil || !stages.Sources.Learn() || stages.Err() != nil {
			return root, stages.Err()
		}
	}
}

// stages returns the stages for one attempt at a plan.
func (p *planner) stages(ctx context.Context) *physical.Builder {
	planning := &logical.Planning{Context: ctx, Variables: p.variables}
	selection := &sources.Selection{Federation: p.federation, Planning: planning}
	optimizer := &rules.Optimizer{Planning: planning, Members: selection, KeepOrder: p.options.KeepOrder, Off: p.options.RuleOff}
	selection.Merge = optimizer.Merge
	estimator := &stats.Estimator{Cache: p.federation.Cache, Patterns: &p.federation.Patterns, Data: p.options.Data}
	return &physical.Builder{Planning: planning, Sources: selection, Rules: optimizer, Stats: estimator, Later: p.run}
}
