package logical

import (
	"maps"
	"slices"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// Substitute replaces variables by values, as EXISTS does. A variable that a subquery does not select is another
// variable, and stays. Where a variable is assigned, the assigned value has to equal the given one.
func Substitute(op algebra.Op, values map[string]rdf.Term) algebra.Op {
	if len(values) == 0 {
		return op
	}
	term := func(t rdf.Term) rdf.Term {
		if value, ok := values[t.Value()]; ok && t.IsVariable() {
			return value
		}
		return t
	}
	switch op := op.(type) {
	case *algebra.BGP:
		patterns := make([]rdf.Triple, len(op.Patterns))
		for i, t := range op.Patterns {
			patterns[i] = algebra.MapTriple(t, term)
		}
		return &algebra.BGP{Patterns: patterns}
	case *algebra.PathPattern:
		return &algebra.PathPattern{Subject: algebra.MapTerm(op.Subject, term), Path: op.Path, Object: algebra.MapTerm(op.Object, term)}
	case *algebra.Values:
		return &algebra.Values{Vars: op.Vars, Rows: slices.DeleteFunc(slices.Clone(op.Rows), func(row []rdf.Term) bool {
			for i, name := range op.Vars {
				if value, ok := values[name]; ok && !row[i].IsZero() && row[i] != value {
					return true
				}
			}
			return false
		})}
	case *algebra.Project:
		visible := maps.Clone(values)
		maps.DeleteFunc(visible, func(name string, _ rdf.Term) bool { return !slices.Contains(op.Vars, name) })
		return &algebra.Project{Input: Substitute(op.Input, visible), Vars: op.Vars}
	}
	inner := func(op algebra.Op) algebra.Op { return Substitute(op, values) }
	rebuilt := algebra.Rebuild(op, inner, func(e algebra.Expr) algebra.Expr {
		return algebra.MapExpr(e, func(e algebra.Expr) algebra.Expr { return substituteIn(e, term, inner) })
	})
	switch op := rebuilt.(type) {
	case *algebra.Graph:
		op.Name = term(op.Name)
	case *algebra.Service:
		op.Name, op.Params = term(op.Name), slices.Clone(op.Params)
		for i := range op.Params {
			op.Params[i].Value = term(op.Params[i].Value)
		}
	case *algebra.Extend:
		return agreeing(op, values, op.Var)
	case *algebra.Unfold:
		return agreeing(op, values, op.First, op.Second)
	}
	return rebuilt
}

var alwaysTrue = &algebra.Term{Term: rdf.Literal("true", rdf.XSDBoolean)}

func substituteIn(e algebra.Expr, term func(rdf.Term) rdf.Term, pattern func(algebra.Op) algebra.Op) algebra.Expr {
	switch e := e.(type) {
	case *algebra.Exists:
		return &algebra.Exists{Pattern: pattern(e.Pattern)}
	case *algebra.Term:
		return &algebra.Term{Term: term(e.Term)}
	case *algebra.Call:
		if e.Name == "BOUND" && len(algebra.ExprVars(e)) == 0 {
			return alwaysTrue
		}
	}
	return e
}

// agreeing keeps the solutions in which each of the assigned variables is unbound or has its given value.
func agreeing(op algebra.Op, values map[string]rdf.Term, assigned ...string) algebra.Op {
	for _, name := range assigned {
		if value, ok := values[name]; ok {
			op = algebra.FilterOf(op, UnboundOrSame(name, value))
		}
	}
	return op
}

// UnboundOrSame returns the condition that a variable has no value, or the given one.
func UnboundOrSame(name string, value rdf.Term) algebra.Expr {
	return algebra.Apply("COALESCE", algebra.Apply("SAMETERM", algebra.Var(name), &algebra.Term{Term: value}), alwaysTrue)
}
