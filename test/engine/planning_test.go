package engine

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/standin"
	"github.com/fedquery/fedquery/members"
)

func TestOrderComesFromEstimates(t *testing.T) {
	b := newBench(t)
	b.endpoint("large", repeated(5000, ":s# :p # ."))
	b.endpoint("small", ":s7 :q 1 .")
	const query = "SELECT ?o { SERVICE :large { ?s :p ?o } SERVICE :small { ?s :q ?v } }"
	b.expect(query, "7")
	b.mentions(b.expectRequests("large", 1)[0], "VALUES")

	b.run(t.Context(), query, fedquery.WithKeepOrder())
	if request := b.expectRequests("large", 1)[0]; strings.Contains(request, "VALUES") {
		t.Errorf("the order of the text was not kept: %s", request)
	}
}

func TestNoProbeWhereTheOrderIsSettled(t *testing.T) {
	b := newBench(t)
	b.endpoint("a", ":x :p :y .")
	b.endpoint("b", ":y :q 1 .")
	for _, query := range []string{
		"SELECT ?v { VALUES ?s { :x } SERVICE :b { ?o :q ?v } SERVICE :a { ?s :p ?o } }",
		"SELECT ?v { SERVICE :a { ?s :p ?o } OPTIONAL { SERVICE :b { ?o :q ?v } } }",
	} {
		if b.expect(query, "1"); len(b.asked["a"])+len(b.asked["b"]) != 2 {
			t.Errorf("%s made the requests %q", query, b.asked)
		}
	}
}

func TestWorkGoesToTheMember(t *testing.T) {
	b := newBench(t)
	b.endpoint("a", ":x :p 1 ; :q 2 . :y :p 5 ; :q 6 .")
	for query, phrases := range map[string][]string{
		"SELECT ?v { SERVICE :a { ?s :p ?o } SERVICE :a { ?s :q ?v } FILTER(?o > 3) } LIMIT 4": {"SELECT ?v WHERE", "FILTER", "LIMIT 4"},
		"SELECT ?v { SERVICE :a { ?s :p 5 } OPTIONAL { SERVICE :a { ?s :q ?v } } }":            {"OPTIONAL"},
		"SELECT ?v { SERVICE :a { ?s :q ?v } } ORDER BY DESC(?v) LIMIT 1":                      {"ORDER BY DESC(", ") LIMIT 1"},
		"SELECT DISTINCT ?v { SERVICE :a { :y :q ?v ; ?p ?o } }":                               {"DISTINCT ?v"},
		"SELECT (COUNT(*) + 2 AS ?v) { SERVICE :a { ?s ?p ?o } }":                              {"COUNT(*)"},
		"SELECT ?v { SERVICE :a { ?s :q ?v } FILTER NOT EXISTS { SERVICE :a { ?s :p 1 } } }":   {"EXISTS"},
		"SELECT ?v { { SERVICE :a { :y :q ?v } } UNION { SERVICE :a { :nobody :q ?v } } }":     {"UNION"},
	} {
		b.expect(query, "6")
		b.mentions(strings.Join(strings.Fields(b.expectRequests("a", 1)[0]), " "), phrases...)
	}
}

func TestUnknownFunctionStaysWhereItWasWritten(t *testing.T) {
	b := newBench(t)
	b.endpoint("a", ":x :p 1 .")
	if o := b.expect("SELECT ?o { SERVICE :a { ?s :p ?o FILTER(:magic(?o)) } }"); o.warnings != "" {
		t.Errorf("the member's function is not the engine's concern: %s", o.warnings)
	}
	b.mentions(b.expectRequests("a", 1)[0], "magic")
	b.mentions(b.expect("SELECT ?o { SERVICE :a { ?s :p ?o } FILTER(:magic(?o)) }").warnings, "magic")
	if request := b.expectRequests("a", 1)[0]; strings.Contains(request, "magic") {
		t.Errorf("the function was sent: %s", request)
	}
}

// The keys come all at once. More would come in parts, and a pause between those would decide the batches.
func TestBatchesGrow(t *testing.T) {
	b := newBench(t)
	b.endpoint("a", repeated(256, ":s# :p # .")).BindJoin = members.BindAlways
	b.options.Members[0].BatchSize = 1000
	o := b.run(t.Context(), "SELECT ?o { VALUES ?s {"+repeated(256, ":s#")+"} SERVICE :a { ?s :p ?o } }")
	if len(o.rows) != 256 {
		t.Fatalf("got %d rows, %v", len(o.rows), o.err)
	}
	b.expectRequests("a", 2)
}

// A member that refuses large batches is sent smaller ones.
func TestPitfall29RefusedBatchesAreHalved(t *testing.T) {
	b := newBench(t)
	inner := standin.SPARQL(dataset(t, repeated(500, ":s# :p # .")))
	b.serve("a", federation.SPARQL, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Count(standin.QueryText(r), ns+"s") > 40 {
			http.Error(w, "too many values", http.StatusBadRequest)
			return
		}
		inner.ServeHTTP(w, r)
	})).BindJoin = members.BindAlways
	o := b.run(t.Context(), "SELECT (COUNT(DISTINCT ?o) AS ?n) (COUNT(*) AS ?rows) { VALUES ?s {"+repeated(500, ":s#")+"} SERVICE :a { ?s :p ?o } }")
	b.mentions(fmt.Sprint(o.rows, o.err), "[500 500] <nil>")
}

func TestManyKeysTurnIntoAFullFetch(t *testing.T) {
	b := newBench(t)
	b.fragments("a", repeated(250, ":s# :p # ."))
	query := "SELECT (COUNT(?o) AS ?n) (COUNT(*) AS ?rows) { VALUES ?s {" + repeated(2000, ":s#") + "} OPTIONAL { SERVICE :a { ?s :p ?o } } }"
	o := b.run(t.Context(), query)
	b.mentions(fmt.Sprint(o.rows, o.err), "[250 2000] <nil>")
	// Some keys go out before the estimate is back, but no more than wait at the member's limit meanwhile.
	pages := slices.DeleteFunc(b.requests("a"), func(request string) bool { return strings.Contains(request, "subject=") })
	if len(pages) != 3 || len(b.requests("a")) > 200 {
		t.Errorf("got %d requests, of which these fetch the three pages: %q", len(b.requests("a")), pages)
	}
}

func TestBindNever(t *testing.T) {
	b := newBench(t)
	b.endpoint("a", ":x :p 1 . :y :p 2 .").BindJoin = members.BindNever
	b.expect("SELECT ?o { VALUES ?s { :x } SERVICE :a { ?s :p ?o } }", "1")
	if request := b.expectRequests("a", 1)[0]; strings.Contains(request, "VALUES") {
		t.Errorf("keys were sent: %s", request)
	}
}

func TestMemoryBudget(t *testing.T) {
	b := newBench(t)
	b.endpoint("a", repeated(20_000, ":s# :p # ."))
	b.options.MaxMemory = 200_000
	if o := b.run(t.Context(), "SELECT ?s { SERVICE :a { ?s :p ?o } }"); o.err != nil || len(o.rows) != 20_000 {
		t.Errorf("rows that pass through need no memory; got %d, %v", len(o.rows), o.err)
	}
	if err := b.errorOf("SELECT (GROUP_CONCAT(?s) AS ?all) { SERVICE :a { ?s :p ?o } }", "--max-memory"); !errors.Is(err, fedquery.ErrMemory) {
		t.Errorf("got %v", err)
	}
}
