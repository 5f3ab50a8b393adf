package sparql

import (
	"context"
	"regexp"
	"slices"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// Virtuoso has an order of its own: strings before IRIs before numbers, booleans among the numbers, and times with a
// zone apart from those without. This file asks for the first rows in a way that is right at any store.
//
// Each sort variable becomes two conditions: the rank of its type, and a number or text to sort by within that type.
// A term that has no such form is irregular, and is sorted to the front in either direction. So a reply with k regular
// rows holds the first k: a row that was left out sorts after each of those by a term that is regular.
//
// That order takes a store several times as long as its own, which is right among numbers. So where a pattern is cheap
// to match twice, the request is for the first numbers in the store's order, and for the first of the other terms.

// topK is a request for the first rows in the order of some variables.
type topK struct {
	input algebra.Op
	keys  []algebra.OrderKey
	limit int64
}

// asTopK returns nil unless the pattern is such a request, over a portable pattern.
func asTopK(pattern algebra.Op) *topK {
	slice, ok := pattern.(*algebra.Slice)
	if !ok || slice.Offset > 0 || slice.Limit == algebra.NoLimit || slice.Limit > usualCap {
		return nil
	}
	sorted := slice.Input
	if project, ok := sorted.(*algebra.Project); ok {
		sorted = project.Input
	}
	order, ok := sorted.(*algebra.OrderBy)
	if !ok || !isPortable(order.Input) {
		return nil
	}
	possible := algebra.Possible(order.Input)
	if slices.ContainsFunc(order.Keys, func(key algebra.OrderKey) bool { return !possible.Has(variableOf(key.Expr)) }) {
		return nil
	}
	return &topK{input: order.Input, keys: order.Keys, limit: slice.Limit}
}

// evaluateTopK sends out some solutions of the input, among them the first ones.
func (m *Member) evaluateTopK(ctx context.Context, top *topK, request members.Request, out members.Sink) error {
	whole := request
	whole.Pattern = top.input
	// The keys are compared here, so that a short reply means that the input has no more rows. Only IRIs are sure to
	// come back as they were given.
	if slices.ContainsFunc(request.Keys, func(key []rdf.Term) bool { return !allIRIs(key) }) {
		return m.evaluateExactly(ctx, whole, m.sinkFor(ctx, out))
	}
	columns := algebra.Vars(request.Vars)
	for _, key := range top.keys {
		columns = columns.With(variableOf(key.Expr))
	}
	// Each row that turns out irregular stands in the way of a regular one, and more of its kind may follow.
	const growth = 8
	for limit := top.limit; limit <= usualCap; {
		var reply heldRows
		first := members.Request{Pattern: top.portable(limit, columns), Vars: columns, Dataset: request.Dataset}
		if err := m.evaluateExactly(ctx, first, m.sinkFor(ctx, &reply)); err != nil {
			return err
		}
		irregular := top.countIrregular(reply.rows, columns)
		if limit-irregular >= top.limit || int64(len(reply.rows)) < limit {
			return reply.replay(request, out)
		}
		limit = top.limit + growth*irregular
	}
	return m.evaluateExactly(ctx, whole, m.sinkFor(ctx, out))
}

func allIRIs(terms []rdf.Term) bool {
	return !slices.ContainsFunc(terms, func(t rdf.Term) bool { return !t.IsIRI() })
}

// portable returns the pattern to send. Each of its one or two branches gives up to limit rows.
func (t *topK) portable(limit int64, columns []string) algebra.Op {
	first := func(sorted algebra.Op) algebra.Op {
		return &algebra.Slice{Input: &algebra.Project{Input: sorted, Vars: columns}, Limit: limit}
	}
	// With more triple patterns, to match them again costs more than the quicker sort saves.
	const fewPatterns = 3
	v := t.keys[0].Expr
	bgp, ok := t.input.(*algebra.BGP)
	if !ok || len(bgp.Patterns) > fewPatterns || len(t.keys) > 1 || resourceVars(bgp).Has(variableOf(v)) || 2*limit > usualCap {
		return first(t.spelledOut(t.input))
	}
	isOther := algebra.Apply("||", algebra.Apply("!", algebra.Apply("ISNUMERIC", v)),
		algebra.Apply("&&", isBit(v), hasType(v, "boolean")))
	numbers := &algebra.OrderBy{Input: algebra.FilterOf(bgp, algebra.Apply("!", isOther)), Keys: t.keys}
	return algebra.UnionOf(first(numbers), first(t.spelledOut(algebra.FilterOf(bgp, isOther))))
}

// spelledOut sorts a pattern by the rank and the sort value of each key.
func (t *topK) spelledOut(input algebra.Op) *algebra.OrderBy {
	order := &algebra.OrderBy{Input: subquery(input)}
	certain, resources := algebra.Certain(input), resourceVars(input)
	for _, key := range t.keys {
		v := key.Expr
		rank, value := rankOf(v, key.Descending), sortValueOf(v)
		if resources.Has(variableOf(v)) {
			rank, value = cases(algebra.Apply("ISBLANK", v), integer(1), integer(2)), algebra.Apply("STR", v)
		} else if !certain.Has(variableOf(v)) {
			rank = cases(isBound(v), rank, integer(0))
			value = cases(isBound(v), value, integer(0))
		}
		order.Keys = append(order.Keys,
			algebra.OrderKey{Expr: rank, Descending: key.Descending},
			algebra.OrderKey{Expr: value, Descending: key.Descending})
	}
	return order
}

// plainMoment matches the dates and times whose text, without the Z, sorts as their values do.
var plainMoment = regexp.MustCompile(`^[0-9]{4}-[0-9]{2}-[0-9]{2}(T[0-9:.]+)?Z?$`)

// rankOf numbers the types of a bound variable in the engine's order. The cheap tests come first.
func rankOf(v algebra.Expr, descending bool) algebra.Expr {
	irregular := integer(-1)
	if descending {
		irregular = integer(9)
	}
	isPlain := algebra.Apply("REGEX", algebra.Apply("STR", v), str(plainMoment.String()))
	return cases(
		algebra.Apply("ISNUMERIC", v), cases(isBit(v), cases(hasType(v, "boolean"), irregular, integer(3)), integer(3)),
		algebra.Apply("ISBLANK", v), integer(1),
		algebra.Apply("ISIRI", v), integer(2),
		algebra.Apply("!", algebra.Apply("ISLITERAL", v)), irregular,
		algebra.Apply("!=", algebra.Apply("LANG", v), str("")), integer(6),
		hasType(v, "string"), integer(5),
		hasType(v, "date", "dateTime"), cases(isPlain, integer(4), irregular),
		irregular,
	)
}

// isBit holds for all booleans at Virtuoso, to which they are the numbers 0 and 1. It is quicker than a test of the type.
func isBit(v algebra.Expr) algebra.Expr {
	return algebra.Apply("||", algebra.Apply("=", v, integer(0)), algebra.Apply("=", v, integer(1)))
}

// sortValueOf returns what orders the regular terms of one rank.
func sortValueOf(v algebra.Expr) algebra.Expr {
	text, tag := algebra.Apply("STR", v), algebra.Apply("LANG", v)
	return cases(
		algebra.Apply("ISNUMERIC", v), v,
		algebra.Apply("!", algebra.Apply("ISLITERAL", v)), text,
		algebra.Apply("!=", tag, str("")), algebra.Apply("CONCAT", text, str("\x01"), algebra.Apply("LCASE", tag)),
		hasType(v, "date", "dateTime"), algebra.Apply("REPLACE", text, str("Z"), str("")),
		text,
	)
}

// countIrregular returns the number of rows with a sort term that is not regular.
func (t *topK) countIrregular(rows [][]rdf.Term, columns []string) (count int64) {
	for _, row := range rows {
		if slices.ContainsFunc(t.keys, func(key algebra.OrderKey) bool {
			return !isRegular(row[slices.Index(columns, variableOf(key.Expr))])
		}) {
			count++
		}
	}
	return count
}

// isRegular reports whether every store gives a term its right place under rankOf and sortValueOf.
func isRegular(t rdf.Term) bool {
	switch datatype := t.Datatype(); {
	case !t.IsLiteral():
		return !t.IsTriple()
	case datatype == rdf.XSDString, t.Language() != "":
		return true
	case datatype == xsdDate, datatype == xsdDateTime:
		return plainMoment.MatchString(t.Value())
	}
	return isFinite(numberOf(t))
}
