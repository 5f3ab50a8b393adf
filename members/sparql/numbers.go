package sparql

import (
	"math"
	"strings"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/expr/xsd"
)

const (
	xsdFloat    = rdf.XSDNamespace + "float"
	xsdDate     = rdf.XSDNamespace + "date"
	xsdDateTime = rdf.XSDNamespace + "dateTime"
)

// integerTypes are xsd:integer and the types that are derived from it.
var integerTypes = []string{
	"integer", "long", "int", "short", "byte", "nonNegativeInteger", "positiveInteger", "nonPositiveInteger",
	"negativeInteger", "unsignedLong", "unsignedInt", "unsignedShort", "unsignedByte",
}

// numberOf returns a number that is not valid for any term but a well-formed numeric literal.
func numberOf(t rdf.Term) xsd.Number {
	name, ok := strings.CutPrefix(t.Datatype(), rdf.XSDNamespace)
	if !ok || xsd.KindOf(name) == xsd.NoNumber {
		return xsd.Number{}
	}
	return xsd.ParseNumber(t.Value(), name)
}

func isFinite(n xsd.Number) bool { return n.Valid() && !n.IsNaN() && !math.IsInf(n.Float64(), 0) }

// normalizeIntegers gives xsd:integer to the literals of its derived types, such as xsd:int.
func normalizeIntegers(row []rdf.Term) {
	for i, term := range row {
		if family(term) == rdf.XSDInteger {
			row[i] = rdf.Literal(term.Value(), rdf.XSDInteger)
		}
	}
}
