package exec

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/fedquery/fedquery/internal/panics"
	"github.com/fedquery/fedquery/planner/plan"
)

// maxBranches bounds goroutines only. Members' own limits bound the requests.
const maxBranches = 256

// sideBySide runs n branches concurrently and interleaves their batches. The first error cancels the others.
func sideBySide(ctx context.Context, n int, emit emitFunc, branch func(context.Context, int, emitFunc) error) error {
	if n == 1 {
		return branch(ctx, 0, emit)
	}
	var (
		turn    sync.Mutex
		refusal error
	)
	emitInTurn := func(rows []Row) error {
		turn.Lock()
		defer turn.Unlock()
		if refusal == nil {
			refusal = panics.Call(func() error { return emit(rows) })
		}
		return refusal
	}
	group, branchCtx := errgroup.WithContext(ctx)
	group.SetLimit(maxBranches)
	for i := 0; i < n && branchCtx.Err() == nil; i++ {
		group.Go(panics.Guard(func() error { return branch(branchCtx, i, emitInTurn) }))
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

func (c compiler) union(node *plan.Union) operator {
	branches := make([]operator, len(node.Branches))
	for i, branch := range node.Branches {
		branches[i] = c.compileAs(branch, node.Vars)
	}
	if plan.Any(node, func(n plan.Node) bool { _, loads := n.(*plan.Load); return loads }) || plan.IsRemote(node) {
		return func(ctx context.Context, in scope, emit emitFunc) error {
			return sideBySide(ctx, len(branches), emit, func(ctx context.Context, i int, emit emitFunc) error {
				return branches[i](ctx, in, emit)
			})
		}
	}
	return func(ctx context.Context, in scope, emit emitFunc) error {
		for _, branch := range branches {
			if err := branch(ctx, in, emit); err != nil {
				return err
			}
		}
		return nil
	}
}

// groupKeys splits keys by their values in the given columns, and returns those values too.
func groupKeys(keys []Row, columns []int) (values []Row, groups [][]Row) {
	var distinct keySet
	for _, key := range keys {
		number, added := distinct.intern(key, columns)
		if added {
			groups = append(groups, nil)
		}
		groups[number] = append(groups[number], key)
	}
	return distinct.keys.from(0), groups
}

func (c compiler) planLater(node *plan.Deferred) operator {
	by := columnsOf(node.KeyVars, node.By)
	c.deferred, c.repeated = true, false
	return func(ctx context.Context, in scope, emit emitFunc) error {
		values, groups := groupKeys(in.keys, by)
		return sideBySide(ctx, len(groups), emit, func(ctx context.Context, i int, emit emitFunc) error {
			planned, err := node.Plan(ctx, values[i])
			if err != nil {
				return err
			}
			c := c
			c.planMemory = &planMemory{}
			defer c.planMemory.close()
			return c.compileAs(planned, node.Vars)(ctx, in.withKeys(groups[i]), emit)
		})
	}
}
