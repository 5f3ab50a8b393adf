package algebra

import (
	"iter"
	"slices"

	"github.com/fedquery/fedquery/rdf"
)

// JoinOf returns the join of inputs, with nested joins flattened and empty patterns left out.
func JoinOf(inputs ...Op) Op {
	var flat []Op
	for _, input := range inputs {
		if join, ok := input.(*Join); ok {
			flat = append(flat, join.Inputs...)
		} else if !IsUnit(input) {
			flat = append(flat, input)
		}
	}
	switch len(flat) {
	case 0:
		return &BGP{}
	case 1:
		return flat[0]
	}
	return &Join{flat}
}

// UnionOf returns the union of inputs. The union of nothing is an empty table.
func UnionOf(inputs ...Op) Op {
	switch len(inputs) {
	case 0:
		return &Values{}
	case 1:
		return inputs[0]
	}
	return &Union{inputs}
}

// FilterOf returns input under the given conditions, of which there may be none.
func FilterOf(input Op, conditions ...Expr) Op {
	if len(conditions) == 0 {
		return input
	}
	if filter, ok := input.(*Filter); ok {
		return &Filter{filter.Input, And(append(Conjuncts(filter.Condition), conditions...)...)}
	}
	return &Filter{input, And(conditions...)}
}

// IsUnit reports whether op is the empty pattern, which changes nothing in a join.
func IsUnit(op Op) bool {
	bgp, ok := op.(*BGP)
	return ok && len(bgp.Patterns) == 0
}

// Rebuild returns a copy of op with each direct input and each of its own expressions replaced.
// A nil function leaves those parts alone. Patterns inside EXISTS are parts of expressions, not inputs.
func Rebuild(op Op, input func(Op) Op, expr func(Expr) Expr) Op {
	if input == nil {
		input = func(op Op) Op { return op }
	}
	if expr == nil {
		expr = func(e Expr) Expr { return e }
	}
	switch op := op.(type) {
	case *Join:
		return &Join{mapSlice(op.Inputs, input)}
	case *Union:
		return &Union{mapSlice(op.Inputs, input)}
	case *LeftJoin:
		rebuilt := &LeftJoin{Left: input(op.Left), Right: input(op.Right)}
		if op.Condition != nil {
			rebuilt.Condition = expr(op.Condition)
		}
		return rebuilt
	case *Minus:
		return &Minus{input(op.Left), input(op.Right)}
	case *Filter:
		return &Filter{input(op.Input), expr(op.Condition)}
	case *Extend:
		return &Extend{input(op.Input), op.Var, expr(op.Expr)}
	case *Unfold:
		return &Unfold{input(op.Input), expr(op.Expr), op.First, op.Second}
	case *Graph:
		return &Graph{op.Name, input(op.Input)}
	case *Service:
		return &Service{op.Name, op.Silent, op.Params, input(op.Input)}
	case *Group:
		return &Group{input(op.Input), op.Keys, mapSlice(op.Aggregates, func(a Aggregate) Aggregate {
			a.Args, a.Order = mapSlice(a.Args, expr), mapOrder(a.Order, expr)
			return a
		})}
	case *OrderBy:
		return &OrderBy{input(op.Input), mapOrder(op.Keys, expr)}
	case *Project:
		return &Project{input(op.Input), op.Vars}
	case *Distinct:
		return &Distinct{input(op.Input)}
	case *Reduced:
		return &Reduced{input(op.Input)}
	case *Slice:
		return &Slice{input(op.Input), op.Offset, op.Limit}
	}
	return op
}

// Inputs returns op's direct inputs, in the order in which Rebuild visits them. The caller must not change the slice.
func Inputs(op Op) []Op {
	var input Op
	switch op := op.(type) {
	case *Join:
		return slices.Clip(op.Inputs)
	case *Union:
		return slices.Clip(op.Inputs)
	case *LeftJoin:
		return []Op{op.Left, op.Right}
	case *Minus:
		return []Op{op.Left, op.Right}
	case *BGP, *PathPattern, *Values:
		return nil
	case *Service:
		input = op.Input
	case *Filter:
		input = op.Input
	default:
		Rebuild(op, func(only Op) Op { input = only; return only }, nil)
	}
	return []Op{input}
}

// Exprs returns op's own expressions.
func Exprs(op Op) (exprs []Expr) {
	switch op := op.(type) {
	case *LeftJoin:
		if op.Condition != nil {
			return []Expr{op.Condition}
		}
	case *Filter:
		return []Expr{op.Condition}
	case *Extend, *Unfold, *Group, *OrderBy:
		Rebuild(op, nil, func(e Expr) Expr { exprs = append(exprs, e); return e })
	}
	return exprs
}

// All yields op and every operator beneath it, those inside EXISTS included.
func All(op Op) iter.Seq[Op] {
	return func(yield func(Op) bool) { walk(op, yield) }
}

func walk(op Op, yield func(Op) bool) bool {
	if !yield(op) {
		return false
	}
	for _, input := range Inputs(op) {
		if !walk(input, yield) {
			return false
		}
	}
	for _, e := range Exprs(op) {
		for part := range Parts(e) {
			if exists, ok := part.(*Exists); ok && !walk(exists.Pattern, yield) {
				return false
			}
		}
	}
	return true
}

// Parts yields e and every expression inside it. It does not enter the pattern of an EXISTS.
func Parts(e Expr) iter.Seq[Expr] {
	return func(yield func(Expr) bool) { walkExpr(e, yield) }
}

func walkExpr(e Expr, yield func(Expr) bool) bool {
	if !yield(e) {
		return false
	}
	var args []Expr
	switch e := e.(type) {
	case *Call:
		args = e.Args
	case *Function:
		args = e.Args
	}
	for _, arg := range args {
		if !walkExpr(arg, yield) {
			return false
		}
	}
	return true
}

// MapExpr rebuilds e from the leaves up, passing every part through f. It does not enter the pattern of an EXISTS.
func MapExpr(e Expr, f func(Expr) Expr) Expr {
	inner := func(arg Expr) Expr { return MapExpr(arg, f) }
	switch e := e.(type) {
	case *Call:
		return f(&Call{e.Name, mapSlice(e.Args, inner), e.Base})
	case *Function:
		return f(&Function{e.IRI, mapSlice(e.Args, inner)})
	}
	return f(e)
}

// MapTerm passes t through f or, if t is a triple term, each term inside it.
func MapTerm(t rdf.Term, f func(rdf.Term) rdf.Term) rdf.Term {
	if t.IsTriple() {
		return rdf.TripleTerm(MapTriple(t.Triple(), f))
	}
	return f(t)
}

// MapTriple applies MapTerm to a triple's three terms.
func MapTriple(t rdf.Triple, f func(rdf.Term) rdf.Term) rdf.Triple {
	return rdf.Triple{Subject: MapTerm(t.Subject, f), Predicate: MapTerm(t.Predicate, f), Object: MapTerm(t.Object, f)}
}

func mapOrder(keys []OrderKey, f func(Expr) Expr) []OrderKey {
	return mapSlice(keys, func(key OrderKey) OrderKey { return OrderKey{f(key.Expr), key.Descending} })
}

func mapSlice[T any](items []T, f func(T) T) []T {
	if items == nil {
		return nil
	}
	mapped := make([]T, len(items))
	for i, item := range items {
		mapped[i] = f(item)
	}
	return mapped
}
