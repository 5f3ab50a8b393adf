package sparql_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/internal/langtag"
	"github.com/fedquery/fedquery/internal/standin"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// The testbed has the tests against a real Virtuoso and Fuseki.

func TestOffersByDialect(t *testing.T) {
	const no, open, loose, exact = members.Declined, members.Undecided, members.Inexact, members.Exact
	unlearned, virtuoso, standard := over(t, ""), serve(t, federation.Member{}, canned(`?half { 0 }`)), over(t, "")
	must(0, virtuoso.Learn(t.Context()))
	must(0, standard.Learn(t.Context()))
	for query, want := range map[string][3]members.Support{
		`SELECT * { ?s :p ?o } LIMIT 3`:                                                {exact, exact, exact},
		`SELECT * { ?s :p ?o } OFFSET 3`:                                               {open, no, exact},
		`SELECT * { ?s :p ?o } ORDER BY ?o`:                                            {open, no, exact},
		`SELECT * { ?s :p ?o } ORDER BY ?o LIMIT 3`:                                    {loose, loose, exact},
		`SELECT * { ?s :p ?o } ORDER BY ?o LIMIT 3 OFFSET 1`:                           {open, no, exact},
		`SELECT * { ?s :p+ ?o } ORDER BY ?o LIMIT 3`:                                   {open, no, exact},
		`SELECT (COUNT(DISTINCT ?o) AS ?n) { ?s :p ?o } GROUP BY ?s`:                   {exact, exact, exact},
		`SELECT (SUM(?o) AS ?n) { ?s :p ?o } GROUP BY ?s`:                              {open, loose, exact},
		`SELECT (SUM(DISTINCT ?o) AS ?n) { ?s :p ?o }`:                                 {open, no, exact},
		`SELECT (AVG(?o) AS ?n) { ?s :p ?o }`:                                          {open, no, exact},
		`SELECT * { ?s :q ?x { SELECT ?s (MIN(?o) AS ?n) { ?s :p ?o } GROUP BY ?s } }`: {open, no, exact},
		`SELECT (AVG(?o) AS ?n) { ?s :p ?o FILTER(:own(?o)) }`:                         {exact, exact, exact},
		`SELECT * { VALUES ?o { "a"@en-GB } ?s :p ?o }`:                                {no, exact, no},
	} {
		pattern := request(query, "").Pattern
		if _, isSlice := pattern.(*algebra.Slice); !isSlice {
			for op := range algebra.All(pattern) {
				if _, isGroup := op.(*algebra.Group); isGroup && !strings.HasPrefix(query, "SELECT *") {
					pattern = op
				}
			}
		}
		if got := [3]members.Support{unlearned.Offer(pattern), virtuoso.Offer(pattern), standard.Offer(pattern)}; got != want {
			t.Errorf("%s: got %v, want %v", query, got, want)
		}
	}
}

// A term that has no place in the portable order costs another request, and does not push a first row out.
func TestTopKPassesIrregularTerms(t *testing.T) {
	e := over(t, numbers(40)+`:a :p "x"^^:type, :b, :c .`)
	got, err := e.ask(request(`SELECT ?o { ?s :p ?o } ORDER BY ?o LIMIT 2`, ""))
	if err != nil || !strings.HasSuffix(got, `"x"^^:type, :b, :c`) || strings.Count(got, ",") > 20 || len(e.requests) != 2 {
		t.Errorf("got %s, %v after %d requests", got, err, len(e.requests))
	}
}

func TestTopKAsksForNumbersApart(t *testing.T) {
	for _, c := range []struct{ data, where, want string }{
		{`1, 2, 3, 4`, `?s :p ?o`, `4, 3`},
		{`"a", "b", "c"`, `?s :p ?o`, `"c", "b"`},
		{`1, 2, 3, 4, "a", "b", "c"`, `?s :p ?o`, `4, 3, "c", "b"`},
		{`1, 2, 3, 4, "a", "b", "c"`, `?s :p ?o, 1, 2, 3`, `"c", "b"`},
	} {
		e := over(t, ":s :p "+c.data+" .")
		got, err := e.ask(request("SELECT ?o {"+c.where+"} ORDER BY DESC(?o) LIMIT 2", ""))
		if err != nil || got != c.want || len(e.requests) != 1 {
			t.Errorf("%v: got %s, %v after %q", c, got, err, e.requests)
		}
	}
}

