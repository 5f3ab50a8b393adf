package expr

import (
	"hash/maphash"
	"iter"
	"math"
	"sync"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/expr/xsd"
)

// Precision says how numbers are rounded for hashing. One is not enough, because = is not transitive: the decimal 0.1
// equals both the float 0.1 and the double 0.1, which differ.
type Precision uint8

const (
	// AsDouble tells most numbers apart, but gives an xsd:float no hash.
	AsDouble Precision = iota
	// AsFloat gives almost every number a hash, but the same one to all that agree in seven digits.
	AsFloat
)

var hashSeed = maphash.MakeSeed()

// HashTerm hashes the text of a term. Unlike maphash.Comparable, it gives the same hash after the term has been freed
// and read back from disk.
func HashTerm(t rdf.Term) uint64 {
	if t.IsTriple() {
		triple := t.Triple()
		return (HashTerm(triple.Subject)*31+HashTerm(triple.Predicate))*31 + HashTerm(triple.Object)
	}
	if !t.IsLiteral() {
		return maphash.String(hashSeed, t.Value())
	}
	return maphash.Comparable(hashSeed, [...]string{t.Value(), t.Datatype(), t.Language()})
}

// HashValue gives the same hash to terms that are equal under =. A term without a hash may equal one with any hash.
func HashValue(t rdf.Term, precision Precision) (hash uint64, ok bool) {
	o := decode(value{term: t})
	return o.hash(precision)
}

func (o *operand) hash(precision Precision) (hash uint64, ok bool) {
	fields := [4]int64{int64(o.space)}
	switch o.space {
	case numberSpace:
		rounded, ok := roundForHash(o.number, precision)
		if !ok {
			return 0, false
		}
		fields[1] = orderedBits(rounded)
	case momentSpace:
		fields[1], fields[2], fields[3] = o.moment.Unix(), int64(o.moment.Nanosecond), int64(o.moment.Kind)
	case durationSpace:
		fields[1], fields[2], fields[3] = o.duration.Months, o.duration.Seconds, int64(o.duration.Nanoseconds)
	case booleanSpace:
		fields[1] = int64(o.boolean)
	// The contents of these are left out, so that two of them also meet where comparing them is an error.
	case listSpace, mapSpace:
		fields[1] = int64(len(o.entries))
	case tripleSpace:
		triple := o.term.Triple()
		return HashTerm(triple.Subject)*31 + HashTerm(triple.Predicate), true
	default:
		return HashTerm(o.term), true
	}
	return maphash.Comparable(hashSeed, fields), true
}

func roundForHash(n xsd.Number, precision Precision) (rounded float64, ok bool) {
	double := n.Float64()
	if precision == AsDouble {
		return double, n.Kind() != xsd.Float
	}
	rounded = float64(float32(double))
	// A decimal that is almost halfway between two floats may round to one of them, and its double to the other.
	halfway := float32(math.Nextafter(double, math.Inf(-1))) != float32(math.Nextafter(double, math.Inf(1)))
	return rounded, !halfway || n.IsDouble() || n.As(xsd.Float).Float64() == rounded
}

// ValueIndex finds, among numbered items, those that may be equal to a probe. It is safe for concurrent use.
type ValueIndex struct {
	size int
	// tables holds one table for each precision, built on first use.
	tables [2]func() *valueTable
}

type valueTable struct {
	// first and next chain the items with one hash in their order. Both count from 1.
	first    map[uint64]int32
	next     []int32
	unhashed []int32
}

// NewValueIndex indexes size items by a hash that is made with [HashValue].
func NewValueIndex(size int, hash func(item int, precision Precision) (uint64, bool)) *ValueIndex {
	index := &ValueIndex{size: size}
	for precision := range index.tables {
		index.tables[precision] = sync.OnceValue(func() *valueTable {
			table := &valueTable{first: make(map[uint64]int32, size), next: make([]int32, size)}
			for i := size - 1; i >= 0; i-- {
				if h, ok := hash(i, Precision(precision)); ok {
					table.next[i], table.first[h] = table.first[h], int32(i+1)
				} else {
					table.unhashed = append(table.unhashed, int32(i))
				}
			}
			return table
		})
	}
	return index
}

// Candidates yields, once each, all items that equal the probe with the given hash, and perhaps others.
func (x *ValueIndex) Candidates(hash func(Precision) (uint64, bool)) iter.Seq[int] {
	return func(yield func(int) bool) {
		const fewUnhashed = 16
		precision := AsDouble
		h, ok := hash(precision)
		if !ok || len(x.tables[AsDouble]().unhashed) > fewUnhashed {
			precision = AsFloat
			h, ok = hash(precision)
		}
		if !ok {
			for i := 0; i < x.size && yield(i); i++ {
				continue
			}
			return
		}
		table := x.tables[precision]()
		for n := table.first[h]; n > 0; n = table.next[n-1] {
			if !yield(int(n - 1)) {
				return
			}
		}
		for _, i := range table.unhashed {
			if !yield(int(i)) {
				return
			}
		}
	}
}
