package exec

import (
	"context"
	"encoding/binary"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/internal/spool"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
)

func (c compiler) distinct(node *plan.Distinct) operator {
	input, columns := c.compile(node.Input), allColumns(len(node.Vars))
	return func(ctx context.Context, in scope, emit emitFunc) error {
		return c.dropRepeats(ctx, columns, emit, func(take emitFunc) error {
			return input(ctx, in, c.distinguishing(node.Vars, node.Vars, take))
		})
	}
}

// dropRepeats emits the first row for each value of the columns, in their order. Once memory is short, new rows get
// a serial number and go to partitions, which lose their repeats one by one and are merged by that number.
func (x *Execution) dropRepeats(ctx context.Context, columns []int, emit emitFunc, source func(emitFunc) error,
) error {
	memory := x.budget.Open()
	defer memory.Close()
	var (
		seen     keySet
		overflow *partitions
		serial   uint64
		width    int
	)
	err := source(func(rows []Row) error {
		if overflow != nil {
			for _, row := range rows {
				serial++
				if seen.find(row, columns) >= 0 {
					continue
				}
				number := rdf.String(string(binary.BigEndian.AppendUint64(nil, serial)))
				if err := overflow.add(append(slices.Clip(row), number), columns); err != nil {
					return err
				}
			}
			return nil
		}
		var fresh []Row
		for _, row := range rows {
			if _, added := seen.intern(row, columns); added {
				fresh = append(fresh, row)
			}
		}
		fresh = apartFrom(rows, fresh)
		if memory.ShouldSpill(seen.bytes() - memory.Bytes()) {
			width = len(rows[0])
			overflow = x.newPartitions(width+1, maphash.MakeSeed())
		}
		return emit(fresh)
	})
	if err != nil || overflow == nil {
		return err
	}
	seen = keySet{}
	memory.Close()
	var survivors []*spool.Stream
	err = overflow.each(ctx, func(rows func(emitFunc) error) error {
		kept := x.disk.Stream(width + 1)
		survivors = append(survivors, kept)
		if err := x.dropRepeats(ctx, columns, func(rows []Row) error { return writeAll(kept, rows) }, rows); err != nil {
			return err
		}
		return kept.Flush()
	})
	out := batcher{emit: emit}
	if err == nil {
		serialOf := func(_ string, row Row) string { return row[width].Value() }
		bySerial := merger[string]{x, serialOf, strings.Compare}
		err = bySerial.merge(ctx, survivors, func(row Row) error { return out.push(row[:width:width]) })
	}
	if err != nil {
		return err
	}
	return out.flush()
}
