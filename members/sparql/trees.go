package sparql

import (
	"slices"
	"strings"

	"github.com/fedquery/fedquery/rdf"
	language "github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
)

func text(query *algebra.Query) string { return language.Print(query) }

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
		if slice, ok := op.Input.(*algebra.Slice); ok && isSelect(slice.Input) {
			return selecting(slice, algebra.Vars(op.Vars).Only(vars)) // Only the outermost slice can be read in pages.
		}
		if kept := algebra.Vars(op.Vars).Only(vars); len(kept) > 0 {
			return projection(op.Input, kept)
		}
		return op
	}
	return projection(op, vars)
}

// isSelect reports whether op is a plain SELECT, in which the list of variables has no bearing on the rows.
func isSelect(op algebra.Op) bool {
	_, ok := op.(*algebra.Project)
	return ok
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

// keyTable is the keys of a request, as a pattern. Its variables, apart from keyVars, are new.
type keyTable struct {
	table   algebra.Op
	keyVars algebra.Vars
	// conditions compare the key variables with the columns that hold their text.
	conditions []algebra.Expr
}

// join returns the join of the table with op, which certainly binds the key variables.
//
// Servers look a table's rows up in their indexes only if it stands in the same group as the triple patterns, so it
// sinks for as long as the input certainly binds the key variables too. Possibly would not do: beneath an OPTIONAL, a
// BIND or a FILTER, the table would bind what the pattern leaves unbound. It sinks beneath a Group, since it removes
// only whole groups. It never sinks beneath a real Slice, whose result depends on the rows that the table removes.
func (k keyTable) join(op algebra.Op) algebra.Op {
	inputs := algebra.Inputs(op)
	if len(inputs) > 0 && algebra.Certain(inputs[0]).Covers(k.keyVars) {
		switch op := op.(type) {
		case *algebra.Project:
			return &algebra.Project{Input: k.join(op.Input), Vars: algebra.Vars(op.Vars).With(algebra.Possible(k.table)...)}
		case *algebra.Group:
			keys := algebra.Vars(op.Keys).With(algebra.Possible(k.table)...)
			return &algebra.Group{Input: k.join(op.Input), Keys: keys, Aggregates: op.Aggregates}
		case *algebra.Slice:
			if op.Limit == noRealLimit && op.Offset == 0 {
				return &algebra.Slice{Input: k.join(op.Input), Limit: noRealLimit}
			}
		case *algebra.Join:
			return algebra.JoinOf(append([]algebra.Op{k.join(inputs[0])}, inputs[1:]...)...)
		case *algebra.Distinct, *algebra.Reduced, *algebra.OrderBy, *algebra.Filter, *algebra.Extend, *algebra.LeftJoin,
			*algebra.Minus:
			isFirst := true
			return algebra.Rebuild(op, func(input algebra.Op) algebra.Op {
				if isFirst {
					isFirst = false
					return k.join(input)
				}
				return input
			}, nil)
		}
	}
	return algebra.FilterOf(algebra.JoinOf(k.table, op), k.conditions...)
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

func isComputed(predicate rdf.Term) bool {
	return slices.ContainsFunc(computedPredicates, func(start string) bool {
		return strings.HasPrefix(predicate.Value(), start)
	})
}

// resourceVars returns variables that are a subject, a predicate or a graph's name in every solution of op.
func resourceVars(op algebra.Op) (vars algebra.Vars) {
	switch op := op.(type) {
	case *algebra.BGP:
		for _, t := range op.Patterns {
			if t.Subject.IsVariable() && !isComputed(t.Predicate) {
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
