package sparql

import (
	"slices"
	"strings"

	"github.com/fedquery/fedquery/rdf"
	language "github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/expr/cdt"
)

// Accepts takes all of standard SPARQL, and functions that the engine does not know.
// It declines the engine's own extensions, and patterns with terms that a query cannot hold.
func (m *Member) Accepts(pattern algebra.Op) bool {
	if m.settings.TypedStrings && !comparesNoStrings(pattern) {
		return false
	}
	if _, ok := pattern.(*algebra.BGP); ok {
		return true
	}
	for op := range algebra.All(pattern) {
		if !isStandard(op) || slices.ContainsFunc(algebra.Exprs(op), isNonstandardExpr) {
			return false
		}
	}
	return true
}

func isStandard(op algebra.Op) bool {
	switch op := op.(type) {
	case *algebra.BGP:
		return !slices.ContainsFunc(op.Patterns, func(t rdf.Triple) bool {
			return !writable(t.Subject, t.Predicate, t.Object)
		})
	case *algebra.PathPattern:
		return writable(op.Subject, op.Object)
	case *algebra.Graph:
		return writable(op.Name)
	case *algebra.Values:
		return !slices.ContainsFunc(op.Rows, func(row []rdf.Term) bool { return !writable(row...) })
	case *algebra.Service:
		return len(op.Params) == 0
	case *algebra.Group:
		return !slices.ContainsFunc(op.Aggregates, func(a algebra.Aggregate) bool { return a.Name == "FOLD" })
	case *algebra.Join, *algebra.Union, *algebra.LeftJoin, *algebra.Minus, *algebra.Filter, *algebra.Extend,
		*algebra.OrderBy, *algebra.Project, *algebra.Distinct, *algebra.Reduced, *algebra.Slice:
		return true
	}
	return false
}

func isNonstandardExpr(e algebra.Expr) bool {
	for part := range algebra.Parts(e) {
		switch part := part.(type) {
		case *algebra.Function:
			if strings.HasPrefix(part.IRI, cdt.Namespace) {
				return true
			}
		case *algebra.Term:
			if !writable(part.Term) {
				return true
			}
		}
	}
	return false
}

func writable(terms ...rdf.Term) bool {
	return !slices.ContainsFunc(terms, func(t rdf.Term) bool { return !language.Writable(t) })
}

// withWritableTerms finds the terms of a BGP that a query cannot hold, such as an IRI with a space, by their text.
// They get there when the engine substitutes the values of one solution into a pattern.
func withWritableTerms(pattern algebra.Op) algebra.Op {
	bgp, ok := pattern.(*algebra.BGP)
	if !ok || isStandard(bgp) {
		return pattern
	}
	names := namesBeside(bgp)
	var conditions []algebra.Expr
	replace := func(t rdf.Term) rdf.Term {
		if writable(t) || t.IsBlank() {
			return t
		}
		name := names.fresh("term")
		v := algebra.Var(name)
		conditions = append(conditions, equal(algebra.Apply("STR", v), t.Value()))
		switch {
		case t.IsIRI():
			conditions = append(conditions, algebra.Apply("ISIRI", v))
		case t.Language() != "":
			conditions = append(conditions, equal(algebra.Apply("LCASE", algebra.Apply("LANG", v)), t.Language()))
		default:
			conditions = append(conditions, equal(algebra.Apply("STR", algebra.Apply("DATATYPE", v)), t.Datatype()))
		}
		return rdf.Variable(name)
	}
	rewritten := &algebra.BGP{}
	for _, t := range bgp.Patterns {
		rewritten.Patterns = append(rewritten.Patterns, algebra.MapTriple(t, replace))
	}
	return algebra.FilterOf(rewritten, conditions...)
}
