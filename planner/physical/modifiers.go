package physical

import (
	"fmt"
	"math"
	"slices"

	"github.com/fedquery/fedquery/planner/logical"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/planner/rules"
	"github.com/fedquery/fedquery/planner/stats"
	"github.com/fedquery/fedquery/sparql/algebra"
)

func (b *Builder) buildModifier(n logical.Node, keys plan.Node, w want) plan.Node {
	keyVars := keys.Shape().Vars
	switch n := n.(type) {
	case *logical.Project:
		w.vars = n.Vars.Only(w.vars).With(keyVars...)
		return project(b.build(n.Input, keys, w), w.vars)
	case *logical.Distinct:
		if w.set || n.Reduced {
			return b.build(n.Input, keys, w)
		}
		vars := n.Props().Possible.With(keyVars...)
		return &plan.Distinct{Unary: over(project(b.build(n.Input, keys, want{vars: vars, set: true}), vars))}
	case *logical.OrderBy:
		return b.buildOrderBy(n, keys, w)
	case *logical.Group:
		return b.buildAggregation(n, keys)
	case *logical.Slice:
		return b.buildSlice(n, keys, w)
	}
	panic(fmt.Sprintf("physical: no plan for %T", n))
}

func (b *Builder) buildSlice(n *logical.Slice, start plan.Node, w want) plan.Node {
	inner := want{vars: w.vars, set: w.set && n.Offset == 0 && n.Limit == 1}
	if n.Limit != algebra.NoLimit && n.Offset <= math.MaxInt64-n.Limit {
		inner.limit = n.Offset + n.Limit
	}
	node := &plan.Slice{Unary: over(b.build(n.Input, start, inner)), Offset: n.Offset, Limit: n.Limit}
	node.Rows = min(node.Rows, float64(n.Props().MaxRows))
	if b.slices == nil {
		b.slices = map[*logical.Slice]plan.Node{}
	}
	b.slices[n] = node
	return node
}

// buildOrderBy relies on a limit coming from a Slice right above: no other consumer has a use for the order.
func (b *Builder) buildOrderBy(n *logical.OrderBy, keys plan.Node, w want) plan.Node {
	top, limited := rules.TopK(n.Keys, w.limit)
	if !limited || !isStart(keys) {
		return b.sort(n.Input, n.Keys, keys, w, nil)
	}
	if node := b.topKThroughJoin(n.Input, top, w); node != nil {
		return node
	}
	return b.sort(n.Input, n.Keys, keys, w, &top)
}

func (b *Builder) sort(n logical.Node, order []logical.SortKey, keys plan.Node, w want, top *rules.FirstRows) plan.Node {
	inner := w.all(logical.VarsOf(logical.SortExprs(order)...)...)
	inner.top = top
	input, read := b.build(n, keys, inner), w.vars
	sortKeys := logical.OrderKeys(order, func(e *logical.Expr) (written algebra.Expr) {
		input, written = b.evaluable(input, e)
		read = read.With(algebra.ExprVars(written)...)
		return written
	})
	return &plan.Sort{Unary: over(project(input, input.Shape().Vars.Only(read))), Keys: sortKeys, Limit: w.limit}
}

func (b *Builder) buildAggregation(n *logical.Group, start plan.Node) plan.Node {
	keys := algebra.Vars{}.With(n.Keys...)
	w := want{vars: keys.With(logical.VarsOf(logical.Exprs(n)...)...), set: true}
	aggregates := slices.Clone(n.Aggregates)
	for i, a := range aggregates {
		w.set = w.set && a.IgnoresRepeats()
		if a.Distinct && len(a.Args) == 0 {
			// COUNT(DISTINCT *) counts the tuples of all variables in scope.
			aggregates[i].Name, w.vars = "COUNT*", w.vars.With(n.Input.Props().Possible...)
			for _, name := range n.Input.Props().Possible {
				aggregates[i].Args = append(aggregates[i].Args, logical.NewExpr(algebra.Var(name)))
			}
		}
	}
	input := b.build(n.Input, start, w)
	planned := logical.Aggregates(aggregates, func(e *logical.Expr) (written algebra.Expr) {
		input, written = b.evaluable(input, e)
		return written
	})
	node := &plan.Group{Unary: over(input), Keys: keys, Aggregates: planned}
	rows := stats.Groups(stats.Size{Rows: node.Rows, Distinct: b.distinct}, keys)
	node.Output = plan.Output{Vars: n.Props().Possible, Certain: node.Certain.Only(keys), Rows: rows}
	return node
}
