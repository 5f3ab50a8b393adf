package expr

import (
	"math"
	"math/rand/v2"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/expr/xsd"
)

func numberFunctions() table {
	rounding := func(f func(xsd.Number) xsd.Number) function {
		return unary(func(a value) value { return plainValue(f(a.asNumber())) })
	}
	all := table{
		"+":     {1, 2, compileArithmetic},
		"-":     {1, 2, compileArithmetic},
		"*":     {2, 2, compileArithmetic},
		"/":     {2, 2, compileArithmetic},
		"ABS":   unary(func(a value) value { return value{number: a.asNumber().Abs()} }),
		"CEIL":  rounding(xsd.Number.Ceil),
		"FLOOR": rounding(xsd.Number.Floor),
		"ROUND": rounding(xsd.Number.Round),
		"RAND":  nullary(func() value { return doubleValue(rand.Float64()) }),

		fnNamespace + "round-half-to-even": rounding(xsd.Number.RoundHalfToEven),
		mathNamespace + "pi":               nullary(func() value { return doubleValue(math.Pi) }),
	}
	for name, f := range map[string]func(float64) float64{
		"sqrt": math.Sqrt, "exp": math.Exp, "exp10": func(x float64) float64 { return math.Pow(10, x) },
		"log": math.Log, "log10": log10, "sin": math.Sin, "cos": math.Cos, "tan": math.Tan,
		"asin": math.Asin, "acos": math.Acos, "atan": math.Atan,
	} {
		all[mathNamespace+name] = unary(func(a value) value {
			if x := a.asNumber(); x.Valid() {
				return doubleValue(f(x.Float64()))
			}
			return value{}
		})
	}
	for name, f := range map[string]func(float64, float64) float64{"pow": math.Pow, "atan2": math.Atan2} {
		all[mathNamespace+name] = binary(func(a, b value) value {
			if x, y := a.asNumber(), b.asNumber(); x.Valid() && y.Valid() {
				return doubleValue(f(x.Float64(), y.Float64()))
			}
			return value{}
		})
	}
	return all
}

// log10 is exact for powers of ten, where math.Log10 can fall just short.
func log10(x float64) float64 {
	y := math.Log10(x)
	if whole := math.Round(y); math.Pow(10, whole) == x {
		return whole
	}
	return y
}

func compileArithmetic(c call) evaluator {
	operator, args := c.name[0], c.evaluators()
	if len(args) == 1 {
		return func(row []rdf.Term) value {
			a := args[0](row)
			switch n := a.asNumber(); {
			case !n.Valid():
				return c.refused(a)
			case operator == '-':
				return value{number: n.Negate()}
			default:
				return value{number: n}
			}
		}
	}
	left, right := args[0], args[1]
	return func(row []rdf.Term) value {
		a, b := left(row), right(row)
		if x, y := a.asNumber(), b.asNumber(); x.Valid() && y.Valid() {
			return c.number(xsd.Calculate(operator, x, y))
		}
		return c.calculateTime(operator, decode(a), decode(b))
	}
}

func (c *compiler) number(n xsd.Number, err error) value {
	if err != nil {
		return c.failed(err)
	}
	return value{number: n}
}
