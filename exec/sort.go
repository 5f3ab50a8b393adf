package exec

import (
	"cmp"
	"context"
	"slices"
	"unsafe"

	"github.com/fedquery/fedquery/internal/budget"
	"github.com/fedquery/fedquery/internal/spool"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/expr"
)

// sortOrder is a compiled ORDER BY. A key that is not a plain variable is computed once, into an extra column.
type sortOrder struct {
	*plan.Sort
	computed []func(Row) rdf.Term
	columns  []int
}

func (c compiler) sort(node *plan.Sort) operator {
	input, o := c.beneath(node, node.Input).compile(node.Input), &sortOrder{Sort: node}
	for _, key := range node.Keys {
		column := plainColumn(key.Expr, node.Vars)
		if column == noColumn {
			column = o.width()
			o.computed = append(o.computed, expr.Compile(key.Expr, c.environment(node.Vars)))
		}
		o.columns = append(o.columns, column)
	}
	return func(ctx context.Context, in scope, emit emitFunc) error {
		s := &sorter{sortOrder: o, x: c.Execution, ctx: ctx, memory: c.budget.Open()}
		defer s.memory.Close()
		if err := input(ctx, in, s.add); err != nil {
			return err
		}
		out := batcher{emit: emit}
		if err := s.finish(func(row Row) error { return out.push(row[:len(node.Vars):len(node.Vars)]) }); err != nil {
			return err
		}
		return out.flush()
	}
}

func (o *sortOrder) width() int { return len(o.Vars) + len(o.computed) }

// keysOf appends the keys of a wide row to keys[:0].
func (o *sortOrder) keysOf(keys []expr.SortKey, row Row) []expr.SortKey {
	keys = keys[:0]
	for _, column := range o.columns {
		keys = append(keys, expr.KeyOf(row[column]))
	}
	return keys
}

func (o *sortOrder) compare(a, b []expr.SortKey) int {
	for i := range a {
		if order := expr.CompareKeys(&a[i], &b[i]); order != 0 && o.Keys[i].Descending {
			return -order
		} else if order != 0 {
			return order
		}
	}
	return 0
}

// runRows is the most rows that are sorted at once, but under a limit. More would not fit the processor's caches.
// Tests lower it.
var runRows = 1 << 15

// sorter is one run of a stable sort. It encodes many rows as sorted runs, which hold no pointer, and merges those in
// the end. When memory is short the runs go to disk.
type sorter struct {
	*sortOrder
	x      *Execution
	ctx    context.Context
	memory *budget.Account
	// terms and keys hold the wide rows and their keys end to end.
	terms []rdf.Term
	keys  []expr.SortKey
	count int
	// worst, once a limit has cut rows off, holds the keys of the last row that was kept.
	worst []expr.SortKey
	runs  []*spool.Stream
	// heldBytes is the size of the runs that are in memory.
	heldBytes int64
}

func (s *sorter) row(i int) Row { return s.terms[i*s.width() : (i+1)*s.width()] }

func (s *sorter) keysAt(i int) []expr.SortKey { return s.keys[i*len(s.columns) : (i+1)*len(s.columns)] }

func (s *sorter) sizeOf(i int) int64 {
	// Slices that grow by appending have room to spare.
	return sizeOfRow(s.row(i)) + int64(len(s.columns))*int64(unsafe.Sizeof(expr.SortKey{}))*5/4
}

func (s *sorter) add(rows []Row) error {
	var grown int64
	for _, row := range rows {
		if err := s.ctx.Err(); err != nil {
			return err
		}
		s.terms = append(s.terms, row...)
		for _, compute := range s.computed {
			s.terms = append(s.terms, compute(row))
		}
		s.keys = slices.Grow(s.keys, len(s.columns))[:len(s.keys)+len(s.columns)]
		if keys := s.keysOf(s.keysAt(s.count), s.row(s.count)); s.worst != nil && s.compare(keys, s.worst) >= 0 {
			clear(s.row(s.count))
			s.terms, s.keys = s.terms[:s.count*s.width()], s.keys[:s.count*len(s.columns)]
			continue
		}
		grown += s.sizeOf(s.count)
		s.count++
		// Computed keys can be large, so the end of the batch may be too late.
		if grown >= batchBytes {
			if err := s.settle(grown); err != nil {
				return err
			}
			grown = 0
		}
	}
	return s.settle(grown)
}

