package exec

import (
	"context"
	"errors"

	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/expr"
)

func (c compiler) filter(node *plan.Filter) operator {
	input := c.compile(node.Input)
	passes, check := c.condition(node.Condition, node.Vars), c.comparable(node.Condition, node.Vars)
	return func(ctx context.Context, in scope, emit emitFunc) error {
		return input(ctx, in, func(rows []Row) error {
			var kept []Row
			for i, row := range rows {
				if err := ctx.Err(); err != nil {
					return err
				}
				if err := check(row); err != nil {
					return err
				}
				if !passes(row) {
					continue
				}
				if kept == nil {
					kept = make([]Row, 0, len(rows)-i)
				}
				kept = append(kept, row)
			}
			return emit(apartFrom(rows, kept))
		})
	}
}

func (c compiler) extend(node *plan.Extend) operator {
	vars := node.Input.Shape().Vars
	value, check := expr.Compile(node.Expr, c.environment(vars)), c.comparable(node.Expr, vars)
	return perRow(c.compile(node.Input), func(_ scope, row Row, out *batcher) error {
		if err := check(row); err != nil {
			return err
		}
		wide := out.row(len(row) + 1)
		wide[copy(wide, row)] = value(row)
		return out.push(wide)
	})
}

func (c compiler) unfold(node *plan.Unfold) operator {
	collection := expr.Compile(node.Expr, c.environment(node.Input.Shape().Vars))
	return perRow(c.compile(node.Input), func(_ scope, row Row, out *batcher) error {
		entries, ok := expr.Unfold(collection(row))
		if !ok {
			entries = make([][2]rdf.Term, 1)
		}
		for _, entry := range entries {
			wide := out.row(len(node.Vars))
			copy(wide[copy(wide, row):], entry[:])
			if err := out.push(wide); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c compiler) slice(node *plan.Slice) operator {
	input := c.beneath(node, node.Input).compile(node.Input)
	return func(ctx context.Context, in scope, emit emitFunc) error {
		skip, left := node.Offset, node.Limit
		if left == 0 {
			return nil
		}
		// Each run has its own error value, so that it never mistakes an outer slice's for its own.
		full := errors.New("the limit is reached")
		err := input(ctx, in, func(rows []Row) error {
			skipped := min(skip, int64(len(rows)))
			skip, rows = skip-skipped, rows[skipped:]
			if left == algebra.NoLimit {
				return emit(rows)
			}
			rows = rows[:min(left, int64(len(rows)))]
			left -= int64(len(rows))
			if err := emit(rows); err != nil || left > 0 {
				return err
			}
			return full
		})
		if errors.Is(err, full) {
			return nil
		}
		return err
	}
}
