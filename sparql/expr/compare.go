package expr

import (
	"cmp"
	"strings"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/expr/cdt"
	"github.com/fedquery/fedquery/sparql/expr/xsd"
)

// space is a set of values that compare with each other. ORDER BY puts the spaces in this order.
type space uint8

const (
	errorSpace space = iota
	blankSpace
	iriSpace
	numberSpace
	momentSpace
	durationSpace
	booleanSpace
	stringSpace
	languageSpace
	listSpace
	mapSpace
	unknownSpace // literals that are ill-formed or of an unknown datatype
	tripleSpace
)

// operand is a value with its lexical form read. Only the field of its space means anything.
type operand struct {
	value
	space    space
	boolean  truth
	moment   xsd.Moment
	duration xsd.Duration
	entries  []cdt.Entry // a list's have no keys
}

func decode(v value) (o operand) {
	o.set(v)
	return o
}

func (o *operand) set(v value) {
	o.value = v
	switch {
	case v.number.Valid():
		o.space = numberSpace
	case v.term.IsIRI():
		o.space = iriSpace
	case v.term.IsZero():
		o.space = errorSpace
	case v.term.IsBlank():
		o.space = blankSpace
	case v.term.IsTriple():
		o.space = tripleSpace
	default:
		if !o.readLiteral() {
			o.space = unknownSpace
		}
	}
}

func (o *operand) readLiteral() (ok bool) {
	switch name := typeName(o.term); {
	case name == "string":
		o.space, ok = stringSpace, true
	case xsd.KindOf(name) != xsd.NoNumber:
		o.space, o.number = numberSpace, numberOf(o.term)
		ok = o.number.Valid()
	case name == "boolean":
		o.space, o.boolean = booleanSpace, parseBoolean(o.text())
		ok = o.boolean != unknown
	case xsd.MomentKindOf(name) != 0:
		o.space = momentSpace
		o.moment, ok = xsd.ParseMoment(o.text(), name)
	case xsd.DurationKindOf(name) != 0:
		o.space = durationSpace
		o.duration, ok = xsd.ParseDuration(o.text(), name)
	case o.term.Language() != "":
		o.space, ok = languageSpace, true
	case cdt.Is(o.term):
		entries, err := entriesOf(o.term)
		o.space, o.entries, ok = mapSpace, entries, err == nil
		if o.term.Datatype() == cdt.List {
			o.space = listSpace
		}
	}
	return ok
}

// equal is the = operator. Two literals of which one has no known value may still be equal, so that is an error.
func equal(a, b *operand) truth {
	if a.space == errorSpace || b.space == errorSpace {
		return unknown
	}
	if a.space != b.space {
		mayEqualUnknown := func(s space) bool { return s >= numberSpace && s <= unknownSpace && s != languageSpace }
		if (a.space == unknownSpace || b.space == unknownSpace) && mayEqualUnknown(a.space) && mayEqualUnknown(b.space) {
			return unknown
		}
		return no
	}
	switch a.space {
	case momentSpace:
		if zoneDecides(a.moment, b.moment) {
			return unknown
		}
		return truthOf(compare(a, b) == same)
	case numberSpace, durationSpace, booleanSpace:
		return truthOf(compare(a, b) == same)
	case listSpace, mapSpace:
		return equalEntries(a.entries, b.entries)
	case tripleSpace:
		x, y := a.term.Triple(), b.term.Triple()
		return truthOf(x.Subject == y.Subject && x.Predicate == y.Predicate).and(equalTerms(x.Object, y.Object))
	case unknownSpace:
		if a.term != b.term {
			return unknown
		}
	}
	return truthOf(a.term == b.term)
}

func equalTerms(a, b rdf.Term) truth {
	x, y := decode(value{term: a}), decode(value{term: b})
	return equal(&x, &y)
}

// zoneDecides reports whether two dates, just one with a zone, would be equal if the other had a suitable one.
func zoneDecides(a, b xsd.Moment) bool {
	if a.Kind != xsd.Date || b.Kind != xsd.Date || a.Zoned == b.Zoned {
		return false
	}
	distance := a.Unix() - b.Unix()
	return max(distance, -distance) <= xsd.MaxZone*60
}

func equalEntries(a, b []cdt.Entry) truth {
	result := truthOf(len(a) == len(b))
	for i := 0; i < len(a) && result != no; i++ {
		switch x, y := a[i].Value, b[i].Value; {
		case a[i].Key != b[i].Key || x.IsZero() != y.IsZero():
			return no
		case x.IsBlank() && y.IsBlank() && x != y:
			result = unknown
		case !x.IsZero():
			result = result.and(equalTerms(x, y))
		}
	}
	return result
}

// relation is what the operators <, <=, > and >= find.
type relation uint8

const (
	incomparable relation = iota // an error
	less
	same
	greater
	unordered // NaN, for which all four are false
)

func relationOf(order int) relation { return relation(int(same) + order) }

func compare(a, b *operand) relation {
	if a.space != b.space {
		return incomparable
	}
	switch a.space {
	case numberSpace:
		if order, ordered := xsd.Compare(a.number, b.number); ordered {
			return relationOf(order)
		}
		return unordered
	case stringSpace, languageSpace:
		if a.term.Language() == b.term.Language() && a.term.Direction() == b.term.Direction() {
			return relationOf(strings.Compare(a.text(), b.text()))
		}
	case booleanSpace:
		return relationOf(cmp.Compare(a.boolean, b.boolean))
	case momentSpace:
		if a.moment.Kind == b.moment.Kind {
			return relationOf(a.moment.Compare(b.moment))
		}
	case durationSpace:
		if order, ordered := a.duration.Compare(b.duration); ordered {
			return relationOf(order)
		}
	case listSpace, mapSpace:
		return compareEntries(a.entries, b.entries)
	}
	return incomparable
}

func compareEntries(a, b []cdt.Entry) relation {
	for i := range min(len(a), len(b)) {
		if order := cdt.CompareKeys(a[i].Key, b[i].Key); order != 0 {
			return relationOf(order)
		}
		x, y := decode(value{term: a[i].Value}), decode(value{term: b[i].Value})
		// Two nulls, or an IRI and itself, have no order but let the comparison go on. Blank nodes never do.
		found := compare(&x, &y)
		if found != same && (found != incomparable || x.term != y.term || x.space == blankSpace) {
			return found
		}
	}
	return relationOf(cmp.Compare(len(a), len(b)))
}
