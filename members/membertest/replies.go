package membertest

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"testing"

	"github.com/fedquery/fedquery/internal/standin"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/expr"
)

// verify compares the reply to an offered pattern with the view. It first repairs an inexact one, as the engine would.
func (s *suite) verify(t *testing.T, request members.Request, got [][]rdf.Term, support members.Support) error {
	env := expr.Env{Slot: func(name string) int { return slices.Index(request.Vars, name) }}
	if slice, ok := request.Pattern.(*algebra.Slice); ok {
		request.Pattern = slice.Input
		return s.verifySlice(slice, got, s.solutions(t, request), env, support)
	}
	want := s.solutions(t, request)
	switch top := request.Pattern.(type) {
	case *algebra.Filter:
		if support == members.Inexact {
			passes := expr.CompileCondition(top.Condition, env)
			got = slices.DeleteFunc(got, func(row []rdf.Term) bool { return !passes(row) })
		}
	case *algebra.Distinct:
		if support == members.Inexact {
			got = withoutDuplicates(got)
		}
	case *algebra.Group:
		if support == members.Inexact {
			if slices.ContainsFunc(top.Aggregates, isUnmergeable) {
				return errors.New("only COUNT, SUM, MIN and MAX without DISTINCT can be inexact")
			}
			got = mergeGroups(top, got, env)
		}
		for _, aggregate := range top.Aggregates {
			s.roundNumbers(slices.Concat(got, want), aggregate, env.Slot(aggregate.Var))
		}
	}
	return s.difference(got, want, 0)
}

// solutions answers a request over the view.
func (s *suite) solutions(t *testing.T, request members.Request) [][]rdf.Term {
	t.Helper()
	query := selecting(request.Pattern, request.Vars)
	vars, all, err := standin.Evaluate(t.Context(), query, &graph.Dataset{Default: s.graph})
	if err != nil {
		t.Fatalf("over the view, %s\nfails: %v", describe(request.Pattern), err)
	}
	columns := func(row []rdf.Term, names []string) []rdf.Term {
		terms := make([]rdf.Term, len(names))
		for i, name := range names {
			terms[i] = row[slices.Index(vars, name)]
		}
		return terms
	}
	var rows [][]rdf.Term
	for _, row := range all {
		if len(request.KeyVars) == 0 || hasRow(request.Keys, columns(row, request.KeyVars)) {
			rows = append(rows, columns(row, request.Vars))
		}
	}
	return rows
}

func withoutDuplicates(rows [][]rdf.Term) (kept [][]rdf.Term) {
	for _, row := range rows {
		if !hasRow(kept, row) {
			kept = append(kept, row)
		}
	}
	return kept
}

func isUnmergeable(a algebra.Aggregate) bool { return a.Distinct || a.Name == "AVG" }

// mergeGroups turns partial aggregates into whole ones. Counts are added up.
func mergeGroups(group *algebra.Group, partial [][]rdf.Term, env expr.Env) (merged [][]rdf.Term) {
	keyOf := func(row []rdf.Term) (key []rdf.Term) {
		for _, name := range group.Keys {
			key = append(key, row[env.Slot(name)])
		}
		return key
	}
	var keys [][]rdf.Term
	if len(group.Keys) == 0 {
		keys = append(keys, nil)
	}
	for _, row := range partial {
		keys = append(keys, keyOf(row))
	}
	for _, key := range withoutDuplicates(keys) {
		whole := make([]rdf.Term, len(group.Keys)+len(group.Aggregates))
		for i, name := range group.Keys {
			whole[env.Slot(name)] = key[i]
		}
		for _, aggregate := range group.Aggregates {
			merge := algebra.Aggregate{Name: aggregate.Name, Args: []algebra.Expr{algebra.Var(aggregate.Var)}}
			if merge.Name == "COUNT" {
				merge.Name = "SUM"
			}
			accumulator := expr.CompileAggregate(merge, env)()
			for _, row := range partial {
				if slices.Equal(keyOf(row), key) {
					accumulator.Add(row)
				}
			}
			whole[env.Slot(aggregate.Var)] = accumulator.Result()
		}
		merged = append(merged, whole)
	}
	return merged
}

// roundNumbers hides the last digits of a floating sum, which depend on how its terms were grouped. It also hides
// the spelling of a sum or an average from a member that rewrites literals.
func (s *suite) roundNumbers(rows [][]rdf.Term, aggregate algebra.Aggregate, column int) {
	if aggregate.Name != "SUM" && aggregate.Name != "AVG" {
		return
	}
	for _, row := range rows {
		datatype := row[column].Datatype()
		number, err := strconv.ParseFloat(row[column].Value(), 64)
		mayBeRespelled := datatype != rdf.XSDInteger && s.Member.Traits().RewritesLiterals
		if err == nil && (datatype == rdf.XSDDouble || mayBeRespelled) {
			row[column] = rdf.Literal(strconv.FormatFloat(number, 'g', 12, 64), datatype)
		}
	}
}

// verifySlice allows any of the input's solutions or, over an OrderBy, any choice among those that tie.
func (s *suite) verifySlice(
	slice *algebra.Slice, got, input [][]rdf.Term, env expr.Env, support members.Support,
) error {
	gotBag, _ := bagOf(got)
	inputBag, _ := bagOf(input)
	size := min(int(slice.Limit), max(len(input)-int(slice.Offset), 0))
	switch extra := surplus(gotBag, inputBag); {
	case support == members.Inexact && slice.Offset > 0:
		return errors.New("a slice with an offset cannot be inexact")
	case extra != "":
		return fmt.Errorf("these rows are not among the solutions:\n%s", extra)
	case len(got) < size || len(got) > size && support == members.Exact:
		return fmt.Errorf("got %d rows, want %d", len(got), size)
	}
	for op := range algebra.All(slice) {
		if order, ok := op.(*algebra.OrderBy); ok {
			compare := rowOrder(order.Keys, input, env)
			slices.SortFunc(got, compare)
			slices.SortFunc(input, compare)
			for i := range size {
				if compare(got[i], input[i]) != 0 {
					return fmt.Errorf("in place %d it has %v, want %v", i+1, got[i], input[i])
				}
			}
		}
	}
	return nil
}

// rowOrder compares rows as ORDER BY does, up to the first key with blank nodes, whose order is open.
func rowOrder(keys []algebra.OrderKey, input [][]rdf.Term, env expr.Env) func(a, b []rdf.Term) int {
	var columns []int
	for _, key := range keys {
		column := env.Slot(algebra.ExprVars(key.Expr)[0])
		if slices.ContainsFunc(input, func(row []rdf.Term) bool { return hasBlank(row[column]) }) {
			break
		}
		columns = append(columns, column)
	}
	return func(a, b []rdf.Term) int {
		for i, column := range columns {
			order := expr.CompareKeys(new(expr.KeyOf(a[column])), new(expr.KeyOf(b[column])))
			if keys[i].Descending {
				order = -order
			}
			if order != 0 {
				return order
			}
		}
		return 0
	}
}
