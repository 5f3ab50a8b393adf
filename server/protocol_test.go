package server_test

import (
	"compress/gzip"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/server"
)

const (
	direct, form = "application/sparql-query", "application/x-www-form-urlencoded"
	lookup       = "SELECT ?v { SERVICE :m { :n1 :value ?v } }"
)

func TestStatuses(t *testing.T) {
	silent := member(t, "silent", newDoor().before(nil))
	silent.Access.ReadTimeout, silent.Access.ConnectTimeout = 20*time.Millisecond, time.Second
	garbled := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/sparql-results+json")
		_, _ = io.WriteString(w, `{"head": nonsense`)
	})
	engine := over(member(t, "m", numbers(2000, "v")), member(t, "broken", status(500)), member(t, "garbled", garbled), silent)
	engine.MaxMemory = 20_000
	s := start(t, engine, server.Options{MaxQuerySize: 200})
	long := "ASK {} #" + strings.Repeat("{", 193)
	for _, c := range []struct {
		name, method, path, contentType, body string
		status                                int
		part                                  string
	}{
		{"GET", "GET", pathOf(lookup), "", "", 200, `"v1"`},
		{"a trailing slash", "POST", "/sparql/", direct, lookup, 200, `"v1"`},
		{"a form in Latin-1", "POST", "/sparql", form + "; charset=ISO-8859-1", "query=SELECT+('Z%FCrich'+AS+?c){}", 200, `"Zürich"`},
		{"a charset", "POST", "/sparql", form + "; charset=UTF-8", "query=" + url.QueryEscape(lookup), 200, `"v1"`},
		{"a bare semicolon", "POST", "/sparql", form, `query=SELECT ("a;b" AS ?x) {}`, 200, `"a;b"`},
		{"a byte order mark", "POST", "/sparql", direct, "\uFEFF" + lookup, 200, `"v1"`},
		{"an empty field for the graph", "GET", pathOf(lookup) + "&default-graph-uri=", "", "", 200, `"v1"`},
		{"HEAD", "HEAD", pathOf(lookup), "", "", 200, ""},
		{"a query at the size limit", "POST", "/sparql", form, "query=" + url.QueryEscape(long[:200]), 200, "true"},
		{"bad syntax", "POST", "/sparql", direct, "SELECT *\n{ ?s }", 400, "2:6"},
		{"an empty query", "GET", "/sparql?query=", "", "", 400, "expected SELECT"},
		{"no query", "POST", "/sparql", form, "q=1", 400, "this one has 0"},
		{"two queries", "POST", pathOf(lookup), direct, lookup, 400, "this one has 2"},
		{"bad encoding", "GET", "/sparql?query=%zz", "", "", 400, "URL-encoded"},
		{"bad UTF-8", "POST", "/sparql", direct, "ASK { FILTER('\xe9') }", 400, "UTF-8"},
		{"a relative graph", "GET", pathOf(lookup) + "&named-graph-uri=g", "", "", 400, "absolute IRI"},
		{"an update", "POST", "/sparql", form, "update=CLEAR+ALL", 400, "only reads"},
		{"an update as a body", "POST", "/sparql", "application/sparql-update", "CLEAR ALL", 400, "only reads"},
		{"an update as a query", "POST", "/sparql", direct, "CLEAR ALL", 400, "only reads"},
		{"an unknown member", "POST", "/sparql", direct, "ASK { SERVICE :n {} }", 400, "no member"},
		{"an unknown route", "GET", "/sparql/more", "", "", 404, ""},
		{"PUT", "PUT", pathOf(lookup), "", "", 405, "use GET or POST"},
		{"a long body", "POST", "/sparql", direct, long, 413, "200 bytes"},
		{"a long form", "POST", "/sparql", form, "query=" + url.QueryEscape(long), 413, "200 bytes"},
		{"a long address", "GET", pathOf(long), "", "", 413, "200 bytes"},
		{"a long query for the workbench", "POST", "/workbench/check", direct, long, 413, "200 bytes"},
		{"too much memory", "POST", "/sparql", direct, "SELECT (GROUP_CONCAT(CONCAT(?v, STR(?s), STRUUID())) AS ?all) { SERVICE :m { ?s :value ?v } }", 413, "memory"},
		{"another type", "POST", "/sparql", "text/plain", lookup, 415, direct},
		{"an unknown charset", "POST", "/sparql", form + "; charset=nothing", "query=ASK{}", 415, "nothing"},
		{"another charset", "POST", "/sparql", direct + "; charset=latin1", lookup, 415, "UTF-8"},
		{"a member that fails", "POST", "/sparql", direct, "ASK { SERVICE :broken { ?s ?p ?o } }", 502, ex + "broken"},
		{"a member that talks nonsense", "POST", "/sparql", direct, "SELECT * { SERVICE :garbled { ?s ?p ?o } }", 502, ex + "garbled"},
		{"a member that is silent", "POST", "/sparql", direct, "ASK { SERVICE :silent { ?s ?p ?o } }", 504, ex + "silent"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s.do(c.method, c.path, c.body, "Content-Type", c.contentType).is(t, c.status, c.part)
		})
	}
	if allow := s.do("DELETE", "/sparql", "").header.Get("Allow"); allow != "GET, HEAD, POST" {
		t.Errorf("Allow is %q", allow)
	}
	s.ask("SELECT *\n{ ?s }", "Accept", "application/sparql-results+json").is(t, 400, `"line":2,"column":6}`)
	s.awaitMetric("fedquery_queries_running 0")
}

