package xpath

import (
	"math"
	"strconv"
	"strings"
)

// valueType is the type of an expression, which XPath 1.0 fixes before it is evaluated.
type valueType uint8

const (
	nodeSetType valueType = iota // []Node, which may be shared and is never changed
	stringType                   // string
	numberType                   // float64
	booleanType                  // bool
)

// focus is where an expression is evaluated.
type focus struct {
	*Document
	node           Node
	position, size int
}

type expression struct {
	result   valueType
	evaluate func(focus) any
	// index is the value of a number written as a small positive integer, and else 0.
	index int
	// literal is set for a string in quotes, which needs no focus.
	literal bool
}

func (e *expression) nodes(f focus) []Node   { return e.evaluate(f).([]Node) }
func (e *expression) text(f focus) string    { return f.toString(e.evaluate(f)) }
func (e *expression) number(f focus) float64 { return f.toNumber(e.evaluate(f)) }
func (e *expression) boolean(f focus) bool   { return toBoolean(e.evaluate(f)) }

func toBoolean(value any) bool {
	switch value := value.(type) {
	case []Node:
		return len(value) > 0
	case string:
		return value != ""
	case float64:
		return value != 0 && !math.IsNaN(value)
	}
	return value.(bool)
}

func (d *Document) toString(value any) string {
	switch value := value.(type) {
	case []Node:
		if len(value) == 0 {
			return ""
		}
		return d.Text(value[0])
	case float64:
		return FormatNumber(value)
	case bool:
		return strconv.FormatBool(value)
	}
	return value.(string)
}

// FormatNumber writes a number as XPath's string() does.
func FormatNumber(number float64) string {
	switch {
	case number == 0:
		return "0"
	case math.IsInf(number, 1):
		return "Infinity"
	case math.IsInf(number, -1):
		return "-Infinity"
	}
	return strconv.FormatFloat(number, 'f', -1, 64)
}

func (d *Document) toNumber(value any) float64 {
	switch value := value.(type) {
	case float64:
		return value
	case bool:
		if value {
			return 1
		}
		return 0
	}
	return parseNumber(d.toString(value))
}

// parseNumber also takes an exponent and a plus sign, as XPath 2.0 does.
func parseNumber(text string) float64 {
	text = strings.TrimFunc(text, isSpace)
	number, err := strconv.ParseFloat(text, 64)
	if err != nil && !math.IsInf(number, 0) || strings.Trim(text, "0123456789.eE+-") != "" {
		return math.NaN()
	}
	return number
}

func isSpace(r rune) bool { return r == ' ' || r == '\t' || r == '\n' || r == '\r' }
