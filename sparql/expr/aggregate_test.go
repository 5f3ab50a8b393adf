package expr

import (
	"slices"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// Each case runs forwards and backwards, since the order of rows must not matter.
func TestAggregates(t *testing.T) {
	for _, c := range [][3]string{
		{`COUNT(*)`, `1 UNDEF`, `2`},
		{`COUNT(?x)`, `1 UNDEF 1`, `2`},
		{`COUNT(DISTINCT ?x)`, `1 01 1 UNDEF`, `2`},
		{`SUM(?x)`, ``, `0`},
		{`SUM(?x)`, `0.1 0.2 1`, `1.3`},
		{`SUM(?x)`, `1e16 1e0 -1e16 0.5`, `1.5E0`},
		{`SUM(?x)`, `"INF"^^xsd:double 1e0 "-INF"^^xsd:double`, `"NaN"^^xsd:double`},
		{`SUM(?x)`, `1 "a"`, `error`},
		{`SUM(DISTINCT ?x)`, `1 2 2`, `3`},
		{`AVG(?x)`, ``, `0`},
		{`AVG(?x)`, `1 2 3`, `2.0`},
		{`MIN(?x)`, ``, `error`},
		{`MIN(?x)`, `10 9 9.0 1e1`, `9`},
		{`MAX(?x)`, `:a 10 9.5`, `10`},
		{`MAX(?x)`, `1 UNDEF`, `error`},
		{`SAMPLE(?x)`, `UNDEF 1`, `1`},
		{`GROUP_CONCAT(?x; SEPARATOR="|")`, `1 "" "1"@en`, `"1||1"`},
		{`GROUP_CONCAT(?x)`, ``, `""`},
		{`FOLD(DISTINCT ?x ORDER BY DESC(?x))`, `9 UNDEF 10 9`, `"[10,9,null]"^^cdt:List`},
		{`FOLD(?x > 1, ?x ORDER BY ?x)`, `3 1 2 UNDEF`, `"{false:1,true:3}"^^cdt:Map`},
	} {
		var start func() Accumulator
		for op := range algebra.All(parseSelect(t, c[0])) {
			if group, ok := op.(*algebra.Group); ok {
				start = CompileAggregate(group.Aggregates[0], newEnv(new([]string)))
			}
		}
		values := strings.Fields(c[1])
		for range 2 {
			accumulator := start()
			for _, text := range values {
				accumulator.Add([]rdf.Term{termOf(t, text)})
			}
			if got := accumulator.Result(); got != termOf(t, c[2]) {
				t.Errorf("%s of %s: got %v, want %s", c[0], values, got, c[2])
			}
			slices.Reverse(values)
		}
	}
}

func TestCountDistinctRows(t *testing.T) {
	aggregate := algebra.Aggregate{Name: "COUNT*", Distinct: true, Args: []algebra.Expr{algebra.Var("x"), algebra.Var("y")}}
	accumulator, a := CompileAggregate(aggregate, newEnv(new([]string)))(), rdf.String("a")
	for i, row := range [][]rdf.Term{{a, {}}, {{}, a}, {{}, {}}, {a, {}}} {
		if retained := accumulator.Add(row); (retained > 0) != (i < 3) {
			t.Errorf("row %d retained %d bytes", i, retained)
		}
	}
	if got := accumulator.Result(); got != termOf(t, "3") {
		t.Errorf("got %v", got)
	}
}

func TestUnknownAggregate(t *testing.T) {
	var warnings []string
	accumulator := CompileAggregate(algebra.Aggregate{Name: "urn:median", Args: []algebra.Expr{algebra.Var("x")}}, newEnv(&warnings))()
	accumulator.Add([]rdf.Term{rdf.String("a")})
	if got := accumulator.Result(); !got.IsZero() || len(warnings) != 1 || !strings.Contains(warnings[0], "urn:median") {
		t.Errorf("got %v and warnings %q", got, warnings)
	}
}