func TestNegotiation(t *testing.T) {
	s := start(t, over(member(t, "m", numbers(2, "v"))), server.Options{})
	const construct = "CONSTRUCT { :n1 :value ?v } { SERVICE :m { :n1 :value ?v } }"
	for _, c := range []struct{ query, format, accept, want string }{
		{lookup, "", "", "application/sparql-results+json"},
		{lookup, "", "*/*", "application/sparql-results+json"},
		{lookup, "", "application/json", "application/json"},
		{lookup, "", "text/csv, application/sparql-results+xml", "text/csv"},
		{lookup, "", "text/csv;q=0.5, Application/SPARQL-Results+XML; charset=utf-8; q=0.6", "application/sparql-results+xml"},
		{lookup, "", "*/*, text/tab-separated-values", "text/tab-separated-values"},
		{lookup, "", "text/*, text/csv;q=0", "text/tab-separated-values"},
		{lookup, "", "application/sparql-results+json;q=0.1, */*", "application/sparql-results+xml"},
		{lookup, "", "text/html, image/gif, *; q=.2, */*; q=.2", "application/sparql-results+json"},
		{lookup, "CSV", "text/html", "text/csv"},
		{lookup, "turtle", "text/csv", "text/csv"},
		{lookup, "", "text/turtle", ""},
		{lookup, "", "*/*;q=0", ""},
		{construct, "", "", "text/turtle"},
		{construct, "", "application/sparql-results+json, application/n-triples;q=0.9", "application/n-triples"},
		{construct, "", "application/n-quads", "application/n-quads"},
		{construct, "", "application/trig", "application/trig"},
		{construct, "", "application/ld+json", "application/ld+json"},
		{construct, "xml", "", "application/rdf+xml"},
		{construct, "", "text/csv", ""},
	} {
		got := s.get(pathOf(c.query)+"&format="+c.format, "Accept", c.accept)
		if c.want == "" {
			got.is(t, 406, "application/")
			continue
		}
		var values []rdf.Term
		if c.query == lookup {
			if answer, err := readTable(got); err == nil {
				values = slices.Concat(answer.Rows...)
			}
		} else if quads, err := readGraph(got); err == nil && len(quads) == 1 {
			values = append(values, quads[0].Object)
		}
		if kind := got.header.Get("Content-Type"); kind != c.want+"; charset=utf-8" || !slices.Equal(values, []rdf.Term{rdf.String("v1")}) {
			t.Errorf("format %q and Accept %q give %s: %s", c.format, c.accept, kind, got.body)
		}
	}
}

func TestDatasetParameters(t *testing.T) {
	s := start(t, fedquery.Options{
		Data: []string{file(t, "default.nt", `<urn:s> <urn:p> "default" .`)},
		Graphs: []fedquery.GraphFile{
			{IRI: "urn:a", Path: file(t, "a.nt", `<urn:s> <urn:p> "a" .`)}, {IRI: "urn:b", Path: file(t, "b.nt", `<urn:s> <urn:p> "b" .`)},
		},
	}, server.Options{})
	for parameters, want := range map[string]string{
		"":                         "g,o ,default urn:a,a urn:b,b",
		"&default-graph-uri=urn:a": "g,o ,a",
		"&default-graph-uri=urn:b&named-graph-uri=urn:a":   "g,o ,b urn:a,a",
		"&default-graph-uri=urn:a&default-graph-uri=urn:b": "g,o ,a ,b",
		"&default-graph-uri=urn:unknown":                   "g,o",
	} {
		got := s.get(pathOf("SELECT ?g ?o { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } } ORDER BY ?g ?o") + "&format=csv" + parameters)
		if strings.Join(strings.Fields(got.body), " ") != want {
			t.Errorf("%s gives %q", parameters, got.body)
		}
		if warned := strings.Contains(got.header.Get("Fedquery-Warning"), "urn:unknown"); warned != strings.Contains(parameters, "unknown") {
			t.Errorf("%s gives the headers %v", parameters, got.header)
		}
	}
}

func TestGzip(t *testing.T) {
	s := start(t, over(member(t, "m", numbers(2000, "v"))), server.Options{})
	// One answer is held back whole, and one is streamed.
	for _, limit := range []string{"50", "2000"} {
		query := "SELECT * { SERVICE :m { ?s :value ?v } } ORDER BY ?v LIMIT " + limit
		plain, packed := s.ask(query, "Accept-Encoding", "gzip;q=0, br"), s.ask(query, "Accept-Encoding", "br, gzip")
		unpacker, err := gzip.NewReader(strings.NewReader(packed.body))
		if err != nil || packed.header.Get("Content-Encoding") != "gzip" {
			t.Fatal(err, packed.header)
		}
		if unpacked, err := io.ReadAll(unpacker); err != nil || string(unpacked) != plain.body || len(packed.body) > len(plain.body)/4 {
			t.Errorf("%d bytes unpack to %d, not %d (%v)", len(packed.body), len(unpacked), len(plain.body), err)
		}
	}
}

