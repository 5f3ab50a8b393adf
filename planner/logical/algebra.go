package logical

import (
	"fmt"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/expr"
)

// FromAlgebra returns the node that stands for op as it is. It has plan make op's inputs and the patterns of its
// EXISTS, which stand in the given scope. A SERVICE clause has no such node.
func FromAlgebra(op algebra.Op, scope Scope, plan func(algebra.Op) Node) Node {
	c := converter{scope, plan}
	switch op := op.(type) {
	case *algebra.BGP:
		return New(&Scan{Patterns: op.Patterns})
	case *algebra.PathPattern:
		return New(&Path{Pattern: op})
	case *algebra.Graph:
		return New(&InGraph{Name: op.Name, Input: plan(op.Input)})
	case *algebra.Values:
		return New(&Table{Vars: op.Vars, Rows: op.Rows})
	case *algebra.Join:
		return JoinOf(mapSlice(op.Inputs, plan)...)
	case *algebra.Union:
		return UnionOf(mapSlice(op.Inputs, plan)...)
	case *algebra.LeftJoin:
		return New(&LeftJoin{Left: plan(op.Left), Right: plan(op.Right), Conditions: c.conjuncts(op.Condition)})
	case *algebra.Minus:
		return New(&Minus{Left: plan(op.Left), Right: plan(op.Right)})
	case *algebra.Filter:
		return FilterOf(plan(op.Input), c.conjuncts(op.Condition)...)
	case *algebra.Extend:
		return New(&Extend{Input: plan(op.Input), Var: op.Var, Expr: c.expr(op.Expr)})
	case *algebra.Unfold:
		return New(&Unfold{Input: plan(op.Input), Expr: c.expr(op.Expr), First: op.First, Second: op.Second})
	case *algebra.Group:
		return New(&Group{Input: plan(op.Input), Keys: op.Keys, Aggregates: mapSlice(op.Aggregates, c.aggregate)})
	case *algebra.OrderBy:
		return New(&OrderBy{Input: plan(op.Input), Keys: mapSlice(op.Keys, c.sortKey)})
	case *algebra.Project:
		return New(&Project{Input: plan(op.Input), Vars: op.Vars})
	case *algebra.Distinct:
		return New(&Distinct{Input: plan(op.Input)})
	case *algebra.Reduced:
		return New(&Distinct{Input: plan(op.Input), Reduced: true})
	case *algebra.Slice:
		return New(&Slice{Input: plan(op.Input), Offset: op.Offset, Limit: op.Limit})
	}
	panic(fmt.Sprintf("logical: no node for %T", op))
}

type converter struct {
	scope Scope
	plan  func(algebra.Op) Node
}

func (c converter) expr(e algebra.Expr) *Expr {
	var all []Exists
	for part := range algebra.Parts(e) {
		if exists, ok := part.(*algebra.Exists); ok {
			all = append(all, Exists{Written: exists, Scope: c.scope, Plan: c.plan(exists.Pattern)})
		}
	}
	return NewExpr(e, all...)
}

func (c converter) conjuncts(e algebra.Expr) []*Expr {
	if e == nil {
		return nil
	}
	return mapSlice(expr.Conjuncts(e), c.expr)
}

func (c converter) sortKey(key algebra.OrderKey) SortKey {
	return SortKey{c.expr(key.Expr), key.Descending}
}

func (c converter) aggregate(a algebra.Aggregate) Aggregate {
	return Aggregate{a.Var, a.Name, a.Distinct, mapSlice(a.Args, c.expr), a.Separator, mapSlice(a.Order, c.sortKey)}
}

