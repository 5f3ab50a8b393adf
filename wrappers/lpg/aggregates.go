package lpg

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/expr"
)

// aggregateColumns says where a branch's records have their aggregates.
type aggregateColumns struct {
	// count is the number of matches that a record stands for.
	count int
	// plain has, for each of the group's aggregates, the one that Cypher makes of plain values, or noColumn.
	plain []int
}

func (b *branch) addAggregates() {
	b.aggregates.count = b.column("count(*)")
	for _, a := range b.pattern.group.Aggregates {
		b.aggregates.plain = append(b.aggregates.plain, b.aggregateColumn(a))
	}
}

func (b *branch) aggregateColumn(a algebra.Aggregate) int {
	if a.Name == "COUNT" {
		return noColumn
	}
	slot := b.pattern.index(variableOf(a.Args[0]))
	if properties := b.properties[slot]; len(properties) == 0 || !properties[0].merged {
		return noColumn
	}
	value := plainValue + strconv.Itoa(slot)
	if a.Name == "SUM" {
		return b.column(exactSum(value))
	}
	return b.column(strings.ToLower(a.Name) + "(" + value + ")")
}

// Cypher's sum overflows on integers, and rounds floats at each step. So each number is written with five digits in
// base 2^31, two before the point and three after it, and each digit is summed by itself. That loses nothing.
const digitBits, wholeDigits, fractionDigits = 31, 2, 3

// ifSummable returns class for a number that those digits can hold, and otherwise null.
func ifSummable(value, class string) string {
	return fmt.Sprintf("CASE WHEN -(2^63) <= %s <= 2^63 THEN CASE WHEN %[1]s %% 1 * 2^%d %% 1 = 0 THEN %s END END",
		value, fractionDigits*digitBits, class)
}

// exactSum returns a list: a zero that is a float if any of the numbers is, and the sums of the digits.
func exactSum(value string) string {
	const base = int64(1) << digitBits
	digits := []string{fmt.Sprintf("%s / %d", value, base), fmt.Sprintf("%s %% %d", value, base)}
	for place := 1; place <= fractionDigits; place++ {
		digits = append(digits, fmt.Sprintf("%s %% 1 * 2^%d %% %d", value, place*digitBits, base))
	}
	return "[sum(" + value + " * 0), sum(toInteger(" + strings.Join(digits, ")), sum(toInteger(") + "))]"
}

// sumOf reads what exactSum gives.
func sumOf(column any) (rdf.Term, error) {
	sums, ok := column.([]any)
	if !ok || len(sums) != 1+wholeDigits+fractionDigits {
		return rdf.Term{}, errRecord
	}
	total := new(big.Int)
	for _, sum := range sums[1:] {
		digit, ok := sum.(int64)
		if !ok {
			return rdf.Term{}, errRecord
		}
		total.Lsh(total, digitBits).Add(total, big.NewInt(digit))
	}
	if _, isFloat := sums[0].(float64); !isFloat {
		return rdf.Literal(total.Rsh(total, fractionDigits*digitBits).String(), rdf.XSDInteger), nil
	}
	nearest, _ := new(big.Float).SetMantExp(new(big.Float).SetInt(total), -fractionDigits*digitBits).Float64()
	return literalOf(nearest)
}

// aggregator gives each solution of a record the aggregates of the matches that the record stands for.
type aggregator struct {
	pattern *pattern
	// aggregates has, for each column of the answer, the index of its aggregate or -1.
	aggregates []int
	// times is the sum of count copies of a term. It is an error for any term but a number, as SUM is.
	times func(termAndCount []rdf.Term) rdf.Term
}

func newAggregator(p *pattern, vars []string) *aggregator {
	operands := []string{"term", "count"}
	product := algebra.Apply("*", algebra.Apply("+", algebra.Var(operands[0])), algebra.Var(operands[1]))
	env := expr.Env{Slot: func(name string) int { return slices.Index(operands, name) }}
	g := &aggregator{pattern: p, times: expr.Compile(product, env)}
	for _, name := range vars {
		i := slices.IndexFunc(p.group.Aggregates, func(a algebra.Aggregate) bool { return a.Var == name })
		g.aggregates = append(g.aggregates, i)
	}
	return g
}

func (g *aggregator) fill(out []rdf.Term, columns aggregateColumns, record []any, row []rdf.Term) error {
	count, err := literalOf(record[columns.count])
	for column, i := range g.aggregates {
		if i < 0 || err != nil {
			continue
		}
		a := &g.pattern.group.Aggregates[i]
		if a.Name == "COUNT" {
			out[column] = count
			continue
		}
		// The argument is bound if all the matches have that one term, and unbound if Cypher has aggregated it.
		term := row[g.pattern.index(variableOf(a.Args[0]))]
		switch {
		case term.IsZero() && a.Name == "SUM":
			out[column], err = sumOf(record[columns.plain[i]])
		case term.IsZero():
			out[column], err = literalOf(record[columns.plain[i]])
		case a.Name == "SUM":
			out[column] = g.times([]rdf.Term{term, count})
		default:
			out[column] = term
		}
	}
	return err
}
