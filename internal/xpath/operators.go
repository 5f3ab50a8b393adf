package xpath

import (
	"math"
	"slices"
)

// precedence lists the binary operators but "|", loosest first.
var precedence = [][]string{{"or"}, {"and"}, {"=", "!="}, {"<", "<=", ">", ">="}, {"+", "-"}, {"*", "div", "mod"}}

func binary(operator string, left, right *expression) *expression {
	result, evaluate := numberType, (func(focus) any)(nil)
	switch operator {
	case "or":
		result, evaluate = booleanType, func(f focus) any { return left.boolean(f) || right.boolean(f) }
	case "and":
		result, evaluate = booleanType, func(f focus) any { return left.boolean(f) && right.boolean(f) }
	case "+":
		evaluate = func(f focus) any { return left.number(f) + right.number(f) }
	case "-":
		evaluate = func(f focus) any { return left.number(f) - right.number(f) }
	case "*":
		evaluate = func(f focus) any { return left.number(f) * right.number(f) }
	case "div":
		evaluate = func(f focus) any { return left.number(f) / right.number(f) }
	case "mod":
		evaluate = func(f focus) any { return math.Mod(left.number(f), right.number(f)) }
	default:
		result, evaluate = booleanType, comparison(operator, left, right)
	}
	return &expression{result: result, evaluate: evaluate}
}

// comparison follows section 3.4 of XPath 1.0: it holds if it holds for any pair of the operands' values.
func comparison(operator string, left, right *expression) func(focus) any {
	either := func(t valueType) bool { return left.result == t || right.result == t }
	isEquality := operator == "=" || operator == "!="
	switch {
	case either(booleanType) && (isEquality || either(nodeSetType)):
		return func(f focus) any {
			return compare(operator, f.toNumber(left.boolean(f)), f.toNumber(right.boolean(f)))
		}
	case isEquality && !either(numberType):
		return func(f focus) any { return anyPair(operator, left.texts(f), right.texts(f)) }
	}
	return func(f focus) any { return anyPair(operator, left.numbers(f), right.numbers(f)) }
}

// texts returns the string-value of each node, or the one string of a value that is no node-set.
func (e *expression) texts(f focus) []string {
	if e.result != nodeSetType {
		return []string{e.text(f)}
	}
	var texts []string
	for _, n := range e.nodes(f) {
		texts = append(texts, f.Text(n))
	}
	return texts
}

// numbers is texts for numbers.
func (e *expression) numbers(f focus) []float64 {
	if e.result != nodeSetType {
		return []float64{e.number(f)}
	}
	var numbers []float64
	for _, n := range e.nodes(f) {
		numbers = append(numbers, parseNumber(f.Text(n)))
	}
	return numbers
}

func anyPair[T string | float64](operator string, left, right []T) bool {
	return slices.ContainsFunc(left, func(a T) bool {
		return slices.ContainsFunc(right, func(b T) bool { return compare(operator, a, b) })
	})
}

func compare[T string | float64](operator string, a, b T) bool {
	switch operator {
	case "=":
		return a == b
	case "!=":
		return a != b
	case "<":
		return a < b
	case "<=":
		return a <= b
	case ">":
		return a > b
	}
	return a >= b
}
