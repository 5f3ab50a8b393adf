package sqltest

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/internal/standin"
	"github.com/fedquery/fedquery/internal/tuning"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
)

type collector struct{ rows [][]rdf.Term }

func (c *collector) Row(terms []rdf.Term) error {
	c.rows = append(c.rows, slices.Clone(terms))
	return nil
}

func (*collector) EndResponse() error { return nil }

// Evaluate returns a member's rows for a request.
func Evaluate(ctx context.Context, member members.Evaluator, request members.Request) ([][]rdf.Term, error) {
	var c collector
	err := member.Evaluate(ctx, request, &c)
	return c.rows, err
}

// Parse parses a query with [Prefixes].
func Parse(t testing.TB, text string) *algebra.Query {
	t.Helper()
	query, err := sparql.Parse(Prefixes+text, sparql.Options{})
	if err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return query
}

// Member answers patterns over tables, and can give its whole view.
type Member interface {
	members.Evaluator
	members.Explainer
	Dump(ctx context.Context, add func(rdf.Quad) error) error
}

// comparison checks a member's answers against those over its dump.
type comparison struct {
	member Member
	engine *fedquery.Engine
	view   *graph.Dataset
	// alsoWithoutPushdown has the engine ask each query once more, one triple pattern at a time.
	alsoWithoutPushdown bool
}

func newComparison(t *testing.T, member Member) *comparison {
	t.Helper()
	engine, err := fedquery.Open(fedquery.Options{Custom: map[string]members.Member{Service: member}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = engine.Close() })
	return &comparison{member: member, engine: engine, view: &graph.Dataset{Default: graph.Of(View(t, member)...)}}
}

// check puts a query to the engine and, if the member takes all of it, to the member. If ordered is set, the rows
// must come in the same order. It returns the right rows, and whether the member took the query.
func (c *comparison) check(t *testing.T, text string, ordered bool) (want [][]rdf.Term, whole bool) {
	t.Helper()
	query := Parse(t, text)
	vars, want, err := standin.Evaluate(t.Context(), query, c.view)
	if err != nil {
		t.Fatalf("%s\nfails over the dump: %v", text, err)
	}
	request := members.Request{Pattern: query.Pattern, Vars: vars}
	if whole = c.member.Accepts(query.Pattern); whole {
		got, err := Evaluate(t.Context(), c.member, request)
		if difference := differenceOf(got, want, ordered); err != nil || difference != "" {
			statement, _ := c.member.Explain(t.Context(), request)
			t.Errorf("%s\nat the member: error %v\n%s\n%.6000s", text, err, difference, statement)
			return want, whole
		}
	}
	got, err := Ask(t.Context(), c.engine, Prefixes+text, vars)
	if difference := differenceOf(got, want, ordered); err != nil || difference != "" {
		t.Errorf("%s\nthrough the engine: error %v\n%s", text, err, difference)
	}
	if c.alsoWithoutPushdown {
		got, err := Ask(tuning.With(t.Context(), tuning.Knobs{NoPushdown: true}), c.engine, Prefixes+text, vars)
		if difference := differenceOf(got, want, ordered); err != nil || difference != "" {
			t.Errorf("%s\nwithout pushdown: error %v\n%s", text, err, difference)
		}
	}
	return want, whole
}

// Ask returns an engine's rows for a query, with the variables in the given order.
func Ask(ctx context.Context, engine *fedquery.Engine, text string, vars []string) (rows [][]rdf.Term, err error) {
	result, err := engine.Query(ctx, text)
	if err != nil {
		return nil, err
	}
	for row, err := range result.Rows() {
		if err != nil {
			return rows, err
		}
		terms := make([]rdf.Term, len(vars))
		for i, name := range vars {
			terms[i] = row.Get(name)
		}
		rows = append(rows, terms)
	}
	return rows, nil
}

// Lines writes each row as a line.
func Lines(rows [][]rdf.Term) []string {
	lines := make([]string, len(rows))
	for i, row := range rows {
		lines[i] = strings.ReplaceAll(strings.Trim(fmt.Sprint(row), "[]"), rdf.XSDNamespace, "")
	}
	return lines
}

// differenceOf returns "" for equal rows.
func differenceOf(got, want [][]rdf.Term, ordered bool) string {
	gotLines, wantLines := Lines(got), Lines(want)
	surplus := map[string]int{}
	for _, line := range gotLines {
		surplus[line]++
	}
	for _, line := range wantLines {
		surplus[line]--
	}
	var differences []string
	for line, count := range surplus {
		if count != 0 && len(differences) < 8 {
			differences = append(differences, fmt.Sprintf("%+d %s", count, line))
		}
	}
	if len(differences) == 0 && ordered && !slices.Equal(gotLines, wantLines) {
		return fmt.Sprintf("the order is\n%q\nwant\n%q", gotLines, wantLines)
	}
	return strings.Join(differences, "\n")
}
