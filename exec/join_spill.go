package exec

import (
	"context"
	"hash/maphash"
	"slices"

	"github.com/fedquery/fedquery/internal/spool"
)

// overflow holds both sides of a lookup whose right rows do not fit in memory, split so that matching rows are in
// partitions with the same number.
type overflow struct{ left, right *partitions }

// spillIfPressed moves a lookup that is too large to disk. Its later rows follow, and wait for both sides to end.
func (r *joinRun) spillIfPressed(l *lookup) error {
	if l.overflow == nil {
		if r.leftDone || !r.memory.pressedBy(0) || len(l.right) <= batchRows {
			return nil
		}
		// A row that leaves a hashed variable unbound could match in any partition.
		count, seed := 1, maphash.MakeSeed()
		if r.alwaysHashed {
			count = fanIn
		}
		l.overflow = &overflow{
			left:  r.x.newPartitions(count, len(r.node.Left.Shape().Vars), seed),
			right: r.x.newPartitions(count, len(r.node.Right.Shape().Vars), seed),
		}
		r.overflowed = append(r.overflowed, l)
		for _, row := range l.left {
			if err := l.overflow.left.add(row, r.hashed.left); err != nil {
				return err
			}
		}
		r.dropLeft(l)
	}
	for _, row := range l.right {
		if err := l.overflow.right.add(row, r.hashed.right); err != nil {
			return err
		}
	}
	r.dropRight(l)
	return nil
}

func (r *joinRun) isOverflowing() bool {
	return slices.ContainsFunc(r.overflowed, func(l *lookup) bool { return !l.done })
}

func (r *joinRun) joinOverflowed(ctx context.Context) error {
	for _, l := range r.overflowed {
		if err := l.overflow.left.flush(); err != nil {
			return err
		}
		if err := l.overflow.right.flush(); err != nil {
			return err
		}
		for i, left := range l.overflow.left.streams {
			if err := r.joinPartition(ctx, left, l.overflow.right.streams[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

// joinPartition takes as many left rows as fit, lets all right rows stream past them, and repeats.
func (r *joinRun) joinPartition(ctx context.Context, left, right *spool.Stream) error {
	l := &lookup{}
	join := func() error {
		defer func() { l = &lookup{} }()
		if len(l.left) == 0 {
			return nil
		}
		l.matched, l.index = make([]bool, len(l.left)), indexRows(l.left, r.hashed.left)
		if err := replay(ctx, right, func(rows []Row) error { return r.match.sweep(l.left, &l.index, l.matched, rows) }); err != nil {
			return err
		}
		return r.finish(l)
	}
	err := replay(ctx, left, func(rows []Row) error {
		l.left, r.waiting, r.waitingBytes = append(l.left, rows...), r.waiting+len(rows), r.waitingBytes+sizeOfRows(rows)
		if r.memory.pressedBy(sizeOfRows(rows)) {
			return join()
		}
		return nil
	})
	if err != nil {
		return err
	}
	return join()
}
