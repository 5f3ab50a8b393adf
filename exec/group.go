package exec

import (
	"context"

	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/sparql/expr"
)

// accumulatorBytes is a typical size of an aggregate's state, without the values that it retains.
const accumulatorBytes = 96

func (c compiler) group(node *plan.Group) operator {
	input, vars := c.compile(node.Input), node.Input.Shape().Vars
	keyColumns, compared := columnsOf(vars, node.Keys), node.Keys
	starters := make([]func() expr.Accumulator, len(node.Aggregates))
	for i, aggregate := range node.Aggregates {
		starters[i] = expr.CompileAggregate(aggregate, c.environment(vars))
		for _, arg := range aggregate.Args {
			if column := plainColumn(arg, vars); aggregate.Distinct && column != noColumn {
				compared = compared.With(vars[column])
			}
		}
	}
	return func(ctx context.Context, in scope, emit emitFunc) error {
		memory, distinguishable := c.budget.open(), c.sameResponse(vars, compared)
		defer memory.close()
		var (
			groups keySet
			states []expr.Accumulator
		)
		statesOf := func(row Row) (own []expr.Accumulator, newBytes int64) {
			number, added := groups.intern(row, keyColumns)
			if added {
				for _, start := range starters {
					states = append(states, start())
				}
				newBytes = sizeOfRow(groups.keys[number]) + entryBytes + accumulatorBytes*int64(len(starters))
			}
			return states[number*len(starters):][:len(starters)], newBytes
		}
		if len(node.Keys) == 0 {
			statesOf(nil)
		}
		err := input(ctx, in, func(rows []Row) error {
			var grown int64
			for _, row := range rows {
				if err := distinguishable(row); err != nil {
					return err
				}
				own, newBytes := statesOf(row)
				grown += newBytes
				for _, state := range own {
					grown += int64(state.Add(row))
				}
			}
			return memory.charge(grown)
		})
		if err != nil {
			return err
		}
		out := batcher{emit: emit}
		for number, key := range groups.keys {
			row := out.row(len(node.Vars))
			results := row[copy(row, key):]
			for i := range results {
				results[i] = states[number*len(starters)+i].Result()
			}
			if err := out.push(row); err != nil {
				return err
			}
		}
		return out.flush()
	}
}
