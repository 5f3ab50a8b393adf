package rml

import (
	"slices"
	"strings"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/rml/sources"
)

// shortcut says how a term map of a common shape makes its term of one clean value. A scan spends most of its time on
// those. The term is the one that the generator would give, and every other value is left to that.
type shortcut struct {
	shape     shape
	reference int
	// natural is the kind of the values that have the declared datatype already.
	natural sources.Kind
}

type shape uint8

const (
	noShortcut shape = iota
	naturalShape
	stringShape
	integerShape
	// fractionShape is for xsd:decimal and xsd:double.
	fractionShape
	dateShape
	iriShape
)

func shortcutOf(m *termMap) shortcut {
	if m.isComputed() || len(m.references) != 1 || m.language != nil || m.notation != (notation{}) {
		return shortcut{}
	}
	s := shortcut{reference: m.references[0]}
	switch {
	case m.texts != nil && m.alwaysValid && m.termType == iriType && m.datatype == nil:
		s.shape = iriShape
	case m.texts != nil || m.termType != literalType:
	case m.datatype == nil:
		s.shape = naturalShape
	default:
		for kind, shape := range map[sources.Kind]shape{sources.Text: stringShape, sources.Integer: integerShape,
			sources.Decimal: fractionShape, sources.Double: fractionShape, sources.Date: dateShape} {
			if m.datatype.constant.Value() == kind.Datatype() {
				s.shape, s.natural = shape, kind
			}
		}
	}
	return s
}

// Term is a quick way to the term of a row that has one clean value for a term map. If it reports false, use Terms.
func (r *Row) Term(m *TermMap) (rdf.Term, bool) {
	s := &m.shortcut
	if s.shape == noShortcut || len(r.row.Values[s.reference]) != 1 {
		return rdf.Term{}, false
	}
	value := &r.row.Values[s.reference][0]
	if !value.IsScalar() || value.Text == `\N` {
		return rdf.Term{}, false
	}
	clean := value.Kind == s.natural
	switch s.shape {
	case naturalShape:
		return rdf.Literal(value.Text, value.Kind.Datatype()), true
	case iriShape:
		return r.iri(m.Texts, value.Text), true
	case integerShape:
		clean = clean || isInteger(value.Text)
	case fractionShape:
		clean = clean || isDecimal(value.Text) && (value.Kind != sources.Text || r.hasDecimalPoint(m.own))
	case dateShape:
		clean = isPlainDate(value.Text)
	default:
	}
	return rdf.Literal(value.Text, s.natural.Datatype()), clean
}

// hasDecimalPoint reports whether a point in a text is sure to be the decimal one.
func (r *Row) hasDecimalPoint(m *termMap) bool {
	if r.row.Sample == nil || slices.Contains(r.pointed, m) {
		return true
	}
	if !r.columnOf(m, kindOf(m.datatype.constant.Value())).plain {
		return false
	}
	r.pointed = append(r.pointed, m)
	return true
}

// isPlainDate reports whether a text is a date such as 2024-12-31. It leaves the 29th of February to others.
func isPlainDate(text string) bool {
	if len(text) != len("2024-12-31") || text[4] != '-' || text[7] != '-' ||
		!isDigits(text[:4]) || !isDigits(text[5:7]) || !isDigits(text[8:]) {
		return false
	}
	month, day := 10*(text[5]-'0')+text[6]-'0', 10*(text[8]-'0')+text[9]-'0'
	days := [...]byte{1: 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}
	return month <= 12 && day >= 1 && day <= days[month]
}

// iri fills a template. Many IRIs share one allocation.
func (r *Row) iri(texts []string, value string) rdf.Term {
	const pageBytes = 16 << 10
	r.buffer = append(appendSafe(append(r.buffer[:0], texts[0]...), value, false), texts[1]...)
	if r.page.Cap()-r.page.Len() < len(r.buffer) {
		r.page = strings.Builder{}
		r.page.Grow(max(pageBytes, len(r.buffer)))
	}
	start := r.page.Len()
	r.page.Write(r.buffer)
	return rdf.IRI(r.page.String()[start:])
}
