package property

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/standin"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
)

const (
	entities, predicates = 6, 3

	paramMember = "urn:member:params"
	deadMember  = "urn:member:dead"
	localData   = "local"
)

// world is a federation with a random graph for each member, served on loopback.
type world struct {
	graphs  map[string][]rdf.Triple
	members []federation.Member
	// plain are the members that need no parameters and answer.
	plain  []string
	effort int
}

// entity spreads the entities over several hosts, which is what summaries tell apart.
func (*world) entity(i int) rdf.Term { return rdf.IRI(fmt.Sprintf("http://h%d.example/e%d", i%3, i)) }

func predicate(i int) rdf.Term { return rdf.IRI(fmt.Sprint("urn:p", i)) }

func about(triples []rdf.Triple, subject string) []rdf.Triple {
	return slices.DeleteFunc(slices.Clone(triples), func(t rdf.Triple) bool { return t.Subject != rdf.IRI(subject) })
}

func nTriples(triples []rdf.Triple) string {
	var text strings.Builder
	for _, t := range triples {
		fmt.Fprintln(&text, t, ".")
	}
	return text.String()
}

// shape says what kind of data a world has.
type shape struct {
	// blanks puts blank nodes into the SPARQL members. owned gives each member its own subjects.
	blanks, owned bool
	kinds         []federation.Protocol
}

var allKinds = []federation.Protocol{federation.SPARQL, federation.SPARQL, federation.TPF, federation.BrTPF, federation.WebAPI}

func (w *world) randomGraph(random *rand.Rand, name string, owner int, blanks bool) []rdf.Triple {
	var triples []rdf.Triple
	node := func(subject bool) rdf.Term {
		if blanks && random.IntN(4) == 0 {
			return rdf.Blank(fmt.Sprint(name, random.IntN(2)))
		}
		if owner >= 0 && (subject || random.IntN(8) > 0) {
			return w.entity(owner + 3*random.IntN(3))
		}
		return w.entity(random.IntN(entities))
	}
	absent := predicate(random.IntN(2 * predicates))
	for range 6 + random.IntN(12) {
		t := rdf.Triple{Subject: node(true), Predicate: predicate(random.IntN(predicates)), Object: node(false)}
		if literals := []rdf.Term{rdf.Literal("1", rdf.XSDInteger), rdf.Literal("2", rdf.XSDInteger), rdf.String("x")}; random.IntN(5) == 0 {
			t.Object = literals[random.IntN(len(literals))]
		}
		if t.Predicate != absent && !slices.Contains(triples, t) {
			triples = append(triples, t)
		}
	}
	w.graphs[name] = triples
	return triples
}

func newWorld(t *testing.T, random *rand.Rand, s shape) *world {
	w, mux := &world{graphs: map[string][]rdf.Triple{}}, http.NewServeMux()
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	add := func(name string, protocol federation.Protocol, handler http.Handler) *federation.Member {
		path := "/" + strings.TrimPrefix(name, "urn:member:")
		mux.Handle(path, handler)
		w.members = append(w.members, federation.Member{ServiceIRIs: []string{name}, Protocol: protocol, Address: server.URL + path})
		return &w.members[len(w.members)-1]
	}
	document := func(triples func(*http.Request) []rdf.Triple) http.HandlerFunc {
		return func(out http.ResponseWriter, r *http.Request) {
			out.Header().Set("Content-Type", "application/n-triples")
			if len(triples(r)) == 0 {
				out.WriteHeader(http.StatusNotFound)
			}
			fmt.Fprint(out, nTriples(triples(r)))
		}
	}
	for i, kind := range s.kinds {
		name, owner := fmt.Sprint("urn:member:", kind, i), -1
		if s.owned {
			owner = i
		}
		triples := w.randomGraph(random, name, owner, s.blanks && kind == federation.SPARQL)
		switch w.plain = append(w.plain, name); kind {
		case federation.SPARQL:
			add(name, kind, standin.SPARQL(&graph.Dataset{Default: graph.Of(triples...)}))
		case federation.WebAPI:
			add(name, kind, document(func(*http.Request) []rdf.Triple { return triples }))
		default:
			add(name, kind, standin.TPF(graph.Of(triples...), standin.TPFOptions{PageSize: 3, Bindings: kind == federation.BrTPF}))
		}
	}
	triples := w.randomGraph(random, paramMember, -1, false)
	api := add(paramMember, federation.WebAPI, document(func(r *http.Request) []rdf.Triple { return about(triples, r.FormValue("id")) }))
	api.Template, api.Address, api.Parameters = api.Address+"{?id}", "", []members.Parameter{{Name: "id", Required: true}}
	add(deadMember, federation.SPARQL, http.NotFoundHandler())
	w.randomGraph(random, localData, -1, s.blanks)
	return w
}

func (w *world) localFile(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "local.nt")
	if err := os.WriteFile(path, []byte(nTriples(w.graphs[localData])), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func (w *world) union() (all []rdf.Triple) {
	for _, name := range w.plain {
		for _, t := range w.graphs[name] {
			if !slices.Contains(all, t) {
				all = append(all, t)
			}
		}
	}
	return all
}
