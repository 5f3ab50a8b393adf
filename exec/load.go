package exec

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
)

func (c compiler) load(node *plan.Load) operator {
	input := c.repeating().compileAs(node.Input, node.Vars)
	clause, admits := c.calls.clause(node), c.admission(node)
	received := counter(c.Execution, c.received, node.Member.Name)
	return func(ctx context.Context, in scope, emit emitFunc) error {
		if admitted, err := admits(ctx, in.keys[0]); !admitted {
			return err
		}
		arguments, _ := argumentsOf(node, in.keys[0])
		memory := c.budget.open()
		defer memory.close()
		data, err := c.loadOnce(ctx, node, arguments, memory, func(data *graph.Dataset) bool {
			return givesAtLeast(ctx, input, scope{in.keys, data, data.Default}, node.Limit)
		})
		clause.answered(errors.Is(err, members.ErrNotFound))
		switch {
		case errors.Is(err, members.ErrNotFound):
			return nil
		case errors.Is(err, members.ErrSkipped):
			c.journal.WarnPartial("member <%s>: a call failed and was skipped, so %s", node.Member.Name, c.consequence())
			return nil
		case node.Silent && c.silences(ctx, node.Member.Name, err):
			return emitKeys(in.keys, node.KeyVars, node.Vars, emit)
		case c.skips(ctx, err):
			return nil
		case err != nil:
			return err
		}
		return input(ctx, scope{in.keys, data, data.Default}, func(rows []Row) error {
			received.Add(int64(len(rows)))
			return emit(rows)
		})
	}
}

func givesAtLeast(ctx context.Context, run operator, in scope, wanted int64) bool {
	enough := errors.New("enough rows")
	return errors.Is(run(ctx, in, func(rows []Row) error {
		if wanted -= int64(len(rows)); wanted <= 0 {
			return enough
		}
		return nil
	}), enough)
}

// loadedCall is the outcome of one call, shared by all parts of the query that make it.
type loadedCall struct {
	// turn is held by whoever makes the call.
	turn chan struct{}
	done bool
	data *graph.Dataset
	err  error
}

// loadOnce returns the call's graph, from an earlier call with the same arguments if there was one.
func (x *Execution) loadOnce(ctx context.Context, node *plan.Load, arguments map[string]rdf.Term, memory *account,
	suffices func(*graph.Dataset) bool,
) (*graph.Dataset, error) {
	var key strings.Builder
	fmt.Fprint(&key, node.Member.ID)
	for _, parameter := range node.Member.Traits.Parameters {
		fmt.Fprintf(&key, " %t %q", arguments[parameter.Name].IsZero(), arguments[parameter.Name].Value())
	}
	entry, _ := x.loaded.LoadOrStore(key.String(), &loadedCall{turn: make(chan struct{}, 1)})
	call := entry.(*loadedCall)
	select {
	case call.turn <- struct{}{}:
		defer func() { <-call.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if call.done {
		return call.data, call.err
	}
	data, complete, err := x.call(ctx, node, arguments, memory, suffices)
	// Graphs are kept for the query's other uses while they fit in a quarter of the budget. A member without
	// parameters has one graph, which every batch of keys needs.
	size := memory.bytes + entryBytes
	if complete && ctx.Err() == nil && (len(node.Params) == 0 || x.keptGraphs.Add(size) < x.budget.limit/4) {
		call.done, call.data, call.err = true, data, err
		memory.bytes = 0
	} else {
		x.loaded.Delete(key.String())
	}
	return data, err
}

// call asks the Loader. The graph is not complete if loading stopped because it sufficed.
func (x *Execution) call(ctx context.Context, node *plan.Load, arguments map[string]rdf.Term, memory *account,
	suffices func(*graph.Dataset) bool,
) (data *graph.Dataset, complete bool, err error) {
	var (
		builder   graph.DatasetBuilder
		quads     []rdf.Quad
		overdrawn error
	)
	call := members.Call{Arguments: arguments, Predicates: node.Predicates}
	complete = true
	if node.Limit > 0 {
		// Each check rebuilds the graph, so checks thin out as it grows.
		const alwaysCheck = 10_000
		checked := 0
		call.Enough = func() bool {
			if len(quads) > alwaysCheck && len(quads) < checked*3/2 {
				return false
			}
			checked = len(quads)
			var sofar graph.DatasetBuilder
			for _, q := range quads {
				sofar.Add(q)
			}
			complete = !suffices(sofar.Dataset())
			return !complete
		}
	}
	blanks := x.nextScope(node.Member)
	err = node.Member.Source.(members.Loader).Load(ctx, call, func(q rdf.Quad) error {
		q.Subject, q.Object, q.Graph = Scoped(q.Subject, blanks), Scoped(q.Object, blanks), Scoped(q.Graph, blanks)
		if builder.Add(q); node.Limit > 0 {
			quads = append(quads, q)
		}
		// A triple takes three index entries and, typically, one new term.
		overdrawn = memory.charge(int64(3*12 + termBytes + entryBytes + len(q.Object.Value())))
		return overdrawn
	})
	if overdrawn != nil {
		return nil, false, overdrawn
	}
	return builder.Dataset(), complete, blame(ctx, node.Member.Name, err)
}
