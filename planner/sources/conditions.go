package sources

import (
	"math"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/summary"
)

// This file finds the conditions that the solutions of a BGP must pass, and reads what they demand of a variable.

// noteConditions records a node's condition for the BGPs whose solutions have to pass it, until undo is called.
func (s *Selection) noteConditions(op algebra.Op) (undo func()) {
	var condition algebra.Expr
	var tested []*algebra.BGP
	switch op := op.(type) {
	case *algebra.Filter:
		condition, tested = op.Condition, s.contributing(op.Input)
	case *algebra.LeftJoin:
		if op.Condition != nil {
			condition, tested = op.Condition, s.contributing(op.Right)
		}
	}
	for _, bgp := range tested {
		if s.conditions == nil {
			s.conditions = map[*algebra.BGP][]algebra.Expr{}
		}
		s.conditions[bgp] = append(s.conditions[bgp], condition)
	}
	return func() {
		for _, bgp := range tested {
			s.conditions[bgp] = s.conditions[bgp][:len(s.conditions[bgp])-1]
		}
	}
}

// contributing returns the BGPs of which each solution only ever adds solutions that extend it. The right side of an
// OPTIONAL is not among them: without one of its solutions, a left row may appear alone and pass the condition.
func (s *Selection) contributing(op algebra.Op) (found []*algebra.BGP) {
	if s.Summaries == nil || s.Patterns.Members == nil {
		return nil
	}
	inputs := algebra.Inputs(op)
	switch op := op.(type) {
	case *algebra.BGP:
		return []*algebra.BGP{op}
	case *algebra.LeftJoin, *algebra.Minus:
		inputs = inputs[:1]
	case *algebra.Join, *algebra.Union, *algebra.Filter, *algebra.Extend:
	default:
		return nil
	}
	for _, input := range inputs {
		found = append(found, s.contributing(input)...)
	}
	return found
}

func termOf(e algebra.Expr) rdf.Term {
	if term, ok := e.(*algebra.Term); ok {
		return term.Term
	}
	return rdf.Term{}
}

// allowedRange returns a range that holds every value of a variable with which a condition can be true.
func allowedRange(condition algebra.Expr, variable rdf.Term, rangeOf func(rdf.Term) summary.Range) (allowed summary.Range) {
	call, ok := condition.(*algebra.Call)
	if !ok {
		return allowed
	}
	switch call.Name {
	case "&&":
		for _, arg := range call.Args {
			allowed = allowed.Intersect(allowedRange(arg, variable, rangeOf))
		}
	case "||":
		return hullOf(call.Args, func(arg algebra.Expr) summary.Range { return allowedRange(arg, variable, rangeOf) })
	case "IN":
		if termOf(call.Args[0]) == variable {
			return hullOf(call.Args[1:], func(arg algebra.Expr) summary.Range { return valueRange(arg, rangeOf) })
		}
	case "=", "<", "<=", ">", ">=":
		side := slices.IndexFunc(call.Args, func(arg algebra.Expr) bool { return termOf(arg) == variable })
		if side < 0 {
			break
		}
		switch allowed = valueRange(call.Args[1-side], rangeOf); {
		case call.Name == "=" || !allowed.Known():
		case (call.Name[0] == '<') == (side == 0):
			allowed.Low = math.Inf(-1)
		default:
			allowed.High = math.Inf(1)
		}
	}
	return allowed
}

func hullOf(args []algebra.Expr, rangeOf func(algebra.Expr) summary.Range) (hull summary.Range) {
	for i, arg := range args {
		if i == 0 {
			hull = rangeOf(arg)
		} else {
			hull = hull.Hull(rangeOf(arg))
		}
	}
	return hull
}

// valueRange is interval arithmetic, for sums and differences.
func valueRange(e algebra.Expr, rangeOf func(rdf.Term) summary.Range) summary.Range {
	if call, ok := e.(*algebra.Call); ok && len(call.Args) == 2 && (call.Name == "+" || call.Name == "-") {
		right := valueRange(call.Args[1], rangeOf)
		if call.Name == "-" {
			right = right.Negated()
		}
		return valueRange(call.Args[0], rangeOf).Plus(right)
	}
	if term := termOf(e); term.IsVariable() {
		return rangeOf(term)
	}
	return summary.RangeOf(termOf(e))
}

// textTest returns a test that fails only if a condition is true for none of a sketch's strings as the variable's
// value. It returns nil if it would never fail.
func textTest(condition algebra.Expr, variable rdf.Term) func(summary.Sketch) bool {
	call, ok := condition.(*algebra.Call)
	if !ok || len(call.Args) < 2 {
		return nil
	}
	var tests []func(summary.Sketch) bool
	if call.Name == "&&" || call.Name == "||" {
		for _, arg := range call.Args {
			if test := textTest(arg, variable); test != nil {
				tests = append(tests, test)
			} else if call.Name == "||" {
				return nil
			}
		}
	} else if anyCase, reads := readsText(call.Args[0], variable); reads {
		alternatives, ignoresCase := needlesOf(call)
		for _, needles := range alternatives {
			tests = append(tests, func(sketch summary.Sketch) bool {
				return !slices.ContainsFunc(needles, func(needle string) bool { return !sketch.MayContain(needle, anyCase || ignoresCase) })
			})
		}
	}
	if len(tests) == 0 {
		return nil
	}
	// One failure decides a conjunction, and one success anything else.
	decisive := call.Name != "&&"
	return func(sketch summary.Sketch) bool {
		return decisive == slices.ContainsFunc(tests, func(test func(summary.Sketch) bool) bool { return test(sketch) == decisive })
	}
}

// readsText reports whether an expression is a variable's text, and whether that may be in another letter case.
func readsText(e algebra.Expr, variable rdf.Term) (anyCase, reads bool) {
	call, ok := e.(*algebra.Call)
	if !ok || call.Name != "STR" && call.Name != "LCASE" && call.Name != "UCASE" {
		return false, termOf(e) == variable
	}
	anyCase, reads = readsText(call.Args[0], variable)
	return anyCase || call.Name != "STR", reads
}

// needlesOf returns lists of texts. If the call is true, its first argument contains all texts of one list.
func needlesOf(call *algebra.Call) (alternatives [][]string, ignoresCase bool) {
	if slices.ContainsFunc(call.Args[1:], func(arg algebra.Expr) bool { return !termOf(arg).IsLiteral() }) {
		return nil, false
	}
	text, flags := termOf(call.Args[1]).Value(), ""
	if len(call.Args) > 2 {
		flags = termOf(call.Args[2]).Value()
	}
	switch call.Name {
	case "CONTAINS", "STRSTARTS", "STRENDS":
		return [][]string{{text}}, false
	case "REGEX":
		return regexNeedles(text, flags), strings.Contains(flags, "i")
	}
	return nil, false
}

// regexNeedles reads only expressions without groups, classes, escapes and counts.
func regexNeedles(pattern, flags string) (alternatives [][]string) {
	switch {
	case strings.Contains(flags, "q"):
		return [][]string{{pattern}}
	case strings.Contains(flags, "x") || strings.ContainsAny(pattern, `()[]{}\`):
		return nil
	}
	for branch := range strings.SplitSeq(pattern, "|") {
		var needles []string
		var run []rune
		for _, r := range branch + "$" {
			switch r {
			case '*', '?':
				run = run[:max(len(run)-1, 0)]
				fallthrough
			case '.', '+', '^', '$':
				needles, run = append(needles, string(run)), nil
			default:
				run = append(run, r)
			}
		}
		alternatives = append(alternatives, needles)
	}
	return alternatives
}
