package engine

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/standin"
)

// numbered repeats a text n times, with the number for each #.
func numbered(n int, text string) (lines []string) {
	for i := range n {
		lines = append(lines, strings.ReplaceAll(text, "#", fmt.Sprint(i)))
	}
	return lines
}

func repeated(n int, text string) string { return strings.Join(numbered(n, text), "\n") }

// The left rows stay when an OPTIONAL matches nowhere.
func TestPitfall01OptionalWithoutMatches(t *testing.T) {
	b := newBench(t)
	b.endpoint("a", ":x :p 1 . :y :p 2 .")
	b.fragments("b", ":z :q 3 .")
	b.expect("SELECT ?s ?v { SERVICE :a { ?s :p ?o } OPTIONAL { SERVICE :b { ?s :none ?v } } }", ":x -", ":y -")
	b.expect("SELECT ?s ?v { ?s :p ?o OPTIONAL { ?s :none ?v } }", ":x -", ":y -")
}

// One key, a full batch, and one more or less all give every row.
func TestPitfall02BatchBoundaries(t *testing.T) {
	for _, n := range []int{1, 4, 5, 6, 10} {
		b := newBench(t)
		b.endpoint("a", repeated(20, ":s# :p # .")).BatchSize = 5
		b.expect("SELECT ?o { VALUES ?s {"+repeated(n, ":s#")+"} SERVICE :a { ?s :p ?o } }", numbered(n, "#")...)
	}
}

// Equal keys are sent once, and each of their rows is kept.
func TestPitfall03DuplicateKeys(t *testing.T) {
	b := newBench(t)
	b.endpoint("a", ":x :p 1, 2 .")
	b.expect("SELECT ?o { VALUES ?s { :x :x :x } SERVICE :a { ?s :p ?o } }", "1", "1", "1", "2", "2", "2")
	if request := b.expectRequests("a", 1)[0]; strings.Count(request, ns+"x") != 1 {
		t.Errorf("the key is repeated in %s", request)
	}
}

// A filter over a union reaches every branch, also one that does not bind its variable.
func TestPitfall04FilterOverUnion(t *testing.T) {
	b := newBench(t)
	b.endpoint("a", ":x :p 1, 5 .")
	b.fragments("b", ":y :p 2, 6 .")
	b.expect("SELECT ?o { { SERVICE :a { ?s :p ?o } } UNION { SERVICE :b { ?s :p ?o } } UNION { SERVICE :a { ?s :p ?other } } FILTER(?o > 3) }", "5", "6")
}

// Keys must not change which rows a remote LIMIT, OFFSET or GROUP BY sees.
func TestPitfall05KeysStayOutOfSubqueries(t *testing.T) {
	b := newBench(t)
	b.endpoint("a", ":x :p 1 . :y :p 2 . :z :p 3 .")
	b.expect("SELECT ?s { VALUES ?s { :x :y :z } SERVICE :a { SELECT ?s { ?s :p ?o } ORDER BY ?o OFFSET 1 LIMIT 1 } }", ":y")
	b.expect("SELECT ?n { VALUES ?s { :x } SERVICE :a { SELECT (COUNT(?s) AS ?n) { ?s :p ?o } } }", "3")
	for _, request := range b.expectRequests("a", 1) {
		if strings.Contains(request, "VALUES") {
			t.Errorf("keys were sent in %s", request)
		}
	}
}

// A key for a variable that the remote pattern only may bind, reads, or hides must not reach into it.
func TestPitfall06KeysLeaveThePatternAlone(t *testing.T) {
	for _, add := range []func(*bench, string, string) *federation.Member{(*bench).endpoint, (*bench).fragments} {
		b := newBench(t)
		add(b, "a", ":x :p 1 ; :q 7 . :y :p 2 .")
		b.expect("SELECT ?s { VALUES ?v { 8 } SERVICE :a { ?s :p ?o OPTIONAL { ?s :q ?v } } }", ":y")
		b.expect("SELECT ?s { VALUES ?v { 8 } SERVICE :a { ?s :p ?o MINUS { ?s :q ?v } } }", ":y")
		b.expect("SELECT ?s { VALUES ?v { 8 } SERVICE :a { ?s :p ?o FILTER(!BOUND(?v)) } }", ":x", ":y")
		b.expect("SELECT ?s { VALUES ?v { 3 } SERVICE :a { ?s :p ?o BIND(?o + 1 AS ?v) } }", ":y")
		b.expect("SELECT ?s { VALUES ?o { 8 } SERVICE :a { SELECT ?s { ?s :p ?o } } }", ":x", ":y")
	}
}

