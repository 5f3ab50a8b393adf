package sparql

import (
	"slices"
	"strings"

	"github.com/fedquery/fedquery/rdf"
	language "github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
)

func text(query *algebra.Query) string { return language.Print(query) }

func freshName(stem string, taken algebra.Vars) string {
	name := "_" + stem
	for taken.Has(name) {
		name += "_"
	}
	return name
}

// selecting returns op as one SELECT, so that its ORDER BY still holds and Wikidata's label service sees the list.
// The list has those of vars that op may bind, and can have more.
func selecting(op algebra.Op, vars algebra.Vars) algebra.Op {
	switch op := op.(type) {
	case *algebra.Slice:
		if _, nested := op.Input.(*algebra.Slice); !nested {
			return &algebra.Slice{Input: selecting(op.Input, vars), Offset: op.Offset, Limit: op.Limit}
		}
	case *algebra.Reduced:
		return selecting(&algebra.Distinct{Input: op.Input}, vars) // Unlike REDUCED, it is the same on every page.
	case *algebra.Distinct:
		if _, ok := op.Input.(*algebra.Project); ok {
			return op
		}
		return &algebra.Distinct{Input: projection(op.Input, algebra.Possible(op.Input).With(vars...))}
	case *algebra.Project:
		if kept := algebra.Vars(op.Vars).Only(vars); len(kept) > 0 {
			return projection(op.Input, kept)
		}
		return op
	}
	return projection(op, vars)
}

func projection(input algebra.Op, vars algebra.Vars) *algebra.Project {
	possible := algebra.Possible(input)
	if hasLabelService(input) {
		for _, name := range vars {
			if base, ok := labelled(name); ok && possible.Has(base) {
				vars = vars.With(base)
			}
		}
	}
	if len(vars) == 0 && len(possible) > 0 {
		vars = possible[:1] // SELECT needs a variable, and not every server allows one that is never bound.
	}
	return &algebra.Project{Input: input, Vars: vars}
}

// joinTable returns the join of a table with op, which certainly binds keyVars. The table's other variables are new.
//
// Servers look a table's rows up in their indexes only if it stands in the same group as the triple patterns, so it
// sinks for as long as the input certainly binds keyVars too. Possibly would not do: beneath an OPTIONAL, a BIND or a
// FILTER, the table would bind what the pattern leaves unbound. It never sinks beneath a Slice or a Group, whose
// result depends on the rows that the table removes.
func joinTable(table algebra.Op, keyVars algebra.Vars, op algebra.Op) algebra.Op {
	inputs := algebra.Inputs(op)
	if len(inputs) == 0 || !algebra.Certain(inputs[0]).Covers(keyVars) {
		return algebra.JoinOf(table, op)
	}
	switch op := op.(type) {
	case *algebra.Project:
		return &algebra.Project{Input: joinTable(table, keyVars, op.Input), Vars: algebra.Vars(op.Vars).With(algebra.Possible(table)...)}
	case *algebra.Join:
		return algebra.JoinOf(append([]algebra.Op{joinTable(table, keyVars, inputs[0])}, inputs[1:]...)...)
	case *algebra.Distinct, *algebra.Reduced, *algebra.OrderBy, *algebra.Filter, *algebra.Extend, *algebra.LeftJoin,
		*algebra.Minus:
		isFirst := true
		return algebra.Rebuild(op, func(input algebra.Op) algebra.Op {
			if isFirst {
				isFirst = false
				return joinTable(table, keyVars, input)
			}
			return input
		}, nil)
	}
	return algebra.JoinOf(table, op)
}

// filterByKey keeps the solutions of op that have a key's terms. op certainly binds keyVars.
func filterByKey(op algebra.Op, keyVars []string, key []rdf.Term) algebra.Op {
	switch op.(type) {
	case *algebra.Project, *algebra.Distinct, *algebra.Reduced, *algebra.OrderBy:
		return algebra.Rebuild(op, func(input algebra.Op) algebra.Op { return filterByKey(input, keyVars, key) }, nil)
	}
	for i, name := range keyVars {
		op = algebra.FilterOf(op, algebra.Apply("=", algebra.Var(name), &algebra.Term{Term: key[i]}))
	}
	return op
}

// computedPredicates start the predicates that some stores run as functions, which can take a literal as subject.
var computedPredicates = []string{
	"bif:", "http://www.openlinksw.com/schemas/bif#", "http://www.bigdata.com/", "http://jena.apache.org/",
	"http://qlever.cs.uni-freiburg.de/builtin-functions/",
}

// resourceVars returns variables that are a subject, a predicate or a graph's name in every solution of op.
func resourceVars(op algebra.Op) (vars algebra.Vars) {
	switch op := op.(type) {
	case *algebra.BGP:
		for _, t := range op.Patterns {
			computed := func(start string) bool { return strings.HasPrefix(t.Predicate.Value(), start) }
			if t.Subject.IsVariable() && !slices.ContainsFunc(computedPredicates, computed) {
				vars = vars.With(t.Subject.Value())
			}
			vars = vars.With(algebra.TermVars(t.Predicate)...)
		}
	case *algebra.Graph:
		vars = resourceVars(op.Input).With(algebra.TermVars(op.Name)...)
	case *algebra.Join:
		for _, input := range op.Inputs {
			vars = vars.With(resourceVars(input)...)
		}
	case *algebra.Union:
		for i, input := range op.Inputs {
			if i == 0 {
				vars = resourceVars(input)
			} else {
				vars = vars.Only(resourceVars(input))
			}
		}
	case *algebra.LeftJoin, *algebra.Minus, *algebra.Filter, *algebra.Extend, *algebra.OrderBy, *algebra.Distinct,
		*algebra.Reduced, *algebra.Slice:
		vars = resourceVars(algebra.Inputs(op)[0])
	case *algebra.Project:
		vars = resourceVars(op.Input).Only(op.Vars)
	case *algebra.Group:
		vars = resourceVars(op.Input).Only(op.Keys)
	}
	return vars
}
