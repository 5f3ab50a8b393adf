package exec

import (
	"cmp"
	"container/heap"
	"context"
	"slices"

	"github.com/fedquery/fedquery/internal/spool"
)

// maxMerged bounds the streams that are read at once.
const maxMerged = 1024

// merger merges sorted streams. Rows that tie stay in the order of their streams.
type merger[K any] struct {
	x *Execution
	// keyOf may reuse the key of the previous row.
	keyOf   func(previous K, row Row) K
	compare func(a, b K) int
}

// merge passes the rows of all streams to take in order. Each stream that is read has a block in memory, so where
// those would not fit, groups of streams are first merged into longer ones.
func (m merger[K]) merge(ctx context.Context, streams []*spool.Stream, take func(Row) error) error {
	largest := int64(1)
	for _, stream := range streams {
		largest = max(largest, stream.BlockMemory())
	}
	room := (m.x.budget.Ceiling() - m.x.budget.Used()) / 4
	atOnce := int(min(max(room/largest, 2), maxMerged))
	for len(streams) > atOnce {
		var merged []*spool.Stream
		for group := range slices.Chunk(streams, atOnce) {
			longer := m.x.disk.Stream(group[0].Width())
			if err := cmp.Or(m.mergeOnce(ctx, group, longer.Write), longer.Flush()); err != nil {
				return err
			}
			merged = append(merged, longer)
		}
		streams = merged
	}
	return m.mergeOnce(ctx, streams, take)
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

func (m merger[K]) mergeOnce(ctx context.Context, streams []*spool.Stream, take func(Row) error) error {
	memory := m.x.budget.Open()
	defer memory.Close()
	// load reports whether the cursor has a row.
	load := func(c *cursor[K]) (ok bool, err error) {
		if len(c.rows) == 0 && c.nextBlock < c.stream.Blocks() {
			c.rows, err = c.stream.Block(c.nextBlock)
			c.nextBlock++
		}
		if len(c.rows) > 0 {
			c.key = m.keyOf(c.key, c.rows[0])
		}
		return len(c.rows) > 0, cmp.Or(err, ctx.Err())
	}
	open := &cursors[K]{compare: m.compare}
	for number, stream := range streams {
		if err := memory.Buffer(stream.BlockMemory()); err != nil {
			return err
		}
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
