package scan

import (
	"slices"

	"github.com/fedquery/fedquery/internal/budget"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/expr"
)

// firstSorted keeps the first solutions in an order, and some more until it next sorts them.
type firstSorted struct {
	*projection
	memory *budget.Account
	order  []algebra.OrderKey
	values []func([]rdf.Term) rdf.Term
	limit  int

	kept []sortedSolution
	// last, unless nil, holds the keys that a solution must come before.
	last, keys []expr.SortKey
}

type sortedSolution struct {
	keys     []expr.SortKey
	solution []rdf.Term
	bytes    int64
}

func (f *firstSorted) compare(a, b []expr.SortKey) int {
	for i := range a {
		if order := expr.CompareKeys(&a[i], &b[i]); order != 0 && f.order[i].Descending {
			return -order
		} else if order != 0 {
			return order
		}
	}
	return 0
}

func (f *firstSorted) keysOf(keys []expr.SortKey, solution []rdf.Term) []expr.SortKey {
	for _, value := range f.values {
		keys = append(keys, expr.KeyOf(value(solution)))
	}
	return keys
}

// isPast reports whether the first key alone puts a solution after those that are kept.
func (f *firstSorted) isPast(solution []rdf.Term) bool {
	if f.last == nil {
		return false
	}
	f.keys = append(f.keys[:0], expr.KeyOf(f.values[0](solution)))
	return f.compare(f.keys, f.last) > 0
}

func (f *firstSorted) add(solution []rdf.Term) error {
	if f.last != nil {
		if f.keys = f.keysOf(f.keys[:0], solution); f.compare(f.keys, f.last) >= 0 {
			return nil
		}
	}
	own, bytes := detached(nil, solution)
	f.kept = append(f.kept, sortedSolution{f.keysOf(nil, own), own, bytes})
	if f.memory.ShouldSpill(bytes) {
		return f.flush()
	}
	if len(f.kept) >= 2*f.limit {
		f.trim()
	}
	return nil
}

func (f *firstSorted) trim() {
	slices.SortStableFunc(f.kept, func(a, b sortedSolution) int { return f.compare(a.keys, b.keys) })
	if len(f.kept) < f.limit {
		return
	}
	for _, dropped := range f.kept[f.limit:] {
		f.memory.Refund(dropped.bytes)
	}
	f.kept, f.last = slices.Delete(f.kept, f.limit, len(f.kept)), f.kept[f.limit-1].keys
}

func (f *firstSorted) flush() error {
	f.trim()
	for _, kept := range f.kept {
		if err := f.projection.add(kept.solution); err != nil {
			return err
		}
	}
	f.kept = nil
	f.memory.Close()
	return nil
}