// The rows before the first double are not sent twice, though the second reply has another order.
func TestRoundedDoubles(t *testing.T) {
	cell := func(name, datatype, value string) string {
		return fmt.Sprintf(`%q: {"type": "typed-literal", "datatype": %q, "value": %q}`, name, datatype, value)
	}
	one, rounded := "{"+cell("o", rdf.XSDInteger, "1")+"}", cell("o", rdf.XSDDouble, "1.23457e+06")
	for _, server := range []string{"Virtuoso/07.20", "nginx"} {
		e := serve(t, federation.Member{}, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Server", server)
			w.Header().Set("Content-Type", "application/sparql-results+json")
			bindings := one + ", {" + rounded + "}, " + one
			switch query := standin.QueryText(r); {
			case strings.Contains(query, "?half"):
				bindings = "{" + cell("half", rdf.XSDInteger, "0") + "}"
			case strings.Contains(query, "?_digits"):
				bindings = "{" + rounded + `, "_digits": {"type": "literal", "value": "1234567.5 0"}}, ` + one + ", " + one
			}
			_, _ = io.WriteString(w, `{"results": {"bindings": [`+bindings+`]}}`)
		}))
		e.want(t, request(`SELECT ?o { ?s :p ?o }`, ""), `1, "1234567.5"^^xsd:double, 1`)
	}
}

// A tagged string is found once, whether the store ignores the case of tags or wants a certain spelling.
func TestLanguageTagSpellings(t *testing.T) {
	store := standin.SPARQL(dataset(`:a :p "Colour"@en-GB ; :q :b . :b :p "Grey"@en-GB .`))
	for _, stored := range []string{"", "en-GB", "en-gb", "EN-gb"} {
		e := serve(t, federation.Member{}, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			for _, other := range []string{"en-GB", "en-gb", "EN-gb"} {
				if stored != "" && other != stored {
					r.Form.Set("query", strings.ReplaceAll(standin.QueryText(r), "@"+other, "@fr"))
				}
			}
			store.ServeHTTP(w, r)
		}))
		langtag.Note(journal.With(t.Context(), &e.journal), "EN-gb")
		for _, pattern := range []string{
			`?s :p "Colour"@en-GB`,
			`?s :q/:p|:none "Grey"@en-GB`,
			`?s :q ?o . :b :p "Grey"@en-GB`,
			`?s :p ?o FILTER(?o = "Colour"@en-GB)`,
			`?s :p ?o FILTER(?o NOT IN (1, "Grey"@en-GB))`,
			`?s :p ?o FILTER NOT EXISTS { ?s :p "Grey"@en-GB }`,
			`VALUES ?o { "Colour"@en-GB } ?s :p ?o`,
		} {
			e.want(t, request(`SELECT ?s { `+pattern+` }`, ""), ":a")
		}
		e.want(t, request(`SELECT ?s ?o { ?s :p ?o }`, "o", `"Colour"@en-GB`, `"Colour"@en`), `:a "Colour"@en-gb`)
	}
}

func TestTimeLimitsAreNamedAndNotRetried(t *testing.T) {
	const echo = "SPARQL-QUERY: queryStr=QUERY\n"
	const trace = "java.util.concurrent.TimeoutException\n\tat java.util.concurrent.FutureTask.get"
	for _, c := range []struct {
		status   int
		body     string
		requests int
	}{
		{500, echo + trace, 1},
		{200, `{"results": {"bindings": [` + echo + trace, 1},
		{429, `{"exception": "Operation timed out. Last operation: Sort", "status": "ERROR"}`, 1},
		{503, "Query timed out", 1},
		{503, "Query evaluation took too long", 1},
		{500, "Virtuoso S1T00 Error SR171: Transaction timed out", 1},
		{500, echo + "java.lang.NullPointerException", 4}, // Only the quoted query speaks of a time-out.
	} {
		e := serve(t, federation.Member{}, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, strings.Replace(c.body, "QUERY\n", standin.QueryText(r)+"\n", 1))
		}))
		_, err := e.ask(request(`SELECT ?s { ?s :p "query timed out" }`, ""))
		if isNamed := strings.Contains(fmt.Sprint(err), "own time limit"); len(e.requests) != c.requests || isNamed != (c.requests == 1) {
			t.Errorf("%d %s: got %v after %d requests", c.status, c.body, err, len(e.requests))
		}
	}
}

// QLever writes null for a solution that binds nothing, and DBpedia has rdf:langString without a tag.
func TestRepliesAgainstTheFormat(t *testing.T) {
	e := serve(t, federation.Member{}, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"results": {"bindings": [null, {"o": null},
			{"o": {"type": "literal", "datatype": "`+rdf.RDFLangString+`", "value": "odd"}}]}}`)
	}))
	e.want(t, request(`SELECT ?o { OPTIONAL { ?s :p ?o } }`, ""), `UNDEF, UNDEF, "odd"^^<`+rdf.RDFLangString+">")
	if warnings := e.journal.Warnings(); len(warnings) != 1 || !strings.Contains(warnings[0], "no language tag") {
		t.Errorf("warned %q", warnings)
	}
}