// A row that binds no variable of a MINUS pattern stays.
func TestPitfall07MinusWithUnboundVariable(t *testing.T) {
	b := newBench(t)
	b.endpoint("a", ":x :p 1 .")
	b.expect("SELECT ?n { VALUES (?n ?s) { (1 :x) (2 UNDEF) (3 :y) } MINUS { SERVICE :a { ?s :p ?o } } }", "2", "3")
}

// The filter of an OPTIONAL sees the left side.
func TestPitfall08OptionalFilterReadsTheLeft(t *testing.T) {
	b := newBench(t)
	b.endpoint("a", ":x :limit 5 . :y :limit 50 .")
	b.endpoint("b", ":x :price 10 . :y :price 10 .")
	b.expect("SELECT ?s ?p { SERVICE :a { ?s :limit ?l } OPTIONAL { SERVICE :b { ?s :price ?p } FILTER(?p < ?l) } }", ":x -", ":y 10")
}

// Another member's blank node is no key, though both members use the same labels.
func TestPitfall09BlankKeys(t *testing.T) {
	b := newBench(t)
	b.endpoint("a", ":x :p [] . :y :p :k .")
	b.endpoint("b", "[] :q 1 . :k :q 2 .")
	b.expect("SELECT ?s ?v { SERVICE :a { ?s :p ?o } SERVICE :b { ?o :q ?v } }", ":y 2")
	b.expect("SELECT ?s { SERVICE :a { ?s :p ?o } MINUS { SERVICE :b { ?o :q ?v } } }", ":x")
	b.expect("SELECT ?s ?v { SERVICE :a { ?s :p ?o } OPTIONAL { SERVICE :b { ?o :q ?v } } }", ":x -", ":y 2")
	if request := b.expectRequests("b", 1)[0]; strings.Contains(request, "_:") {
		t.Errorf("a blank node was sent in %s", request)
	}
}

// A literal that lands where only an IRI can stand matches nothing, by a key or by substitution.
func TestPitfall10LiteralAsSubjectOrPredicate(t *testing.T) {
	b := newBench(t)
	b.endpoint("a", ":x :p 1 .")
	b.expect(`SELECT ?o { VALUES ?k { "text" } SERVICE :a { ?k :p ?o } }`)
	b.expectRequests("a", 0)
	b.expect(`SELECT ?k { VALUES ?k { "text" :p } FILTER EXISTS { SERVICE :a { SELECT ?k { ?s ?k ?o } LIMIT 1 } } }`, ":p")
	b.expectRequests("a", 1)
}

// The user's own VALUES, and text that looks like it, are untouched.
func TestPitfall11PatternWithItsOwnValues(t *testing.T) {
	b := newBench(t)
	b.endpoint("a", `:x :p "VALUES ?s { }" . :y :p 2 . :z :p 3 .`)
	b.expect(`SELECT ?s { VALUES ?s { :x :y } SERVICE :a { VALUES ?s { :x :z } ?s :p ?o VALUES ?o { "VALUES ?s { }" 3 } } }`, ":x")
}

// What binds the variable of a SERVICE runs first, wherever it is written.
func TestPitfall12VariableService(t *testing.T) {
	b := newBench(t)
	b.endpoint("a", ":x :p 1 ; :servedBy :b, :a .")
	b.fragments("b", ":x :p 2 .")
	b.expect("SELECT ?e ?o { SERVICE ?e { ?s :p ?o } VALUES ?e { :a :b } }", ":a 1", ":b 2")
	b.expect("SELECT ?e ?o { SERVICE ?e { ?s :p ?o } SERVICE :a { ?s :servedBy ?e } }", ":a 1", ":b 2")
	b.expect("SELECT ?o { SERVICE ?e { ?s :p ?o } } VALUES ?e { :b }", "2")
	b.expectError("SELECT * { SERVICE ?e { ?s :p ?o } }", "?e", "nothing binds it")
	b.expectError("SELECT * { VALUES ?e { :bb } SERVICE ?e { ?s :p ?o } }", "did you mean <"+ns+"b>")
	b.expectError("SELECT * { VALUES ?e { <urn:other> } SERVICE ?e { ?s :p ?o } }", "add its description")
}

