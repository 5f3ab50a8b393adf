package exec

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/sync/semaphore"

	"github.com/fedquery/fedquery/internal/budget"
	"github.com/fedquery/fedquery/internal/dump"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/internal/panics"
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
		memory := c.budget.Open()
		defer memory.Close()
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
		wanted -= int64(len(rows))
		if wanted <= 0 {
			return enough
		}
		return nil
	}), enough)
}

// loadedCall is the outcome of one call, shared by all parts of the query that make it.
type loadedCall struct {
	// turn is held by whoever makes the call.
	turn *semaphore.Weighted
	done bool
	data *graph.Dataset
	err  error
}

// loadOnce returns the call's graph, from an earlier call with the same arguments if there was one.
func (x *Execution) loadOnce(ctx context.Context, node *plan.Load, arguments map[string]rdf.Term, memory *budget.Account,
	suffices func(*graph.Dataset) bool,
) (*graph.Dataset, error) {
	var key strings.Builder
	fmt.Fprint(&key, node.Member.ID)
	for _, parameter := range node.Member.Traits.Parameters {
		fmt.Fprintf(&key, " %q", arguments[parameter.Name].String())
	}
	entry, _ := x.loaded.LoadOrStore(key.String(), &loadedCall{turn: semaphore.NewWeighted(1)})
	call := entry.(*loadedCall)
	if err := call.turn.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer call.turn.Release(1)
	if call.done {
		return call.data, call.err
	}
	data, complete, err := x.call(ctx, node, arguments, memory, suffices)
	// A member without parameters has one graph, which every batch of keys needs.
	entrySize := int64(graphBytes + key.Len())
	if complete && ctx.Err() == nil && (len(node.Params) == 0 || x.hasRoomToKeep(memory.Bytes()+entrySize)) {
		call.done, call.data, call.err = true, data, err
		x.kept.adopt(memory).Add(entrySize)
	} else {
		x.loaded.Delete(key.String())
	}
	return data, err
}

// hasRoomToKeep reports whether the graph of a call may stay for the query's other uses. Such graphs take at most a
// quarter of the budget, and none is added once the budget is half full.
func (x *Execution) hasRoomToKeep(bytes int64) bool {
	return x.budget.Used() < x.budget.Ceiling()/2 && x.keptGraphs.Add(bytes) < x.budget.Limit()/4
}

// The sizes of an empty graph, and of a quad in a slice.
const graphBytes, quadBytes = 512, 4 * termBytes

// call asks the Loader. The graph is not complete if loading stopped because it sufficed.
func (x *Execution) call(ctx context.Context, node *plan.Load, arguments map[string]rdf.Term, memory *budget.Account,
	suffices func(*graph.Dataset) bool,
) (data *graph.Dataset, complete bool, err error) {
	ctx = journal.ForStep(ctx, node, func() journal.Cargo { return cargoOfCall(arguments) })
	if keeper, ok := node.Member.Source.(dump.Keeper); ok {
		if data, err := keptBy(ctx, keeper, node, suffices); !errors.Is(err, errors.ErrUnsupported) {
			return data, true, blame(ctx, node.Member.Name, err)
		}
	}
	var (
		builder         graph.DatasetBuilder
		quads           []rdf.Quad
		overdrawn       error
		stoppedChecking bool
	)
	defer builder.Discard()
	call := members.Call{Arguments: arguments, Predicates: node.Predicates}
	complete = true
	if node.Limit > 0 {
		// Each check rebuilds the graph, so checks thin out as it grows.
		const alwaysCheck = 10_000
		checked := 0
		call.Enough = func() bool {
			if stoppedChecking || len(quads) > alwaysCheck && len(quads) < checked*3/2 {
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
	// copies counts quads, and the graph that is rebuilt from them.
	blanks, copies := x.callScope(node.Member), x.budget.Open()
	defer copies.Close()
	add := func(q rdf.Quad) error {
		if overdrawn != nil {
			return overdrawn
		}
		q.Subject, q.Object, q.Graph = Scoped(q.Subject, blanks), Scoped(q.Object, blanks), Scoped(q.Graph, blanks)
		before := builder.Size()
		builder.Add(q)
		size := builder.Size() - before
		overdrawn = memory.Charge(size)
		if node.Limit > 0 && !stoppedChecking {
			quads = append(quads, q)
			// Stopping early only saves work, so it gives way when memory is short.
			if copies.Add(2*size+quadBytes) > x.budget.Ceiling()/2 {
				quads, stoppedChecking = nil, true
				copies.Close()
			}
		}
		return cmp.Or(overdrawn, ctx.Err())
	}
	err = panics.Call(func() error { return node.Member.Source.(members.Loader).Load(ctx, call, add) })
	if overdrawn != nil {
		return nil, false, overdrawn
	}
	return builder.Dataset(), complete, blame(ctx, node.Member.Name, err)
}

// keptBy returns the dataset that a member keeps. It is the member's, so it does not count against the budget.
func keptBy(ctx context.Context, keeper dump.Keeper, node *plan.Load, suffices func(*graph.Dataset) bool,
) (_ *graph.Dataset, err error) {
	defer panics.Catch(&err)
	if node.Limit <= 0 {
		suffices = nil
	}
	return keeper.Dataset(ctx, queryScope(node.Member), suffices)
}
