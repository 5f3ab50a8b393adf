package workbench_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/server"
	"github.com/fedquery/fedquery/server/workbench"
)

// loader is a member whose graph a function gives.
type loader struct {
	parameters []members.Parameter
	load       func(context.Context) error
}

func (l loader) Traits() members.Traits {
	return members.Traits{Kind: "test", Parallel: 2, Parameters: l.parameters}
}

func (l loader) Load(ctx context.Context, _ members.Call, _ func(rdf.Quad) error) error {
	return l.load(ctx)
}

var (
	fine   = loader{load: func(context.Context) error { return nil }}
	broken = loader{load: func(context.Context) error { return errors.New("out of order") }}
	stuck  = loader{load: func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }}
	needy  = loader{parameters: []members.Parameter{{Name: "id", Required: true}}}
)

type site struct {
	*testing.T
	url string
}

func serve(t *testing.T, options server.Options, custom map[string]members.Member) site {
	s, err := server.Open(fedquery.Options{Custom: custom}, options)
	if err != nil {
		t.Fatal(err)
	}
	listening := httptest.NewServer(s)
	t.Cleanup(func() {
		listening.Close()
		_ = s.Shutdown(context.Background())
	})
	return site{t, listening.URL + "/workbench/"}
}

func (s site) send(method, route, body string) (status int, reply io.Reader) {
	s.Helper()
	request, _ := http.NewRequestWithContext(s.Context(), method, s.url+route, strings.NewReader(body))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() { _ = response.Body.Close() })
	return response.StatusCode, response.Body
}

func (s site) expect(method, route, body string, status int, parts ...string) {
	s.Helper()
	got, reply := s.send(method, route, body)
	text, err := io.ReadAll(reply)
	for _, part := range parts {
		if err != nil || got != status || !strings.Contains(string(text), part) {
			s.Errorf("%s %q: want %d with %s, got %d (%v):\n%s", route, body, status, part, got, err, text)
		}
	}
}

func TestMembersAndTheirHealth(t *testing.T) {
	s := serve(t, server.Options{Examples: []server.Example{{Title: "T", Query: "ASK {}"}}},
		map[string]members.Member{"urn:fine": fine, "urn:broken": broken, "urn:needy": needy})
	s.expect("GET", "info", "", 200, `"examples":[{"title":"T","query":"ASK {}"}]`, `"foaf":"http://xmlns.com/foaf/0.1/"`,
		`{"iris":["urn:needy"],"kind":"test","limit":2,"parameters":[{"name":"id","required":true,"datatype":""}]}`)
	s.expect("POST", "health", "", 200, `"urn:fine","state":"up"`, `"urn:needy","state":"unasked"`, `"urn:broken","state":"down"`, `"cause":"out of order"`)
}

func TestReplies(t *testing.T) {
	s := serve(t, server.Options{MaxQuerySize: 200}, map[string]members.Member{"urn:broken": broken})
	s.expect("POST", "check", "ASK {\n  ?s ?p }", 200, `"line":2,"column":9`)
	s.expect("POST", "check", "ASK { SERVICE <urn:broken> { ?s ?p ?o } }", 200, "{}")
	s.expect("POST", "check", strings.Repeat(" ", 201), 413, "200 bytes")
	s.expect("POST", "explain", "ASK { SERVICE <urn:broken> { ?s ?p ?o } }", 200, `"member":"urn:broken"`)
	s.expect("POST", "run", "ASK {", 400, "expected")
	s.expect("POST", "run", "ASK { FILTER(false) }", 200, `"form":"boolean"`, `"end":{"outcome":"complete","boolean":false}`)
	s.expect("POST", "run", "ASK { SERVICE <urn:broken> { ?s ?p ?o } }", 200, `"outcome":"failed"`, `out of order"}}`)
	s.expect("POST", "run", `SELECT ?a ?b ?c ?d ?e { VALUES (?a ?b ?c ?d ?e) { (<urn:a> "b" "c"@en--rtl 01 UNDEF) } }`, 200, `"vars":["a","b","c","d","e"]`,
		`{"rows":[[{"kind":"iri","value":"urn:a"},"b",`, `"language":"en","direction":"rtl"},{"kind":"literal","value":"01","datatype":"`+rdf.XSDInteger+`"},null]]}`)
}

type event struct {
	Report *struct{ ID string }
	Rows   [][]any
	End    *struct{ Outcome string }
}

