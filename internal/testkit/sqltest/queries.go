package sqltest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/rdf"
)

// queries makes queries over a generated world. Nodes are ?a, ?b and ?c, and a value has the name of its predicate.
type queries struct {
	dice
	view []rdf.Triple
	// vars are those that the query has used so far.
	vars []string
}

func (q *queries) use(name string) string {
	if !slices.Contains(q.vars, name) {
		q.vars = append(q.vars, name)
	}
	return name
}

func (q *queries) triple() string {
	subject := q.use(pick(q.dice, "?a", "?a", "?a", "?b"))
	known := pick(q.dice, q.view...)
	switch q.IntN(14) {
	case 0:
		return fmt.Sprintf("%s a %s .", subject, pick(q.dice, ":C0", ":C1", q.use("?class")))
	case 1, 2:
		return fmt.Sprintf("%s :link %s .", subject, q.use(pick(q.dice, "?b", "?b", "?c", "?a")))
	case 3:
		return fmt.Sprintf("%s %v %v .", subject, known.Predicate, known.Object)
	case 4:
		return fmt.Sprintf("%v %s %s .", known.Subject, pick(q.dice, known.Predicate.String(), q.use("?p")),
			q.use("?mixed"))
	case 5:
		return fmt.Sprintf("%s :%s %s .", subject, pick(q.dice, valueColumns...), q.use("?mixed"))
	case 6:
		return fmt.Sprintf("%s :mixed %s .", subject, q.use("?mixed"))
	case 7:
		path := pick(q.dice, ":link/:mixed", "^:link/:text", ":link/^:link", "^(:link/:link)", ":link/(:int|:dec)")
		return fmt.Sprintf("%s %s %s .", subject, path, q.use("?mixed"))
	}
	name := pick(q.dice, append([]string{"text", "int", "dec"}, valueColumns...)...)
	return fmt.Sprintf("%s :%s %s .", subject, name, q.use("?"+name))
}

func (q *queries) group(depth int) string {
	text := q.triple()
	for range q.IntN(3) {
		choice := q.IntN(11)
		switch {
		case choice < 2:
			text += " FILTER(" + q.condition(2) + ")"
		case choice < 4 || depth == 0:
			text += " " + q.triple()
		case choice == 4:
			text += " { " + q.group(depth-1) + " } UNION { " + q.group(depth-1) + " }"
		case choice == 5:
			value := q.value(q.variable())
			text += fmt.Sprintf(" BIND(%s AS %s)", value, q.use(fmt.Sprint("?v", len(q.vars))))
		case choice == 6 && q.oneIn(2):
			text += " { SELECT DISTINCT ?a { " + q.group(depth-1) + " } }"
		default:
			text += " " + pick(q.dice, "OPTIONAL", "OPTIONAL", "OPTIONAL", "MINUS", "FILTER EXISTS",
				"FILTER NOT EXISTS") +
				" { " + q.group(depth-1) + " }"
		}
	}
	return text
}

func (q *queries) variable() string { return pick(q.dice, q.vars...) }

// constant returns one that suits a variable, or sometimes any.
func (q *queries) constant(variable string) string {
	numbers := []string{"0", "1", "01", "2", "1.5", "1.50", "0.1", "-2.5", "1e0", "0.1e0", "10", "2.5e9",
		"99999999999999999999", `"NaN"^^xsd:double`}
	dates := []string{
		`"2020-01-01"^^xsd:date`, `"2020-01-01Z"^^xsd:date`, `"2020-01-01T00:00:00"^^xsd:dateTime`,
		`"2020-01-01T00:00:00.5Z"^^xsd:dateTime`,
		`"2020-01-01T00:30:00+01:00"^^xsd:dateTime`, `"soon"^^xsd:date`,
	}
	switch {
	case q.oneIn(6), len(variable) == 2:
		return pick(q.dice, pick(q.dice, q.view...).Object, pick(q.dice, q.view...).Subject).String()
	case variable == "?text", variable == "?mixed" && q.oneIn(2):
		return rdf.String(pick(q.dice, words...)).String() + pick(q.dice, "", "", "", "@en")
	case variable == "?date", variable == "?time":
		return pick(q.dice, dates...)
	case variable == "?bool":
		return pick(q.dice, "true", "false", `"1"^^xsd:boolean`)
	}
	return pick(q.dice, numbers...)
}

