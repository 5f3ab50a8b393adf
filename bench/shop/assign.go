package shop

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/bench/assignment"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/testbed/answer"
)

// An Oracle answers queries over the union of the members.
type Oracle func(query string) (*answer.Answer, error)

// Assign works out which members contribute to a query's solutions, before its LIMIT. It gives the requests to make,
// and the same choice of members as a query with SERVICE clauses.
func Assign(name, query string, oracle Oracle) (a assignment.Assignment, withServices string, err error) {
	parsed, err := sparql.Parse(query, sparql.Options{})
	if err != nil {
		return a, "", err
	}
	text := func(op algebra.Op) string {
		return sparql.Print(&algebra.Query{Form: parsed.Form, Pattern: op, Prefixes: parsed.Prefixes})
	}
	body := peel(parsed.Pattern, &a)
	solutions, err := oracle(text(&algebra.Project{Input: body, Vars: algebra.Possible(body)}))
	if err != nil {
		return a, "", err
	}
	// place adds a part and returns its pattern at each member that has a share in it.
	place := func(pattern, request algebra.Op, selected ...string) algebra.Op {
		part := assignment.Part{Query: text(request), Variables: selected, Members: owners(solutions, algebra.Possible(pattern))}
		a.Parts = append(a.Parts, part)
		var clauses []algebra.Op
		for _, member := range part.Members {
			clauses = append(clauses, &algebra.Service{Name: rdf.IRI(member), Input: pattern})
		}
		return algebra.UnionOf(clauses...)
	}
	// top is all that one member can add to the answer. A few rows are sent sooner than they are sorted.
	top := func(pattern algebra.Op) algebra.Op {
		const few = 50
		if a.OrderBy != "" && len(solutions.Rows) <= few*len(owners(solutions, algebra.Possible(pattern))) {
			return &algebra.Project{Input: pattern, Vars: algebra.Vars(a.Variables).With(a.OrderBy)}
		}
		op := withBody(parsed.Pattern, body, pattern)
		if slice, ok := op.(*algebra.Slice); ok {
			return &algebra.Slice{Input: slice.Input, Limit: slice.Offset + slice.Limit}
		}
		return op
	}

	var placed algebra.Op
	switch name {
	case "q05": // The given product, and similar ones at other members.
		given, similar, condition, ok := splitAtProduct(body)
		if !ok {
			return a, "", fmt.Errorf("%s is not a filtered basic graph pattern", name)
		}
		a.Chained = true
		passed := slices.DeleteFunc(slices.Clone(algebra.Possible(given)), func(v string) bool { return strings.HasSuffix(v, "XYZ") })
		placed = algebra.FilterOf(algebra.JoinOf(
			place(given, &algebra.Project{Input: given, Vars: passed}, passed...),
			place(similar, top(algebra.FilterOf(similar, condition)))), condition)
		// All copies of the given product have the same values, and the query is DISTINCT, so one copy will do.
		a.Parts[0].Members = a.Parts[0].Members[:1]
	case "q07": // A product, its offers and its reviews, each at any member.
		part := func(pattern algebra.Op) algebra.Op {
			selected := slices.DeleteFunc(slices.Clone(a.Variables), func(v string) bool { return !slices.Contains(algebra.Possible(pattern), v) })
			return place(pattern, &algebra.Project{Input: pattern, Vars: selected})
		}
		var chain func(op algebra.Op) algebra.Op
		chain = func(op algebra.Op) algebra.Op {
			if optional, ok := op.(*algebra.LeftJoin); ok {
				return &algebra.LeftJoin{Left: chain(optional.Left), Right: part(algebra.FilterOf(optional.Right, algebra.Conjuncts(optional.Condition)...))}
			}
			return part(op)
		}
		placed = chain(body)
	default: // Each solution lies within one member.
		placed = place(body, top(body))
	}
	return a, text(withBody(parsed.Pattern, body, placed)), nil
}

// peel notes a query's solution modifiers and returns the pattern beneath them.
func peel(op algebra.Op, a *assignment.Assignment) algebra.Op {
	switch op := op.(type) {
	case *algebra.Slice:
		a.Offset, a.Limit = int(op.Offset), int(op.Limit)
	case *algebra.Distinct:
		a.Distinct = true
	case *algebra.Project:
		a.Variables = op.Vars
	case *algebra.OrderBy:
		a.OrderBy, a.Descending = algebra.ExprVars(op.Keys[0].Expr)[0], op.Keys[0].Descending
	default:
		return op
	}
	return peel(algebra.Inputs(op)[0], a)
}

// withBody puts another pattern beneath a query's solution modifiers.
func withBody(op, body, other algebra.Op) algebra.Op {
	if op == body {
		return other
	}
	return algebra.Rebuild(op,
		func(input algebra.Op) algebra.Op { return withBody(input, body, other) },
		func(e algebra.Expr) algebra.Expr { return e })
}

// splitAtProduct sets apart the triple patterns about the given product, whose variables' names end in XYZ.
func splitAtProduct(body algebra.Op) (given, others *algebra.BGP, condition algebra.Expr, ok bool) {
	filter, ok := body.(*algebra.Filter)
	if !ok {
		return nil, nil, nil, false
	}
	all, ok := filter.Input.(*algebra.BGP)
	if !ok {
		return nil, nil, nil, false
	}
	given, others = &algebra.BGP{}, &algebra.BGP{}
	for _, pattern := range all.Patterns {
		if strings.HasSuffix(pattern.Subject.Value(), "XYZ") {
			given.Patterns = append(given.Patterns, pattern)
		} else {
			others.Patterns = append(others.Patterns, pattern)
		}
	}
	return given, others, filter.Condition, true
}

// owners lists the members whose own IRIs some variables take.
func owners(solutions *answer.Answer, variables []string) []string {
	const authorityEnd = ".example/"
	found := map[string]bool{}
	for _, row := range solutions.Rows {
		for _, name := range variables {
			if term := row[name]; term.IsIRI() {
				if start, _, isOwn := strings.Cut(term.Value(), authorityEnd); isOwn {
					found[start+authorityEnd] = true
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(found))
}
