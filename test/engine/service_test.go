package engine

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/exec"
	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/standin"
	"github.com/fedquery/fedquery/rdf"
)

func TestSilentIsAllOrNothing(t *testing.T) {
	b := newBench(t)
	inner := standin.SPARQL(dataset(t, ":x :p 1 . :y :p 2 ."))
	b.serve("a", federation.SPARQL, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(standin.QueryText(r), ns+"bad") {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		inner.ServeHTTP(w, r)
	}))
	const keys = "VALUES ?s { :x :y :bad } "
	b.expect("SELECT ?s ?o { "+keys+"SERVICE SILENT :a { ?s :p ?o } }", ":x -", ":y -", ":bad -")
	b.expect("SELECT ?s ?o { "+keys+"OPTIONAL { SERVICE SILENT :a { ?s :p ?o } } }", ":x -", ":y -", ":bad -")
	b.expect("SELECT ?s { "+keys+"MINUS { SERVICE SILENT :a { ?s :p ?o } } }", ":x", ":y", ":bad")
	b.expect("SELECT ?s { VALUES ?s { :x :z } MINUS { SERVICE SILENT :a { ?s :p ?o } } }", ":z")
}

func TestNestedService(t *testing.T) {
	b := newBench(t)
	b.endpoint("a", ":x :p :y .")
	b.endpoint("b", ":y :q 1 .")
	b.expect("SELECT ?v { SERVICE :a { ?s :p ?o SERVICE :b { ?o :q ?v } } }", "1")
	if request := b.expectRequests("a", 1)[0]; strings.Contains(request, "SERVICE") {
		t.Errorf("a member was left to call another: %s", request)
	}

	const forwarded = "SELECT ?v { SERVICE :a { ?s :p ?o SERVICE :elsewhere { ?o :q ?v } } }"
	b.expectError(forwarded, "this endpoint does not call")
	b.mentions(b.expectRequests("a", 1)[0], "SERVICE <"+ns+"elsewhere>")
	b.options.RestrictForwarding = true
	b.expectError(forwarded, "fq:passService")
	b.expectRequests("a", 0)
	b.options.Members[0].PassServices = []string{ns + "elsewhere"}
	b.expectError(forwarded, "this endpoint does not call")
}

func TestLabelServiceTravelsWithItsPattern(t *testing.T) {
	b := newBench(t)
	// Like Wikidata, it binds ?itemLabel only if that is selected and the label service is in the query.
	b.serve("wikidata", federation.SPARQL, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		selected, where, _ := strings.Cut(standin.QueryText(r), "{")
		label := ""
		if strings.Contains(selected, "?itemLabel") && strings.Contains(where, "ontology#label>") && strings.Contains(where, ns+"type") {
			label = `,"itemLabel":{"type":"literal","value":"Cat"}`
		}
		w.Header().Set("Content-Type", "application/sparql-results+json")
		fmt.Fprintf(w, `{"head":{"vars":["item","itemLabel"]},"results":{"bindings":[{"item":{"type":"uri","value":"%scat"}%s}]}}`, ns, label)
	}))
	b.endpoint("b", ":cat :legs 4 .")
	const labels = `SERVICE <http://wikiba.se/ontology#label> { <http://www.bigdata.com/rdf#serviceParam> <http://wikiba.se/ontology#language> "en" }`
	b.expect("SELECT ?itemLabel ?n { SERVICE :wikidata { ?item :type :Pet "+labels+" } SERVICE :b { ?item :legs ?n } FILTER(?itemLabel != 'Dog') }", `"Cat" 4`)
	if request := b.expectRequests("wikidata", 1)[0]; strings.Contains(request, "FILTER") || strings.Contains(request, "UNDEF") {
		t.Errorf("the pattern was changed: %s", request)
	}
	b.options.At = []string{ns + "wikidata"}
	b.expect("SELECT ?itemLabel { ?item :type :Pet "+labels+" }", `"Cat"`)
	b.expect("SELECT ?itemLabel ?n { ?item :type :Pet SERVICE :b { ?item :legs ?n } "+labels+" }", `"Cat" 4`)
}

