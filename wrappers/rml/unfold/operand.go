package unfold

import (
	"strconv"
	"time"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/expr"
	"github.com/fedquery/fedquery/sparql/expr/xsd"
)

// space is a set of terms that compare with each other.
type space uint8

const (
	// opaqueSpace is for literals that have a value for SPARQL, but none in the plan.
	opaqueSpace space = iota
	// termSpace is for IRIs and blank nodes, and valuelessSpace for literals that are ill-formed or of an unknown type.
	termSpace
	valuelessSpace
	numberSpace
	stringSpace
	booleanSpace
	dateSpace
	dateTimeSpace
)

// operand is a variant as operators see it.
type operand struct {
	variant
	space space
	// value is nil in the first three spaces.
	value *Expr
	// number is the type of a number for SPARQL, which may be wider than that of its value.
	number xsd.NumberKind
}

// operands splits each variant whose value may be ill-formed into the rows where it is not, and those where it is.
func (b binding) operands() (operands []operand) {
	for _, v := range b.variants {
		o := operandOf(v)
		if o.value == nil || o.isConstant() {
			operands = append(operands, o)
			continue
		}
		valid := wellFormed(o.value)
		if o.space == booleanSpace && o.value.Type == Integer {
			valid = or(equal(o.value, constant(Integer, "0")), equal(o.value, constant(Integer, "1")))
		}
		o.when = and(v.when, valid)
		operands = append(operands, o)
		if valid != always {
			operands = append(operands, operand{variant: variant{and(v.when, not(valid)), v.form},
				space: valuelessSpace})
		}
	}
	return operands
}

func operandOf(v variant) operand {
	o, name := operand{variant: v}, xsdName(v.datatype)
	switch {
	case v.kind == rdf.KindTriple:
	case v.kind != rdf.KindLiteral:
		o.space = termSpace
	case name == "string" || v.language != "":
		o.space, o.value = stringSpace, v.text()
	case v.isConstant():
		o.readConstant(name)
	case v.isBare():
		o.readValue(name)
	}
	return o
}

// readValue finds the value of a literal that is the lexical form of a column under some datatype.
func (o *operand) readValue(name string) {
	value := o.values[0]
	whole := value.Type == Integer
	switch {
	case name == "integer" && whole, name == "decimal" && value.Type.isExactNumber(),
		name == "double" && (value.Type.isExactNumber() || value.Type == Double):
		// A loose column of integers may hold 1.5, which is ill-formed only as an integer.
		if value.purity() == Loose && name != xsdName(value.Type.Datatype()) {
			return
		}
		o.space, o.number = numberSpace, xsd.KindOf(name)
	case name == "boolean" && (value.Type == Boolean || whole && value.purity() == Pure):
		o.space = booleanSpace
	case name == "date" && value.Type == Date:
		o.space = dateSpace
	case name == "dateTime" && (value.Type == DateTime || value.Type == Instant):
		o.space = dateTimeSpace
	default:
		return
	}
	o.value = value
}

func (o *operand) readConstant(name string) {
	text := o.texts[0]
	number := xsd.ParseNumber(text, name)
	moment, isMoment := xsd.ParseMoment(text, name)
	switch {
	case number.Valid() && number.Kind() != xsd.Float && !number.IsNaN():
		o.space, o.number, o.value = numberSpace, number.Kind(), numberConstant(number)
	case name == "boolean" && Boolean.IsCanonical(text), name == "boolean" && (text == "0" || text == "1"):
		o.space, o.value = booleanSpace, constant(Boolean, strconv.FormatBool(text == "true" || text == "1"))
	case name == "date" && Date.IsCanonical(text):
		o.space, o.value = dateSpace, constant(Date, text)
	case name == "dateTime" && isMoment && moment.Nanosecond%1000 == 0:
		// The engine takes a time without a zone to be in UTC.
		utc := time.Unix(moment.Unix(), int64(moment.Nanosecond)).UTC().Format(DateTimeLayout)
		if DateTime.IsCanonical(utc) {
			o.space, o.value = dateTimeSpace, constant(DateTime, utc)
		}
	}
}

func numberConstant(n xsd.Number) *Expr {
	_, fits := n.Int()
	switch {
	case n.Kind() == xsd.Double && n.Sign() == 0:
		return constant(Double, "0.0E0")
	case n.Kind() == xsd.Double:
		return constant(Double, n.String())
	case fits:
		return constant(Integer, n.Plain())
	}
	return constant(Decimal, n.Plain())
}

func numberOf(c *Expr) xsd.Number { return xsd.ParseNumber(c.Text, xsdName(c.Type.Datatype())) }

// sample returns a term that any operator treats like the operand's own when the other side is of another space.
func (o operand) sample() rdf.Term {
	if o.isConstant() {
		return o.constant()
	}
	return o.term(map[space]string{
		numberSpace: "1", booleanSpace: "true", dateSpace: "2000-01-01", dateTimeSpace: "2000-01-01T00:00:00",
	}[o.space])
}

// evaluate has the engine apply an operator to constants.
func evaluate(name string, args ...rdf.Term) rdf.Term {
	return evaluateExpr(algebra.Apply(name, mapped(args,
		func(arg rdf.Term) algebra.Expr { return &algebra.Term{Term: arg} })...))
}

func evaluateExpr(e algebra.Expr) rdf.Term {
	return expr.Compile(e, expr.Env{Slot: func(string) int { return -1 }})(nil)
}

func boolean(value bool) rdf.Term { return rdf.Literal(strconv.FormatBool(value), rdf.XSDBoolean) }
