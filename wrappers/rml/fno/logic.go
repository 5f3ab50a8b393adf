package fno

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/rdf"
)

// When gives its second argument where its first is true. A term map with a condition is a call of it.
func When() Function {
	return Function{
		Parameters: []Parameter{parameter("strBoolean"), str},
		Apply: func(arguments Arguments) ([]rdf.Term, error) {
			if trues, _, err := countTrue(arguments(0)); trues == 0 {
				return nil, err
			}
			return arguments(1), nil
		},
	}
}

func logicFunctions() library {
	flag := parameter("bool_b", "param_b")
	vote := func(p Parameter, decide func(trues, all int) bool) func() Function {
		return whole(func(arguments Arguments) ([]rdf.Term, error) {
			trues, all, err := countTrue(arguments(0))
			if err != nil {
				return nil, err
			}
			return boolean(decide(trues, all))
		}, p)
	}
	flags := parameter("param_rep_b", "bool_array_b")
	coalesce := whole(func(arguments Arguments) ([]rdf.Term, error) {
		values := arguments(0)
		if at := slices.IndexFunc(values, isSet); at >= 0 {
			return values[at : at+1], nil
		}
		return nil, nil
	}, parameter("p_any_rep_e", "param_any_rep_e"))
	return library{
		GREL + "boolean_and":     vote(flags, func(trues, all int) bool { return trues == all && all > 0 }),
		GREL + "boolean_or":      vote(flags, func(trues, _ int) bool { return trues > 0 }),
		GREL + "boolean_xor":     vote(flags, func(trues, _ int) bool { return trues == 1 }),
		GREL + "boolean_not":     vote(flag, func(trues, _ int) bool { return trues == 0 }),
		GREL + "other_coalesce":  coalesce,
		Morph + "other_coalesce": coalesce,
		GREL + "controls_if": whole(choose, flag, parameter("any_true", "param_true"),
			optional(parameter("any_false", "param_false"))),
		IDLab + "trueCondition": When,
		IDLab + "equal": whole(func(a Arguments) ([]rdf.Term, error) { return boolean(equal(a)) },
			value, value2),
		IDLab + "notEqual": whole(func(a Arguments) ([]rdf.Term, error) { return boolean(!equal(a)) },
			value, value2),
		IDLab + "isNull": whole(func(arguments Arguments) ([]rdf.Term, error) {
			return boolean(!slices.ContainsFunc(arguments(0), isSet))
		}, str),
		IDLab + "decide": whole(func(arguments Arguments) ([]rdf.Term, error) {
			if !equal(arguments) {
				return nil, nil
			}
			return arguments(2), nil
		}, str, parameter("expectedStr"), parameter("result")),
	}
}

func isSet(term rdf.Term) bool { return !isEmpty(term) }

// equal compares texts. No value counts as the empty text, since that is how mappings test for one.
func equal(arguments Arguments) bool {
	orEmpty := func(terms []rdf.Term) []rdf.Term {
		if len(terms) == 0 {
			return []rdf.Term{{}}
		}
		return terms
	}
	return shareText(orEmpty(arguments(0)), orEmpty(arguments(1)))
}

func choose(arguments Arguments) ([]rdf.Term, error) {
	switch trues, _, err := countTrue(arguments(0)); {
	case err != nil:
		return nil, err
	case trues > 0:
		return arguments(1), nil
	}
	return arguments(2), nil
}

// countTrue takes an empty text for false.
func countTrue(terms []rdf.Term) (trues, all int, err error) {
	for _, term := range terms {
		switch strings.ToLower(strings.TrimSpace(term.Value())) {
		case "true", "1":
			trues++
		case "false", "0", "":
		default:
			return 0, 0, fmt.Errorf("%.80q is neither true nor false", term.Value())
		}
	}
	return trues, len(terms), nil
}