func TestParams(t *testing.T) {
	b := newBench(t)
	b.api("api", map[string]string{"1": `[] :name "one" ; :part 1 .`, "2": `[] :name "two" ; :part 2 .`, ns + "x": `[] :name "iri" .`, "bad": "fail"})
	call := func(values, silent string) string {
		return "SELECT ?name { SERVICE " + silent + ` :api PARAMS(?id AS "id") { ?s :name ?name } VALUES ?id { ` + values + " } }"
	}

	b.expect(call(`"1" "1" "2"@en :x "unknown"`, ""), `"one"`, `"one"`, `"two"`, `"iri"`)
	b.expectRequests("api", 4)
	b.mentions(b.expect(call(`"1" 2 2 UNDEF`, ""), `"one"`).warnings, "in 2 rows", "datatype", "in 1 row", "unbound")
	b.mentions(b.expect(call(`"unknown"`, "")).warnings, "404")
	b.expectError(call("1 2", ""), "every row was rejected")
	b.expectError(call(`"1" "bad"`, ""), "member <"+ns+"api>", "400")
	b.mentions(b.expect(call(`"1" "bad" "unknown"`, "SILENT"), `"one"`, "-").warnings, "SILENT")

	// Each call has its own graph, which two clauses share.
	b.expect(`SELECT ?name ?part { VALUES ?id { "1" "2" } SERVICE :api PARAMS(?id AS "id") { ?a :name ?name . ?b :part ?part } }`, `"one" 1`, `"two" 2`)
	b.expect(`SELECT ?name ?part { VALUES ?id { "1" } SERVICE :api PARAMS(?id AS "id") { ?s :name ?name }
		OPTIONAL { SERVICE :api PARAMS(?id AS "id") { ?s :part ?part } } }`, `"one" 1`)
	b.expectRequests("api", 1)

	b.expect(`SELECT ?name { VALUES (?id ?lang) { ("1" "de") ("2" UNDEF) } SERVICE :api PARAMS(?id AS "id", ?lang AS "lang") { ?s :name ?name } }`, `"one"`, `"two"`)
	b.mentions(strings.Join(b.requests("api"), "\n")+"\n", "id=1&lang=de\n", "id=2\n")

	// A filter on a parameter saves the call.
	b.expect(`SELECT ?name { VALUES ?id { "1" "bad" } SERVICE :api PARAMS(?id AS "id") { ?s :name ?name } FILTER(?id != "bad") }`, `"one"`)
	b.expect(`SELECT ?name { VALUES ?id { "1" "bad" } OPTIONAL { SERVICE :api PARAMS(?id AS "id") { ?s :name ?name } FILTER(?id != "bad") } }`, `"one"`, "-")
}

func TestRejectedRowsAreLogged(t *testing.T) {
	b := newBench(t)
	b.api("api", map[string]string{"1": `[] :name "one" .`})
	var log bytes.Buffer
	o := b.run(t.Context(), `SELECT * { VALUES ?id { "1" 7 } SERVICE :api PARAMS(?id AS "id") { ?s :name ?name } }`, fedquery.WithErrorLog(&log))
	if o.err != nil || len(o.rows) != 1 || strings.Count(log.String(), "\n") != 1 {
		t.Fatalf("got %v, %v and the log %s", o.rows, o.err, &log)
	}
	b.mentions(log.String(), `"parameters":{"id":"7"}`, "datatype")
}

func TestFaultsInParamsAreTheUsers(t *testing.T) {
	b := newBench(t)
	b.api("api", nil)
	b.endpoint("a", "")
	for query, phrase := range map[string]string{
		`SERVICE :api { ?s ?p ?o }`:                                                                 `requires the parameter "id"`,
		`BIND(1 AS ?x) SERVICE :api PARAMS(?x AS "idd") { ?s ?p ?o }`:                               `did you mean "id"`,
		`BIND(1 AS ?x) SERVICE :a PARAMS(?x AS "id") { ?s ?p ?o }`:                                  "takes no parameters",
		`SERVICE :api PARAMS(?x AS "id") { ?s ?p ?o }`:                                              "nothing binds it",
		`SERVICE :api PARAMS(?x AS "id") { ?s :p ?y } SERVICE :api PARAMS(?y AS "id") { ?t :p ?x }`: "cycle",
		`BIND(1 AS ?x) { SELECT ?s { SERVICE :api PARAMS(?x AS "id") { ?s ?p ?o } } }`:              "nothing binds it",
		`SERVICE :aa { ?s ?p ?o }`:                                                                  "did you mean <" + ns + "a>",
	} {
		if _, ok := errors.AsType[*fedquery.InputError](b.errorOf("SELECT * { "+query+" }", phrase)); !ok {
			t.Errorf("%s: not an InputError", query)
		}
	}
}

func TestBlankNodesKeepTheirIdentity(t *testing.T) {
	b := newBench(t)
	b.endpoint("a", `:x :home _:h . :y :home _:h . :z :home _:other . _:h :city "Oslo" .`)
	b.endpoint("b", ":x :age 1 . :z :age 3 .")
	b.expect("SELECT (COUNT(DISTINCT ?h) AS ?n) { VALUES ?s { :x :y :z } SERVICE :a { ?s :home ?h } }", "2")
	b.expect("SELECT ?s ?c { SERVICE :a { ?s :home ?h } SERVICE :a { ?h :city ?c } }", `:x "Oslo"`, `:y "Oslo"`)
	b.expect("SELECT ?s ?c { SERVICE :a { ?s :home ?h } SERVICE :b { ?s :age ?n } OPTIONAL { SERVICE :a { ?h :city ?c } } }", `:x "Oslo"`, ":z -")
	err := b.errorOf("SELECT ?s { SERVICE :a { ?s :home ?h } SERVICE SILENT :a { ?h :city ?c } }", "?h", ns+"a")
	if !errors.Is(err, exec.ErrBlankIdentity) {
		t.Errorf("got %v", err)
	}
}

