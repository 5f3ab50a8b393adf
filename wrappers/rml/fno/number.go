package fno

import (
	"fmt"
	"strings"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/expr"
	"github.com/fedquery/fedquery/sparql/expr/xsd"
)

func numberFunctions() library {
	n, n2 := parameter("p_dec_n", "param_dec_n"), parameter("param_n2", "param_dec_n2")
	i, i2 := parameter("p_int_i", "param_int_i"), parameter("p_int_i2", "param_int_i2")
	return library{
		GREL + "string_toNumber": arithmetic("?a", anyValue),
		GREL + "math_abs":        arithmetic("ABS(?a)", n),
		GREL + "math_floor":      arithmetic("xsd:integer(FLOOR(?a))", n),
		GREL + "math_ceil":       arithmetic("xsd:integer(CEIL(?a))", n),
		GREL + "math_round":      arithmetic("xsd:integer(ROUND(?a))", n),
		GREL + "math_min":        arithmetic("IF(?a <= ?b, ?a, ?b)", n, n2),
		GREL + "math_max":        arithmetic("IF(?a >= ?b, ?a, ?b)", n, n2),
		GREL + "math_mod":        arithmetic("?a - ?b * xsd:integer(FLOOR(?a / ?b))", i, i2),
		GREL + "math_quotient":   arithmetic("xsd:integer(?a / ?b)", n, n2),
		GREL + "math_pow":        arithmetic("math:pow(?a, ?b)", n, parameter("p_any_exp", "param_dec_n_exp")),
		GREL + "math_exp":        arithmetic("math:exp(?a)", n),
		GREL + "math_ln":         arithmetic("math:log(?a)", n),
		GREL + "math_log":        arithmetic("math:log10(?a)", n),
		GREL + "array_sum":       sum,
		IDLab + "inRange": arithmetic("BOUND(?a) && (!BOUND(?b) || ?a >= ?b) && (!BOUND(?c) || ?a < ?c)",
			optional(parameter("p_test", "test")), optional(parameter("p_from", "from")),
			optional(parameter("p_to", "to"))),
	}
}

// arithmetic makes a function of a formula in SPARQL, whose variables ?a, ?b and ?c are the arguments as numbers.
func arithmetic(formula string, parameters ...Parameter) func() Function {
	return func() Function {
		evaluate := compileFormula(formula)
		return each(func(args []rdf.Term) ([]rdf.Term, error) {
			numbers := make([]rdf.Term, len(args))
			for i, arg := range args {
				var err error
				if numbers[i], err = number(arg); err != nil || numbers[i].IsZero() && !parameters[i].Optional {
					return nil, err
				}
			}
			if result := evaluate(numbers); !result.IsZero() {
				return []rdf.Term{result}, nil
			}
			return nil, fmt.Errorf("there is no result for %.80s", strings.Join(texts(args), " and "))
		}, parameters...)()
	}
}

func sum() Function {
	add := compileFormula("?a + ?b")
	return whole(func(arguments Arguments) ([]rdf.Term, error) {
		total := rdf.Literal("0", rdf.XSDInteger)
		for _, term := range arguments(0) {
			if n, err := number(term); err != nil {
				return nil, err
			} else if !n.IsZero() {
				total = add([]rdf.Term{total, n})
			}
			if total.IsZero() {
				return nil, xsd.ErrTooLong
			}
		}
		return []rdf.Term{total}, nil
	}, array)()
}

func compileFormula(formula string) func([]rdf.Term) rdf.Term {
	e, err := sparql.ParseExpr(formula, map[string]string{
		"xsd": rdf.XSDNamespace, "math": "http://www.w3.org/2005/xpath-functions/math#",
	})
	if err != nil {
		panic(err)
	}
	return expr.Compile(e, expr.Env{Slot: func(name string) int { return int(name[0] - 'a') }})
}

// number gives a text the narrowest type of number that it fits. An empty one is the zero Term.
func number(term rdf.Term) (rdf.Term, error) {
	text := strings.TrimSpace(term.Value())
	if text == "" {
		return rdf.Term{}, nil
	}
	for _, name := range []string{"integer", "decimal", "double"} {
		if xsd.ParseNumber(text, name).Valid() {
			return rdf.Literal(text, rdf.XSDNamespace+name), nil
		}
	}
	return rdf.Term{}, fmt.Errorf("%.80q is not a number such as 1234.5", text)
}
