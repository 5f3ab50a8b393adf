package exec

import (
	"context"
	"hash/maphash"

	"github.com/fedquery/fedquery/internal/budget"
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
	memory  *budget.Account
	rows    []Row
	spilled *spool.Stream
}

// collect runs an operator to its end. The caller closes the buffer's account.
func (x *Execution) collect(ctx context.Context, run operator, in scope, memory *budget.Account) (*rowBuffer, error) {
	b := &rowBuffer{memory: memory}
	err := run(ctx, in, func(rows []Row) error {
		if b.spilled == nil {
			b.rows = append(b.rows, rows...)
			if !memory.ShouldSpill(sizeOfRows(rows)) {
				return nil
			}
			rows, b.rows, b.spilled = b.rows, nil, x.disk.Stream(len(rows[0]))
			memory.Close()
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
}

func (x *Execution) newPartitions(width int, seed maphash.Seed) *partitions {
	p := &partitions{streams: make([]*spool.Stream, fanIn), seed: seed}
	for i := range p.streams {
		p.streams[i] = x.disk.Stream(width)
	}
	return p
}

func (p *partitions) streamFor(hash uint64) *spool.Stream {
	return p.streams[maphash.Comparable(p.seed, hash)%fanIn]
}

func (p *partitions) add(row Row, columns []int) error {
	return p.streamFor(hashText(row, columns)).Write(row)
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
