package webapi_test

import (
	"encoding/xml"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/fedquery/fedquery"
)

func read(t *testing.T, path ...string) string {
	text, err := os.ReadFile(filepath.Join(append([]string{"..", ".."}, path...)...))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// runRecipe runs a query over an example's description, with the handler in place of its API.
func runRecipe(t *testing.T, name, query string, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	defer server.Close()
	path := filepath.Join(t.TempDir(), "federation.ttl")
	description := strings.ReplaceAll(read(t, "examples", name, "federation.ttl"), "https://api.example.org", server.URL)
	if err := os.WriteFile(path, []byte(description), 0o600); err != nil {
		t.Fatal(err)
	}
	engine, err := fedquery.Open(fedquery.Options{Descriptions: []string{path}})
	if err != nil {
		t.Fatal(err)
	} else if len(engine.Warnings()) > 0 {
		t.Fatal(engine.Warnings())
	}
	defer engine.Close()
	var answer strings.Builder
	result, err := engine.Query(t.Context(), query)
	if err == nil {
		err = result.Write(&answer, "csv")
	}
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(answer.String(), "\r", "")
}

func TestPagedJSONRecipe(t *testing.T) {
	t.Setenv("AIRPORTS_KEY", "open-sesame")
	pages := map[string]string{
		"/countries/AT/airports":        `{"results": [{"iata": "GRZ", "city": "Graz"}, {"iata": "LNZ", "city": "Linz"}], "next": "?page=2"}`,
		"/countries/AT/airports?page=2": `{"results": [{"iata": "VIE", "city": "Vienna"}], "next": null}`,
		"/countries/SI/airports":        `{"results": [{"iata": "LJU", "city": "Ljubljana"}], "next": null}`,
	}
	api := func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Api-Key") == "open-sesame" {
			fmt.Fprint(w, pages[r.RequestURI])
		}
	}
	got := runRecipe(t, "paged-json", read(t, "examples", "paged-json", "query.rq"), api)
	if want := "country,city\nAT,Graz\nAT,Linz\nSI,Ljubljana\nAT,Vienna\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}

	delete(pages, "/countries/AT/airports?page=2") // a LIMIT that the first page meets must not ask for it
	got = runRecipe(t, "paged-json", `SELECT ?c { VALUES ?c { "AT" } SERVICE ex:airports PARAMS(?c AS "country") { ?a ex:city ?city } } LIMIT 2`, api)
	if want := "c\nAT\nAT\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSOAPRecipe(t *testing.T) {
	capitals := map[string]string{"Austria": "Vienna", "Trinidad & Tobago": "Port of Spain"}
	got := runRecipe(t, "soap", read(t, "examples", "soap", "query.rq"), func(w http.ResponseWriter, r *http.Request) {
		var call struct {
			Name string `xml:"Body>GetCapital>Name"`
		}
		if err := xml.NewDecoder(r.Body).Decode(&call); err != nil || r.Header.Get("SOAPAction") != `"urn:countries#GetCapital"` {
			t.Errorf("bad request: %v, %v", err, r.Header)
		}
		body := `<GetCapitalResponse xmlns="urn:countries"><Capital>` + capitals[call.Name] + `</Capital></GetCapitalResponse>`
		if capitals[call.Name] == "" {
			w.WriteHeader(http.StatusInternalServerError)
			body = `<e:Fault><faultcode>e:Client</faultcode><faultstring>No such country</faultstring></e:Fault>`
		}
		fmt.Fprint(w, `<?xml version="1.0"?><e:Envelope xmlns:e="http://schemas.xmlsoap.org/soap/envelope/"><e:Body>`+body+`</e:Body></e:Envelope>`)
	})
	if want := "name,capital,error\nAtlantis,,e:Client No such country\nAustria,Vienna,\nTrinidad & Tobago,Port of Spain,\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFilteredAPIRecipe(t *testing.T) {
	var mu sync.Mutex
	var asked string
	api := func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		asked += " " + strings.ReplaceAll(r.RequestURI, "%2C", ",")
		if r.URL.Path == "/customers/7" {
			fmt.Fprint(w, `{"id": 7, "name": "Ada"}`)
			return
		}
		fmt.Fprint(w, `{"orders": [{"id": 3, "status": "open", "day": "2026-01-27", "customer": 7},
			{"id": 4, "status": "paid", "day": "2026-01-28", "customer": 8}]}`)
	}
	for _, c := range []struct{ query, answer, requests string }{
		{read(t, "examples", "filtered-api", "query.rq"), "id,name\n3,Ada\n", " /orders?status=open /customers/7"},
		{`SELECT ?d { ?o :day ?d FILTER(?d > "2026-01-27"^^xsd:date) }`, "d\n2026-01-28\n", " /orders?since=2026-01-27"},
		{`SELECT ?id { ?o :id ?id FILTER(?id IN (3, 4)) } ORDER BY ?id`, "id\n3\n4\n", " /orders?ids=3,4"},
	} {
		asked = ""
		if got := runRecipe(t, "filtered-api", c.query, api); got != c.answer || asked != c.requests {
			t.Errorf("%s\ngot %q from%s, want %q from%s", c.query, got, asked, c.answer, c.requests)
		}
	}
}

func TestManualQuotesTheRecipes(t *testing.T) {
	files := read(t, "examples", "paged-json", "federation.ttl") + read(t, "examples", "filtered-api", "federation.ttl") +
		read(t, "examples", "soap", "federation.ttl") + read(t, "examples", "soap", "query.rq")
	blocks := regexp.MustCompile("(?s)```(?:turtle|sparql)\r?\n(.*?)```").FindAllStringSubmatch(read(t, "docs", "web-apis.md"), -1)
	if len(blocks) == 0 {
		t.Error("the manual quotes nothing")
	}
	for _, block := range blocks {
		if !strings.Contains(files, block[1]) {
			t.Errorf("no example has:\n%s", block[1])
		}
	}
}