func (q *queries) value(v string) string {
	switch q.IntN(16) {
	case 0:
		return fmt.Sprintf("(%s %s %s)", v, pick(q.dice, "+", "-", "*", "/"),
			pick(q.dice, q.variable(), "2", "0.5", "2147483647"))
	case 1:
		return pick(q.dice, "STR", "STR", "LANG", "DATATYPE", "YEAR", "MONTH") + "(" + v + ")"
	case 2:
		return fmt.Sprintf("COALESCE(%s, %s)", v, pick(q.dice, q.variable(), q.constant(v)))
	case 3:
		return fmt.Sprintf("IF(%s, %s, %s)", q.condition(0), v, q.constant(v))
	}
	return v
}

func (q *queries) condition(depth int) string {
	v := q.variable()
	switch choice := q.IntN(14); {
	case choice == 0 && depth > 0:
		return "!(" + q.condition(depth-1) + ")"
	case choice <= 2 && depth > 0:
		return pick(q.dice, "", "!") + "(" + q.condition(depth-1) + pick(q.dice, " || ", " && ") +
			q.condition(depth-1) + ")"
	case choice == 3:
		return pick(q.dice, "BOUND", "!BOUND", "isIRI", "!isLiteral", "", "!") + "(" + v + ")"
	case choice == 4:
		return fmt.Sprintf("%s(%s, %v)", pick(q.dice, "CONTAINS", "STRSTARTS", "!STRENDS", "REGEX"),
			pick(q.dice, v, "STR("+v+")"),
			rdf.String(pick(q.dice, "a", "A", "_", "%", "a ", "1", "'", "^a", "")))
	case choice == 5:
		return fmt.Sprintf("%s %s (%s, %s)", v, pick(q.dice, "IN", "NOT IN"), q.constant(v), q.constant(v))
	case choice == 6:
		return fmt.Sprintf("%s(%s, %s)", pick(q.dice, "sameTerm", "!sameTerm"), v,
			pick(q.dice, q.variable(), q.constant(v)))
	}
	return fmt.Sprintf("%s %s %s", q.value(v), pick(q.dice, "=", "=", "!=", "<", "<=", ">", ">="),
		pick(q.dice, q.constant(v), q.constant(v), q.constant(v), q.variable()))
}

// query returns a query, and whether the order of its rows is fixed.
func (q *queries) query() (text string, ordered bool) {
	q.vars = nil
	where := "{ " + q.group(2) + " }"
	v := q.variable()
	switch q.IntN(7) {
	case 0:
		return fmt.Sprintf("SELECT DISTINCT %s %s", strings.Join(slices.Compact([]string{v, q.variable()}), " "),
			where), false
	case 1, 2:
		aggregate := pick(q.dice, "COUNT(%s)", "COUNT(DISTINCT %s)", "COUNT(DISTINCT COALESCE(%s, 1))", "SUM(%s)", "SUM(%s)", "MIN(%s)", "MAX(%s)",
			"AVG(%s)")
		text = fmt.Sprintf("(COUNT(*) AS ?n) ("+aggregate+" AS ?result) %s", q.value(q.variable()), where)
		if q.oneIn(3) {
			return "SELECT " + text, false
		}
		return fmt.Sprintf("SELECT %s %s GROUP BY %[1]s %[3]s", v, text, pick(q.dice, "", "", "HAVING(COUNT(*) > 1)")),
			false
	case 3:
		// Terms with one value, such as 1 and 1.0, tie. Only in these variables can two such terms meet.
		if v != "?mixed" && !strings.HasPrefix(v, "?v") && v != "?time" {
			return fmt.Sprintf("SELECT %s %s %s ORDER BY %s(%[2]s) %[5]s", pick(q.dice, "", "DISTINCT"), v, where,
				pick(q.dice, "ASC", "DESC"), pick(q.dice, "", "LIMIT 3", "LIMIT 4 OFFSET 2", "OFFSET 3")), true
		}
	}
	return "SELECT * " + where, false
}
