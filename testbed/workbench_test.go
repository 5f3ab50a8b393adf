//go:build interop

package testbed

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	engine "github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/demo"
	"github.com/fedquery/fedquery/internal/standin"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
	"github.com/fedquery/fedquery/server"
	"github.com/fedquery/fedquery/testbed/install"
)

const demoNamespace = "http://example.org/demo/"

// TestWorkbenchInChromium serves the federations that testdata/workbench.cjs, which has the cases, looks at.
func TestWorkbenchInChromium(t *testing.T) {
	if err := install.Debian(t.Context(), "chromium", "chromium"); err != nil {
		t.Fatal(err)
	}
	modules := must(install.NPM(t.Context(), "playwright-core@1.66.1"))(t)

	plain := must(demo.Start())(t)
	t.Cleanup(func() { _ = plain.Close() })
	var examples []server.Example
	for _, example := range plain.Examples {
		examples = append(examples, server.Example(example))
	}
	awkward, awkwardURL := awkwardMembers(t)
	mux := http.NewServeMux()
	mount := func(prefix string, members []federation.Member, options server.Options) {
		s := must(server.Open(engine.Options{Members: members, Prefixes: plain.Prefixes}, options))(t)
		t.Cleanup(func() { _ = s.Shutdown(context.Background()) })
		mux.Handle(prefix+"/", http.StripPrefix(prefix, s))
	}
	all := slices.Concat(awkward, plain.Members)
	mount("", plain.Members, server.Options{Examples: examples})
	mount("/awkward", all, server.Options{})
	mount("/lenient", all, server.Options{AllowPartial: true})
	mount("/locked", plain.Members, server.Options{Token: "sesame", Examples: examples})
	site := httptest.NewServer(mux)
	t.Cleanup(site.Close)

	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "node", filepath.Join("testdata", "workbench.cjs"))
	cmd.Env = append(os.Environ(), "NODE_PATH="+modules, "CHROMIUM="+must(exec.LookPath("chromium"))(t), "SITE="+site.URL, "MEMBERS="+awkwardURL)
	output, err := cmd.CombinedOutput()
	if t.Logf("%s", output); err != nil {
		t.Fatal(err)
	}
}

// awkwardMembers starts SPARQL endpoints that are large, full of markup, broken and stuck.
// At /waiting their server tells how many requests are stuck.
func awkwardMembers(t *testing.T) (members []federation.Member, url string) {
	const markup = `<img src="x" onerror="document.title='taken'">`
	name := func(local string) rdf.Term { return rdf.IRI(demoNamespace + local) }
	var numbers, odd graph.DatasetBuilder
	for i := 1; i <= 100_000; i++ {
		numbers.Add(rdf.Quad{Triple: rdf.Triple{Subject: name(fmt.Sprint("n", i)), Predicate: name("value"), Object: rdf.Literal(fmt.Sprint(i), rdf.XSDInteger)}})
	}
	for i, value := range []rdf.Term{
		rdf.String(markup), rdf.IRI("javascript:document.title='taken'"), rdf.IRI("https://example.org/page"), rdf.LangString("Grüß Gott", "de-AT"),
		rdf.Literal("2024-02-29", rdf.XSDNamespace+"date"), rdf.Blank("b"), rdf.String(strings.Repeat("long\n", 400)), rdf.String(""),
	} {
		odd.Add(rdf.Quad{Triple: rdf.Triple{Subject: name(fmt.Sprint("odd", i)), Predicate: name("value"), Object: value}})
	}

	var waiting atomic.Int64
	mux := http.NewServeMux()
	mux.Handle("/numbers", standin.SPARQL(numbers.Dataset()))
	mux.Handle("/odd", standin.SPARQL(odd.Dataset()))
	mux.HandleFunc("/broken", func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "no "+markup, http.StatusForbidden) })
	mux.HandleFunc("/stuck", func(w http.ResponseWriter, r *http.Request) {
		if !strings.Contains(r.FormValue("query"), "never") {
			http.Error(w, "closed for the night", http.StatusForbidden)
			return
		}
		waiting.Add(1)
		defer waiting.Add(-1)
		<-r.Context().Done()
	})
	mux.HandleFunc("/waiting", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, waiting.Load()) })
	site := httptest.NewServer(mux)
	t.Cleanup(site.Close)
	for _, local := range []string{"numbers", "odd", "broken", "stuck"} {
		members = append(members, federation.Member{ServiceIRIs: []string{demoNamespace + local}, Protocol: federation.SPARQL, Address: site.URL + "/" + local})
	}
	return members, site.URL
}
