//go:build interop

package testbed

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"io"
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

var inFirefox = flag.Bool("firefox", false, "run the workbench's tests in Firefox")

func TestWorkbenchInChromium(t *testing.T) { useWorkbench(t, "chromium", "1.66.1") }

func TestWorkbenchInFirefox(t *testing.T) {
	if !*inFirefox {
		t.Skip("make firefox runs this")
	}
	// Playwright 1.66 sends a command that Firefox ESR does not know.
	useWorkbench(t, "firefox-esr", "1.60.0")
}

// useWorkbench runs the cases of testdata/workbench in a browser, which is named as its Debian package and program.
func useWorkbench(t *testing.T, browser, playwrightVersion string) {
	if err := install.Debian(t.Context(), browser, browser); err != nil {
		t.Fatal(err)
	}
	modules := must(install.NPM(t.Context(), "playwright-core@"+playwrightVersion))(t)
	handler, membersURL := workbenchSite(t)
	site := httptest.NewServer(handler)
	t.Cleanup(site.Close)

	ctx, cancel := context.WithTimeout(t.Context(), 9*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "node", filepath.Join("testdata", "workbench", "all.cjs"))
	cmd.Env = append(os.Environ(),
		"NODE_PATH="+modules, "BROWSER="+must(exec.LookPath(browser))(t), "SITE="+site.URL, "MEMBERS="+membersURL)
	output, err := cmd.CombinedOutput()
	if t.Logf("%s", output); err != nil {
		t.Fatal(err)
	}
}

// workbenchSite serves the federations that the cases look at, each under a path.
func workbenchSite(t *testing.T) (site http.Handler, membersURL string) {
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
	mount("/small", plain.Members, server.Options{MaxQuerySize: 100})
	moody, controls := moodyMembers(t)
	mount("/moody", slices.Concat(all, moody), server.Options{})
	mux.Handle("/controls/", http.StripPrefix("/controls", controls))
	return mux, awkwardURL
}

// moodyMembers starts :gates, an endpoint with a limit of 1 that can hang, and :towers, a cacheable TPF server that can
// be down. The controls take /hold?text=T, which makes requests with that text hang, /release, /down and /up, and tell
// at /held how many requests have hung since /hold.
func moodyMembers(t *testing.T) (members []federation.Member, controls http.Handler) {
	var builder graph.DatasetBuilder
	add := func(subject, predicate string, object rdf.Term) {
		builder.Add(rdf.Quad{Triple: rdf.Triple{Subject: rdf.IRI(demoNamespace + subject), Predicate: rdf.IRI(predicate), Object: object}})
	}
	for i := range 3000 {
		add(fmt.Sprint("strip", i), demoNamespace+"gates", rdf.Literal("1", rdf.XSDInteger))
	}
	for i, code := range []string{"CPH", "HEL", "ZRH", "VIE"} {
		add(code, demoNamespace+"gates", rdf.Literal(fmt.Sprint(20+i), rdf.XSDInteger))
	}
	data := builder.Dataset()

	type hold struct {
		text     string
		released chan struct{}
		held     atomic.Int64
	}
	var current atomic.Pointer[hold]
	var down atomic.Bool
	endpoint, fragments := standin.SPARQL(data), standin.TPF(data.Default, standin.TPFOptions{})
	mux := http.NewServeMux()
	mux.HandleFunc("/gates", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if h := current.Load(); h != nil && strings.Contains(r.URL.RawQuery+string(body), h.text) {
			h.held.Add(1)
			select {
			case <-h.released:
			case <-r.Context().Done():
			}
		}
		endpoint.ServeHTTP(w, r)
	})
	mux.HandleFunc("/towers", func(w http.ResponseWriter, r *http.Request) {
		if down.Load() {
			http.Error(w, "switched off", http.StatusForbidden)
			return
		}
		w.Header().Set("Cache-Control", "max-age=3600")
		fragments.ServeHTTP(w, r)
	})
	site := httptest.NewServer(mux)
	t.Cleanup(site.Close)

	switches := http.NewServeMux()
	switches.HandleFunc("/hold", func(_ http.ResponseWriter, r *http.Request) {
		current.Store(&hold{text: r.FormValue("text"), released: make(chan struct{})})
	})
	switches.HandleFunc("/release", func(http.ResponseWriter, *http.Request) {
		if h := current.Swap(nil); h != nil {
			close(h.released)
		}
	})
	switches.HandleFunc("/held", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, current.Load().held.Load()) })
	switches.HandleFunc("/down", func(http.ResponseWriter, *http.Request) { down.Store(true) })
	switches.HandleFunc("/up", func(http.ResponseWriter, *http.Request) { down.Store(false) })
	return []federation.Member{
		{
			ServiceIRIs: []string{demoNamespace + "gates"}, Protocol: federation.SPARQL, Address: site.URL + "/gates",
			Access: federation.Access{ParallelLimit: 1},
		},
		{ServiceIRIs: []string{demoNamespace + "towers"}, Protocol: federation.TPF, Address: site.URL + "/towers"},
	}, switches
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

	for _, fact := range [][3]rdf.Term{
		{name("ada"), rdf.IRI(rdf.RDFType), name("Pilot")}, {name("ada"), name("licence"), rdf.String("A")},
		{name("ada"), name("flies"), name("jet")},
		{name("jet"), rdf.IRI(rdf.RDFType), name("Plane")}, {name("jet"), name("seats"), rdf.Literal("90", rdf.XSDInteger)},
	} {
		odd.Add(rdf.Quad{Triple: rdf.Triple{Subject: fact[0], Predicate: fact[1], Object: fact[2]}})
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
