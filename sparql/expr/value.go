package expr

import (
	"fmt"
	"strings"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/expr/cdt"
	"github.com/fedquery/fedquery/sparql/expr/xsd"
)

// maxText bounds the bytes of a string, list or map that a function builds.
const maxText = 16 << 20

var errTextTooLong = fmt.Errorf("a computed string, list or map is longer than %d MiB", maxText>>20)

// value is the result of an expression. A computed number has no term until one is asked for, and a numeric constant
// has both. The zero value is an error.
type value struct {
	term   rdf.Term
	number xsd.Number
}

func (v value) isError() bool { return v.term.IsZero() && !v.number.Valid() }

func (v value) asTerm() rdf.Term {
	if !v.term.IsZero() || !v.number.Valid() {
		return v.term
	}
	datatypes := [...]string{
		xsd.Integer: rdf.XSDInteger, xsd.Decimal: rdf.XSDDecimal, xsd.Float: rdf.XSDNamespace + "float", xsd.Double: rdf.XSDDouble,
	}
	return rdf.Literal(v.number.String(), datatypes[v.number.Kind()])
}

func (v value) asNumber() xsd.Number {
	if v.number.Valid() {
		return v.number
	}
	return numberOf(v.term)
}

func (v value) asMoment() (xsd.Moment, bool) {
	return xsd.ParseMoment(v.term.Value(), typeName(v.term))
}

func (v value) asDuration() (xsd.Duration, bool) {
	return xsd.ParseDuration(v.term.Value(), typeName(v.term))
}

// isSimple reports whether v is a string without a language.
func (v value) isSimple() bool { return v.term.Datatype() == rdf.XSDString }

// isText reports whether v is a string, with or without a language.
func (v value) isText() bool { return v.isSimple() || v.term.Language() != "" }

func (v value) text() string { return v.term.Value() }

// withText returns text with the language and direction of v.
func (v value) withText(text string) value {
	// A short part of a long text would keep all of it in memory, and be counted as short.
	if len(v.text()) > 2*len(text)+64 {
		text = strings.Clone(text)
	}
	return value{term: rdf.DirLangString(text, v.term.Language(), v.term.Direction())}
}

// TextBytes returns the length of a term's text, or of the texts inside a triple term.
func TextBytes(t rdf.Term) int {
	if t.IsTriple() {
		return tripleBytes(t.Triple())
	}
	return len(t.Value())
}

func tripleBytes(t rdf.Triple) int {
	const framing = 51 // the kinds and lengths of three terms
	return framing + TextBytes(t.Subject) + TextBytes(t.Predicate) + TextBytes(t.Object) + len(t.Object.Datatype())
}

// typeName returns the local name of an XML Schema datatype, and "" for any other term.
func typeName(t rdf.Term) string {
	if name, ok := strings.CutPrefix(t.Datatype(), rdf.XSDNamespace); ok {
		return name
	}
	return ""
}

func numberOf(t rdf.Term) xsd.Number {
	switch t.Datatype() {
	case rdf.XSDInteger:
		return xsd.ParseExact(t.Value(), xsd.Integer)
	case rdf.XSDDecimal:
		return xsd.ParseExact(t.Value(), xsd.Decimal)
	}
	return xsd.ParseNumber(t.Value(), typeName(t))
}

func stringValue(text string) value { return value{term: rdf.String(text)} }

func integerValue[T int | int8 | int64](i T) value { return value{number: xsd.FromInt(int64(i))} }

func doubleValue(f float64) value { return value{number: xsd.FromFloat(f, xsd.Double)} }

func booleanValue(b bool) value { return truthOf(b).asValue() }

func typedValue(lexical, typeName string) value {
	return value{term: rdf.Literal(lexical, rdf.XSDNamespace+typeName)}
}

func durationValue(d xsd.Duration) value { return typedValue(d.String(), d.Kind.TypeName()) }

// momentValue takes a dateTime, a date or a time.
func momentValue(m xsd.Moment) value {
	switch m.Kind {
	case xsd.Date:
		return typedValue(m.String(), "date")
	case xsd.Time:
		return typedValue(m.String(), "time")
	}
	return typedValue(m.String(), "dateTime")
}

// plainValue writes a whole decimal without a point, as the W3C tests expect of rounding and of SECONDS.
func plainValue(n xsd.Number) value {
	if n.Kind() == xsd.Decimal {
		return value{rdf.Literal(n.Plain(), rdf.XSDDecimal), n}
	}
	return value{number: n}
}

// limitPassedBy returns the limit that keeps t from having a value, if there is one.
func limitPassedBy(t rdf.Term) error {
	switch name := typeName(t); {
	case xsd.KindOf(name) != xsd.NoNumber && len(t.Value()) > xsd.MaxDigits && !numberOf(t).Valid():
		return xsd.ErrTooLong
	case xsd.MomentKindOf(name) != 0 || xsd.DurationKindOf(name) != 0:
		if xsd.HasHugeField(t.Value()) && decode(value{term: t}).space == unknownSpace {
			return xsd.ErrOutOfRange
		}
	case cdt.Is(t):
		_, err := entriesOf(t)
		return err
	}
	return nil
}
