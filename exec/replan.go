package exec

import (
	"context"
	"errors"
	"maps"
	"time"

	"github.com/fedquery/fedquery/internal/budget"
	"github.com/fedquery/fedquery/internal/panics"
	"github.com/fedquery/fedquery/planner/plan"
)

const (
	// misestimate is the factor by which a count must differ from its estimate for the rest to be planned again.
	misestimate = 10
	// Below fewRows any order will do. Rows are held back up to maxCounted, and for at most maxCounting.
	fewRows     = 50
	maxCounted  = 10_000
	maxCounting = time.Second
)

// replacing returns a compiler that uses an operator in place of a node.
func (c compiler) replacing(node plan.Node, run operator) compiler {
	replaced := map[plan.Node]operator{}
	maps.Copy(replaced, c.replaced)
	replaced[node] = run
	c.replaced = replaced
	return c
}

// PlanOf returns the plan that a Replan has chosen so far.
func (x *Execution) PlanOf(node *plan.Replan) plan.Node {
	if better, ok := x.replanned.Load(node); ok {
		return better.(plan.Node)
	}
	return node.Input
}

// replan starts the planned steps at once, so that requests which need no keys are not delayed. They get no row until
// the count has shown that they stay.
func (c compiler) replan(node *plan.Replan) operator {
	source := c.compile(node.At)
	return func(ctx context.Context, in scope, emit emitFunc) error {
		ctx, cancel := context.WithCancel(ctx)
		rows := &heldRows{memory: c.budget.Open()}
		defer func() {
			cancel()
			rows.close()
		}()
		var better plan.Node
		abandoned := errors.New("the plan was abandoned")
		gate := func(gateCtx context.Context, in scope, emit emitFunc) error {
			rows.start(ctx, source, in)
			count, isOff, err := rows.count(gateCtx, node.At.Shape().Rows)
			if isOff {
				better, err = node.Again(gateCtx, count)
			}
			switch {
			case err != nil:
				return err
			case better != nil:
				return abandoned
			}
			return rows.pass(gateCtx, in, emit)
		}
		if err := c.replacing(node.At, gate).compile(node.Input)(ctx, in, emit); !errors.Is(err, abandoned) {
			return err
		}
		c.replanned.Store(node, better)
		return c.replacing(node.At, rows.pass).compileAs(better, node.Vars)(ctx, in, emit)
	}
}

// heldRows runs an operator ahead of its consumer.
type heldRows struct {
	memory  *budget.Account
	held    []Row
	batches chan []Row
	// err is set before batches is closed.
	err error
}

func (h *heldRows) start(ctx context.Context, source operator, in scope) {
	h.batches = make(chan []Row)
	panics.Go(func() error {
		return source(ctx, in, func(rows []Row) error {
			select {
			case h.batches <- rows:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		})
	}, func(err error) {
		h.err = err
		close(h.batches)
	})
}

// count holds rows back until it can tell whether their number is far from the estimate, or gives up.
func (h *heldRows) count(ctx context.Context, estimate float64) (rows float64, isOff bool, err error) {
	tooFew, tooMany := estimate/misestimate, max(estimate*misestimate, fewRows)
	enough := tooMany
	if enough > maxCounted {
		enough = min(tooFew, maxCounted)
	}
	timeout := time.NewTimer(maxCounting)
	defer timeout.Stop()
	for rows < enough {
		select {
		case batch, ok := <-h.batches:
			if !ok {
				return rows, h.err == nil && rows > 0 && rows <= tooFew && estimate >= fewRows, h.err
			}
			h.held, rows = append(h.held, batch...), rows+float64(len(batch))
			if h.memory.ShouldSpill(sizeOfRows(batch)) {
				return rows, false, nil
			}
		case <-timeout.C:
			return rows, false, nil
		case <-ctx.Done():
			return rows, false, ctx.Err()
		}
	}
	return rows, rows >= tooMany, nil
}

// pass is the operator that gives all the rows.
func (h *heldRows) pass(ctx context.Context, _ scope, emit emitFunc) error {
	err := emitAll(h.held, emit)
	h.held = nil
	h.memory.Close()
	for err == nil {
		select {
		case batch, ok := <-h.batches:
			if !ok {
				return h.err
			}
			err = emit(batch)
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return err
}

// close waits for the operator, whose context must have ended.
func (h *heldRows) close() {
	if h.batches != nil {
		for range h.batches {
			continue
		}
	}
	h.memory.Close()
}
