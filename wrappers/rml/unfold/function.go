package unfold

import (
	"slices"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/expr/xsd"
)

// maxVariants bounds the variants of an expression, which its operators multiply.
const maxVariants = 64

var (
	arithmetic = map[string]Op{"+": Add, "-": Subtract, "*": Multiply}
	dateParts  = map[string]Op{"YEAR": Year, "MONTH": Month, "DAY": Day}
	// resultTypes gives the type in which a number of each kind is computed.
	resultTypes = map[xsd.NumberKind]Type{xsd.Integer: Integer, xsd.Decimal: ComputedDecimal, xsd.Double: Double}
)

// applyFunction translates the functions and operators that give a term.
func applyFunction(name string, args []binding) (result binding) {
	_, isArithmetic := arithmetic[name]
	_, isDatePart := dateParts[name]
	switch {
	case slices.ContainsFunc(args, func(arg binding) bool { return len(arg.variants) > maxVariants }):
		return binding{unknown: true}
	case name == "COALESCE":
		for _, arg := range args {
			result = result.orElse(arg)
		}
	case name == "STR":
		for _, v := range args[0].variants {
			if v.kind == rdf.KindIRI || v.kind == rdf.KindLiteral {
				v.class = stringClass
				result.add(v.when, v.form)
			}
		}
	case name == "LANG", name == "DATATYPE", slices.Contains(termTests, name):
		for _, v := range args[0].variants {
			result.addConstant(v.when, evaluate(name, v.term("x:x")))
		}
	case name == "LANGMATCHES", isArithmetic && len(args) == 2:
		for _, a := range args[0].operands() {
			for _, b := range args[1].operands() {
				result.addBinary(name, a, b)
			}
		}
	case isDatePart:
		for _, o := range args[0].operands() {
			result.addDatePart(name, o)
		}
	default:
		return binding{unknown: true}
	}
	return result
}

// addConstant adds a variant, unless the term is an error.
func (b *binding) addConstant(when *Expr, term rdf.Term) {
	if !term.IsZero() {
		b.add(when, constantForm(term))
	}
}

func (b *binding) addBinary(name string, x, y operand) {
	when := and(x.when, y.when)
	op, isArithmetic := arithmetic[name]
	switch {
	case x.isConstant() && y.isConstant():
		b.addConstant(when, evaluate(name, x.constant(), y.constant()))
	case x.space == valuelessSpace || y.space == valuelessSpace:
	case !isArithmetic || x.space != numberSpace || y.space != numberSpace:
		b.unknown = true
	case max(x.number, y.number) == xsd.Double:
		// Databases fail where a double overflows, and lose the sign of zero.
		b.unknown = true
	default:
		t := resultTypes[max(x.number, y.number)]
		b.add(when, literalForm(t.Datatype(), apply(op, t, x.value, y.value)))
	}
}

func (b *binding) addDatePart(name string, o operand) {
	switch {
	case o.isConstant():
		b.addConstant(o.when, evaluate(name, o.constant()))
	case o.space == dateSpace, o.space == dateTimeSpace:
		b.add(o.when, literalForm(rdf.XSDInteger, apply(dateParts[name], Integer, o.value)))
	case o.space == opaqueSpace:
		b.unknown = true
	}
}
