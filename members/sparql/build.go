package sparql

import (
	"strconv"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// Shorthands for the expressions that this package adds to a query.

func constant(t rdf.Term) algebra.Expr { return &algebra.Term{Term: t} }

func integerTerm[T int | int64](n T) rdf.Term {
	return rdf.Literal(strconv.FormatInt(int64(n), 10), rdf.XSDInteger)
}

func integer(n int64) algebra.Expr { return constant(integerTerm(n)) }

func str(text string) algebra.Expr { return constant(rdf.String(text)) }

func equal(e algebra.Expr, text string) algebra.Expr { return algebra.Apply("=", e, str(text)) }

// cases takes pairs of a condition and a value, and then the value for when no condition holds.
func cases(parts ...algebra.Expr) algebra.Expr {
	if len(parts) == 1 {
		return parts[0]
	}
	return algebra.Apply("IF", parts[0], parts[1], cases(parts[2:]...))
}

// noRealLimit is a LIMIT that removes no row. It only keeps a store from merging a subquery into the query around it.
const noRealLimit = 1_000_000_000_000

// subquery returns a pattern as a SELECT of its own, which it must be before cases are applied to its solutions. On
// the same level as a join Virtuoso can lose rows to an IF, and around an aggregate it cannot compile one.
func subquery(pattern algebra.Op) algebra.Op {
	switch op := pattern.(type) {
	case *algebra.Distinct, *algebra.Slice:
		return pattern
	case *algebra.Project:
		if _, isSorted := op.Input.(*algebra.OrderBy); isSorted {
			return pattern
		}
	default:
		pattern = &algebra.Project{Input: pattern, Vars: algebra.Possible(pattern)}
	}
	return &algebra.Slice{Input: pattern, Limit: noRealLimit}
}

// isBound is BOUND for a variable of a subquery, which Virtuoso may take to be always bound.
func isBound(v algebra.Expr) algebra.Expr {
	length := algebra.Apply("COALESCE", algebra.Apply("STRLEN", algebra.Apply("STR", v)), integer(-1))
	isStandard, hasText := algebra.Apply(">", half, integer(0)), algebra.Apply(">=", length, integer(0))
	return algebra.And(algebra.Apply("BOUND", v), algebra.Apply("||", isStandard, hasText))
}

// hasType tests for one of the named types of XML Schema.
func hasType(v algebra.Expr, names ...string) algebra.Expr {
	args := []algebra.Expr{algebra.Apply("DATATYPE", v)}
	for _, name := range names {
		args = append(args, constant(rdf.IRI(rdf.XSDNamespace+name)))
	}
	return algebra.Apply("IN", args...)
}

func cast(v algebra.Expr, datatype string) algebra.Expr {
	return &algebra.Function{IRI: datatype, Args: []algebra.Expr{v}}
}

// The codes for the ways in which Virtuoso stores a value. A literal of any other type, even xsd:int, has none of them.
const (
	storedInteger = 189
	storedFloat   = 190
	storedDouble  = 191
	storedMoment  = 211
	storedDecimal = 219
)

// storedAs is a test that only Virtuoso understands. There it takes a fiftieth of the time of DATATYPE.
func storedAs(v algebra.Expr, codes ...int64) algebra.Expr {
	args := []algebra.Expr{&algebra.Function{IRI: "bif:__tag", Args: []algebra.Expr{v}}}
	for _, code := range codes {
		args = append(args, integer(code))
	}
	return algebra.Apply("IN", args...)
}

// variableOf returns the name of the variable that an expression is, or "".
func variableOf(e algebra.Expr) string {
	if term, ok := e.(*algebra.Term); ok && term.Term.IsVariable() {
		return term.Term.Value()
	}
	return ""
}

// names hands out variables that a pattern does not use.
type names struct{ taken algebra.Vars }

func namesBeside(pattern algebra.Op, others ...string) *names {
	return &names{algebra.Mentioned(pattern).With(others...)}
}

func (n *names) fresh(stem string) string {
	name := "_" + stem
	for i := 1; n.taken.Has(name); i++ {
		name = "_" + stem + strconv.Itoa(i)
	}
	n.taken = n.taken.With(name)
	return name
}
