package property

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/standin"
	"github.com/fedquery/fedquery/internal/testkit/memory"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
)

const (
	entities, predicates, graphs = 6, 3, 3

	paramMember = "urn:member:params"
	deadMember  = "urn:member:dead"
	localData   = "local"
)

// world is a federation with a random graph for each member, served on loopback.
type world struct {
	data    map[string]dataset
	members []federation.Member
	custom  map[string]members.Member
	// plain are the members that need no parameters and answer.
	plain  []string
	effort int
}

// entity spreads the entities over several hosts, which is what summaries tell apart.
func (*world) entity(i int) rdf.Term { return rdf.IRI(fmt.Sprintf("http://h%d.example/e%d", i%3, i)) }

// graphName is that of an entity, so that a variable can be both.
func (w *world) graphName(i int) rdf.Term { return w.entity(i) }

func predicate(i int) rdf.Term { return rdf.IRI(fmt.Sprint("urn:p", i)) }

func about(triples []rdf.Triple, subject string) []rdf.Triple {
	return slices.DeleteFunc(slices.Clone(triples), func(t rdf.Triple) bool { return t.Subject != rdf.IRI(subject) })
}

// shape says what kind of data a world has.
type shape struct {
	// blanks puts blank nodes into the SPARQL members. owned gives each member its own subjects.
	blanks, owned bool
	// named gives named graphs to the members that can have them. dense gives more triples, and more numbers.
	named, dense bool
	// valued gives the data of valuedGraph.
	valued bool
	kinds  []federation.Protocol
}

// loose stands for a member that is inexact wherever it may be.
const loose federation.Protocol = "loose"

var allKinds = []federation.Protocol{federation.SPARQL, federation.SPARQL, federation.TPF, federation.BrTPF, federation.WebAPI}

func (w *world) randomData(random *rand.Rand, name string, owner int, s shape) dataset {
	data := dataset{graph: w.randomGraph(random, name, owner, s), named: map[rdf.Term][]rdf.Triple{}}
	for i := range graphs {
		if !s.named || random.IntN(3) == 0 {
			continue
		}
		if triples := w.randomGraph(random, name, owner, s); len(triples) > 0 {
			data.named[w.graphName(i)] = triples[:min(len(triples), 2+random.IntN(6))]
		}
	}
	w.data[name] = data
	return data
}

func (w *world) randomGraph(random *rand.Rand, name string, owner int, s shape) []rdf.Triple {
	if s.valued {
		return w.valuedGraph(random, name, owner, s)
	}
	var triples []rdf.Triple
	node := func(subject bool) rdf.Term {
		if s.blanks && random.IntN(4) == 0 {
			return rdf.Blank(fmt.Sprint(name, random.IntN(2)))
		}
		if owner >= 0 && (subject || random.IntN(8) > 0) {
			return w.entity(owner + 3*random.IntN(3))
		}
		return w.entity(random.IntN(entities))
	}
	absent := predicate(random.IntN(2 * predicates))
	size := 6 + random.IntN(12)
	if s.dense {
		size *= 6
	}
	for range size {
		t := rdf.Triple{Subject: node(true), Predicate: predicate(random.IntN(predicates)), Object: node(false)}
		if literals := []rdf.Term{rdf.Literal("1", rdf.XSDInteger), rdf.Literal("2", rdf.XSDInteger), rdf.String("x")}; random.IntN(5) == 0 {
			t.Object = literals[random.IntN(len(literals))]
		}
		if s.dense && t.Predicate == predicate(0) {
			t.Object = rdf.Literal(fmt.Sprint(random.IntN(30)), rdf.XSDInteger)
		}
		if t.Predicate != absent && !slices.Contains(triples, t) {
			triples = append(triples, t)
		}
	}
	return triples
}

func newWorld(t *testing.T, random *rand.Rand, s shape) *world {
	w, mux := &world{data: map[string]dataset{}, custom: map[string]members.Member{}}, http.NewServeMux()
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
			fmt.Fprint(out, dataset{graph: triples(r)}.nQuads())
		}
	}
	for i, kind := range s.kinds {
		name, owner := fmt.Sprint("urn:member:", kind, i), -1
		if s.owned {
			owner = i
		}
		own := s
		own.blanks, own.named = s.blanks && kind == federation.SPARQL, s.named && (kind == federation.SPARQL || kind == federation.File)
		data := w.randomData(random, name, owner, own)
		triples := data.graph
		w.plain = append(w.plain, name)
		switch kind {
		case federation.SPARQL:
			add(name, kind, standin.SPARQL(data.indexed()))
		case federation.File:
			w.members = append(w.members, federation.Member{ServiceIRIs: []string{name}, Protocol: kind, Address: data.file(t)})
		case loose:
			w.custom[name] = &memory.Evaluator{Kind: memory.Loose, Data: data.indexed()}
		case federation.WebAPI:
			add(name, kind, document(func(*http.Request) []rdf.Triple { return triples }))
		default:
			add(name, kind, standin.TPF(graph.Of(triples...), standin.TPFOptions{PageSize: 3, Bindings: kind == federation.BrTPF}))
		}
	}
	triples := w.randomData(random, paramMember, -1, shape{}).graph
	api := add(paramMember, federation.WebAPI, document(func(r *http.Request) []rdf.Triple { return about(triples, r.FormValue("id")) }))
	api.Template, api.Address, api.Parameters = api.Address+"{?id}", "", []members.Parameter{{Name: "id", Required: true}}
	add(deadMember, federation.SPARQL, http.NotFoundHandler())
	w.randomData(random, localData, -1, s)
	return w
}

func (w *world) union() (all dataset) {
	all.named = map[rdf.Term][]rdf.Triple{}
	for _, name := range w.plain {
		all.graph = merge(all.graph, w.data[name].graph)
		for graph, triples := range w.data[name].named {
			all.named[graph] = merge(all.named[graph], triples)
		}
	}
	return all
}