func TestAPathToABlankNodeOfAnotherResponseIsRefused(t *testing.T) {
	b := newBench(t)
	b.endpoint("a", `:x :home _:h . :y :next _:h .`)
	b.endpoint("b", `:z :next :y .`)
	err := b.errorOf("SELECT ?h { :x :home ?h . :y :next? ?h }", "?h", ns+"a")
	if !errors.Is(err, exec.ErrBlankIdentity) {
		t.Errorf("got %v", err)
	}
}

func TestExistsIsBatchedWhereThatIsExact(t *testing.T) {
	b := newBench(t)
	b.endpoint("a", ":x :p 1 . :y :p 5 .")
	const keys = "VALUES (?s ?min) { (:x 3) (:y 3) (:z 3) } "
	b.expect("SELECT ?s { "+keys+"FILTER EXISTS { SERVICE :a { ?s :p ?o FILTER(?o > ?min) } } }", ":y")
	b.expectRequests("a", 2) // One asks what store it is.
	b.expect("SELECT ?s { "+keys+"FILTER EXISTS { SERVICE :a { SELECT ?s { ?s :p ?o } LIMIT 1 } } }", ":x", ":y")
	b.expectRequests("a", 3)
}

func TestCallersValues(t *testing.T) {
	b := newBench(t)
	b.endpoint("a", `:x :p 1 ; :name "a\" } b" . :y :p 5 .`)
	o := b.run(t.Context(), "SELECT * { SERVICE :a { ?s :p ?o FILTER(?o > ?min) } }", fedquery.WithBinding("min", rdf.Literal("3", rdf.XSDInteger)))
	b.mentions(fmt.Sprint(o.rows, o.err), "[3 :y 5] <nil>")
	o = b.run(t.Context(), "SELECT ?s { SERVICE :a { ?s :name ?name } }", fedquery.WithBinding("name", rdf.String(`a" } b`)))
	b.mentions(fmt.Sprint(o.rows, o.err), "[:x] <nil>")
	o = b.run(t.Context(), "SELECT * { OPTIONAL { SERVICE :a { ?s :p ?o } } }",
		fedquery.WithValues([]string{"s"}, [][]rdf.Term{{rdf.IRI(ns + "x")}, {rdf.IRI(ns + "z")}}))
	b.mentions(fmt.Sprint(o.rows, o.err), "[:x 1 :z -] <nil>")
}

func TestPartialAnswers(t *testing.T) {
	b := newBench(t)
	b.endpoint("a", ":x :p 1 .")
	b.serve("down", federation.SPARQL, http.NotFoundHandler())
	for query, want := range map[string][]string{
		"SELECT ?o { ?s :p ?o }": {"[1]", "rows may be missing: "},
		"SELECT ?o { SERVICE :a { ?s :p ?o } MINUS { SERVICE :down { ?s :p ?v } } }":             {"[1]", "because of MINUS, wrong"},
		"SELECT ?o { SERVICE :a { ?s :p ?o } OPTIONAL { SERVICE :down { ?s :p ?v } } }":          {"[1]", "because of OPTIONAL, wrong"},
		"SELECT ?o { SERVICE :a { ?s :p ?o } FILTER NOT EXISTS { SERVICE :down { ?s :p ?v } } }": {"[1]", "because of EXISTS, wrong"},
		"SELECT ?o { ?s :p ?o } ORDER BY ?o LIMIT 1":                                             {"[1]", "because of ORDER BY with LIMIT, wrong"},
		"SELECT (COUNT(*) AS ?n) { ?s :p ?o }":                                                   {"[1]", "because of an aggregate, wrong"},
	} {
		b.expectError(query, ns+"down")
		o := b.run(t.Context(), query, fedquery.WithPartialAnswers())
		if !errors.Is(o.err, fedquery.ErrPartial) {
			t.Errorf("%s: got %v", query, o.err)
		}
		b.mentions(fmt.Sprint(o.rows, o.warnings), append(want, ns+"down", "404")...)
	}
	if o := b.run(t.Context(), "SELECT ?o { SERVICE SILENT :down { ?s :p ?o } }", fedquery.WithPartialAnswers()); o.err != nil || len(o.rows) != 1 {
		t.Errorf("SILENT must keep its meaning; got %v, %v", o.rows, o.err)
	}
}
