package sparql

import (
	"cmp"
	"errors"
	"hash/maphash"
	"math"
	"strconv"
	"strings"

	"github.com/fedquery/fedquery/internal/spool"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// Virtuoso writes a double or a float with six digits, so 1234567.5 arrives as 1.23457e+06. Its STR() has sixteen,
// and the difference between the number and that text gives the rest. A member asks for both once it has met such a
// number, and repeats the request in which it met the first.

// errRounded ends the reading of a reply that may have rounded a number.
var errRounded = errors.New("the reply may have rounded a number")

func isFloating(t rdf.Term) bool {
	datatype := t.Datatype()
	return (datatype == rdf.XSDDouble || datatype == xsdFloat) && isFinite(numberOf(t))
}

// digitColumn is a further column of a query, which holds the digits of the number in another.
type digitColumn struct {
	name string
	of   int
}

// withDigits adds a digit column for each of a SELECT's columns that may hold a number.
func withDigits(query *algebra.Query, columns []string) (*algebra.Query, []digitColumn) {
	var added []digitColumn
	var add func(op algebra.Op) algebra.Op
	add = func(op algebra.Op) algebra.Op {
		project, ok := op.(*algebra.Project)
		if !ok {
			return algebra.Rebuild(op, add, nil) // LIMIT or DISTINCT
		}
		input, vars := project.Input, algebra.Vars(project.Vars)
		order, isSorted := input.(*algebra.OrderBy)
		if isSorted {
			input = order.Input
		}
		input = subquery(input)
		names, candidates := namesBeside(project, columns...), vars.Only(algebra.Possible(input)).Without(resourceVars(input))
		for i, name := range columns {
			if candidates.Has(name) {
				column := digitColumn{name: names.fresh("digits"), of: i}
				input = &algebra.Extend{Input: input, Var: column.name, Expr: digitsOf(algebra.Var(name))}
				added, vars = append(added, column), vars.With(column.name)
			}
		}
		if isSorted {
			input = &algebra.OrderBy{Input: input, Keys: order.Keys}
		}
		return &algebra.Project{Input: input, Vars: vars}
	}
	pattern := add(query.Pattern)
	return &algebra.Query{Pattern: pattern, Dataset: query.Dataset}, added
}

func digitsOf(v algebra.Expr) algebra.Expr {
	text := algebra.Apply("STR", v)
	rest := algebra.Apply("STR", algebra.Apply("-", v, cast(text, rdf.XSDDouble)))
	// The text of the largest doubles is rounded up, to one that cannot be read back.
	canBeRead := algebra.Apply("<", algebra.Apply("ABS", v), constant(rdf.Literal("1e308", rdf.XSDDouble)))
	return cases(
		storedAs(v, storedDouble), cases(canBeRead, algebra.Apply("CONCAT", text, str(" "), rest), text),
		storedAs(v, storedFloat), text,
		str(""),
	)
}

// restored returns a number with the digits that digitsOf gave for it. One that lost none keeps its spelling.
func restored(rounded rdf.Term, digits string) (rdf.Term, bool) {
	text, rest, _ := strings.Cut(digits, " ")
	value, err := strconv.ParseFloat(text, 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return rounded, false
	}
	difference, _ := strconv.ParseFloat(rest, 64) // It is 0 if there is none.
	value = max(-math.MaxFloat64, min(value+difference, math.MaxFloat64))
	bits := 64
	if rounded.Datatype() == xsdFloat {
		bits, value = 32, float64(float32(value))
	}
	if written, err := strconv.ParseFloat(rounded.Value(), bits); err == nil && written == value {
		return rounded, true
	}
	format := byte('f')
	if size := math.Abs(value); size < 1e-4 || size >= 1e15 {
		format = 'e'
	}
	return rdf.Literal(strconv.FormatFloat(value, format, -1, bits), rounded.Datatype()), true
}

// sentRows lets a repeated request pass over the rows that its first reply gave, in whatever order they come.
type sentRows struct {
	seed   maphash.Seed
	hashes spool.Array[uint64]
	// awaited counts the rows that the present reply has yet to repeat.
	awaited map[uint64]int
}

func (s *sentRows) hash(row []rdf.Term) (sum uint64) {
	const prime = 1099511628211
	for _, term := range row {
		sum = sum*prime + maphash.String(s.seed, term.Value())
		if term.IsLiteral() {
			sum += maphash.String(s.seed, cmp.Or(term.Language(), term.Datatype()))
		}
	}
	return sum
}

func (s *sentRows) add(row []rdf.Term) { s.hashes.Append(s.hash(row)) }

// startOver prepares for another reply to the same request.
func (s *sentRows) startOver() {
	s.awaited = make(map[uint64]int, len(s.hashes.Items))
	for _, hash := range s.hashes.Items {
		s.awaited[hash]++
	}
}

// isRepeat reports whether a row stands for one that has gone out.
func (s *sentRows) isRepeat(row []rdf.Term) bool {
	if len(s.awaited) == 0 {
		return false
	}
	hash := s.hash(row)
	count := s.awaited[hash]
	if count > 1 {
		s.awaited[hash]--
	} else {
		delete(s.awaited, hash)
	}
	return count > 0
}
