// Package memory has members that answer from a dataset in memory, for tests of planning. They differ in what they
// take, and keep a log of what they are asked.
package memory

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/fedquery/fedquery/internal/standin"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// Kind says which patterns an Evaluator takes.
type Kind string

// The kinds.
const (
	// Exact takes every pattern.
	Exact Kind = "exact"
	// Triples takes single triple patterns.
	Triples Kind = "triples"
	// Loose takes joins, projections and VALUES exactly. It says that it is inexact in a filter, DISTINCT, slice or
	// group on top of those, and makes use of all the freedom that this gives it.
	Loose Kind = "loose"
)

// Evaluator is a [members.Evaluator] and a [members.Negotiator].
type Evaluator struct {
	Kind Kind
	Data *graph.Dataset
	// Estimated, unless nil, replaces the true size of a pattern in estimates. It also hides the distinct counts.
	Estimated func(rows int64) int64

	mu  sync.Mutex
	log []Exchange
}

// Exchange is one request, with the number of rows in its reply.
type Exchange struct {
	members.Request
	Rows int
	// IsEstimate is set if only the size was asked for.
	IsEstimate bool
}

// TakeLog returns the requests since it was last called.
func (e *Evaluator) TakeLog() []Exchange {
	e.mu.Lock()
	defer e.mu.Unlock()
	log := e.log
	e.log = nil
	return log
}

func (e *Evaluator) note(exchange Exchange) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.log = append(e.log, exchange)
}

// Traits returns those of an endpoint.
func (e *Evaluator) Traits() members.Traits {
	return members.Traits{Kind: string(e.Kind), Parallel: 10, MaxKeys: 250, Blanks: members.BlanksPerQuery}
}

// Accepts reports whether the member is exact.
func (e *Evaluator) Accepts(pattern algebra.Op) bool { return e.Offer(pattern) == members.Exact }

// Learn has nothing to do.
func (*Evaluator) Learn(context.Context) error { return nil }

// Offer answers by the member's kind.
func (e *Evaluator) Offer(pattern algebra.Op) members.Support {
	bgp, isBGP := pattern.(*algebra.BGP)
	switch {
	case e.Kind == Exact, isBGP && len(bgp.Patterns) == 1, e.Kind == Loose && isPlainJoin(pattern):
		return members.Exact
	case e.Kind == Loose && loosened(pattern) != nil:
		return members.Inexact
	}
	return members.Declined
}

func isPlainJoin(pattern algebra.Op) bool {
	for op := range algebra.All(pattern) {
		switch op.(type) {
		case *algebra.BGP, *algebra.Join, *algebra.Values, *algebra.Project:
		default:
			return false
		}
	}
	return true
}

// loosened returns what a Loose member evaluates in place of a pattern in which it is inexact, or nil.
func loosened(pattern algebra.Op) algebra.Op {
	var input algebra.Op
	switch op := pattern.(type) {
	case *algebra.Filter:
		input = op.Input
	case *algebra.Distinct:
		input = op.Input
	case *algebra.Slice:
		if op.Offset > 0 || op.Limit == algebra.NoLimit {
			return nil
		}
		if order, ok := op.Input.(*algebra.OrderBy); ok && isPlainJoin(order.Input) {
			return &algebra.Slice{Input: order, Limit: op.Limit + 1}
		}
		input = op.Input
	case *algebra.Group:
		splits := func(a algebra.Aggregate) bool {
			return !a.Distinct && slices.Contains([]string{"COUNT", "SUM", "MIN", "MAX"}, a.Name)
		}
		if !isPlainJoin(op.Input) || slices.ContainsFunc(op.Aggregates, func(a algebra.Aggregate) bool { return !splits(a) }) {
			return nil
		}
		// One more key splits the groups.
		keys := algebra.Vars(op.Keys)
		if others := algebra.Possible(op.Input).Without(keys); len(others) > 0 {
			keys = keys.With(others[len(others)-1])
		}
		return &algebra.Group{Input: op.Input, Keys: keys, Aggregates: op.Aggregates}
	}
	if input == nil || !isPlainJoin(input) {
		return nil
	}
	return input
}

func (e *Evaluator) solutions(ctx context.Context, request members.Request) ([][]rdf.Term, error) {
	pattern := request.Pattern
	if e.Offer(pattern) == members.Inexact {
		pattern = loosened(pattern)
	}
	if len(request.KeyVars) > 0 {
		pattern = algebra.JoinOf(&algebra.Values{Vars: request.KeyVars, Rows: request.Keys}, pattern)
	}
	query := &algebra.Query{Pattern: &algebra.Project{Input: pattern, Vars: request.Vars}, Dataset: request.Dataset}
	_, rows, err := standin.Evaluate(ctx, query, e.Data)
	return rows, err
}

// Estimate counts the solutions, and the values of each variable.
func (e *Evaluator) Estimate(ctx context.Context, request members.Request) (members.Estimate, error) {
	rows, err := e.solutions(ctx, request)
	estimate := members.Estimate{Rows: int64(len(rows))}
	if e.Estimated != nil {
		estimate.Rows = e.Estimated(estimate.Rows)
	} else {
		estimate.Columns = &members.ColumnStatistics{Distinct: map[string]int64{}}
		for column, name := range request.Vars {
			values := map[rdf.Term]bool{}
			for _, row := range rows {
				values[row[column]] = true
			}
			estimate.Columns.Distinct[name] = int64(len(values))
		}
	}
	e.note(Exchange{request, int(estimate.Rows), true})
	return estimate, err
}

// Evaluate sends the solutions to out.
func (e *Evaluator) Evaluate(ctx context.Context, request members.Request, out members.Sink) error {
	rows, err := e.solutions(ctx, request)
	e.note(Exchange{Request: request, Rows: len(rows)})
	for i := 0; i < len(rows) && err == nil; i++ {
		err = out.Row(rows[i])
	}
	return err
}

// Loader is a [members.Loader] that delivers a dataset.
type Loader struct{ Data *graph.Dataset }

// Traits returns those of a file.
func (Loader) Traits() members.Traits {
	return members.Traits{Kind: "file", Blanks: members.BlanksPerQuery}
}

// Load sends all quads to add.
func (l Loader) Load(_ context.Context, _ members.Call, add func(rdf.Quad) error) error {
	graphs := map[rdf.Term]*graph.Graph{{}: l.Data.Default}
	maps.Copy(graphs, l.Data.Named)
	for name, g := range graphs {
		for t := range g.Match(rdf.Triple{}) {
			if err := add(rdf.Quad{Triple: t, Graph: name}); err != nil {
				return err
			}
		}
	}
	return nil
}
