package expr

import (
	"cmp"
	"math"
	"strings"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/expr/cdt"
	"github.com/fedquery/fedquery/sparql/expr/xsd"
)

// SortKey is a term made ready for sorting. The zero SortKey is that of the zero Term.
type SortKey struct {
	space space
	// kind parts the date and time types that share no time line.
	kind xsd.MomentKind
	// rounded marks a number that major only approximates.
	rounded bool
	// major and minor order numbers, moments, durations and booleans.
	minor int32
	major int64
	term  rdf.Term
	parts *[]keyPart
}

// keyPart is an element of a list, an entry of a map or a term of a triple.
type keyPart struct {
	name rdf.Term
	key  SortKey
}

// KeyOf returns the sort key of t.
func KeyOf(t rdf.Term) SortKey {
	if datatype := t.Datatype(); datatype == rdf.XSDInteger || datatype == rdf.XSDDecimal {
		// Numbers are what is sorted most, and need no whole operand.
		if n := numberOf(t); n.Valid() {
			return SortKey{space: numberSpace, term: t, major: orderedBits(n.Float64()), rounded: !n.IsDouble()}
		}
	}
	o := decode(value{term: t})
	key := SortKey{space: o.space, term: t}
	switch o.space {
	case numberSpace:
		key.major, key.rounded = orderedBits(o.number.Float64()), !o.number.IsDouble()
	case momentSpace:
		key.major, key.minor = o.moment.Unix(), o.moment.Nanosecond
		if o.moment.Kind&xsd.HasYear == 0 {
			key.kind = o.moment.Kind
		}
	case durationSpace:
		key.major, key.minor = o.duration.End()
	case booleanSpace:
		key.major = int64(o.boolean)
	case listSpace, mapSpace:
		parts := make([]keyPart, len(o.entries))
		for i, entry := range o.entries {
			parts[i] = keyPart{entry.Key, KeyOf(entry.Value)}
		}
		key.parts = &parts
	case tripleSpace:
		triple := t.Triple()
		key.parts = &[]keyPart{{key: KeyOf(triple.Subject)}, {key: KeyOf(triple.Predicate)}, {key: KeyOf(triple.Object)}}
	}
	return key
}

// Rank returns the start of a key, which holds no pointer. Where two ranks differ, first by class and then by major,
// the keys differ in the same way.
func (k *SortKey) Rank() (class uint32, major int64) {
	return uint32(k.space)<<16 | uint32(k.kind), k.major
}

// orderedBits maps doubles to integers in the same order, with NaN first and both zeros together.
func orderedBits(f float64) int64 {
	switch magnitude := int64(math.Float64bits(math.Abs(f))); {
	case math.IsNaN(f):
		return math.MinInt64
	case f < 0:
		return -magnitude
	default:
		return magnitude
	}
}

// CompareKeys is the order of ORDER BY. It is total and transitive, and agrees with < wherever that is true.
// Equal values, such as 1 and 1.0, tie, so that the next condition decides between them.
func CompareKeys(a, b *SortKey) int {
	switch {
	case a.space != b.space:
		return cmp.Compare(a.space, b.space)
	case a.kind != b.kind:
		return cmp.Compare(a.kind, b.kind)
	case a.major != b.major:
		return cmp.Compare(a.major, b.major)
	}
	switch a.space {
	case iriSpace, stringSpace, blankSpace:
		return strings.Compare(a.term.Value(), b.term.Value())
	case numberSpace:
		if (a.rounded || b.rounded) && a.term != b.term {
			return xsd.CompareExactly(numberOf(a.term), numberOf(b.term))
		}
	case languageSpace:
		if order := strings.Compare(a.term.Value(), b.term.Value()); order != 0 || a.term == b.term {
			return order
		}
		return cdt.CompareKeys(a.term, b.term)
	case unknownSpace:
		return cdt.CompareKeys(a.term, b.term)
	case listSpace, mapSpace, tripleSpace:
		return compareParts(*a.parts, *b.parts)
	}
	return cmp.Compare(a.minor, b.minor)
}

func compareParts(a, b []keyPart) int {
	for i := range min(len(a), len(b)) {
		if order := cmp.Or(cdt.CompareKeys(a[i].name, b[i].name), CompareKeys(&a[i].key, &b[i].key)); order != 0 {
			return order
		}
	}
	return cmp.Compare(len(a), len(b))
}
