package exec

import (
	"context"
	"slices"

	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

const (
	// A batch is sent on once it has batchRows rows or batchBytes bytes.
	batchRows  = 256
	batchBytes = 256 << 10
	// noColumn stands for a variable that a row has no column for.
	noColumn = -1
)

func columnOf(vars algebra.Vars, name string) int { return slices.Index(vars, name) }

// columnsOf returns where each of the wanted variables stands in vars.
func columnsOf(vars, wanted algebra.Vars) []int {
	columns := make([]int, len(wanted))
	for i, name := range wanted {
		columns[i] = columnOf(vars, name)
	}
	return columns
}

func allColumns(width int) []int {
	columns := make([]int, width)
	for i := range columns {
		columns[i] = i
	}
	return columns
}

func at(row Row, column int) rdf.Term {
	if column == noColumn {
		return rdf.Term{}
	}
	return row[column]
}

// pick fills to with the given columns of from.
func pick(to, from Row, columns []int) Row {
	for i, column := range columns {
		to[i] = at(from, column)
	}
	return to
}

// boundColumns returns the columns that row binds.
func boundColumns(row Row) (columns []int) {
	for i, term := range row {
		if !term.IsZero() {
			columns = append(columns, i)
		}
	}
	return columns
}

func emitAll(rows []Row, emit emitFunc) error {
	for batch := range slices.Chunk(rows, batchRows) {
		if err := emit(batch); err != nil {
			return err
		}
	}
	return nil
}

// arena cuts rows from shared blocks, which grow so that a short run stays cheap.
type arena struct {
	block     []rdf.Term
	blockRows int
}

func (a *arena) row(width int) Row {
	if len(a.block) < width {
		a.blockRows = min(max(4*a.blockRows, 2), batchRows)
		a.block = make([]rdf.Term, a.blockRows*width)
	}
	row := a.block[:width:width]
	a.block = a.block[width:]
	return row
}

func (a *arena) clone(row Row) Row {
	clone := a.row(len(row))
	copy(clone, row)
	return clone
}

// apartFrom returns the rows that were kept of a batch. Rows share blocks of memory, so a few that are kept would keep
// the many that were dropped, and get a block of their own.
func apartFrom(batch, kept []Row) []Row {
	if len(kept) == 0 || len(kept) >= len(batch)/2 {
		return kept
	}
	copies, memory := make([]Row, len(kept)), arena{block: make([]rdf.Term, len(kept)*len(kept[0]))}
	for i, row := range kept {
		copies[i] = memory.clone(row)
	}
	return copies
}

// batcher gathers new rows into batches.
type batcher struct {
	arena
	emit emitFunc
	rows []Row
	// bytes is the size of rows, and arenaBytes that of the rows since the arena was new.
	bytes, arenaBytes int64
}

func (b *batcher) push(row Row) error {
	if b.rows == nil {
		b.rows = make([]Row, 0, b.blockRows)
	}
	size := sizeOfRow(row)
	b.rows, b.bytes, b.arenaBytes = append(b.rows, row), b.bytes+size, b.arenaBytes+size
	// A block keeps the texts of all its rows in memory, so large rows must not share one with many others.
	if b.arenaBytes >= 4*batchBytes {
		b.arena, b.arenaBytes = arena{}, 0
	}
	if len(b.rows) < batchRows && b.bytes < batchBytes {
		return nil
	}
	return b.flush()
}

func (b *batcher) flush() error {
	rows := b.rows
	if len(rows) == 0 {
		return nil
	}
	b.rows, b.bytes = nil, 0
	return b.emit(rows)
}

// perRow returns an operator that gives, for each row of input, the rows that step pushes.
func perRow(input operator, step func(in scope, row Row, out *batcher) error) operator {
	return func(ctx context.Context, in scope, emit emitFunc) error {
		out := &batcher{emit: emit}
		return input(ctx, in, func(rows []Row) error {
			for _, row := range rows {
				if err := ctx.Err(); err != nil {
					return err
				}
				if err := step(in, row, out); err != nil {
					return err
				}
			}
			return out.flush()
		})
	}
}

// compileAs compiles node and rearranges its columns to vars.
func (c compiler) compileAs(node plan.Node, vars algebra.Vars) operator {
	input := c.compile(node)
	if slices.Equal(node.Shape().Vars, vars) {
		return input
	}
	columns := columnsOf(node.Shape().Vars, vars)
	return perRow(input, func(_ scope, row Row, out *batcher) error {
		return out.push(pick(out.row(len(columns)), row, columns))
	})
}

// emitKeys gives the keys as rows with the columns vars: their join with the empty solution.
func emitKeys(keys []Row, keyVars, vars algebra.Vars, emit emitFunc) error {
	out, columns := batcher{emit: emit}, columnsOf(keyVars, vars)
	for _, key := range keys {
		if err := out.push(pick(out.row(len(columns)), key, columns)); err != nil {
			return err
		}
	}
	return out.flush()
}
