package exec

import (
	"container/heap"
	"context"
	"hash/maphash"

	"github.com/fedquery/fedquery/internal/spool"
)

// replay emits the rows of a stream.
func replay(ctx context.Context, stream *spool.Stream, emit emitFunc) error {
	for rows, err := range stream.Batches() {
		if err == nil {
			err = ctx.Err()
		}
		if err == nil {
			err = emit(rows)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func writeAll(stream *spool.Stream, rows []Row) error {
	for _, row := range rows {
		if err := stream.Write(row); err != nil {
			return err
		}
	}
	return nil
}

// rowBuffer holds all rows of an operator, on disk once memory is short.
type rowBuffer struct {
	memory  *account
	rows    []Row
	spilled *spool.Stream
}

// collect runs an operator to its end. The caller closes the buffer's account.
func (x *Execution) collect(ctx context.Context, run operator, in scope, memory *account) (*rowBuffer, error) {
	b := &rowBuffer{memory: memory}
	err := run(ctx, in, func(rows []Row) error {
		if b.spilled == nil {
			if b.rows = append(b.rows, rows...); !memory.pressedBy(sizeOfRows(rows)) {
				return nil
			}
			rows, b.rows, b.spilled = b.rows, nil, x.disk.Stream(len(rows[0]))
			memory.close()
		}
		return writeAll(b.spilled, rows)
	})
	if err == nil && b.spilled != nil {
		err = b.spilled.Flush()
	}
	return b, err
}

func (b *rowBuffer) replay(ctx context.Context, emit emitFunc) error {
	if b.spilled != nil {
		return replay(ctx, b.spilled, emit)
	}
	return emitAll(b.rows, emit)
}

// fanIn is how many partitions an input is split into.
const fanIn = 64

// partitions holds rows on disk so that those with equal keys are in the same stream.
type partitions struct {
	streams []*spool.Stream
	// seed differs at each level of splitting, or a partition that is split again would stay in one piece.
	seed maphash.Seed
	key  []byte
}

func (x *Execution) newPartitions(count, width int, seed maphash.Seed) *partitions {
	p := &partitions{streams: make([]*spool.Stream, count), seed: seed}
	for i := range p.streams {
		p.streams[i] = x.disk.Stream(width)
	}
	return p
}

// add goes by the text of the key, since hashOf holds only while a term stays in memory.
func (p *partitions) add(row Row, columns []int) error {
	p.key = p.key[:0]
	for _, column := range columns {
		p.key = at(row, column).Append(p.key)
	}
	return p.streams[maphash.Bytes(p.seed, p.key)%uint64(len(p.streams))].Write(row)
}

func (p *partitions) flush() error {
	for _, stream := range p.streams {
		if err := stream.Flush(); err != nil {
			return err
		}
	}
	return nil
}

// each calls process with the rows of every partition that has any.
func (p *partitions) each(ctx context.Context, process func(rows func(emitFunc) error) error) error {
	err := p.flush()
	for _, stream := range p.streams {
		if err == nil && stream.Blocks() > 0 {
			err = process(func(emit emitFunc) error { return replay(ctx, stream, emit) })
		}
	}
	return err
}

// cursor reads a sorted stream for a merge.
type cursor[K any] struct {
	stream *spool.Stream
	// number is the stream's place among those merged, which breaks ties.
	number, nextBlock int
	rows              []Row
	key               K
}

type cursors[K any] struct {
	all     []*cursor[K]
	compare func(a, b K) int
}

func (c *cursors[K]) Len() int      { return len(c.all) }
func (c *cursors[K]) Swap(i, j int) { c.all[i], c.all[j] = c.all[j], c.all[i] }
func (c *cursors[K]) Push(x any)    { c.all = append(c.all, x.(*cursor[K])) }

func (c *cursors[K]) Pop() any {
	c.all = c.all[:len(c.all)-1]
	return nil
}

func (c *cursors[K]) Less(i, j int) bool {
	order := c.compare(c.all[i].key, c.all[j].key)
	return order < 0 || order == 0 && c.all[i].number < c.all[j].number
}

// mergeSorted passes the rows of sorted streams to take in order. keyOf may reuse the key of the previous row.
func mergeSorted[K any](streams []*spool.Stream, keyOf func(previous K, row Row) K, compare func(a, b K) int, take func(Row) error) error {
	// load reports whether the cursor has a row.
	load := func(c *cursor[K]) (ok bool, err error) {
		if len(c.rows) == 0 && c.nextBlock < c.stream.Blocks() {
			c.rows, err = c.stream.Block(c.nextBlock)
			c.nextBlock++
		}
		if len(c.rows) > 0 {
			c.key = keyOf(c.key, c.rows[0])
		}
		return len(c.rows) > 0, err
	}
	open := &cursors[K]{compare: compare}
	for number, stream := range streams {
		c := &cursor[K]{stream: stream, number: number}
		if ok, err := load(c); err != nil {
			return err
		} else if ok {
			heap.Push(open, c)
		}
	}
	for open.Len() > 0 {
		first := open.all[0]
		if err := take(first.rows[0]); err != nil {
			return err
		}
		first.rows = first.rows[1:]
		switch ok, err := load(first); {
		case err != nil:
			return err
		case ok:
			heap.Fix(open, 0)
		default:
			heap.Pop(open)
		}
	}
	return nil
}
