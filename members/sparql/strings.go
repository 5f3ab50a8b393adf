package sparql

import (
	"slices"

	"github.com/fedquery/fedquery/rdf"
	language "github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// A store from before RDF 1.1, such as Virtuoso 7, holds "AT" and "AT"^^xsd:string as two terms. This file is for
// members whose data has the second kind, which their description says with fq:typedStrings.

// maxObjectVars bounds the spellings of one key, which double with each column that holds a string.
const maxObjectVars = 5

// comparesNoStrings reports whether a store can answer a pattern without comparing two strings of its own. Joins on
// objects, filters, DISTINCT, groups and sorts would all tell the spellings apart.
func comparesNoStrings(pattern algebra.Op) bool {
	switch op := pattern.(type) {
	case *algebra.Project, *algebra.Slice:
		return comparesNoStrings(algebra.Inputs(op)[0])
	case *algebra.Graph:
		return comparesNoStrings(op.Input)
	case *algebra.BGP:
		var objects algebra.Vars
		resources := resourceVars(op)
		for _, t := range op.Patterns {
			names := algebra.TermVars(t.Object).Without(resources)
			if objects.Meets(names) {
				return false
			}
			objects = objects.With(names...)
		}
		return len(objects) <= maxObjectVars
	}
	return false
}

func isString(t rdf.Term) bool { return t.IsLiteral() && t.Datatype() == rdf.XSDString }

func typed(t rdf.Term) rdf.Term { return rdf.Literal(t.Value(), language.ExplicitString) }

// withBothConstants lets the strings of a pattern that comparesNoStrings match in either spelling.
func withBothConstants(pattern algebra.Op, names *names) algebra.Op {
	bgp, ok := pattern.(*algebra.BGP)
	if !ok {
		return algebra.Rebuild(pattern, func(input algebra.Op) algebra.Op { return withBothConstants(input, names) }, nil)
	}
	rewritten := &algebra.BGP{Patterns: slices.Clone(bgp.Patterns)}
	var conditions []algebra.Expr
	for i, t := range bgp.Patterns {
		if isString(t.Object) {
			v := rdf.Variable(names.fresh("string"))
			rewritten.Patterns[i].Object = v
			conditions = append(conditions, algebra.Apply("IN", constant(v), constant(t.Object), constant(typed(t.Object))))
		}
	}
	return algebra.FilterOf(rewritten, conditions...)
}
