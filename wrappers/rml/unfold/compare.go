package unfold

import (
	"math"
	"strconv"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/expr/xsd"
)

// outcome says in which rows an expression is true, and in which it is false. In the others it is an error.
type outcome struct{ holds, fails *Expr }

var (
	failure     = outcome{never, never}
	unknowable  = outcome{inexpressible, inexpressible}
	comparisons = map[string]Op{"=": Equal, "<": Less, "<=": LessOrEqual, ">": Greater, ">=": GreaterOrEqual}
	opposites   = map[Op]Op{Equal: NotEqual, Less: GreaterOrEqual, LessOrEqual: Greater, Greater: LessOrEqual,
		GreaterOrEqual: Less}
	mirrors = map[Op]Op{Equal: Equal, Less: Greater, LessOrEqual: GreaterOrEqual, Greater: Less,
		GreaterOrEqual: LessOrEqual}
)

func decided(condition *Expr) outcome { return outcome{condition, not(condition)} }
func (o outcome) negated() outcome    { return outcome{o.fails, o.holds} }

// outcomeOf returns the outcome of a constant.
func outcomeOf(term rdf.Term) outcome {
	negation := evaluate("!", term)
	return outcome{truth(negation == boolean(false)), truth(negation == boolean(true))}
}

// overPairs combines the outcomes for each pair of operands.
func overPairs(left, right binding, f func(a, b operand) outcome) outcome {
	var holds, fails []*Expr
	for _, a := range left.operands() {
		for _, b := range right.operands() {
			o := f(a, b)
			holds = append(holds, guarded(o.holds, a.when, b.when))
			fails = append(fails, guarded(o.fails, a.when, b.when))
		}
	}
	return outcome{or(holds...), or(fails...)}
}

// guarded is the conjunction of a condition and guards, less the guards that it implies. A list of bare comparisons
// with constants can become one In.
func guarded(condition *Expr, guards ...*Expr) *Expr {
	kept := []*Expr{condition}
	for _, guard := range and(guards...).terms(And) {
		implied := guard.Op >= NotNull && guard.Op <= NotNaN && condition.Op == Equal &&
			condition.Args[1].Op == Constant &&
			same(guard.Args[0], condition.Args[0])
		if !implied {
			kept = append(kept, guard)
		}
	}
	return and(kept...)
}

// compare translates =, <, <=, > or >=.
func compare(operator string, a, b operand) outcome {
	op := comparisons[operator]
	switch {
	case a.isConstant() && b.isConstant():
		return outcomeOf(evaluate(operator, a.constant(), b.constant()))
	case a.space == termSpace || b.space == termSpace:
		if op == Equal {
			return decided(sameTerm(a.form, b.form))
		}
		return failure
	case a.space == opaqueSpace && !a.isConstant(), b.space == opaqueSpace && !b.isConstant():
		return unknowable
	case a.space == valuelessSpace && (b.space == valuelessSpace || b.space == opaqueSpace),
		b.space == valuelessSpace && a.space == opaqueSpace:
		// Such a literal is equal to itself, and may be equal to any other.
		if op == Equal {
			return outcome{sameTerm(a.form, b.form), never}
		}
		return failure
	case a.space == opaqueSpace && mayCompare(a, b), b.space == opaqueSpace && mayCompare(b, a):
		return unknowable
	case a.space != b.space, a.language != b.language, a.direction != b.direction:
		return outcomeOf(evaluate(operator, a.sample(), b.sample()))
	case a.space == stringSpace && op == Equal:
		return decided(sameTerm(a.form, b.form))
	case a.isConstant():
		a, b, op = b, a, mirrors[op]
	}
	switch a.space {
	case numberSpace:
		return compareNumbers(op, a, b)
	case booleanSpace:
		return compareBooleans(op, a.value, b.value)
	default:
		return compareValues(op, a.value, b.value)
	}
}

// mayCompare reports whether an opaque constant is in the space of the other operand, as an xsd:float is for numbers.
func mayCompare(opaque, other operand) bool {
	name := xsdName(opaque.datatype)
	return other.space == numberSpace && xsd.KindOf(name) != xsd.NoNumber ||
		(other.space == dateSpace || other.space == dateTimeSpace) && xsd.MomentKindOf(name) != 0
}

func compareValues(op Op, a, b *Expr) outcome {
	if b.Op == Constant && a.Type == Instant {
		b = constant(Instant, b.Text+"Z")
	}
	return outcome{test(op, a, b), test(opposites[op], a, b)}
}

func compareBooleans(op Op, a, b *Expr) outcome {
	if a.Type == Integer && b.Op == Constant {
		b = constant(Integer, map[string]string{"false": "0", "true": "1"}[b.Text])
	}
	if a.Type != b.Type {
		return unknowable
	}
	return compareValues(op, a, b)
}

// compareNumbers has any constant in b.
func compareNumbers(op Op, a, b operand) outcome {
	x, y := a.value, b.value
	asDoubles := a.number == xsd.Double || b.number == xsd.Double
	if x.Type == Integer && y.Op == Constant {
		// A column of integers keeps its index only if it is compared with an integer.
		limit := numberOf(y)
		if asDoubles {
			limit = limit.As(xsd.Double)
		}
		if math.Abs(limit.Float64()) < 1<<53 {
			return compareWithIntegers(op, x, limit)
		}
	}
	if !asDoubles {
		if x.Type == Decimal && y.Op == Constant {
			y = constant(Decimal, y.Text)
		}
		return compareValues(op, x, y)
	}
	x, y = toDouble(x), toDouble(y)
	ordinary, o := and(notNaN(x), notNaN(y)), compareValues(op, x, y)
	return outcome{guarded(o.holds, ordinary), or(not(ordinary), o.fails)}
}

func compareWithIntegers(op Op, x *Expr, limit xsd.Number) outcome {
	below, above := limit.Floor().As(xsd.Integer).Plain(), limit.Ceil().As(xsd.Integer).Plain()
	switch {
	case op == Equal && below != above:
		return decided(never)
	case op == Less, op == GreaterOrEqual:
		return compareValues(op, x, constant(Integer, above))
	}
	return compareValues(op, x, constant(Integer, below))
}

func toDouble(e *Expr) *Expr {
	switch {
	case e.Type == Double:
		return e
	case e.Op == Constant:
		return numberConstant(numberOf(e).As(xsd.Double))
	}
	return apply(ToDouble, Double, e)
}

func notNaN(e *Expr) *Expr {
	if e.Op == Constant || e.Op == ToDouble {
		return always
	}
	return test(NotNaN, e)
}

// search translates STRSTARTS, STRENDS or CONTAINS.
func search(op Op, a, b operand) outcome {
	switch {
	case a.space != stringSpace || b.space != stringSpace, b.language != "" && a.class != b.class:
		return failure
	case !b.isConstant():
		return unknowable
	case b.texts[0] == "":
		return decided(always)
	}
	return decided(test(op, a.value, b.value))
}

// effectiveValue is the outcome of an operand that stands as a condition.
func effectiveValue(o operand) outcome {
	switch {
	case o.isConstant(), o.space == valuelessSpace:
		return outcomeOf(o.sample())
	case o.space == booleanSpace:
		return compareBooleans(Equal, o.value, constant(Boolean, strconv.FormatBool(true)))
	}
	return unknowable
}