// settle counts new rows, and makes room if it must.
func (s *sorter) settle(grown int64) error {
	s.memory.Add(grown)
	if s.Limit > 0 && int64(s.count)/2 > s.Limit {
		s.keepBest()
	}
	if s.memory.ShouldSpill(0) {
		return s.spill()
	}
	if s.Limit <= 0 && s.count >= runRows {
		return s.endRun(s.x.disk.HeldStream(s.width()))
	}
	return nil
}

// rank is the start of a row's first key, turned round if that descends. Most comparisons need no more.
type rank struct {
	major int64
	class uint32
	row   int32
}

// order returns the rows in their order or, once the run is cancelled, in any order.
func (s *sorter) order() []rank {
	order := make([]rank, s.count)
	for i := range order {
		r := &order[i]
		if r.row = int32(i); len(s.columns) == 0 {
			continue
		}
		if r.class, r.major = s.keysAt(i)[0].Rank(); s.Keys[0].Descending {
			r.class, r.major = ^r.class, ^r.major
		}
	}
	comparisons, cancelled := 0, false
	slices.SortFunc(order, func(a, b rank) int {
		if a.class != b.class {
			return cmp.Compare(a.class, b.class)
		}
		if a.major != b.major {
			return cmp.Compare(a.major, b.major)
		}
		comparisons++
		cancelled = cancelled || comparisons%1024 == 0 && s.ctx.Err() != nil
		if cancelled {
			return 0
		}
		if order := s.compare(s.keysAt(int(a.row)), s.keysAt(int(b.row))); order != 0 {
			return order
		}
		return cmp.Compare(a.row, b.row)
	})
	return order
}

// keepBest drops all but the rows that the limit still leaves a chance.
func (s *sorter) keepBest() {
	var (
		terms []rdf.Term
		keys  []expr.SortKey
		size  int64
	)
	for _, r := range s.order()[:s.Limit] {
		i := int(r.row)
		terms, keys, size = append(terms, s.row(i)...), append(keys, s.keysAt(i)...), size+s.sizeOf(i)
	}
	s.memory.Refund(s.memory.Bytes() - size)
	s.terms, s.keys, s.count = terms, keys, int(s.Limit)
	s.worst = slices.Clone(s.keysAt(s.count - 1))
}

func (s *sorter) inOrder(take func(Row) error) error {
	order := s.order()
	if err := s.ctx.Err(); err != nil {
		return err
	}
	for _, r := range order {
		if err := take(s.row(int(r.row))); err != nil {
			return err
		}
	}
	return nil
}

// endRun moves the rows to a run.
func (s *sorter) endRun(run *spool.Stream) error {
	if err := cmp.Or(s.inOrder(run.Write), run.Flush()); err != nil {
		return err
	}
	clear(s.terms)
	clear(s.keys)
	s.terms, s.keys, s.count, s.runs = s.terms[:0], s.keys[:0], 0, append(s.runs, run)
	s.heldBytes += run.HeldBytes()
	s.memory.Refund(s.memory.Bytes() - s.heldBytes)
	// The empty arrays are not counted, so they are kept for the next run only while there is room to spare.
	if s.x.budget.Used() > s.x.budget.Limit()/4 {
		s.terms, s.keys = nil, nil
	}
	return nil
}

func (s *sorter) spill() error {
	for i := 0; i < len(s.runs) && s.heldBytes > 0; i++ {
		s.heldBytes -= s.runs[i].HeldBytes()
		if err := s.runs[i].Spill(); err != nil {
			return err
		}
	}
	return s.endRun(s.x.disk.Stream(s.width()))
}

func (s *sorter) finish(take func(Row) error) error {
	if len(s.runs) == 0 {
		return s.inOrder(take)
	}
	last := s.x.disk.Stream(s.width())
	if s.heldBytes > 0 {
		last = s.x.disk.HeldStream(s.width())
	}
	if err := s.endRun(last); err != nil {
		return err
	}
	s.terms, s.keys = nil, nil
	return merger[[]expr.SortKey]{s.x, s.keysOf, s.compare}.merge(s.ctx, s.runs, take)
}