// Algebra returns a node as algebra, with every pattern inside the SERVICE clause that answers it. A repeated path
// that crosses members has no such form, and stays outside SERVICE.
func Algebra(n Node) algebra.Op {
	switch n := n.(type) {
	case *Request:
		return atEach(n.Target, Algebra(n.Pattern))
	case *Call:
		return &algebra.Service{Name: rdf.IRI(n.Member.Name), Silent: n.Silent, Params: n.Params, Input: Algebra(n.Input)}
	case *Silent:
		name, input := rdf.IRI(n.Member.Name), Algebra(n.Input)
		if inner, ok := input.(*algebra.Service); ok && inner.Name == name && !inner.Silent {
			input = inner.Input
		}
		return &algebra.Service{Name: name, Silent: true, Input: input}
	case *Deferred:
		return n.Scope.around(n.Pattern)
	case *Closure:
		return n.Scope.around(n.Pattern)
	case *Scan:
		return &algebra.BGP{Patterns: n.Patterns}
	case *Path:
		return n.Pattern
	case *Forward:
		return n.Service
	case *InGraph:
		return &algebra.Graph{Name: n.Name, Input: Algebra(n.Input)}
	case *Table:
		return &algebra.Values{Vars: n.Vars, Rows: n.Rows}
	case *Join:
		return &algebra.Join{Inputs: mapSlice(n.Inputs, Algebra)}
	case *Union:
		return &algebra.Union{Inputs: mapSlice(n.Inputs, Algebra)}
	case *LeftJoin:
		return &algebra.LeftJoin{Left: Algebra(n.Left), Right: Algebra(n.Right), Condition: conjunction(n.Conditions)}
	case *Minus:
		return &algebra.Minus{Left: Algebra(n.Left), Right: Algebra(n.Right)}
	case *Filter:
		return &algebra.Filter{Input: Algebra(n.Input), Condition: conjunction(n.Conditions)}
	case *Extend:
		return &algebra.Extend{Input: Algebra(n.Input), Var: n.Var, Expr: n.Expr.algebra()}
	case *Unfold:
		return &algebra.Unfold{Input: Algebra(n.Input), Expr: n.Expr.algebra(), First: n.First, Second: n.Second}
	case *Group:
		return &algebra.Group{Input: Algebra(n.Input), Keys: n.Keys, Aggregates: Aggregates(n.Aggregates, (*Expr).algebra)}
	case *OrderBy:
		return &algebra.OrderBy{Input: Algebra(n.Input), Keys: OrderKeys(n.Keys, (*Expr).algebra)}
	case *Project:
		return &algebra.Project{Input: Algebra(n.Input), Vars: n.Vars}
	case *Distinct:
		if n.Reduced {
			return &algebra.Reduced{Input: Algebra(n.Input)}
		}
		return &algebra.Distinct{Input: Algebra(n.Input)}
	case *Slice:
		return &algebra.Slice{Input: Algebra(n.Input), Offset: n.Offset, Limit: n.Limit}
	}
	panic(fmt.Sprintf("logical: no algebra for %T", n))
}

func atEach(target Target, pattern algebra.Op) algebra.Op {
	clauses := make([]algebra.Op, len(target.Members))
	for i, member := range target.Members {
		clauses[i] = &algebra.Service{Name: rdf.IRI(member.Name), Input: pattern}
	}
	return algebra.UnionOf(clauses...)
}

func (s Scope) around(pattern algebra.Op) algebra.Op {
	if !s.Graph.IsZero() {
		pattern = &algebra.Graph{Name: s.Graph, Input: pattern}
	}
	if len(s.Members) == 1 {
		return atEach(s.Target, pattern)
	}
	return pattern
}

func (e *Expr) algebra() algebra.Expr {
	if !e.HasExists() {
		return e.Written
	}
	return algebra.MapExpr(e.Written, func(part algebra.Expr) algebra.Expr {
		if exists, ok := part.(*algebra.Exists); ok {
			return &algebra.Exists{Pattern: Algebra(e.ExistsOf(exists).Plan)}
		}
		return part
	})
}

func conjunction(conditions []*Expr) algebra.Expr {
	return algebra.And(mapSlice(conditions, (*Expr).algebra)...)
}

// OrderKeys returns sort keys as algebra, with their expressions as convert gives them.
func OrderKeys(keys []SortKey, convert func(*Expr) algebra.Expr) []algebra.OrderKey {
	return mapSlice(keys, func(key SortKey) algebra.OrderKey {
		return algebra.OrderKey{Expr: convert(key.Expr), Descending: key.Descending}
	})
}

// Aggregates returns aggregates as algebra, with their expressions as convert gives them.
func Aggregates(aggregates []Aggregate, convert func(*Expr) algebra.Expr) []algebra.Aggregate {
	return mapSlice(aggregates, func(a Aggregate) algebra.Aggregate {
		return algebra.Aggregate{
			Var: a.Var, Name: a.Name, Distinct: a.Distinct, Separator: a.Separator,
			Args: mapSlice(a.Args, convert), Order: OrderKeys(a.Order, convert),
		}
	})
}

func mapSlice[From, To any](items []From, f func(From) To) (mapped []To) {
	for _, item := range items {
		mapped = append(mapped, f(item))
	}
	return mapped
}
