package exec

import (
	"context"
	"hash/maphash"
	"slices"

	"github.com/fedquery/fedquery/internal/spool"
	"github.com/fedquery/fedquery/sparql/expr"
)

// overflow holds both sides of a batch whose right rows do not fit in memory. Matching rows are in partitions with
// the same number, unless one of them has no hash.
type overflow struct {
	left, right spilledSide
	// done is set once all right rows have arrived.
	done bool
}

type spilledSide struct {
	key      *joinKey
	hashed   *partitions
	unhashed *spool.Stream
}

func (s *spilledSide) add(rows ...Row) error {
	for _, row := range rows {
		stream := s.unhashed
		if hash, ok := s.key.hash(row, expr.AsFloat); ok {
			stream = s.hashed.streamFor(hash)
		}
		if err := stream.Write(row); err != nil {
			return err
		}
	}
	return nil
}

func (s *spilledSide) flush() error {
	if err := s.hashed.flush(); err != nil {
		return err
	}
	return s.unhashed.Flush()
}

// spillIfLarge moves the lookups of a batch to disk once their right rows take too much memory. Later rows follow,
// and wait for both sides to end. After the left side has ended there is no need: right rows then stream.
func (r *joinRun) spillIfLarge(b *batch, last bool) error {
	if b.overflow == nil {
		if !b.streaming || r.leftDone || !r.x.budget.ShouldSpill(b.rightBytes) {
			return nil
		}
		b.overflow = r.newOverflow()
		r.overflowed = append(r.overflowed, b.overflow)
	}
	for _, l := range b.lookups {
		l.overflow = b.overflow
		if err := b.overflow.left.add(l.left...); err != nil {
			return err
		}
		for i := range l.right.len() {
			if err := b.overflow.right.add(l.right.view(i)); err != nil {
				return err
			}
		}
		r.dropLeft(l)
		r.dropRight(l)
	}
	b.overflow.done = last
	if last {
		return b.overflow.right.flush()
	}
	return nil
}

func (r *joinRun) newOverflow() *overflow {
	seed := maphash.MakeSeed()
	side := func(key *joinKey, width int) spilledSide {
		return spilledSide{key, r.x.newPartitions(width, seed), r.x.disk.Stream(width)}
	}
	return &overflow{
		left:  side(r.leftKey, len(r.node.Left.Shape().Vars)),
		right: side(r.rightKey, len(r.node.Right.Shape().Vars)),
	}
}

func (r *joinRun) isOverflowing() bool {
	return slices.ContainsFunc(r.overflowed, func(o *overflow) bool { return !o.done })
}

func (r *joinRun) joinOverflowed(ctx context.Context) error {
	for _, o := range r.overflowed {
		if err := o.left.flush(); err != nil {
			return err
		}
		for i, left := range o.left.hashed.streams {
			if err := r.joinPartition(ctx, left, o.right.hashed.streams[i], o.right.unhashed); err != nil {
				return err
			}
		}
		if err := r.joinPartition(ctx, o.left.unhashed, append(o.right.hashed.streams, o.right.unhashed)...); err != nil {
			return err
		}
	}
	return nil
}

// joinPartition takes as many left rows as fit, lets all right rows stream past them, and repeats.
func (r *joinRun) joinPartition(ctx context.Context, left *spool.Stream, right ...*spool.Stream) error {
	l := &lookup{}
	join := func() error {
		defer func() { l = &lookup{} }()
		if len(l.left) == 0 {
			return nil
		}
		l.matched, l.index = make([]bool, len(l.left)), r.leftKey.index(&rowList{plain: l.left})
		sweep := func(rows []Row) error { return r.match.sweep(l.left, &l.index, l.matched, rows...) }
		for _, stream := range right {
			if err := replay(ctx, stream, sweep); err != nil {
				return err
			}
		}
		return r.finish(l)
	}
	err := replay(ctx, left, func(rows []Row) error {
		size := sizeOfRows(rows)
		l.left, r.waiting, r.waitingBytes = append(l.left, rows...), r.waiting+len(rows), r.waitingBytes+size
		r.memory.Add(size)
		if r.x.budget.ShouldSpill(r.waitingBytes) {
			return join()
		}
		return nil
	})
	if err != nil {
		return err
	}
	return join()
}
