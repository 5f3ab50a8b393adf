package unfold

import (
	"strings"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/expr/xsd"
	"github.com/fedquery/fedquery/wrappers/rml"
)

// maxMatchSteps bounds the search for the ways in which a text fills a template that has several values in a segment.
const maxMatchSteps = 500

// match returns the condition under which the form gives a term. It compares values with constants, so that an
// index can serve it.
func (f form) match(term rdf.Term) *Expr {
	switch {
	case f.tag != nil && term.IsLiteral():
		return inexpressible
	case f.class != classOf(term):
		return never
	case f.base == "":
		return f.matchText(term.Value())
	case !rml.HasScheme(term.Value()):
		return never
	}
	relative, ok := strings.CutPrefix(term.Value(), f.base)
	if !ok || rml.HasScheme(relative) {
		return f.matchText(term.Value())
	}
	return or(f.matchText(term.Value()), f.matchText(relative))
}

// matchAny returns the condition under which the form gives one of the terms.
func (f form) matchAny(terms []rdf.Term) *Expr {
	var alternatives []*Expr
	for _, term := range terms {
		alternatives = append(alternatives, splitIn(f.match(term))...)
	}
	return or(alternatives...)
}

// splitIn returns the alternatives of a condition, with one for each tuple of an In, so that they can be gathered anew.
func splitIn(condition *Expr) (alternatives []*Expr) {
	for _, term := range condition.terms(Or) {
		if term.Op != In {
			alternatives = append(alternatives, term)
		}
		for _, tuple := range term.Tuples {
			alternatives = append(alternatives, equalAll(term.Args, func(i int) *Expr {
				return constant(term.Args[i].Type, tuple[i])
			}))
		}
	}
	return alternatives
}

func (f form) matchText(text string) *Expr {
	rest, ok := strings.CutPrefix(text, f.texts[0])
	if !ok || len(f.values) == 0 {
		return truth(ok && rest == "")
	}
	var ways []*Expr
	steps := 0
	var fill func(at int, rest string, conditions *Expr)
	fill = func(at int, rest string, conditions *Expr) {
		after := f.texts[at+1]
		if at == len(f.values)-1 {
			if value, ok := strings.CutSuffix(rest, after); ok {
				ways = append(ways, and(conditions, f.matchValue(at, value)))
			}
			return
		}
		for end := 0; end <= len(rest) && steps <= maxMatchSteps; end++ {
			if !strings.HasPrefix(rest[end:], after) {
				continue
			}
			steps++
			if condition := f.matchValue(at, rest[:end]); condition != never {
				fill(at+1, rest[end+len(after):], and(conditions, condition))
			}
		}
	}
	fill(0, rest, always)
	switch {
	case steps > maxMatchSteps:
		return inexpressible
	case len(ways) == 1:
		return ways[0]
	}
	return or(ways...)
}

// matchValue returns the condition under which one of the form's values is written as text.
func (f form) matchValue(at int, text string) *Expr {
	value := f.values[at]
	text, ok := decode(text, f.encoding)
	switch {
	case !ok || !Text.IsCanonical(text):
		return never
	case value.Type.IsCanonical(text):
		return equal(value, constant(value.Type, text))
	case value.purity() == Pure, isWellFormed(text, value.Type):
		return never
	}
	return and(not(wellFormed(value)), equal(lexicalOf(value), constant(Text, text)))
}

// isWellFormed reports whether text is another spelling of a value, such as 05 for 5. No column gives that.
func isWellFormed(text string, t Type) bool {
	return xsd.ParseNumber(text, xsdName(t.Datatype())).Valid()
}
