package rdf

import (
	"encoding/binary"
	"unique"
)

// Triple is an RDF triple or, where it holds variables, a triple pattern.
type Triple struct {
	Subject, Predicate, Object Term
}

// Quad is a triple in a graph. The zero Graph is the default graph.
type Quad struct {
	Triple
	Graph Term
}

// Terms returns subject, predicate and object, in that order.
func (t Triple) Terms() [3]Term { return [3]Term{t.Subject, t.Predicate, t.Object} }

// TripleTerm returns the term that stands for a triple.
func TripleTerm(t Triple) Term {
	// The parts are packed into one string, so that == compares triple terms by content.
	var packed []byte
	for _, part := range t.Terms() {
		c := part.details()
		packed = append(packed, byte(c.kind))
		for _, field := range [...]string{part.value, c.datatype, c.language, c.direction} {
			packed = append(binary.BigEndian.AppendUint32(packed, uint32(len(field))), field...)
		}
	}
	return Term{string(packed), tripleClass}
}

// Triple returns the triple that a triple term stands for, and the zero Triple for any other term.
func (t Term) Triple() Triple {
	if !t.IsTriple() {
		return Triple{}
	}
	rest := t.value
	field := func() string {
		end := 4 + int(binary.BigEndian.Uint32([]byte(rest[:4])))
		text := rest[4:end]
		rest = rest[end:]
		return text
	}
	part := func() Term {
		kind := Kind(rest[0])
		rest = rest[1:]
		value, c := field(), class{kind, field(), field(), field()}
		if kind == Unbound {
			return Term{}
		}
		return Term{value, unique.Make(c)}
	}
	return Triple{part(), part(), part()}
}