// follow runs a query, and returns the number of rows and the outcome on the last line.
func (s site) follow(query string, onRows func(id string)) (rows int, outcome string) {
	_, reply := s.send("POST", "run", query)
	for decoder := json.NewDecoder(reply); decoder.More(); {
		var e event
		if err := decoder.Decode(&e); err != nil || outcome != "" {
			s.Fatalf("a bad line, or one after the end: %+v, %v", e, err)
		}
		switch rows += len(e.Rows); {
		case e.End != nil:
			outcome = e.End.Outcome
		case e.Report != nil && rows > 0:
			onRows(e.Report.ID)
		}
	}
	return rows, outcome
}

func TestEveryRowComesBeforeTheEnd(t *testing.T) {
	values := "{" + strings.Repeat(" 1", 71) + "}"
	rows, outcome := serve(t, server.Options{}, nil).follow("SELECT * { VALUES ?a "+values+" VALUES ?b "+values+" }", func(string) {})
	if rows != 71*71 || outcome != "complete" {
		t.Errorf("%d rows, %s", rows, outcome)
	}
}

const rowThenStuck = "SELECT * { { BIND(1 AS ?s) } UNION { SERVICE <urn:stuck> { ?s ?p ?o } } }"

func TestARowArrivesWhileTheQueryRunsAndCancelStopsIt(t *testing.T) {
	s := serve(t, server.Options{}, map[string]members.Member{"urn:stuck": stuck})
	if rows, outcome := s.follow(rowThenStuck, func(id string) { s.send("POST", "cancel/"+id, "") }); rows != 1 || outcome != "cancelled" {
		t.Errorf("%d rows, %s", rows, outcome)
	}
}

func TestTheTimeLimitIsNamed(t *testing.T) {
	s := serve(t, server.Options{Timeout: 500 * time.Millisecond}, map[string]members.Member{"urn:stuck": stuck})
	s.expect("POST", "run", rowThenStuck, 200, `"outcome":"failed"`, "time limit of 500ms")
}

func TestSaveWritesTheRowsThatItIsSent(t *testing.T) {
	s := serve(t, server.Options{MaxQuerySize: 10}, nil)
	const iri, minus = `{"kind":"iri","value":"urn:a"}`, `{"kind":"literal","value":"-5","datatype":"` + rdf.XSDInteger + `"}`
	s.expect("POST", "save", `{"format":"csv","vars":["a","b"]} [["=1+1",`+minus+`]] [[" @SUM(A1)",null]]`, 200,
		"a,b\r\n'=1+1,-5\r\n' @SUM(A1),\r\n")
	s.expect("POST", "save", `{"format":"json","vars":["a"]} [["=1+1"]]`, 200, `"=1+1"`)
	s.expect("POST", "save", `{"format":"nt","graph":true} [[{"kind":"blank","value":"_:b"},`+iri+`,{"kind":"triple","parts":[`+
		iri+`,`+iri+`,{"kind":"literal","value":"c","language":"en","direction":"rtl"}]}]]`, 200,
		`<urn:a> <<( <urn:a> <urn:a> "c"@en--rtl )>> .`)
	s.expect("POST", "save", `{"format":"csv","vars":["a"]} [["x","y"]]`, 400, "not a table")
	s.expect("POST", "save", `{"format":"csv","vars":["a"]} [["x"]] [["y`, 400, "cannot make the file")
}

func TestOtherSitesCannotRunQueries(t *testing.T) {
	request, reply := httptest.NewRequest("POST", "/workbench/run", strings.NewReader("ASK {}")), httptest.NewRecorder()
	request.Header.Set("Sec-Fetch-Site", "cross-site")
	if workbench.API(nil, nil).ServeHTTP(reply, request); reply.Code != http.StatusForbidden {
		t.Errorf("status %d", reply.Code)
	}
}

func TestEveryFileThatThePageNamesIsServedUnderThePolicy(t *testing.T) {
	references := regexp.MustCompile(`(?:"assets|from '\.)/([\w.]+)`)
	seen := map[string]bool{}
	var load func(path string)
	load = func(path string) {
		if seen[path] {
			return
		}
		seen[path] = true
		reply := httptest.NewRecorder()
		workbench.Page().ServeHTTP(reply, httptest.NewRequest("GET", path, nil))
		header := reply.Header()
		if reply.Code != http.StatusOK || header.Get("Content-Type") == "" || !strings.HasPrefix(header.Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%s: %d %v", path, reply.Code, header)
		}
		for _, match := range references.FindAllStringSubmatch(reply.Body.String(), -1) {
			load("/assets/" + match[1])
		}
	}
	if load("/"); !seen["/assets/table.js"] {
		t.Errorf("only %v were reached", seen)
	}
}
