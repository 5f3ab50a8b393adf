package algebra

import (
	"slices"

	"github.com/fedquery/fedquery/rdf"
)

// Vars is a set of variable names in order of first appearance. Its methods never change their receiver.
type Vars []string

// Has reports whether name is in the set.
func (v Vars) Has(name string) bool { return slices.Contains(v, name) }

// With returns the union of v and names.
func (v Vars) With(names ...string) Vars {
	v = slices.Clip(v)
	for _, name := range names {
		if name != "" && !v.Has(name) {
			v = append(v, name)
		}
	}
	return v
}

// Only returns the intersection of v and other.
func (v Vars) Only(other Vars) Vars {
	return slices.DeleteFunc(slices.Clone(v), func(name string) bool { return !other.Has(name) })
}

// Without returns the names of v that are not in other.
func (v Vars) Without(other Vars) Vars { return slices.DeleteFunc(slices.Clone(v), other.Has) }

// Covers reports whether every name of other is in v.
func (v Vars) Covers(other Vars) bool {
	return !slices.ContainsFunc(other, func(name string) bool { return !v.Has(name) })
}

// Meets reports whether v and other share a name.
func (v Vars) Meets(other Vars) bool { return slices.ContainsFunc(other, v.Has) }

// TermVars returns the variables among terms, those inside triple terms included.
func TermVars(terms ...rdf.Term) (vars Vars) {
	for _, t := range terms {
		if t.IsVariable() {
			vars = vars.With(t.Value())
		} else if t.IsTriple() {
			vars = vars.With(TripleVars(t.Triple())...)
		}
	}
	return vars
}

// TripleVars returns the variables of triple patterns.
func TripleVars(patterns ...rdf.Triple) (vars Vars) {
	for _, t := range patterns {
		vars = vars.With(TermVars(t.Subject, t.Predicate, t.Object)...)
	}
	return vars
}

// ExprVars returns the variables that an expression reads, those mentioned inside EXISTS included.
func ExprVars(e Expr) (vars Vars) {
	for part := range Parts(e) {
		switch part := part.(type) {
		case *Term:
			vars = vars.With(TermVars(part.Term)...)
		case *Exists:
			vars = vars.With(Mentioned(part.Pattern)...)
		}
	}
	return vars
}

// Possible returns the variables in scope after op: those that some solution may bind.
func Possible(op Op) Vars {
	switch op := op.(type) {
	case *Minus:
		return Possible(op.Left)
	case *Project, *Group:
		return ownVars(op)
	case *Graph:
		return ownVars(op).With(Possible(op.Input)...)
	case *Service:
		return Possible(op.Input)
	}
	var vars Vars
	for _, input := range Inputs(op) {
		vars = vars.With(Possible(input)...)
	}
	return vars.With(ownVars(op)...)
}

// Certain returns the variables that every solution of op binds.
func Certain(op Op) Vars {
	switch op := op.(type) {
	case *BGP, *PathPattern:
		return ownVars(op)
	case *Union:
		vars := Certain(op.Inputs[0])
		for _, input := range op.Inputs[1:] {
			vars = vars.Only(Certain(input))
		}
		return vars
	case *LeftJoin:
		return Certain(op.Left)
	case *Minus:
		return Certain(op.Left)
	case *Graph:
		return Certain(op.Input).With(ownVars(op)...)
	case *Values:
		return filledColumns(op)
	case *Extend:
		vars := Certain(op.Input)
		if term, ok := op.Expr.(*Term); ok && vars.Covers(TermVars(term.Term)) {
			return vars.With(op.Var)
		}
		return vars
	case *Group:
		return Certain(op.Input).Only(op.Keys)
	case *Project:
		return Certain(op.Input).Only(op.Vars)
	case *Service:
		if op.Silent {
			return nil
		}
	}
	var vars Vars
	for _, input := range Inputs(op) {
		vars = vars.With(Certain(input)...)
	}
	return vars
}

// Mentioned returns every variable that appears anywhere in op, whatever its scope.
func Mentioned(op Op) Vars {
	vars := ownVars(op)
	for _, input := range Inputs(op) {
		vars = vars.With(Mentioned(input)...)
	}
	for _, e := range Exprs(op) {
		vars = vars.With(ExprVars(e)...)
	}
	return vars
}

// ownVars returns the variables that op names itself, outside its inputs and expressions.
func ownVars(op Op) (vars Vars) {
	switch op := op.(type) {
	case *BGP:
		return TripleVars(op.Patterns...)
	case *PathPattern:
		return TermVars(op.Subject, op.Object)
	case *Extend:
		return Vars{op.Var}
	case *Unfold:
		return vars.With(op.First, op.Second)
	case *Graph:
		return TermVars(op.Name)
	case *Values:
		return vars.With(op.Vars...)
	case *Project:
		return vars.With(op.Vars...)
	case *Service:
		vars = TermVars(op.Name)
		for _, param := range op.Params {
			vars = vars.With(TermVars(param.Value)...)
		}
	case *Group:
		vars = vars.With(op.Keys...)
		for _, aggregate := range op.Aggregates {
			vars = vars.With(aggregate.Var)
		}
	}
	return vars
}

func filledColumns(table *Values) (vars Vars) {
	for column, name := range table.Vars {
		if !slices.ContainsFunc(table.Rows, func(row []rdf.Term) bool { return row[column].IsZero() }) {
			vars = append(vars, name)
		}
	}
	return vars
}
