package sources

import (
	"slices"
	"strings"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/expr/xsd"
)

// span is what is known of a reference's values in a part, without reading them.
type span struct {
	kind Kind
	// empty says that there is no value. If known is set, all but NaN lie between least and greatest in the order of
	// their kind.
	empty, known    bool
	least, greatest string
	// mayBeTyped says that the two are one text, which as digits or an ISO date has that value in the mapping too.
	mayBeTyped bool
}

// spanned is a part that knows its spans.
type spanned interface{ span(reference int) span }

// excludes returns true only if no value meets the restriction.
func (s span) excludes(restriction Restriction) bool {
	if s.empty {
		return true
	}
	datatype := restriction.Datatype
	switch {
	case !s.mayBeTyped:
	case datatype == Date.Datatype():
		s.kind = Date
	case datatype != "" && datatype != rdf.XSDString && strings.Trim(s.least, "0123456789") == "":
		s.kind = Integer
	}
	if datatype == "" || datatype == rdf.XSDString && s.kind != Text {
		// The same text is the same value, but the order of texts is not that of the values.
		if datatype = s.kind.Datatype(); restriction.Comparison != "=" {
			return false
		}
	}
	compare := s.order(datatype)
	return compare != nil && !slices.ContainsFunc(restriction.Values, func(value string) bool {
		low, lowOK := compare(s.least, value)
		high, highOK := compare(s.greatest, value)
		switch {
		case !lowOK || !highOK:
			return true
		case restriction.Comparison == "<":
			return low < 0
		case restriction.Comparison == "<=":
			return low <= 0
		case restriction.Comparison == ">":
			return high > 0
		case restriction.Comparison == ">=":
			return high >= 0
		}
		return low <= 0 && high >= 0
	})
}

// apart returns true only if no text is a value of a reference in both parts.
func apart(part spanned, reference int, other Bounded) bool {
	second, ok := other.(spanned)
	if !ok {
		return false
	}
	a, b := part.span(reference), second.span(reference)
	if a.empty || b.empty {
		return true
	}
	// Both may hold NaN, which bounds leave out.
	if a.kind != b.kind || a.kind == Double || b.order(b.kind.Datatype()) == nil {
		return false
	}
	datatype := a.kind.Datatype()
	return a.excludes(Restriction{Comparison: "<=", Datatype: datatype, Values: []string{b.greatest}}) ||
		a.excludes(Restriction{Comparison: ">=", Datatype: datatype, Values: []string{b.least}})
}

// comparison orders two lexical forms, or reports that they have no order.
type comparison func(a, b string) (order int, ok bool)

// order returns how the values compare as a datatype, or nil if the bounds say nothing of that. As integers, the
// texts "10" and "9" are in the other order.
func (s span) order(datatype string) comparison {
	compare := comparisonOf(s.kind, datatype)
	if !s.known || compare == nil {
		return nil
	}
	if order, ok := compare(s.least, s.greatest); !ok || order > 0 {
		return nil
	}
	return compare
}

func comparisonOf(kind Kind, datatype string) comparison {
	name, isXSD := strings.CutPrefix(datatype, rdf.XSDNamespace)
	switch number := xsd.KindOf(name); {
	case !isXSD:
		return nil
	case (kind == Integer || kind == Decimal) && (number == xsd.Integer || number == xsd.Decimal):
		return numberComparison("decimal")
	case (kind == Integer || kind == Decimal || kind == Double) && number >= xsd.Float:
		return numberComparison(name)
	case datatype != kind.Datatype():
		return nil
	case kind == Text:
		return func(a, b string) (int, bool) { return strings.Compare(a, b), true }
	case kind == Date, kind == DateTime, kind == Time:
		return func(a, b string) (int, bool) {
			first, firstOK := xsd.ParseMoment(a, name)
			second, secondOK := xsd.ParseMoment(b, name)
			return first.Compare(second), firstOK && secondOK
		}
	}
	return nil
}

func numberComparison(name string) comparison {
	return func(a, b string) (int, bool) {
		first, second := xsd.ParseNumber(a, name), xsd.ParseNumber(b, name)
		if !first.Valid() || !second.Valid() {
			return 0, false
		}
		return xsd.Compare(first, second)
	}
}
