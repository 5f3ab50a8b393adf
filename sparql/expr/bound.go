package expr

import (
	"slices"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

var mirrored = map[string]string{"=": "=", "SAMETERM": "=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}

// BoundOf reads a comparison of a variable with a constant, an IN, or alternatives of equalities. The condition holds
// only if the variable's value compares with one of the terms as comparison says: =, <, <=, > or >=.
func BoundOf(condition algebra.Expr, variable rdf.Term) (comparison string, terms []rdf.Term, ok bool) {
	call, ok := condition.(*algebra.Call)
	if !ok || len(call.Args) < 2 {
		return "", nil, false
	}
	if call.Name == "||" {
		for _, arg := range call.Args {
			comparison, more, ok := BoundOf(arg, variable)
			if !ok || comparison != "=" {
				return "", nil, false
			}
			terms = append(terms, more...)
		}
		return "=", terms, true
	}
	args := make([]rdf.Term, len(call.Args))
	for i, arg := range call.Args {
		if term, ok := arg.(*algebra.Term); ok {
			args[i] = term.Term
		}
	}
	switch mirror, compares := mirrored[call.Name]; {
	case args[0] == variable && call.Name == "IN":
		comparison, terms = "=", args[1:]
	case args[0] == variable && compares:
		comparison, terms = mirrored[mirror], args[1:]
	case args[1] == variable && compares:
		comparison, terms = mirror, args[:1]
	default:
		return "", nil, false
	}
	return comparison, terms, !slices.ContainsFunc(terms, func(t rdf.Term) bool { return !t.IsIRI() && !t.IsLiteral() })
}
