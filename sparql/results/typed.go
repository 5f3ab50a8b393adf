package results

import (
	"strings"
	"time"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/expr/xsd"
)

// valueKind is what a format with types makes of a term.
type valueKind uint16

const (
	textValue valueKind = 1 << iota
	booleanValue
	integerValue
	decimalValue
	doubleValue
	dateValue
	// A local value has no time zone, and an instant has one.
	localValue
	instantValue
	timeValue
)

// value is a bound term as a format with types sees it. Any term that has no such type is text.
type value struct {
	kind   valueKind
	truth  bool
	number xsd.Number
	// moment is in UTC, and a date is its own day whatever its zone. A time of day is on 1 January 1970.
	moment time.Time
}

func valueOf(term rdf.Term) value {
	name, ok := strings.CutPrefix(term.Datatype(), rdf.XSDNamespace)
	lexical := term.Value()
	switch {
	case !ok || name == "string":
	case name == "boolean" && (lexical == "true" || lexical == "1"):
		return value{kind: booleanValue, truth: true}
	case name == "boolean" && (lexical == "false" || lexical == "0"):
		return value{kind: booleanValue}
	case xsd.KindOf(name) != xsd.NoNumber:
		return numberValue(lexical, name)
	case name == "date", name == "dateTime", name == "dateTimeStamp", name == "time":
		return momentValue(lexical, name)
	}
	return value{kind: textValue}
}

func numberValue(lexical, name string) value {
	number := xsd.ParseNumber(lexical, name)
	switch {
	case !number.Valid():
		return value{kind: textValue}
	case name == "float":
		// As written, 0.1 stays 0.1.
		return value{kind: doubleValue, number: xsd.ParseNumber(lexical, "double")}
	case name == "double":
		return value{kind: doubleValue, number: number}
	case name == "decimal":
		return value{kind: decimalValue, number: number}
	}
	return value{kind: integerValue, number: number}
}

func momentValue(lexical, name string) value {
	m, ok := xsd.ParseMoment(lexical, name)
	if !ok || m.Year < 1 || m.Year > 9999 || name == "time" && m.Zoned {
		return value{kind: textValue}
	}
	kind := localValue
	switch {
	case name == "date":
		kind, m.Zoned, m.Zone = dateValue, false, 0
	case name == "time":
		kind, m.Year = timeValue, 1970
	case m.Zoned:
		kind = instantValue
	}
	return value{kind: kind, moment: time.Unix(m.Unix(), int64(m.Nanosecond)).UTC()}
}

// digits returns those of an integer or a decimal, before and after its point. The first have the sign.
func (v value) digits() (whole, fraction string) {
	whole, fraction, _ = strings.Cut(v.number.Plain(), ".")
	return whole, fraction
}

// textOf spells a term as CSV does.
func textOf(term rdf.Term) string {
	if term.IsBlank() || term.IsTriple() {
		return string(appendCSVTerm(nil, term))
	}
	return strings.ToValidUTF8(term.Value(), "\uFFFD")
}
