package exec

import (
	"context"
	"hash/maphash"

	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/sparql/expr"
)

// accumulatorBytes is a typical size of an aggregate's state, without the values that it retains.
const accumulatorBytes = 96

// grouping is a compiled GROUP BY.
type grouping struct {
	x          *Execution
	keyColumns []int
	starters   []func() expr.Accumulator
}

func (c compiler) group(node *plan.Group) operator {
	input, vars := c.beneath(node, node.Input).compile(node.Input), node.Input.Shape().Vars
	g, compared := &grouping{x: c.Execution, keyColumns: columnsOf(vars, node.Keys)}, node.Keys
	for _, aggregate := range node.Aggregates {
		g.starters = append(g.starters, expr.CompileAggregate(aggregate, c.environment(vars)))
		for _, arg := range aggregate.Args {
			if column := plainColumn(arg, vars); aggregate.Distinct && column != noColumn {
				compared = compared.With(vars[column])
			}
		}
	}
	return func(ctx context.Context, in scope, emit emitFunc) error {
		return g.run(ctx, emit, func(take emitFunc) error { return input(ctx, in, c.distinguishing(vars, compared, take)) })
	}
}

// run aggregates the rows of source. Once memory is short it starts no more groups: the rows of new ones go to
// partitions, which are aggregated one by one afterwards.
func (g *grouping) run(ctx context.Context, emit emitFunc, source func(emitFunc) error) error {
	memory := g.x.budget.Open()
	defer memory.Close()
	var (
		table    groupTable
		overflow *partitions
	)
	if len(g.keyColumns) == 0 {
		table.start(g, nil)
	}
	// settle counts what the table has grown by. Without keys there is one group, which cannot spill.
	var grown int64
	settle := func(width int) error {
		bytes := grown
		grown = 0
		if overflow != nil || len(g.keyColumns) == 0 {
			return memory.Charge(bytes)
		}
		if memory.ShouldSpill(bytes) {
			overflow = g.x.newPartitions(width, maphash.MakeSeed())
		}
		return nil
	}
	add := func(row Row) error {
		number := table.groups.find(row, g.keyColumns)
		if number < 0 && overflow != nil {
			return overflow.add(row, g.keyColumns)
		}
		if number < 0 {
			before := table.groups.bytes()
			number = table.start(g, row)
			grown += table.groups.bytes() - before + accumulatorBytes*int64(len(g.starters))
		}
		for _, state := range table.statesOf(g, number) {
			grown += int64(state.Add(row))
			// Aggregates can compute large values from small rows, so the end of the batch may be too late.
			if grown >= batchBytes {
				if err := settle(len(row)); err != nil {
					return err
				}
			}
		}
		return ctx.Err()
	}
	err := source(func(rows []Row) error {
		for _, row := range rows {
			if err := add(row); err != nil {
				return err
			}
		}
		return settle(len(rows[0]))
	})
	if err == nil {
		err = table.emit(g, emit)
	}
	if err != nil || overflow == nil {
		return err
	}
	table = groupTable{}
	memory.Close()
	return overflow.each(ctx, func(rows func(emitFunc) error) error { return g.run(ctx, emit, rows) })
}

type groupTable struct {
	groups keySet
	states []expr.Accumulator
}

func (t *groupTable) start(g *grouping, row Row) (number int) {
	number, _ = t.groups.intern(row, g.keyColumns)
	for _, start := range g.starters {
		t.states = append(t.states, start())
	}
	return number
}

func (t *groupTable) statesOf(g *grouping, number int) []expr.Accumulator {
	return t.states[number*len(g.starters):][:len(g.starters)]
}

func (t *groupTable) emit(g *grouping, emit emitFunc) error {
	out := batcher{emit: emit}
	for number := range t.groups.keys.len() {
		key := t.groups.keys.row(number)
		row := out.row(len(key) + len(g.starters))
		results := row[copy(row, key):]
		for i, state := range t.statesOf(g, number) {
			results[i] = state.Result()
		}
		if err := out.push(row); err != nil {
			return err
		}
	}
	return out.flush()
}