// SILENT turns a member that drops every connection into one empty solution, with a warning.
func TestPitfall13SilentUnreachable(t *testing.T) {
	b := newBench(t)
	gone := b.serve("gone", federation.SPARQL, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	gone.Access.Retries = []federation.Retry{{Connection: true}}
	b.mentions(b.expect("SELECT ?s { SERVICE SILENT :gone { ?s :p ?o } }", "-").warnings, "SILENT", ns+"gone")
	b.expect("SELECT ?s ?o { VALUES ?s { :x :y :z } SERVICE SILENT :gone { ?s :p ?o } }", ":x -", ":y -", ":z -")
	b.expectError("SELECT ?s { SERVICE :gone { ?s :p ?o } }", "member <"+ns+"gone>")
}

// A path crosses members, and matches without a step too.
func TestPitfall15PathsAcrossMembers(t *testing.T) {
	b := newBench(t)
	b.endpoint("a", ":x :p :y . :z :p :x .")
	b.fragments("b", ":y :p :z . :lone :q 1 .")
	b.expect("SELECT ?o { :x :p* ?o }", ":x", ":y", ":z")
	b.expect("SELECT ?o { :y :p? ?o }", ":y", ":z")
	b.expect("SELECT ?o { :nowhere :p* ?o }", ":nowhere")
	b.expect("SELECT ?s { ?s :p* ?s }", ":x", ":y", ":z", ":lone", "1")
}

// With one request at a time, a join can ask the member whose large response it is still reading.
func TestPitfall23SelfJoinUnderLimitOne(t *testing.T) {
	b := newBench(t)
	const n = 20_000
	b.endpoint("a", repeated(n, ":s# :p :o# . :o# :q # .")).Access.ParallelLimit = 1
	o := b.run(t.Context(), "SELECT (COUNT(?v) AS ?n) { SERVICE :a { ?s :p ?o } BIND(?o AS ?key) OPTIONAL { SERVICE :a { ?key :q ?v } } }")
	if o.err != nil || o.rows[0] != fmt.Sprint(n) {
		t.Errorf("got %v, %v", o.rows, o.err)
	}
}

// A limit of 1 holds however deeply operators nest, and they all get their turn.
func TestPitfall24NestedOperatorsUnderLimitOne(t *testing.T) {
	b := newBench(t)
	busy, inner := make(chan struct{}, 1), standin.TPF(dataset(t, repeated(8, ":s# :p :s# .")).Default, standin.TPFOptions{PageSize: 3})
	b.serve("a", federation.TPF, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case busy <- struct{}{}:
			inner.ServeHTTP(w, r)
			<-busy
		default:
			t.Error("two requests at once")
		}
	})).Access.ParallelLimit = 1
	b.expect(`SELECT ?e { SERVICE :a { ?a :p ?b OPTIONAL { ?b :p ?c OPTIONAL { { ?c :p ?d } UNION { ?d :none ?c }
		OPTIONAL { ?d :p ?e FILTER EXISTS { ?e :p ?f } } } } } }`, numbered(8, ":s#")...)
}

// Reaching LIMIT, leaving the loop and cancelling all end the requests that are under way.
func TestPitfall25RequestsEndWithTheQuery(t *testing.T) {
	b := newBench(t)
	b.endpoint("quick", ":x :p 1 .")
	arrived, ended := make(chan struct{}), make(chan struct{})
	b.serve("stuck", federation.SPARQL, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/sparql-results+json")
		fmt.Fprint(w, `{"head":{"vars":["o"]},"results":{"bindings":[{"o":{"type":"literal","value":"first"}},`)
		_ = http.NewResponseController(w).Flush()
		arrived <- struct{}{}
		<-r.Context().Done()
		ended <- struct{}{}
	}))
	const query = "SELECT ?o { SERVICE :stuck { ?s :p ?o } BIND(RAND() AS ?r) FILTER(?r < 2) }"
	go func() { <-arrived }()
	if o := b.run(t.Context(), query+" LIMIT 1"); o.err != nil || len(o.rows) != 1 {
		t.Errorf("got %v, %v", o.rows, o.err)
	}
	<-ended

	go func() { <-arrived }()
	result, err := b.open().Query(t.Context(), query)
	if err != nil {
		t.Fatal(err)
	}
	for range result.Rows() {
		break
	}
	<-ended

	ctx, cancel := context.WithCancel(t.Context())
	go func() { <-arrived; cancel() }()
	if o := b.run(ctx, "SELECT ?o { SERVICE SILENT :stuck { ?s :p ?o } }"); !errors.Is(o.err, context.Canceled) {
		t.Errorf("SILENT must not hide a cancellation; got %v, %v", o.rows, o.err)
	}
	<-ended
}
