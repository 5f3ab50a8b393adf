package exec

import (
	"context"

	"github.com/fedquery/fedquery/planner/plan"
)

// maxWidening bounds the factor by which one attempt is larger than the one before.
const maxWidening = 16

// widen repeats a sorted join for ever more of the driver's first rows. Each attempt starts over, since rows that tie
// may come in another order. The attempts grow so fast that all together cost little more than the last.
func (c compiler) widen(node *plan.Widen) operator {
	return func(ctx context.Context, in scope, emit emitFunc) error {
		driverMemory, resultMemory := c.budget.Open(), c.budget.Open()
		defer driverMemory.Close()
		defer resultMemory.Close()
		driver, size, all := node.Driver, node.Size, false
		for {
			var driven, found int64
			first, err := c.collect(ctx, counting(c.compile(driver), &driven), in, driverMemory)
			if err != nil {
				return err
			}
			replay := func(ctx context.Context, _ scope, emit emitFunc) error { return first.replay(ctx, emit) }
			result, err := c.collect(ctx, counting(c.replacing(node.Driver, replay).compile(node.Input), &found), in, resultMemory)
			if err != nil {
				return err
			}
			if all || driven < size || found >= node.Limit {
				return result.replay(ctx, emit)
			}
			driverMemory.Close()
			resultMemory.Close()
			if found == 0 {
				size *= maxWidening
			} else {
				size *= min(2*node.Limit/found, maxWidening)
			}
			driver, all, err = node.Wider(ctx, size)
			if err != nil {
				return err
			}
		}
	}
}

func counting(run operator, count *int64) operator {
	return func(ctx context.Context, in scope, emit emitFunc) error {
		return run(ctx, in, func(rows []Row) error {
			*count += int64(len(rows))
			return emit(rows)
		})
	}
}
