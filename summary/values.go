package summary

import (
	"math"
	"strings"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/expr/xsd"
)

// Scale says what a Range measures.
type Scale uint8

// Dates are xsd:date and xsd:dateTime, in seconds since 1970.
const (
	NoScale Scale = iota
	Numbers
	Dates
)

// Range holds the values of some terms, and a margin around them. The zero Range is unknown: it may hold any term.
type Range struct {
	Scale     Scale
	Low, High float64
}

// Known reports whether the range says anything.
func (r Range) Known() bool { return r.Scale != NoScale }

// RangeOf returns the range of one term.
func RangeOf(term rdf.Term) Range {
	scale, value := valueOf(term)
	return around(scale, float64(value), float64(value))
}

func valueOf(term rdf.Term) (Scale, float32) {
	name, isXSD := strings.CutPrefix(term.Datatype(), rdf.XSDNamespace)
	if !isXSD {
		return NoScale, 0
	}
	if xsd.KindOf(name) != xsd.NoNumber {
		if number := xsd.ParseNumber(term.Value(), name); number.Valid() && math.Abs(number.Float64()) < largest {
			return Numbers, float32(number.Float64())
		}
	} else if kind := xsd.MomentKindOf(name); kind == xsd.Date || kind == xsd.DateTime {
		if moment, ok := xsd.ParseMoment(term.Value(), name); ok {
			return Dates, float32(moment.Unix())
		}
	}
	return NoScale, 0
}

// Beyond largest and within smallest of zero, a number may overflow or vanish when it is promoted to xsd:float.
const largest, smallest = 1e37, 1e-37

// around adds the margin. It covers promotion to xsd:float and stores that keep six digits, and for dates any time
// zone that a store may assume.
func around(scale Scale, low, high float64) Range {
	if scale == NoScale || low < -largest || high > largest {
		return Range{}
	}
	margin := smallest
	if scale == Dates {
		margin = xsd.MaxZone * 60
	}
	return Range{scale, low - math.Abs(low)*1e-5 - margin, high + math.Abs(high)*1e-5 + margin}
}

// Hull returns a range that holds both.
func (r Range) Hull(other Range) Range {
	if r.Scale != other.Scale {
		return Range{}
	}
	return Range{r.Scale, min(r.Low, other.Low), max(r.High, other.High)}
}

// Intersect returns a range that holds all that is in both.
func (r Range) Intersect(other Range) Range {
	switch {
	case !r.Known():
		return other
	case r.Scale != other.Scale:
		return r
	}
	return Range{r.Scale, max(r.Low, other.Low), min(r.High, other.High)}
}

// MayMeet returns false only if no value is in both ranges.
func (r Range) MayMeet(other Range) bool {
	both := r.Intersect(other)
	return both.Low <= both.High
}

// Plus returns the range of the sums of two numbers.
func (r Range) Plus(other Range) Range {
	if r.Scale != Numbers || other.Scale != Numbers {
		return Range{}
	}
	return around(Numbers, r.Low+other.Low, r.High+other.High)
}

// Negated returns the range of the negatives of numbers.
func (r Range) Negated() Range { return Range{r.Scale, -r.High, -r.Low} }

// ValueOf returns the range of a pair's object.
func (t *Triples) ValueOf(pair Pair) Range {
	value := float64(math.Float32frombits(pair.Object))
	return around(t.Values.Scale, value, value)
}

// CodeAt returns the code of a pair's subject or object.
func (t *Triples) CodeAt(pair Pair, position Position) uint32 {
	switch {
	case position == Subjects:
		return pair.Subject
	case t.Values.Known():
		return OtherCode
	}
	return pair.Object
}