func TestServiceDescriptionUnderAPrefix(t *testing.T) {
	s := start(t, fedquery.Options{}, server.Options{Examples: []server.Example{{Title: "Is it on?", Query: "ASK {}"}}})
	s.http.Close()
	s.http = httptest.NewServer(http.StripPrefix("/graph", s.Server))
	for _, accept := range []string{"", "application/rdf+xml", "application/json", "text/plain", "application/n-quads"} {
		s.get("/graph/sparql", "Accept", accept).is(t, 200, s.http.URL+"/graph/sparql")
	}
	quads, err := readGraph(s.get("/graph/sparql"))
	if err != nil || !slices.ContainsFunc(quads, func(q rdf.Quad) bool {
		return q.Predicate.Value() == "http://www.w3.org/ns/sparql-service-description#endpoint" && q.Object == rdf.IRI(s.http.URL+"/graph/sparql")
	}) {
		t.Error(quads, err)
	}
	s.get("/graph/sparql", "Accept", "application/sparql-results+json").is(t, 400, "is missing")
	s.get("/graph/").is(t, 200, "<html")
	s.get("/graph/workbench/info").is(t, 200, "Is it on?")
}

func TestCORS(t *testing.T) {
	const origin, allow = "https://app.example", "Access-Control-Allow-Origin"
	closed := start(t, fedquery.Options{}, server.Options{})
	s := start(t, fedquery.Options{}, server.Options{Origins: []string{origin + "/"}, Token: "secret"})
	preflight := s.do("OPTIONS", "/sparql", "", "Origin", origin, "Access-Control-Request-Method", "POST", "Access-Control-Request-Headers", "authorization,content-type")
	if preflight.status != 204 || preflight.header.Get(allow) != origin || preflight.header.Get("Access-Control-Allow-Headers") != "authorization,content-type" {
		t.Errorf("the preflight gives %d %v", preflight.status, preflight.header)
	}
	for _, r := range []reply{s.ask("ASK {}", "Origin", origin), s.ask("ASK {}", "Origin", origin, "Authorization", "Bearer secret")} {
		if r.header.Get(allow) != origin || !strings.Contains(r.header.Get("Access-Control-Expose-Headers"), "Fedquery-Partial") {
			t.Errorf("status %d has %v", r.status, r.header)
		}
	}
	for _, r := range []reply{s.ask("ASK {}", "Origin", "https://other.example"), closed.ask("ASK {}", "Origin", origin)} {
		if r.header.Get(allow) != "" {
			t.Errorf("another origin gets %v", r.header)
		}
	}
	if _, err := server.Open(fedquery.Options{}, server.Options{Origins: []string{"app.example"}}); err == nil {
		t.Error("an origin without a scheme would never match")
	}
}

func TestQueryInspect(t *testing.T) {
	s := start(t, over(member(t, "m", numbers(2, "v")), member(t, "broken", status(500))), server.Options{})
	got := s.do("POST", "/query-inspect", lookup, "Content-Type", direct)
	var report struct {
		Exceptions                                  []string
		QueryMetrics                                map[string]any
		LogicalPlan, PhysicalPlan, SourceAssignment string
		FederationAccessStats                       map[string]int
	}
	if err := json.Unmarshal([]byte(got.body), &report); err != nil || report.Exceptions == nil || len(report.Exceptions) > 0 ||
		got.header.Get("Content-Type") != "application/sparql-results+json" || report.FederationAccessStats["requests"] != 1 ||
		!strings.Contains(report.PhysicalPlan, "1 row") || !strings.Contains(report.LogicalPlan, "SERVICE") ||
		!strings.Contains(report.SourceAssignment, "SERVICE") || strings.Contains(got.body, "v1") {
		t.Error(err, got.body)
	}
	for _, name := range []string{"overallQueryProcessingTime", "planningTime", "compilationTime", "executionTime", "queryPlanningStats", "executionStats"} {
		if report.QueryMetrics[name] == nil {
			t.Errorf("%s is missing", name)
		}
	}
	s.get("/query-inspect").is(t, 400, `{"error":`)
	s.get("/query-inspect?query="+url.QueryEscape("ASK { SERVICE :broken { ?s ?p ?o } }")).is(t, 502, `{"error":`)
}

func TestWrongAddressNamesTheEndpoint(t *testing.T) {
	s := start(t, over(), server.Options{})
	s.get("/query?query=ASK%7B%7D").is(t, 404, "send queries to /sparql")
	s.get("/?query=ASK%7B%7D").is(t, 404, "send queries to /sparql")
	s.do("POST", "/", "ASK {}").is(t, 404, "send queries to /sparql")
	s.get("/").is(t, 200, "fedquery workbench")
}
