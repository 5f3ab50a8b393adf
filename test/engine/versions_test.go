package engine

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/standin"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
)

// A summary is dropped when a server's validator changes, and costs no request where the server has none.
func TestValidatorsOfEndpointsAndFragments(t *testing.T) {
	longAgo := time.Now().Add(-time.Hour)
	for _, protocol := range []federation.Protocol{federation.SPARQL, federation.TPF} {
		for _, c := range []struct {
			header string
			value  func(edition int) string
			counts bool
		}{
			{"ETag", func(edition int) string { return []string{`"a"`, `"b"`}[edition] }, true},
			{"Last-Modified", func(edition int) string {
				return longAgo.Add(time.Duration(edition) * time.Minute).UTC().Format(http.TimeFormat)
			}, true},
			{"Last-Modified", func(int) string { return time.Now().Add(time.Minute).UTC().Format(http.TimeFormat) }, false},
			{"X-Other", func(int) string { return "1" }, false},
		} {
			var edition, requests atomic.Int64
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				requests.Add(1)
				w.Header().Set(c.header, c.value(int(edition.Load())))
				data := graph.Of(rdf.Triple{Subject: rdf.IRI("a:s"), Predicate: rdf.IRI([]string{"a:old", "a:new"}[edition.Load()]), Object: rdf.IRI("a:o")})
				if protocol == federation.SPARQL {
					standin.SPARQL(&graph.Dataset{Default: data}).ServeHTTP(w, r)
				} else {
					standin.TPF(data, standin.TPFOptions{}).ServeHTTP(w, r)
				}
			}))
			defer server.Close()
			// A status handler wraps the member, which must not hide its version.
			access := federation.Access{OnStatus: []federation.StatusHandler{{Status: federation.StatusRange{From: 418, To: 418}, Action: federation.Fail}}}
			options := fedquery.Options{Members: []federation.Member{
				{ServiceIRIs: []string{"a:one"}, Protocol: protocol, Address: server.URL, Access: access},
				{ServiceIRIs: []string{"a:two"}, Protocol: protocol, Address: server.URL, Access: access},
			}}
			options.Summary = summarize(t, options)

			// askTwice returns the answer of a new engine, and how many requests it made.
			askTwice := func() (found bool, made int64) {
				engine, err := fedquery.Open(options)
				if err != nil {
					t.Fatal(err)
				}
				defer engine.Close()
				requests.Store(0)
				for range 2 {
					result, err := engine.Query(t.Context(), `ASK { ?s <a:new> ?o }`)
					if err == nil {
						found, err = result.Boolean()
					}
					if err != nil {
						t.Fatal(err)
					}
				}
				return found, requests.Load()
			}
			if found, made := askTwice(); found || made > 2 || (made > 0) != c.counts {
				t.Errorf("%s with %s, unchanged: found %t after %d requests", protocol, c.header, found, made)
			}
			edition.Store(1)
			if found, _ := askTwice(); found != c.counts {
				t.Errorf("%s with %s, changed: found %t", protocol, c.header, found)
			}
		}
	}
}

func summarize(t *testing.T, options fedquery.Options) (path string) {
	t.Helper()
	engine, err := fedquery.Open(options)
	if err != nil {
		t.Fatal(err)
	}
	defer engine.Close()
	file, err := os.Create(filepath.Join(t.TempDir(), "summary.json"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	profile, err := engine.Profile(t.Context(), time.Hour)
	if err != nil {
		t.Fatal(err)
	}
	if err := profile.WriteSummary(file); err != nil {
		t.Fatal(err)
	}
	return file.Name()
}
