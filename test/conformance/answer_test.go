package conformance

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/internal/testkit/suite"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/syntax"
	"github.com/fedquery/fedquery/sparql/results"
)

// answer is the result of a query of any form. Triples are rows of three terms.
type answer struct {
	vars    []string
	rows    [][]rdf.Term
	boolean bool
}

func answerOf(result *fedquery.Result) (got answer, err error) {
	got.vars = result.Vars()
	switch result.Form() {
	case fedquery.FormBoolean:
		got.boolean, err = result.Boolean()
	case fedquery.FormRows:
		for row, err := range result.Rows() {
			if err != nil {
				return got, err
			}
			got.rows = append(got.rows, row.Terms())
		}
	default:
		for triple, err := range result.Triples() {
			if err != nil {
				return got, err
			}
			got.rows = append(got.rows, []rdf.Term{triple.Subject, triple.Predicate, triple.Object})
		}
	}
	return got, err
}

func expectedAnswer(t *testing.T, path string, form fedquery.Form) (want answer) {
	if format, ok := results.FormatOfName(strings.TrimPrefix(filepath.Ext(path), ".")); ok {
		file, err := os.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		read, err := results.ReadAll(file, format)
		if err != nil {
			t.Fatal(err)
		}
		return answer{read.Vars, read.Rows, read.Boolean}
	}
	if form != fedquery.FormTriples {
		return resultSet(suite.Instances(t, path, suite.RS+"ResultSet")[0])
	}
	seen := map[rdf.Quad]bool{}
	for _, q := range suite.Quads(t, path, syntax.Options{}) {
		if !seen[q] {
			seen[q], want.rows = true, append(want.rows, []rdf.Term{q.Subject, q.Predicate, q.Object})
		}
	}
	return want
}

func resultSet(set suite.Node) (want answer) {
	want.boolean = set.Get(suite.RS+"boolean").Value() == "true"
	for _, name := range set.All(suite.RS + "resultVariable") {
		want.vars = append(want.vars, name.Value())
	}
	index := func(solution suite.Node) int {
		n, _ := strconv.Atoi(solution.Get(suite.RS + "index").Value())
		return n
	}
	solutions := set.All(suite.RS + "solution")
	slices.SortStableFunc(solutions, func(a, b suite.Node) int { return cmp.Compare(index(a), index(b)) })
	for _, solution := range solutions {
		row := make([]rdf.Term, len(want.vars))
		for _, binding := range solution.All(suite.RS + "binding") {
			row[slices.Index(want.vars, binding.Get(suite.RS+"variable").Value())] = binding.Get(suite.RS + "value").Term
		}
		want.rows = append(want.rows, row)
	}
	return want
}

// columns returns the rows with the given variables.
func (a answer) columns(vars []string) [][]rdf.Term {
	if len(vars) == 0 {
		return a.rows
	}
	rows := make([][]rdf.Term, len(a.rows))
	for i, row := range a.rows {
		rows[i] = make([]rdf.Term, len(vars))
		for j, name := range vars {
			if at := slices.Index(a.vars, name); at >= 0 {
				rows[i][j] = row[at]
			}
		}
	}
	return rows
}

// differs compares two answers term by term, up to the naming of blank nodes. The values of the variables in
// orderedBy must also come in the same order.
func (a answer) differs(want answer, orderedBy []string) error {
	vars := slices.Compact(slices.Sorted(slices.Values(slices.Concat(a.vars, want.vars))))
	if a.boolean != want.boolean || !suite.IsomorphicRows(a.columns(vars), want.columns(vars)) {
		return fmt.Errorf("%v\n got %v %v\nwant %v %v", vars, a.boolean, a.columns(vars), want.boolean, want.columns(vars))
	}
	same := func(a, b rdf.Term) bool { return a == b || a.IsBlank() && b.IsBlank() }
	if len(orderedBy) > 0 && !slices.EqualFunc(a.columns(orderedBy), want.columns(orderedBy), func(a, b []rdf.Term) bool {
		return slices.EqualFunc(a, b, same)
	}) {
		return fmt.Errorf("wrong order\n got %v\nwant %v", a.columns(orderedBy), want.columns(orderedBy))
	}
	return nil
}
