package exec

import (
	"cmp"
	"context"
	"slices"
	"unsafe"

	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/expr"
)

type sortedRow struct {
	row  Row
	keys []expr.SortKey
	// arrival breaks ties, which makes the sort stable.
	arrival int
}

func (r *sortedRow) size() int64 {
	return sizeOfRow(r.row) + int64(unsafe.Sizeof(*r)) + int64(len(r.keys))*int64(unsafe.Sizeof(expr.SortKey{}))
}

func (c compiler) sort(node *plan.Sort) operator {
	input := c.compile(node.Input)
	values := make([]func(Row) rdf.Term, len(node.Keys))
	for i, key := range node.Keys {
		values[i] = expr.Compile(key.Expr, c.environment(node.Vars))
	}
	compare := func(a, b sortedRow) int {
		for i := range a.keys {
			if order := expr.CompareKeys(&a.keys[i], &b.keys[i]); order != 0 && node.Keys[i].Descending {
				return -order
			} else if order != 0 {
				return order
			}
		}
		return cmp.Compare(a.arrival, b.arrival)
	}
	return func(ctx context.Context, in scope, emit emitFunc) error {
		memory := c.budget.open()
		defer memory.close()
		var held []sortedRow
		arrived, cut := 0, false
		err := input(ctx, in, func(rows []Row) error {
			var grown int64
			keys := make([]expr.SortKey, len(rows)*len(values))
			for _, row := range rows {
				arrived++
				next := sortedRow{row, keys[:len(values)], arrived}
				for i, value := range values {
					next.keys[i] = expr.KeyOf(value(row))
				}
				if cut && compare(next, held[node.Limit-1]) > 0 {
					continue
				}
				held, keys, grown = append(held, next), keys[len(values):], grown+next.size()
			}
			// With a limit, the best rows so far are enough, and the last of them turns worse ones away.
			if node.Limit > 0 && int64(len(held))/2 > node.Limit {
				slices.SortFunc(held, compare)
				for _, dropped := range held[node.Limit:] {
					grown -= dropped.size()
				}
				held, cut = slices.Delete(held, int(node.Limit), len(held)), true
			}
			return memory.charge(grown)
		})
		if err != nil {
			return err
		}
		slices.SortFunc(held, compare)
		out := batcher{emit: emit}
		for _, next := range held {
			if err := out.push(next.row); err != nil {
				return err
			}
		}
		return out.flush()
	}
}
