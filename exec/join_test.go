package exec

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

func randomTable(random *rand.Rand, vars string, count int, values ...Row) *plan.Table {
	rows := make([]Row, count)
	for i := range rows {
		for _, column := range values {
			rows[i] = append(rows[i], column[random.IntN(len(column))])
		}
	}
	return tableOf(vars, rows)
}

func TestJoinsAgreeWithNestedLoops(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	keys := parseRow(":a :b :c :d :e :f :g :h :i :j :k :l 1 01")
	values := parseRow(`- :a "1" 1 01 1.0 1e0 "1"^^xsd:float 2 0.1 0.1e0 "0.1"^^xsd:float true "1"^^xsd:boolean
		16777217.0000000000001 16777217e0 "16777218"^^xsd:float "NaN"^^xsd:double "x"^^xsd:integer
		"2026-01-01T12:00:00Z"^^xsd:dateTime "2026-01-01T13:00:00+01:00"^^xsd:dateTime`)
	sometimes := append(parseRow("- - -"), keys[:4]...)
	left := randomTable(random, "k m a", 70, keys, sometimes, values)
	rights := map[string]*plan.Table{
		"a certain variable":   randomTable(random, "k b", 90, keys, values),
		"an optional variable": randomTable(random, "m b", 90, sometimes, values),
		"no variable":          randomTable(random, "b", 90, values),
	}
	for shared, right := range rights {
		for kind := plan.Inner; kind <= plan.Exists; kind++ {
			for _, condition := range []string{
				"", "?a = ?b", "sameTerm(?b, ?a)", "?a + 1 = ?b && ?a != 0", "?a < ?b", "COALESCE(?m, ?a) = ?b", "?a = ?b || ?a = 2",
			} {
				if kind == plan.Minus && condition != "" {
					continue
				}
				nodes := []*plan.Join{joinOf(kind, left, remote(right), condition)}
				if right.Vars.Has("k") {
					nodes = append(nodes, joinOf(kind, left, remote(right, "k"), condition, "k"))
				}
				want := naiveJoin(nodes[0], left, right)
				t.Run(fmt.Sprintf("kind %d shares %s on %s", kind, shared, condition), func(t *testing.T) {
					for _, node := range nodes {
						run{limit: roomy}.of(t, node).sorted().want(t, want...)
						run{limit: tight}.of(t, node).sorted().want(t, want...)
					}
				})
			}
		}
	}
}

func TestHashJoinSpills(t *testing.T) {
	mustSpill(t, tight, joinOf(plan.Inner, numbers("a", 50), numbers("b", 50), "?a = ?b"))
}

// Nested loops would try 400 million pairs.
func TestJoinByEqualityTriesFewPairs(t *testing.T) {
	const size = 20_000
	left, right := numbers("a", size), project(bind(numbers("i", size), "?i + 0e0", "b"), "b")
	for _, limit := range []int64{roomy, 1 << 20} {
		run{limit: limit}.of(t, aggregate(joinOf(plan.Inner, left, right, "?a >= 0 && ?a = ?b"), "COUNT", "?a")).
			want(t, "20000")
	}
	x := New(roomy)
	leftKey, rightKey := compiler{Execution: x}.joinKeys(joinOf(plan.Inner, left, numbers("b", size), "?b = ?a + 1"))
	index := rightKey.index(&rowList{plain: left.Data})
	if got := slices.Collect(index.candidates(Row{integer(5)}, leftKey)); !slices.Equal(got, []int{6}) {
		t.Errorf("%d candidates", len(got))
	}
}

func TestBindJoinSpillsABatchOfManySmallAnswers(t *testing.T) {
	const keys, each = 300, 80
	answer := func(_ context.Context, request members.Request, out members.Sink) error {
		for _, key := range request.Keys {
			for i := range each {
				if err := out.Row(Row{key[0], integer(i)}); err != nil {
					return err
				}
			}
		}
		return nil
	}
	// Each key comes again after its batch has gone to disk.
	left := union(numbers("k", keys), numbers("k", keys))
	node := joinOf(plan.Optional, left, request(table("k v"), answer, "k"), "", "k")
	node.MaxKeys, node.FullBatchesOnly = keys, true
	run{limit: tight}.of(t, aggregate(node, "COUNT", "?v")).want(t, fmt.Sprint(2*keys*each))
	mustSpill(t, tight, node)
}

