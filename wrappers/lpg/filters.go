package lpg

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j/dbtype"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/expr/xsd"
)

// necessary returns a Cypher condition that holds for every match with a solution that passes a filter, or "".
// There is none for "!": the negation of a necessary condition is not necessary.
func (b *branch) necessary(filter algebra.Expr) string {
	call, ok := filter.(*algebra.Call)
	if !ok {
		return ""
	}
	if call.Name == "&&" || call.Name == "||" {
		var parts []string
		for _, arg := range call.Args {
			parts = append(parts, b.necessary(arg))
		}
		if call.Name == "||" {
			return anyOf(parts...)
		}
		if parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" }); len(parts) == 0 {
			return ""
		}
		return "(" + strings.Join(parts, " AND ") + ")"
	}
	if condition := b.compareEntities(call); condition != "" {
		return condition
	}
	name, constants, swapped := operands(call)
	properties := b.properties[b.pattern.index(name)]
	if len(constants) == 0 || len(properties) == 0 {
		return ""
	}
	operator := call.Name
	if swapped {
		operator = map[string]string{"=": "=", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}[operator]
	}
	if test := b.valueTest(operator, constants); test != "" {
		return someElement(properties[0], test)
	}
	return ""
}

// compareEntities translates = and != between two nodes or two edges.
func (b *branch) compareEntities(call *algebra.Call) string {
	operator := map[string]string{"=": " = ", "SAMETERM": " = ", "!=": " <> "}[call.Name]
	var entities []string
	for _, arg := range call.Args {
		if term, ok := arg.(*algebra.Term); ok && term.Term.IsVariable() {
			if entity, ok := b.entities[b.pattern.index(term.Term.Value())]; ok {
				entities = append(entities, entity)
			}
		}
	}
	if operator == "" || len(entities) != 2 {
		return ""
	}
	return strings.Join(entities, operator)
}

// valueTest returns a test of x, or "".
func (b *branch) valueTest(operator string, constants []rdf.Term) string {
	first := constants[0]
	switch operator {
	case "STRSTARTS", "STRENDS", "CONTAINS":
		if first.Datatype() == rdf.XSDString {
			word := map[string]string{"STRSTARTS": "STARTS WITH", "STRENDS": "ENDS WITH", "CONTAINS": "CONTAINS"}[operator]
			return "x " + word + " " + b.add("p", first.Value())
		}
	case "=", "IN":
		values := make([]any, len(constants))
		for i, constant := range constants {
			if values[i] = comparand(constant); values[i] == nil {
				return ""
			}
		}
		return "x IN " + b.add("p", values)
	case "!=":
		if value := comparand(first); value != nil {
			return "x <> " + b.add("p", value)
		}
	case "<", "<=", ">", ">=":
		// Below the surrogates, the orders of code points and of UTF-16 agree.
		if value := comparand(first); value != nil && !strings.ContainsFunc(first.Value(), func(r rune) bool { return r >= 0xD800 }) {
			// Cypher orders -0.0 before 0.0, although they are equal, so a bound at zero moves past both.
			if isZero := value == int64(0) || value == 0.0; isZero && operator == "<=" {
				value = math.SmallestNonzeroFloat64
			} else if isZero && operator == ">=" {
				value = -math.SmallestNonzeroFloat64
			}
			return "x " + operator + " " + b.add("p", value)
		}
		return b.momentTest(operator[:1], first)
	}
	return ""
}

// comparand returns the value of a constant if Cypher compares it with every stored value as SPARQL does, or nil.
func comparand(constant rdf.Term) any {
	switch text := constant.Value(); constant.Datatype() {
	case rdf.XSDString:
		return text
	case rdf.XSDBoolean:
		if text == "true" || text == "false" {
			return text == "true"
		}
	case rdf.XSDInteger, rdf.XSDDecimal, rdf.XSDDouble:
		// SPARQL rounds an integer to compare it with a double and Cypher does not, which shows from 2^53 on.
		// A decimal of more than 15 digits may round to an integer that it is not.
		number := xsd.ParseNumber(text, strings.TrimPrefix(constant.Datatype(), rdf.XSDNamespace))
		if !number.Valid() || !(math.Abs(number.Float64()) < 1<<53) || constant.Datatype() == rdf.XSDDecimal && len(text) > 15 {
			return nil
		}
		if integer, ok := parseInteger(text); ok {
			return integer
		}
		return number.Float64()
	case xsdDate:
		if day, err := time.Parse(time.DateOnly, text); err == nil {
			return dbtype.Date(day)
		}
	}
	return nil
}

// momentTest bounds an xsd:dateTime with two days to spare, which covers any pair of zones, stated or not.
// Cypher compares times with a zone only with each other, and likewise those without.
func (b *branch) momentTest(operator string, constant rdf.Term) string {
	date, _, _ := strings.Cut(constant.Value(), "T")
	day, err := time.Parse(time.DateOnly, date)
	if err != nil || constant.Datatype() != xsdDateTime {
		return ""
	}
	if operator == "<" {
		day = day.AddDate(0, 0, 3)
	} else {
		day = day.AddDate(0, 0, -2)
	}
	bound := b.add("p", dbtype.Date(day))
	return "x " + operator + " datetime({date: " + bound + "}) OR x " + operator + " localdatetime({date: " + bound + "})"
}
