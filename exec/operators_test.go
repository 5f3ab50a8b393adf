package exec

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
	"github.com/fedquery/fedquery/sparql/algebra"
)

func graphOf(triples ...string) *graph.Graph {
	var builder graph.Builder
	for _, text := range triples {
		terms := parseRow(text)
		builder.Add(rdf.Triple{Subject: terms[0], Predicate: terms[1], Object: terms[2]})
	}
	return builder.Graph()
}

func TestOperatorsOnFewRows(t *testing.T) {
	input := table("a b", `2 "x"`, `1 -`, `2 "x"`, `1.0 "y"`)
	failing := request(table("a"), func(_ context.Context, _ members.Request, out members.Sink) error {
		return errors.Join(out.Row(parseRow("1")), out.EndResponse(), errors.New("broken"))
	})
	for name, test := range map[string]struct {
		node plan.Node
		want []string
	}{
		"filter":            {filter(input, `?b != "x"`), []string{`1.0 "y"`}},
		"bind":              {project(bind(input, "UCASE(?b)", "c"), "c", "z"), []string{`"X" -`, "- -", `"X" -`, `"Y" -`}},
		"distinct":          {distinct(input), []string{`2 "x"`, "1 -", `1.0 "y"`}},
		"stable sort":       {orderBy(input, "?a", 0), []string{"1 -", `1.0 "y"`, `2 "x"`, `2 "x"`}},
		"slice":             {slice(input, 1, 2), []string{"1 -", `2 "x"`}},
		"slice across":      {slice(numbers("i", 600), 511, 2), []string{"511", "512"}},
		"offset only":       {slice(input, 3, algebra.NoLimit), []string{`1.0 "y"`}},
		"group":             {aggregate(input, "SUM", "?a", "b"), []string{`"x" 4`, "- 1", `"y" 1.0`}},
		"group of none":     {aggregate(table("a"), "COUNT", "?a"), []string{"0"}},
		"repeated variable": {match("?s :p ?s"), []string{":c"}},
		"silent":            {&plan.Silent{Unary: over(failing)}, []string{"-"}},
		"unfold": {
			project(&plan.Unfold{Unary: over(table("l", `"[7,null]"^^cdt:List`), "v", "i"), Expr: parseExpr("?l")}, "v", "i"),
			[]string{"7 1", "- 2"},
		},
		"construct": {
			&plan.Construct{Unary: over(table("s", ":a", "1", "-")), Template: []rdf.Triple{
				{Subject: rdf.Variable("s"), Predicate: rdf.IRI("x:p"), Object: integer(1)},
				{Subject: rdf.Variable("s"), Predicate: rdf.IRI("x:p"), Object: rdf.Literal("no tag", rdf.RDFLangString)},
			}},
			[]string{":a :p 1"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			run{limit: roomy, data: graphOf(":a :p :b", ":c :p :c")}.of(t, test.node).want(t, test.want...)
		})
	}
}

func TestClosureFollowsACycleOnce(t *testing.T) {
	steps := remote(table("from to", ":a :b", ":b :c", ":c :a", ":d :a"), "from")
	node := &plan.Closure{
		Output: plan.Output{Vars: []string{"end"}}, More: true, Forward: steps, Backward: steps,
		Path: &algebra.PathPattern{Subject: rdf.IRI("x:a"), Object: rdf.Variable("end")},
	}
	run{limit: roomy}.of(t, node).sorted().want(t, ":a", ":b", ":c")
}

func TestSpillingOperatorsKeepTheirAnswer(t *testing.T) {
	input := bind(numbers("i", 3000), "?i * 7 - FLOOR(?i * 7 / 1009) * 1009", "k")
	for name, node := range map[string]plan.Node{
		"sort":     orderBy(input, "-?k", 0),
		"top":      slice(orderBy(input, "?k", 900), 0, 900),
		"distinct": distinct(project(input, "k")),
		"group":    aggregate(input, "SUM", "?i", "k"),
		"silent":   &plan.Silent{Unary: over(input)},
	} {
		t.Run(name, func(t *testing.T) {
			want, got := run{limit: roomy}.of(t, node), run{limit: tight}.of(t, node)
			if name == "group" {
				want, got = want.sorted(), got.sorted()
			}
			if len(want.rows) < 900 {
				t.Fatalf("%d rows, %v", len(want.rows), want.err)
			}
			got.want(t, want.rows...)
			mustSpill(t, tight, node)
		})
	}
}

func TestLimitStopsEndlessMembers(t *testing.T) {
	endless := request(table("a"), func(_ context.Context, _ members.Request, out members.Sink) error {
		for {
			if err := out.Row(Row{integer(1)}); err != nil {
				return err
			}
		}
	})
	run{limit: roomy}.of(t, slice(union(endless, endless), 0, 2)).want(t, "1", "1")
}

func TestWarningsOfSlips(t *testing.T) {
	times := table("t", `"2026-03-01T10:00:00Z"^^xsd:dateTime`, "-")
	const asString = `?t >= "2026-01-01"`
	const incomparable = `FILTER(?t >= "2026-01-01") was an error on every row, so none passed: ` +
		`"2026-03-01T10:00:00Z"^^xsd:dateTime (of type xsd:dateTime) cannot be compared with "2026-01-01" (a string)`
	for name, test := range map[string]struct {
		node plan.Node
		want string
	}{
		"every row":          {filter(times, asString), incomparable},
		"one conjunct":       {filter(times, "BOUND(?t) && "+asString), incomparable},
		"in an OPTIONAL":     {joinOf(plan.Optional, table("a", "1"), times, asString), incomparable},
		"in two branches":    {union(filter(times, asString), filter(times, asString)), incomparable},
		"in only one branch": {union(filter(times, asString), filter(table("t", `"2020"`), asString)), ""},
		"some rows":          {filter(table("t", "1", `"2020"`), asString), ""},
		"unbound":            {filter(table("t", "-"), asString), ""},
		"no rows":            {filter(table("t"), asString), ""},
		"a boolean":          {match("?s :open true"), `true matched nothing: the data has "1"^^xsd:boolean`},
		"a number":           {match("?s :size 5"), `5 matched nothing: the data has 05`},
		"a tagged string":    {match(`?s :name "Oslo"`), `the data has "Oslo"@no`},
		"another value":      {match("?s :size 6"), ""},
		"both spellings":     {match("?s :size 7"), ""},
	} {
		data := graphOf(`:a :open "1"^^xsd:boolean`, ":a :size 05", ":b :size 07", ":c :size 7", `:a :name "Oslo"@no`)
		got := run{limit: roomy, data: data}.of(t, test.node)
		matches := slices.ContainsFunc(got.warnings, func(w string) bool { return strings.Contains(w, test.want) })
		if got.err != nil || matches != (test.want != "") || len(got.warnings) > 1 ||
			strings.Contains(fmt.Sprint(got.warnings), "times)") {
			t.Errorf("%s: got %q and %v", name, got.warnings, got.err)
		}
	}
}
