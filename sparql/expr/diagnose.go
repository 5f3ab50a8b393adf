package expr

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/expr/cdt"
	"github.com/fedquery/fedquery/sparql/expr/xsd"
)

// Show returns an expression as a warning quotes it: in SPARQL, and shortened if it is long.
func Show(e algebra.Expr) string {
	const longest = 120
	text := sparql.PrintExpr(e, map[string]string{"xsd": rdf.XSDNamespace})
	if short := fmt.Sprintf("%.*s", longest, text); short != text {
		return short + "…"
	}
	return text
}

// ShowTerm is Show for a term.
func ShowTerm(t rdf.Term) string { return Show(&algebra.Term{Term: t}) }

// IllFormedConstants returns a warning for each literal in op whose text is no value of its datatype.
func IllFormedConstants(op algebra.Op) (warnings []string) {
	var seen set[rdf.Term]
	check := func(t rdf.Term) rdf.Term {
		if isIllFormed(t) && seen.add(t) {
			warnings = append(warnings, fmt.Sprintf("the constant %s, so it has no value to compare", describeIllFormed(t)))
		}
		return t
	}
	for part := range algebra.All(op) {
		for _, t := range ownTerms(part) {
			algebra.MapTerm(t, check)
		}
	}
	return warnings
}

// ownTerms returns the terms of op that may be literals, without those of its inputs.
func ownTerms(op algebra.Op) (terms []rdf.Term) {
	switch op := op.(type) {
	case *algebra.BGP:
		for _, t := range op.Patterns {
			terms = append(terms, t.Subject, t.Object)
		}
	case *algebra.PathPattern:
		terms = append(terms, op.Subject, op.Object)
	case *algebra.Values:
		terms = slices.Concat(op.Rows...)
	case *algebra.Service:
		for _, param := range op.Params {
			terms = append(terms, param.Value)
		}
	}
	for _, e := range algebra.Exprs(op) {
		for part := range algebra.Parts(e) {
			if t, ok := constantOf(part); ok {
				terms = append(terms, t)
			}
		}
	}
	return terms
}

func isIllFormed(t rdf.Term) bool {
	name := typeName(t)
	if cdt.Is(t) {
		return decode(value{term: t}).space == unknownSpace
	}
	known := name == "boolean" || xsd.KindOf(name) != xsd.NoNumber || xsd.MomentKindOf(name) != 0 ||
		xsd.DurationKindOf(name) != 0
	return known && decode(value{term: t}).space == unknownSpace && limitPassedBy(t) == nil
}

var validExamples = map[string]string{
	"boolean": "true", "decimal": "1234.5", "date": "2026-01-31", "time": "23:59:00", "duration": "P1DT12H",
	"dateTime": "2026-01-31T23:59:00Z", "dateTimeStamp": "2026-01-31T23:59:00Z",
}

func describeIllFormed(t rdf.Term) string {
	text := ShowTerm(t) + " is ill-formed"
	if example := validExamples[typeName(t)]; example != "" {
		text += fmt.Sprintf(" (a valid one is %q)", example)
	}
	return text
}

// Cause says why a condition is an error for a row.
func Cause(e algebra.Expr, env Env, row []rdf.Term) string {
	env.Warn = nil
	if t := Compile(e, env)(row); !t.IsZero() {
		return ShowTerm(t) + " is neither true nor false"
	}
	// Each step evaluates everything beneath it again, so the search for the innermost error is cut short.
	const maxSteps = 20
	for range maxSteps {
		name, args := callOf(e)
		values := make([]rdf.Term, len(args))
		for i, arg := range args {
			values[i] = Compile(arg, env)(row)
		}
		failed := slices.Index(values, rdf.Term{})
		if failed < 0 && len(values) > 0 {
			return causeAt(name, values)
		}
		if failed < 0 {
			break
		}
		e = args[failed]
	}
	return Show(e) + " has no value"
}

func callOf(e algebra.Expr) (name string, args []algebra.Expr) {
	switch e := e.(type) {
	case *algebra.Call:
		return e.Name, e.Args
	case *algebra.Function:
		return ShowTerm(rdf.IRI(e.IRI)), e.Args
	}
	return "", nil
}

// causeAt explains the error of a call whose arguments all have values.
func causeAt(name string, args []rdf.Term) string {
	if i := slices.IndexFunc(args, isIllFormed); i >= 0 {
		return describeIllFormed(args[i])
	}
	const maxShown = 3
	var shown []string
	for _, arg := range args[:min(len(args), maxShown)] {
		shown = append(shown, ShowTerm(arg))
	}
	if slices.Contains([]string{"=", "!=", "<", "<=", ">", ">="}, name) && len(args) == 2 {
		return fmt.Sprintf("%s (%s) cannot be compared with %s (%s)", shown[0], sortOf(args[0]), shown[1], sortOf(args[1]))
	}
	return fmt.Sprintf("%s is not defined for %s", name, strings.Join(shown, " and "))
}

func sortOf(t rdf.Term) string {
	switch {
	case t.IsIRI():
		return "an IRI"
	case t.IsBlank():
		return "a blank node"
	case t.IsTriple():
		return "a triple term"
	case t.Language() != "":
		return "a string with a language"
	case t.Datatype() == rdf.XSDString:
		return "a string"
	}
	return "of type " + ShowTerm(rdf.IRI(t.Datatype()))
}

// Resembles reports whether two different literals look like spellings of one thing: they have equal values, such as
// true and "1"^^xsd:boolean, or one is a plain string that would equal the other if it had its datatype or language.
func Resembles(a, b rdf.Term) bool {
	if a == b || !a.IsLiteral() || !b.IsLiteral() {
		return false
	}
	if b.Datatype() == rdf.XSDString {
		a, b = b, a
	}
	if a.Value() == b.Value() {
		return a.Language() == "" || b.Language() == ""
	}
	switch {
	case a.Datatype() != rdf.XSDString || b.Language() != "":
	case numberOf(b).Valid():
		a = rdf.Literal(a.Value(), rdf.XSDDecimal)
	default:
		a = rdf.Literal(a.Value(), b.Datatype())
	}
	return equalTerms(a, b) == yes
}

// FilterSlip starts the warning of a condition that never had a value.
func FilterSlip(condition algebra.Expr) string {
	return "FILTER(" + Show(condition) + ") was an error on every row, so none passed"
}

// ConstantSlip starts the warning of a pattern whose literal object never matched.
func ConstantSlip(pattern rdf.Triple) string {
	return "the pattern " + ShowTerm(pattern.Subject) + " " + ShowTerm(pattern.Predicate) + " " +
		ShowTerm(pattern.Object) + " matched nothing"
}

// Lookalike ends that warning, if a term of the data only looks like the wanted one.
func Lookalike(found, wanted rdf.Term) (cause string, ok bool) {
	if !Resembles(found, wanted) {
		return "", false
	}
	return "the data has " + ShowTerm(found) + ", which is a different term", true
}
