package vocabmap

import (
	"slices"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// shape is a pattern that can be translated exactly.
type shape struct {
	triples []rdf.Triple
	// layers are the Filter and Graph operators around the triples, the outermost first. They need no translation.
	layers []algebra.Op
	// graph is the name in the Graph layer, if there is one.
	graph   rdf.Term
	visible algebra.Vars
}

func shapeOf(pattern algebra.Op) (s shape, ok bool) {
	s.visible = algebra.Possible(pattern)
	// The view is a set of whole triples, so hidden variables are fetched too, and dropped after duplicates are.
	if project, ok := pattern.(*algebra.Project); ok {
		pattern = project.Input
	}
	for {
		switch op := pattern.(type) {
		case *algebra.Filter:
			if !blindToIRIs(op.Condition) {
				return s, false
			}
			s.layers, pattern = append(s.layers, op), op.Input
		case *algebra.Graph:
			if !s.graph.IsZero() {
				return s, false
			}
			s.layers, s.graph, pattern = append(s.layers, op), op.Name, op.Input
		case *algebra.BGP:
			s.triples = op.Patterns
			graphIsJoined := algebra.TripleVars(s.triples...).Meets(algebra.TermVars(s.graph))
			return s, !graphIsJoined && !slices.ContainsFunc(s.triples, hasVariableInTripleTerm)
		default:
			return s, false
		}
	}
}

func hasVariableInTripleTerm(pattern rdf.Triple) bool {
	terms := pattern.Terms()
	return slices.ContainsFunc(terms[:], func(t rdf.Term) bool { return t.IsTriple() && len(algebra.TermVars(t)) > 0 })
}

// around puts the layers back, around a local pattern.
func (s shape) around(local algebra.Op) algebra.Op {
	for _, layer := range slices.Backward(s.layers) {
		local = algebra.Rebuild(layer, func(algebra.Op) algebra.Op { return local }, nil)
	}
	return local
}

// blindCalls give the same result, which is mostly an error, for every IRI.
var blindCalls = []string{
	"BOUND", "ISIRI", "ISBLANK", "ISLITERAL", "ISNUMERIC", "LANG", "LANGMATCHES", "DATATYPE",
	"<", ">", "<=", ">=", "+", "-", "*", "/", "ABS", "ROUND", "CEIL", "FLOOR", "YEAR", "MONTH", "DAY",
	"REGEX", "CONTAINS", "STRSTARTS", "STRENDS", "STRLEN", "LCASE", "UCASE",
}

// blindToIRIs reports whether a condition holds of a local solution exactly when it holds of its global ones.
// A mapping replaces only IRIs, and by IRIs, so LANG(?x) = "en" and ?n > 5 are safe. STR(?x) and ?x = ?y are not.
func blindToIRIs(e algebra.Expr) bool {
	switch e := e.(type) {
	case *algebra.Term:
		return !e.Term.IsVariable()
	case *algebra.Call:
		if e.Name == "RAND" || e.Name == "UUID" || e.Name == "STRUUID" {
			return false // drawn once for each global solution, not for each local one
		}
		blind := slices.Contains(blindCalls, e.Name) ||
			(e.Name == "=" || e.Name == "!=") && slices.ContainsFunc(e.Args, isLiteral) ||
			e.Name == "IN" && !slices.ContainsFunc(e.Args[1:], func(arg algebra.Expr) bool { return !isLiteral(arg) })
		return !slices.ContainsFunc(e.Args, func(arg algebra.Expr) bool {
			_, isTerm := arg.(*algebra.Term)
			return (!blind || !isTerm) && !blindToIRIs(arg)
		})
	}
	return false
}

func isLiteral(e algebra.Expr) bool {
	term, ok := e.(*algebra.Term)
	return ok && term.Term.IsLiteral()
}
