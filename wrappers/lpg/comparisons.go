package lpg

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j/dbtype"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/expr/xsd"
)

var (
	textOperators = map[string]string{"STRSTARTS": "STARTS WITH", "STRENDS": "ENDS WITH", "CONTAINS": "CONTAINS"}
	// mirrored has the operator for swapped operands, and opposite the one for a negation.
	mirrored = map[string]string{"<": ">", "<=": ">=", ">": "<", ">=": "<="}
	opposite = map[string]string{"<": ">=", "<=": ">", ">": "<=", ">=": "<"}
)

// compareValue translates a comparison of a variable with constants into a test of x. It is exact if it agrees with
// SPARQL on every plain value.
func (p *params) compareValue(call *algebra.Call, negated bool) condition {
	_, constants, swapped := operands(call)
	switch operator := call.Name; {
	case len(constants) == 0:
	case operator == "=":
		return p.equality(constants, negated)
	case mirrored[operator] != "":
		if swapped {
			operator = mirrored[operator]
		}
		return p.inequality(operator, constants[0], negated)
	case textOperators[operator] != "" && !swapped && constants[0].Datatype() == rdf.XSDString:
		return exactly(notIf(negated, "x "+textOperators[operator]+" "+p.add("p", constants[0].Value())))
	}
	return condition{}
}

func notIf(negated bool, test string) string {
	if negated {
		return "NOT " + test
	}
	return test
}

func (p *params) equality(constants []rdf.Term, negated bool) condition {
	var values []any
	var tests []string
	for _, constant := range constants {
		value := comparand(constant)
		moment, isMoment := momentOf(constant)
		switch {
		case value != nil:
			values = append(values, value)
		case isMoment:
			tests = append(tests, p.compareMoment("=", moment))
		case constant.IsLiteral() && constant.Language() == "":
			return condition{}
		}
	}
	if len(values) > 0 {
		tests = append(tests, "x IN "+p.add("p", values))
	}
	if len(tests) == 0 {
		return constant(negated) // No property has such a term.
	}
	return exactly(notIf(negated, anyOf(tests...)))
}

func (p *params) inequality(operator string, bound rdf.Term, negated bool) condition {
	if negated {
		operator = opposite[operator]
	}
	if moment, ok := momentOf(bound); ok {
		return exactly(p.compareMoment(operator, moment))
	}
	value := comparand(bound)
	// Below the surrogates, the orders of code points and of UTF-16 agree.
	if value == nil || strings.ContainsFunc(bound.Value(), func(r rune) bool { return r >= 0xD800 }) {
		return condition{}
	}
	// Cypher orders -0.0 before 0.0, although they are equal, so a bound at zero moves past both.
	if value == int64(0) || value == 0.0 {
		value = math.SmallestNonzeroFloat64
		if operator == "<" || operator == ">=" {
			value = -math.SmallestNonzeroFloat64
		}
		operator = map[string]string{"<": "<=", "<=": "<", ">": ">=", ">=": ">"}[operator]
	}
	test := "x " + operator + " " + p.add("p", value)
	switch value.(type) {
	case int64, float64:
		if negated {
			test = anyOf(test, "x <> x") // That is NaN, for which every inequality is false.
		}
	}
	return exactly(test)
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
		isLong := constant.Datatype() == rdf.XSDDecimal && len(text) > 15
		if !number.Valid() || !(math.Abs(number.Float64()) < 1<<53) || isLong {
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

// momentOf returns the time in UTC of an xsd:dateTime. As in the engine, one without a zone counts as UTC.
func momentOf(constant rdf.Term) (dbtype.LocalDateTime, bool) {
	if constant.Datatype() != xsdDateTime {
		return dbtype.LocalDateTime{}, false
	}
	moment, ok := xsd.ParseMoment(constant.Value(), "dateTime")
	instant := time.Unix(moment.Unix(), int64(moment.Nanosecond)).UTC()
	return dbtype.LocalDateTime(instant), ok && instant.Year() >= 0 && instant.Year() <= 9999
}

// compareMoment has two cases, since Cypher compares times with a zone only with each other, and likewise those
// without.
func (p *params) compareMoment(operator string, moment dbtype.LocalDateTime) string {
	bound := p.add("p", moment)
	return fmt.Sprintf("CASE WHEN %s THEN %s %s %s ELSE x %[3]s %[5]s END",
		isMoment("x", "datetime"), inUTC("x"), operator, inUTC(bound), bound)
}
