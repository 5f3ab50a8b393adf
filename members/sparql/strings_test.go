package sparql_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/standin"
	"github.com/fedquery/fedquery/rdf"
)

// A store to which both spellings are one term must not answer twice. The testbed has the tests against Virtuoso.
func TestTypedStringsAreSentBothWays(t *testing.T) {
	e := serve(t, federation.Member{TypedStrings: true}, standin.SPARQL(dataset(`:a :code "AT" . :b :code "DE" .`)))
	e.want(t, request(`SELECT ?s { ?s :code "AT" }`, ""), ":a")
	e.want(t, request(`SELECT ?c { ?s :code ?c }`, "c", `"AT"`, `"SE"`), `"AT"`)
	for _, sent := range e.requests {
		if strings.Count(sent, `"AT"`) != 2 || !strings.Contains(sent, `"AT"^^<`+rdf.XSDString+">") {
			t.Errorf("sent %s", sent)
		}
	}
	for query, want := range map[string]bool{
		`SELECT ?s { ?s :knows ?o . ?t :knows ?o . ?o :code ?c } LIMIT 3`: true,
		`SELECT * { ?s :code ?c . ?t :code ?c }`:                          false,
		`SELECT * { ?s :code ?c FILTER(?c != "AT") }`:                     false,
		`SELECT DISTINCT ?c { ?s :code ?c }`:                              false,
	} {
		if got := e.Accepts(request(query, "").Pattern); got != want {
			t.Errorf("accepts %s: got %t", query, got)
		}
	}
}

func TestOnlyVirtuosoIsSuspectedOfTypedStrings(t *testing.T) {
	for server, want := range map[string]int{"Virtuoso/07.20": 1, "Fuseki": 0} {
		e := serve(t, federation.Member{}, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Server", server)
			w.Header().Set("Content-Type", "application/sparql-results+json")
			_, _ = io.WriteString(w, `{"results": {"bindings": [{"c": {"type": "typed-literal", "datatype": "`+rdf.XSDString+`", "value": "AT"}}]}}`)
		}))
		e.want(t, request(`SELECT ?c { ?s :code ?c }`, ""), `"AT"`)
		if got := e.journal.Warnings(); len(got) != want {
			t.Errorf("%s: got the warnings %q", server, got)
		}
	}
}
