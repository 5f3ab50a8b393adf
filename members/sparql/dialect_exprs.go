package sparql

import (
	"regexp"
	"slices"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// kind is what is known of the value of an expression that every store computes alike.
type kind uint8

const (
	unsafe kind = iota
	variable
	number
	instant
	// name is an IRI or a string.
	name
)

func isUnsafe(e algebra.Expr) bool { return kindOf(e) == unsafe }

// kindOf leaves out division, which truncates; SUBSTR, which counts bytes; booleans, which become 0 and 1; and whatever
// depends on an error, of which Virtuoso raises few.
func kindOf(e algebra.Expr) kind {
	if term, ok := e.(*algebra.Term); ok {
		return kindOfTerm(term.Term)
	}
	call, ok := e.(*algebra.Call)
	if !ok || slices.ContainsFunc(call.Args, isUnsafe) {
		return unsafe
	}
	switch call.Name {
	case "+", "-", "*", "ABS", "STRLEN", "YEAR", "MONTH", "DAY":
		return number
	case "STR", "LCASE", "UCASE", "LANG", "DATATYPE":
		return name
	}
	return unsafe
}

func kindOfTerm(t rdf.Term) kind {
	switch datatype := t.Datatype(); {
	case t.IsVariable():
		return variable
	case t.IsIRI(), datatype == rdf.XSDString, t.Language() != "":
		return name
	case datatype == rdf.XSDInteger, datatype == rdf.XSDDecimal, datatype == rdf.XSDDouble:
		return number
	case datatype == xsdDate, datatype == xsdDateTime:
		return instant
	}
	return unsafe
}

// isSafeCondition judges a condition on the solutions of input.
func isSafeCondition(e algebra.Expr, input algebra.Op) bool {
	if exists, ok := withoutNot(e).(*algebra.Exists); ok {
		return joinSafely(input, exists.Pattern) && isFlat(exists.Pattern, input)
	}
	call, ok := e.(*algebra.Call)
	if !ok {
		return false
	}
	if call.Name == "&&" || call.Name == "||" {
		return !slices.ContainsFunc(call.Args, func(arg algebra.Expr) bool { return !isSafeCondition(arg, input) })
	}
	if test, ok := withoutNot(e).(*algebra.Call); ok && test.Name == "BOUND" {
		return algebra.Possible(input).Covers(algebra.ExprVars(e))
	}
	return algebra.Certain(input).Covers(algebra.ExprVars(e)) && (isSafeTest(withoutNot(e)) || isSafeOrdering(call))
}

func withoutNot(e algebra.Expr) algebra.Expr {
	if call, ok := e.(*algebra.Call); ok && call.Name == "!" {
		return call.Args[0]
	}
	return e
}

// characterClass finds \w and its kin, which match only ASCII there.
var characterClass = regexp.MustCompile(`\\[A-Za-z]`)

func isSafeTest(e algebra.Expr) bool {
	call, ok := e.(*algebra.Call)
	if !ok || slices.ContainsFunc(call.Args, isUnsafe) {
		return false
	}
	switch call.Name {
	case "ISIRI", "ISBLANK", "ISLITERAL", "LANGMATCHES", "!=":
		return true
	case "=": // Of two variables, one is put in place of the other, whatever it is bound to.
		return kindOf(call.Args[0]) != variable || kindOf(call.Args[1]) != variable
	case "IN", "NOT IN": // Numbers are cast to the type of the tested value.
		return !slices.ContainsFunc(call.Args[1:], func(arg algebra.Expr) bool { return kindOf(arg) != name })
	case "CONTAINS", "STRSTARTS", "STRENDS", "REGEX":
		sought, ok := call.Args[1].(*algebra.Term)
		return ok && sought.Term.IsLiteral() && sought.Term.Value() != "" &&
			(call.Name != "REGEX" || !characterClass.MatchString(sought.Term.Value()))
	}
	return false
}

func isOrdering(call *algebra.Call) bool {
	return slices.Contains([]string{"<", "<=", ">", ">="}, call.Name)
}

// isSafeOrdering leaves out strings, which are compared by their internal ids.
func isSafeOrdering(call *algebra.Call) bool {
	if !isOrdering(call) {
		return false
	}
	left, right := kindOf(call.Args[0]), kindOf(call.Args[1])
	return min(left, right) != unsafe && (max(left, right) == number || max(left, right) == instant)
}

// withTypeGuards adds to a pattern's comparisons what a conforming store implies. Virtuoso orders terms of all types
// among each other: numbers, then dates, then the rest. So without a guard "n/a" > 5 holds.
func withTypeGuards(pattern algebra.Op) algebra.Op {
	switch pattern.(type) {
	case *algebra.Service:
		return pattern
	case *algebra.Filter, *algebra.LeftJoin:
		return algebra.Rebuild(pattern, withTypeGuards, guarded)
	}
	return algebra.Rebuild(pattern, withTypeGuards, nil)
}

// guarded changes only comparisons in which an error counts as false.
func guarded(condition algebra.Expr) algebra.Expr {
	if exists, ok := withoutNot(condition).(*algebra.Exists); ok {
		inner := &algebra.Exists{Pattern: withTypeGuards(exists.Pattern)}
		if condition == algebra.Expr(exists) {
			return inner
		}
		return algebra.Apply("!", inner)
	}
	call, ok := condition.(*algebra.Call)
	switch {
	case !ok:
	case call.Name == "&&" || call.Name == "||":
		args := make([]algebra.Expr, len(call.Args))
		for i, arg := range call.Args {
			args[i] = guarded(arg)
		}
		return algebra.Apply(call.Name, args...)
	case isSafeOrdering(call):
		if guard := guardOf(call); guard != nil {
			return algebra.And(condition, guard)
		}
	}
	return condition
}

func guardOf(ordering *algebra.Call) algebra.Expr {
	for i, side := range ordering.Args {
		other, isGreater := kindOf(ordering.Args[1-i]), (ordering.Name[0] == '>') == (i == 0)
		switch {
		case kindOf(side) != variable:
		case other == number && isGreater:
			return algebra.Apply("ISNUMERIC", side)
		case other == instant:
			return hasType(side, "dateTime", "date", "dateTimeStamp", "gYearMonth", "gYear")
		}
	}
	return nil
}
