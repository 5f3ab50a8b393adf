package server_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/standin"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf/syntax"
	"github.com/fedquery/fedquery/server"
)

func TestQueriesStayInsideTheDescription(t *testing.T) {
	outside := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("the undescribed server was asked for %s", r.URL)
	}))
	defer outside.Close()
	secret := syntax.FileURL(file(t, "secret.nt", `<urn:s> <urn:p> "classified" .`))

	endpoint := numbers(1, outside.URL+"/")
	m := member(t, "m", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if text := standin.QueryText(r); strings.Contains(strings.ReplaceAll(text, "SERVICE <http://wikiba.se", ""), "SERVICE") {
			t.Errorf("the member was told to call on: %s", text)
		}
		endpoint.ServeHTTP(w, r)
	}))
	api := member(t, "api", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		item, below := strings.CutPrefix(r.URL.EscapedPath(), "/items/")
		if !below || item == ".." || strings.Contains(item, "/") || r.URL.RawQuery != "" {
			t.Errorf("the API was asked for %s", r.RequestURI)
		}
		http.NotFound(w, r)
	}))
	api.Protocol, api.Template, api.Address = federation.WebAPI, api.Address+"/items/{id}", ""
	api.Parameters = []members.Parameter{{Name: "id", Required: true}}

	federated, local := over(m, api), over(m, api)
	local.Data = []string{file(t, "data.nt", `<urn:s> <urn:p> <urn:o> .`)}
	for _, engine := range []fedquery.Options{federated, local} {
		s := start(t, engine, server.Options{})
		for _, target := range []string{outside.URL + "/sparql", secret} {
			for query, status := range map[string]int{
				`SELECT * { SERVICE <TARGET> { ?s ?p ?o } }`:                                                               400,
				`SELECT * { SERVICE SILENT <TARGET> { ?s ?p ?o } }`:                                                        400,
				`BASE <TARGET> SELECT * { SERVICE <> { ?s ?p ?o } }`:                                                       400,
				`SELECT * { VALUES ?e { <TARGET> } SERVICE ?e { ?s ?p ?o } }`:                                              400,
				`SELECT * { SERVICE :m { :n0 :value ?v } BIND(IRI(?v) AS ?e) SERVICE ?e { ?s ?p ?o } }`:                    400,
				`SELECT * { SERVICE :m { ?s ?p ?o SERVICE <TARGET> { ?s ?q ?v } } }`:                                       400,
				`SELECT * { SERVICE :m { BIND(<TARGET> AS ?e) SERVICE ?e { ?s ?p ?o } } }`:                                 400,
				`SELECT * { SERVICE :m { ?s ?p ?o FILTER EXISTS { SERVICE <TARGET> { ?s ?q ?v } } } }`:                     400,
				`SELECT * { SERVICE :m { ?s ?p ?o } FILTER EXISTS { SERVICE <TARGET> { ?s ?q ?v } } }`:                     400,
				`SELECT * { VALUES ?e { :m } SERVICE ?e { ?s ?p ?o SERVICE <TARGET> { ?s ?q ?v } } }`:                      400,
				`SELECT * { SERVICE :m { ?s ?p ?o SERVICE LABEL { SERVICE <TARGET> { ?s ?q ?v } } } }`:                     400,
				`SELECT * { SERVICE :m { { SELECT ?s { ?s ?p ?o } ORDER BY (EXISTS { SERVICE <TARGET> {} }) LIMIT 1 } } }`: 400,
				`SELECT * FROM <TARGET> { ?s ?p ?o }`:                                                                      200,
				`SELECT * FROM NAMED <TARGET> { GRAPH ?g { ?s ?p ?o } }`:                                                   200,
				`DESCRIBE <TARGET>`: 200,
				`SELECT * { VALUES ?id { <TARGET> "x?y=1" "x#y" } SERVICE :api PARAMS(?id AS "id") { ?s ?p ?o } }`: 200,
				`SELECT * { VALUES ?id { ".." "../admin" "/../" } SERVICE :api PARAMS(?id AS "id") { ?s ?p ?o } }`: 502,
			} {
				query = strings.NewReplacer("TARGET", target, "LABEL", "<http://wikiba.se/ontology#label>").Replace(query)
				if got := s.ask(query); got.status != status || strings.Contains(got.body, "classified") {
					t.Errorf("%s\ngives %d: %s", query, got.status, got.body)
				}
			}
			for _, name := range []string{"default-graph-uri", "named-graph-uri"} {
				got := s.get(pathOf("SELECT * { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } }") + "&" + name + "=" + url.QueryEscape(target))
				if got.status != 200 || strings.Contains(got.body, "classified") {
					t.Errorf("%s gives %d: %s", name, got.status, got.body)
				}
			}
			s.do("POST", "/workbench/run", "ASK { SERVICE :m { SERVICE <"+target+"> {} } }").is(t, 400, "fq:passService")
		}
	}
}

func TestDescriptionMayLetAMemberCallOn(t *testing.T) {
	var forwarded atomic.Bool
	m := member(t, "m", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		forwarded.Store(strings.Contains(standin.QueryText(r), "SERVICE <"+ex+"inner>"))
		w.Header().Set("Content-Type", "application/sparql-results+json")
		_, _ = io.WriteString(w, `{"head":{"vars":["s"]},"results":{"bindings":[]}}`)
	}))
	m.PassServices = []string{ex + "inner"}
	start(t, over(m), server.Options{}).ask("SELECT ?s { SERVICE :m { SERVICE :inner { ?s ?p ?o } } }").is(t, 200, "")
	if !forwarded.Load() {
		t.Error("the clause was not forwarded")
	}
}

func TestToken(t *testing.T) {
	s := start(t, fedquery.Options{}, server.Options{Token: "secret"})
	for _, path := range []string{pathOf("ASK {}"), "/sparql/", "/query-inspect?query=ASK%7B%7D", "/metrics", "/workbench/info"} {
		for _, wrong := range []string{"", "Bearer", "Bearer secre", "Bearer secrets", "Basic secret", "secret"} {
			got := s.get(path, "Authorization", wrong)
			if got.is(t, 401, "Authorization: Bearer"); !strings.HasPrefix(got.header.Get("WWW-Authenticate"), "Bearer") {
				t.Errorf("%s with %q: %v", path, wrong, got.header)
			}
		}
		s.get(path, "Authorization", "bearer secret").is(t, 200, "")
	}
	for _, path := range []string{"/", "/healthz", "/readyz"} {
		s.get(path).is(t, 200, "")
	}
}
