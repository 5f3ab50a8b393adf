package expr

import (
	"maps"
	"math"
	"strings"
	"sync"

	"github.com/fedquery/fedquery/rdf"
)

const (
	fnNamespace   = "http://www.w3.org/2005/xpath-functions#"
	mathNamespace = "http://www.w3.org/2005/xpath-functions/math#"
	anyNumber     = math.MaxInt
)

// function is an operator or function that takes from least to most arguments.
type function struct {
	least, most int
	compile     func(call) evaluator
}

// table holds functions by sign, keyword or IRI.
type table map[string]function

func keyword(name string) bool { return !strings.Contains(name, ":") }

// The table's functions compile their arguments through the table, so an initialiser here would be a cycle.
var (
	allFunctions table
	fillTable    sync.Once
)

func functions() table {
	fillTable.Do(func() {
		all := table{"IF": {3, 3, compileIf}, "COALESCE": {0, anyNumber, compileCoalesce}, "BOUND": {1, 1, compileBound}}
		for _, group := range []table{
			termFunctions(), stringFunctions(), numberFunctions(), timeFunctions(), castFunctions(), compositeFunctions(),
		} {
			maps.Copy(all, group)
		}
		for local, name := range map[string]string{
			"abs": "ABS", "ceiling": "CEIL", "floor": "FLOOR", "round": "ROUND",
			"string-length": "STRLEN", "substring": "SUBSTR", "upper-case": "UCASE", "lower-case": "LCASE",
			"starts-with": "STRSTARTS", "ends-with": "STRENDS", "contains": "CONTAINS",
			"substring-before": "STRBEFORE", "substring-after": "STRAFTER", "encode-for-uri": "ENCODE_FOR_URI",
			"matches": "REGEX", "replace": "REPLACE", "string": "STR",
			"year-from-dateTime": "YEAR", "month-from-dateTime": "MONTH", "day-from-dateTime": "DAY",
			"hours-from-dateTime": "HOURS", "minutes-from-dateTime": "MINUTES", "seconds-from-dateTime": "SECONDS",
			"year-from-date": "YEAR", "month-from-date": "MONTH", "day-from-date": "DAY",
			"hours-from-time": "HOURS", "minutes-from-time": "MINUTES", "seconds-from-time": "SECONDS",
			"timezone-from-dateTime": "TIMEZONE", "timezone-from-date": "TIMEZONE", "timezone-from-time": "TIMEZONE",
			"adjust-dateTime-to-timezone": "ADJUST", "adjust-date-to-timezone": "ADJUST", "adjust-time-to-timezone": "ADJUST",
		} {
			all[fnNamespace+local] = all[name]
		}
		allFunctions = all
	})
	return allFunctions
}

func nullary(f func() value) function {
	return function{0, 0, func(call) evaluator { return func([]rdf.Term) value { return f() } }}
}

// unary, binary and ternary make functions that fail when an argument does.
func unary(f func(a value) value) function {
	return ternary(1, 1, func(_ call, a, _, _ value) value { return f(a) })
}

func binary(f func(a, b value) value) function {
	return ternary(2, 2, func(_ call, a, b, _ value) value { return f(a, b) })
}

// ternary passes the zero value for an argument that is left out.
func ternary(least, most int, f func(site call, a, b, c value) value) function {
	return function{least, most, func(site call) evaluator {
		args := site.evaluators()
		return func(row []rdf.Term) value {
			var values [3]value
			held, ok := 0, true
			for i := 0; i < len(args) && ok; i++ {
				var bytes int
				values[i] = args[i](row)
				bytes, ok = site.reserve(values[i].term)
				held, ok = held+bytes, ok && !values[i].isError()
			}
			site.release(held)
			if !ok {
				return value{}
			}
			result := f(site, values[0], values[1], values[2])
			if result.isError() {
				return site.refused(values[:len(args)]...)
			}
			return result
		}
	}}
}

// variadic makes a function of terms, which gets the zero Term for an argument that fails.
func variadic(least, most int, f func(args []rdf.Term) (rdf.Term, error)) function {
	return function{least, most, func(site call) evaluator {
		args := site.evaluators()
		return func(row []rdf.Term) value {
			terms, size, held := make([]rdf.Term, len(args)), 0, 0
			defer func() { site.release(held) }()
			for i, arg := range args {
				terms[i] = arg(row).asTerm()
				size += TextBytes(terms[i])
				if size > maxText {
					return site.failed(errTextTooLong)
				}
				bytes, ok := site.reserve(terms[i])
				if !ok {
					return value{}
				}
				held += bytes
			}
			return site.built(f(terms))
		}
	}}
}

// built checks the result of a function that can return more text than it was given.
func (c *compiler) built(t rdf.Term, err error) value {
	if err == nil && len(t.Value()) > maxText {
		err = errTextTooLong
	}
	if err != nil {
		return c.failed(err)
	}
	return value{term: t}
}
