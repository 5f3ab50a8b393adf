package rml

import (
	"strings"

	"github.com/fedquery/fedquery/rdf"
)

// valueKind groups the datatypes whose values are spelt alike.
type valueKind uint8

const (
	otherValue valueKind = iota
	integerValue
	decimalValue
	doubleValue
	booleanValue
	dateValue
	dateTimeValue
	timeValue
)

func kindOf(datatype string) valueKind {
	name, ok := strings.CutPrefix(datatype, rdf.XSDNamespace)
	if !ok {
		return otherValue
	}
	switch name {
	case "integer", "long", "int", "short", "byte", "nonNegativeInteger", "positiveInteger", "nonPositiveInteger",
		"negativeInteger", "unsignedLong", "unsignedInt", "unsignedShort", "unsignedByte":
		return integerValue
	case "decimal":
		return decimalValue
	case "double", "float":
		return doubleValue
	case "boolean":
		return booleanValue
	case "date":
		return dateValue
	case "dateTime", "dateTimeStamp":
		return dateTimeValue
	case "time":
		return timeValue
	}
	return otherValue
}

func (k valueKind) isNumber() bool { return k == integerValue || k == decimalValue || k == doubleValue }
func (k valueKind) hasDate() bool  { return k == dateValue || k == dateTimeValue }
