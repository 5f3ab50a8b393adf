package exec

import (
	"cmp"
	"context"
	"slices"
	"unsafe"

	"github.com/fedquery/fedquery/internal/spool"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/expr"
)

// ordering is a compiled ORDER BY. A key that is not a plain variable is computed once, into an extra column.
type ordering struct {
	*plan.Sort
	computed []func(Row) rdf.Term
	columns  []int
}

func (c compiler) sort(node *plan.Sort) operator {
	input, o := c.beneath(node, node.Input).compile(node.Input), &ordering{Sort: node}
	for _, key := range node.Keys {
		column := plainColumn(key.Expr, node.Vars)
		if column == noColumn {
			column = o.width()
			o.computed = append(o.computed, expr.Compile(key.Expr, c.environment(node.Vars)))
		}
		o.columns = append(o.columns, column)
	}
	return func(ctx context.Context, in scope, emit emitFunc) error {
		s := &sorter{ordering: o, disk: &c.disk, memory: c.budget.open()}
		defer s.memory.close()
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

func (o *ordering) width() int { return len(o.Vars) + len(o.computed) }

// keysOf appends the keys of a wide row to keys[:0].
func (o *ordering) keysOf(keys []expr.SortKey, row Row) []expr.SortKey {
	keys = keys[:0]
	for _, column := range o.columns {
		keys = append(keys, expr.KeyOf(row[column]))
	}
	return keys
}

func (o *ordering) compare(a, b []expr.SortKey) int {
	for i := range a {
		if order := expr.CompareKeys(&a[i], &b[i]); order != 0 && o.Keys[i].Descending {
			return -order
		} else if order != 0 {
			return order
		}
	}
	return 0
}

// sorter is one run of a stable sort. When memory is short it writes sorted runs to disk and merges them in the end.
type sorter struct {
	*ordering
	disk   *spool.Store
	memory *account
	// terms and keys hold the wide rows and their keys end to end.
	terms []rdf.Term
	keys  []expr.SortKey
	count int
	// worst, once a limit has cut rows off, holds the keys of the last row that was kept.
	worst []expr.SortKey
	runs  []*spool.Stream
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
		s.terms = append(s.terms, row...)
		for _, compute := range s.computed {
			s.terms = append(s.terms, compute(row))
		}
		s.keys = slices.Grow(s.keys, len(s.columns))[:len(s.keys)+len(s.columns)]
		if keys := s.keysOf(s.keysAt(s.count), s.row(s.count)); s.worst != nil && s.compare(keys, s.worst) >= 0 {
			s.terms, s.keys = s.terms[:s.count*s.width()], s.keys[:s.count*len(s.columns)]
			continue
		}
		grown += s.sizeOf(s.count)
		s.count++
	}
	if s.memory.pressedBy(grown) {
		return s.spill()
	}
	if s.Limit > 0 && int64(s.count)/2 > s.Limit {
		s.keepBest()
	}
	return nil
}

func (s *sorter) order() []int32 {
	order := make([]int32, s.count)
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(a, b int32) int {
		if order := s.compare(s.keysAt(int(a)), s.keysAt(int(b))); order != 0 {
			return order
		}
		return cmp.Compare(a, b)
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
	for _, i := range s.order()[:s.Limit] {
		terms, keys, size = append(terms, s.row(int(i))...), append(keys, s.keysAt(int(i))...), size+s.sizeOf(int(i))
	}
	s.memory.refund(s.memory.bytes - size)
	s.terms, s.keys, s.count = terms, keys, int(s.Limit)
	s.worst = slices.Clone(s.keysAt(s.count - 1))
}

func (s *sorter) inOrder(take func(Row) error) error {
	for _, i := range s.order() {
		if err := take(s.row(int(i))); err != nil {
			return err
		}
	}
	return nil
}

func (s *sorter) spill() error {
	run := s.disk.Stream(s.width())
	if err := s.inOrder(run.Write); err != nil {
		return err
	}
	clear(s.terms)
	clear(s.keys)
	s.terms, s.keys, s.count, s.runs = s.terms[:0], s.keys[:0], 0, append(s.runs, run)
	s.memory.close()
	return run.Flush()
}

// maxMerged bounds the runs that are read at once, each of which has a block in memory.
const maxMerged = 256

func (s *sorter) finish(take func(Row) error) error {
	if len(s.runs) == 0 {
		return s.inOrder(take)
	}
	err := s.spill()
	s.terms, s.keys = nil, nil
	for len(s.runs) > maxMerged && err == nil {
		var merged []*spool.Stream
		for runs := range slices.Chunk(s.runs, maxMerged) {
			run := s.disk.Stream(s.width())
			merged, err = append(merged, run), cmp.Or(err, mergeSorted(runs, s.keysOf, s.compare, run.Write), run.Flush())
		}
		s.runs = merged
	}
	if err != nil {
		return err
	}
	return mergeSorted(s.runs, s.keysOf, s.compare, take)
}