func TestRefusedBatchesAreHalved(t *testing.T) {
	var answered atomic.Int32
	data := numbers("k", 20)
	answer := func(ctx context.Context, request members.Request, out members.Sink) error {
		if err := serve(data)(ctx, request, out); err != nil || len(request.Keys) > 2 {
			return errors.Join(err, members.ErrTooManyKeys)
		}
		answered.Add(int32(len(request.Keys)))
		return nil
	}
	node := joinOf(plan.Inner, union(data, data), request(data, answer, "k"), "", "k")
	run{limit: roomy}.of(t, aggregate(node, "COUNT", "?k")).want(t, "40")
	if answered.Load() != 20 {
		t.Errorf("%d keys were answered, want each of 20 once", answered.Load())
	}
}

func TestRowWithAnUnknownKeyFails(t *testing.T) {
	for row, want := range map[string]string{"5 :v": "?k = 5,", "- :v": "?k unbound", "05": "1 terms for 2 variables"} {
		careless := func(_ context.Context, _ members.Request, out members.Sink) error {
			_ = out.Row(parseRow(row)) // A member that ignores the error does not hide it.
			return nil
		}
		right := filter(request(table("k v"), careless, "k"), "true")
		err := run{limit: roomy}.of(t, joinOf(plan.Optional, table("k", "05"), right, "", "k")).err
		if _, ok := errors.AsType[*MemberError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", row, err)
		}
	}
}

func TestBlankNodesOfTwoResponsesAreNotCompared(t *testing.T) {
	var rows []Row
	for i := range 2 * worthHashing {
		rows = append(rows, Row{rdf.Blank(fmt.Sprint("b", i))})
	}
	left := remote(tableOf("a", rows))
	for condition, name := range map[string]string{"": "a", "?a = ?b": "b", "sameTerm(?a, ?b)": "b"} {
		right := remote(tableOf(name, rows))
		right.Member = left.Member
		for _, limit := range []int64{roomy, tight} {
			err := run{limit: limit}.of(t, joinOf(plan.Inner, left, right, condition)).err
			if !errors.Is(err, ErrBlankIdentity) {
				t.Errorf("%q: got %v", condition, err)
			}
		}
	}
}

func TestCallsAreToldApartByWholeTerms(t *testing.T) {
	var calls atomic.Int32
	echo := load(match(":s :got ?got"), func(call members.Call, add func(rdf.Quad) error) error {
		calls.Add(1)
		triple := rdf.Triple{Subject: rdf.IRI("x:s"), Predicate: rdf.IRI("x:got"), Object: call.Arguments["v"]}
		return add(rdf.Quad{Triple: triple})
	})
	echo.Member.Traits.Parameters = []members.Parameter{{Name: "v", Required: true}}
	echo.Params = []algebra.Param{{Name: "v", Value: rdf.Variable("v")}}
	inner := echo.Input.(*plan.Match)
	inner.Input, inner.Vars = &plan.Keys{Leaf: plan.Leaf{Output: *table("v").Shape()}}, []string{"v", "got"}
	echo.KeyVars, echo.Vars = []string{"v"}, inner.Vars
	node := joinOf(plan.Inner, table("v", "1", `"1"`, `"1"@en`, `"1"@de`, `"x:a"`, ":a"), echo, "", "v")
	node.MaxKeys = 1
	run{limit: roomy}.of(t, aggregate(filter(union(node, node), "sameTerm(?v, ?got)"), "COUNT", "?v")).want(t, "12")
	if calls.Load() != 6 {
		t.Errorf("%d calls, want 6", calls.Load())
	}
}
