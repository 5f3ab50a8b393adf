package server_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/demo"
	"github.com/fedquery/fedquery/internal/holdings"
	"github.com/fedquery/fedquery/internal/standin"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
	"github.com/fedquery/fedquery/rdf/syntax"
	"github.com/fedquery/fedquery/server"
)

func (s *site) catalog() (c holdings.Catalog) {
	s.t.Helper()
	got := s.get("/workbench/catalog")
	if err := json.Unmarshal([]byte(got.body), &c); err != nil || strings.Contains(got.body, "null") {
		s.t.Fatalf("%v in %s", err, got.body)
	}
	return c
}

func (s *site) unknowns(query string) (messages []string) {
	var verdict struct{ Unknown []holdings.Unknown }
	if err := json.Unmarshal([]byte(s.do("POST", "/workbench/check", query).body), &verdict); err != nil {
		s.t.Fatal(err)
	}
	for _, u := range verdict.Unknown {
		messages = append(messages, fmt.Sprintf("%d:%d+%d %s", u.Line, u.Column, u.Length, u.Message))
	}
	return messages
}

func TestTheCatalogOfTheDemo(t *testing.T) {
	running, err := demo.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = running.Close() })
	s := start(t, over(running.Members...), server.Options{})
	if got := s.unknowns("ASK { ?s :nothing ?o }"); got != nil {
		t.Errorf("before anything is known: %q", got)
	}
	c := s.catalog()
	for _, m := range c.Members {
		if !m.Complete || m.Problem != "" || len(m.Predicates) == 0 || len(m.Predicates[0].Samples) == 0 && !m.NeedsParams() {
			t.Errorf("got %+v", m)
		}
	}
	var links []string
	for _, l := range c.Links {
		links = append(links, strings.ReplaceAll(fmt.Sprint(l.From, " ", l.Predicate, " ", l.To, " ", l.Seen), ex+"demo/", ""))
		s.csv(l.Query).is(t, 200, "\n"+ex+"demo/")
	}
	if want := []string{"routes from airports true", "routes to airports true", "fares route routes true"}; !slices.Equal(links, want) {
		t.Errorf("the links are %q", links)
	}
	for _, example := range running.Examples {
		if got := s.unknowns(example.Query); got != nil {
			t.Errorf("%s: %q", example.Title, got)
		}
	}
	got := s.unknowns("PREFIX : <" + ex + `demo/> ASK {
SERVICE :airports { ?é :city ?c } SERVICE :routes { ?é :city ?c ; :form+ ?d }
FILTER EXISTS { ?s a :Curency } GRAPH ?g { ?s :elsewhere ?o } }`)
	if want := []string{
		"2:56+5 member :routes has no predicate :city, but :airports has",
		"2:67+5 member :routes has no predicate :form; did you mean :from?",
		"3:22+8 no member has the class :Curency; did you mean :Currency?",
	}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

// large has more triples than are read, and after them the VoID of another endpoint, and the given statements.
func large(t *testing.T, more string) *graph.Dataset {
	text := "PREFIX : <" + ex + "> PREFIX void: <http://rdfs.org/ns/void#>\n"
	for i := range 3000 {
		text += fmt.Sprintf(":n%d :value %[1]d .\n", i)
	}
	text += `:z a :Rare ; :weight 1.5 .
		:other void:sparqlEndpoint :elsewhere ; void:propertyPartition [ void:property :foreign ] .` + more
	var data graph.DatasetBuilder
	err := syntax.ReadFile(file(t, "large.ttl", text), syntax.Options{}, func(q rdf.Quad) error {
		data.Add(q)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return data.Dataset()
}

func TestTheCatalogOfLargeMembers(t *testing.T) {
	data := large(t, "")
	var fragments atomic.Int64
	endpoint, pages := standin.SPARQL(data), standin.TPF(data.Default, standin.TPFOptions{PageSize: 10})
	tpf := member(t, "tpf", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fragments.Add(1)
		pages.ServeHTTP(w, r)
	}))
	tpf.Protocol, tpf.Access.ParallelLimit = federation.TPF, 1
	withVoID := member(t, "void",
		standin.SPARQL(large(t, ":own void:propertyPartition [ void:property :declared ; void:triples 7 ] .")))
	quiet := member(t, "quiet", status(500))
	quiet.BindJoin = members.BindAlways
	s := start(t, fedquery.Options{
		Members: []federation.Member{member(t, "counts", endpoint), withVoID, tpf, member(t, "down", status(403)), quiet},
	}, server.Options{})
	all := s.catalog().Members
	describe := func(m *holdings.Member) string {
		text, _ := json.Marshal(m)
		return strings.ReplaceAll(string(text), ex, ":")
	}
	wantParts(t, describe(all[0]), `"complete":true,"triples":3005`, `{"iri":":value","triples":3000,`,
		`{"iri":":Rare","instances":1,"predicates":[":weight"]}`, `"samples":["1.5"]`)
	wantParts(t, describe(all[1]), `"void"],"complete":false,"parameters"`, `{"iri":":declared","triples":7,`)
	if strings.Contains(describe(all[1]), `"iri":":foreign"`) {
		t.Error("another endpoint's VoID was taken")
	}
	wantParts(t, describe(all[2]), `"basis":["sample"],"complete":false,"parameters"`, `{"iri":":value","datatypes"`)
	wantParts(t, describe(all[3]), `"basis":[],"complete":false,"problem":`, "403")
	wantParts(t, describe(all[4]), `"basis":[],"complete":false,"parameters"`)
	if s.catalog(); fragments.Load() > 41 {
		t.Errorf("two catalogs took %d fragments", fragments.Load())
	}
	got := s.unknowns("ASK { SERVICE :tpf { ?s :valeu ?v ; :unseen ?u } }")
	if want := "1:25+6 to judge by a sample, member :tpf has no predicate :valeu; did you mean :value?"; !slices.Equal(got, []string{want}) {
		t.Errorf("got %q", got)
	}
}
