package engine

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/standin"
	"github.com/fedquery/fedquery/internal/tuning"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
	"github.com/fedquery/fedquery/rdf/syntax"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const ns = "http://example.org/"

var prefixes = map[string]string{"": ns, "xsd": rdf.XSDNamespace}

// bench is a federation of loopback members, named :a, :b and so on, that remembers what they were asked.
type bench struct {
	t       *testing.T
	options fedquery.Options
	knobs   tuning.Knobs

	mu    sync.Mutex
	asked map[string][]string
}

func newBench(t *testing.T) *bench {
	return &bench{t: t, options: fedquery.Options{Prefixes: prefixes}, asked: map[string][]string{}}
}

func dataset(t *testing.T, trig string) *graph.Dataset {
	t.Helper()
	var builder graph.DatasetBuilder
	err := syntax.Read(strings.NewReader("PREFIX : <"+ns+">\n"+trig), syntax.TriG, syntax.Options{Lenient: true}, func(q rdf.Quad) error {
		builder.Add(q)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return builder.Dataset()
}

// serve adds a member. The descriptor may be changed until the next one is added.
func (b *bench) serve(name string, protocol federation.Protocol, handler http.Handler) *federation.Member {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		text := r.URL.RequestURI()
		if protocol == federation.SPARQL {
			text = standin.QueryText(r)
		}
		b.mu.Lock()
		b.asked[name] = append(b.asked[name], text)
		b.mu.Unlock()
		handler.ServeHTTP(w, r)
	}))
	b.t.Cleanup(server.Close)
	b.options.Members = append(b.options.Members, federation.Member{ServiceIRIs: []string{ns + name}, Protocol: protocol, Address: server.URL + "/"})
	return &b.options.Members[len(b.options.Members)-1]
}

func (b *bench) endpoint(name, trig string) *federation.Member {
	return b.serve(name, federation.SPARQL, standin.SPARQL(dataset(b.t, trig)))
}

func (b *bench) fragments(name, turtle string) *federation.Member {
	return b.serve(name, federation.TPF, standin.TPF(dataset(b.t, turtle).Default, standin.TPFOptions{PageSize: 100}))
}

// api adds a web API that answers ?id=KEY with the Turtle under that key, with 400 for "fail", and otherwise with 404.
func (b *bench) api(name string, replies map[string]string) {
	member := b.serve(name, federation.WebAPI, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/turtle")
		switch reply, ok := replies[r.FormValue("id")]; {
		case reply == "fail":
			w.WriteHeader(http.StatusBadRequest)
		case !ok:
			w.WriteHeader(http.StatusNotFound)
		default:
			_, _ = w.Write([]byte("PREFIX : <" + ns + ">\n" + reply))
		}
	}))
	member.Template, member.Address = member.Address+"{?id,lang}", ""
	member.Parameters = []members.Parameter{{Name: "id", Required: true, Datatype: rdf.XSDString}, {Name: "lang"}}
}

func (b *bench) open() *fedquery.Engine {
	b.t.Helper()
	engine, err := fedquery.Open(b.options)
	if err != nil {
		b.t.Fatal(err)
	}
	b.t.Cleanup(func() { engine.Close() })
	return engine
}

// requests returns what a member was asked in the last run, apart from estimates.
func (b *bench) requests(name string) []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(b.asked[name]), func(text string) bool {
		return strings.Contains(text, "COUNT(*)") && strings.Contains(text, "LIMIT 10")
	})
}

// outcome is an answer with its rows as sorted lines, in which "-" is unbound and "_" any blank node.
type outcome struct {
	rows     []string
	warnings string
	err      error
	*fedquery.Result
}

func (b *bench) run(ctx context.Context, query string, options ...fedquery.QueryOption) (o outcome) {
	b.t.Helper()
	b.mu.Lock()
	clear(b.asked)
	b.mu.Unlock()
	if o.Result, o.err = b.open().Query(ctx, query, options...); o.err != nil {
		return o
	}
	for row, err := range o.Rows() {
		if o.err = err; err != nil {
			break
		}
		var cells []string
		for _, term := range row.Terms() {
			switch {
			case term.IsZero():
				cells = append(cells, "-")
			case term.IsBlank():
				cells = append(cells, "_")
			default:
				cells = append(cells, sparql.PrintExpr(&algebra.Term{Term: term}, prefixes))
			}
		}
		o.rows = append(o.rows, strings.Join(cells, " "))
	}
	slices.Sort(o.rows)
	o.warnings = strings.Join(o.Warnings(), "\n")
	return o
}

// expect checks a query's rows for batches of 1, of 2 and of the usual size, and returns the last outcome.
func (b *bench) expect(query string, want ...string) (o outcome) {
	b.t.Helper()
	slices.Sort(want)
	for _, size := range []int{1, 2, 0} {
		if o = b.run(tuning.With(b.t.Context(), tuning.Knobs{MaxKeys: size}), query); o.err != nil || !slices.Equal(o.rows, want) {
			b.t.Fatalf("batches of %d: %s\n got %q, %v\nwant %q", size, query, o.rows, o.err, want)
		}
	}
	return o
}

// expectError checks that a query fails with a message that holds all the phrases.
func (b *bench) expectError(query string, phrases ...string) {
	b.t.Helper()
	_ = b.errorOf(query, phrases...)
}

func (b *bench) errorOf(query string, phrases ...string) error {
	b.t.Helper()
	o := b.run(b.t.Context(), query)
	if o.err == nil {
		b.t.Fatalf("%s\ngave %q, want an error", query, o.rows)
	}
	b.mentions(o.err.Error(), phrases...)
	return o.err
}

func (b *bench) mentions(text string, phrases ...string) {
	b.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			b.t.Errorf("%q is missing from:\n%s", phrase, text)
		}
	}
}

func (b *bench) expectRequests(name string, want int) []string {
	b.t.Helper()
	requests := b.requests(name)
	if len(requests) != want {
		b.t.Fatalf("member :%s got %d requests, want %d:\n%s", name, len(requests), want, strings.Join(requests, "\n"))
	}
	return requests
}
