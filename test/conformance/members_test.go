package conformance

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/standin"
	"github.com/fedquery/fedquery/internal/testkit/suite"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
	"github.com/fedquery/fedquery/rdf/syntax"
	"github.com/fedquery/fedquery/sparql/algebra"
)

func graphOf(t *testing.T, files []suite.Node) *graph.Graph {
	var builder graph.Builder
	for _, file := range files {
		for _, q := range suite.Quads(t, file.Path(), syntax.Options{BlankPrefix: filepath.Base(file.Path())}) {
			builder.Add(q.Triple)
		}
	}
	return builder.Graph()
}

func member(t *testing.T, iri string, protocol federation.Protocol, handler http.Handler) federation.Member {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return federation.Member{ServiceIRIs: []string{iri}, Protocol: protocol, Address: server.URL + "/"}
}

// endpoints maps every endpoint of a test to a loopback server. One that has no data refuses every request.
func (e evaluation) endpoints(t *testing.T) (all []federation.Member) {
	for _, service := range e.Action.All(suite.QT + "serviceData") {
		data := &graph.Dataset{Default: graphOf(t, service.All(suite.QT+"data"))}
		all = append(all, member(t, service.Get(suite.QT+"endpoint").Value(), federation.SPARQL, standin.SPARQL(data)))
	}
	for op := range algebra.All(e.query.Pattern) {
		service, ok := op.(*algebra.Service)
		if ok && service.Name.IsIRI() && !slices.ContainsFunc(all, func(m federation.Member) bool { return m.ServiceIRIs[0] == service.Name.Value() }) {
			all = append(all, member(t, service.Name.Value(), federation.SPARQL, http.NotFoundHandler()))
		}
	}
	return all
}

func TestService(t *testing.T) {
	runAll(t, evaluations(t, suite.Dir(t, "suites", "w3c", "sparql", "sparql11", "service", "manifest.ttl")), 7, overLocalData)
}

// overDefaultGraph returns the SPARQL 1.1 tests that use no named graph.
func overDefaultGraph(t *testing.T) []evaluation {
	return slices.DeleteFunc(evaluations(t, manifestsIn(t, "suites", "w3c", "sparql", "sparql11")...), func(e evaluation) bool {
		return len(e.Action.All(suite.QT+"graphData")) > 0 || e.query.Dataset != nil
	})
}

const home = "urn:member:home"

func behind(protocol federation.Protocol, serve func(*graph.Graph) http.Handler, adjust func(rdf.Term) rdf.Term) func(*testing.T, evaluation) error {
	return func(t *testing.T, e evaluation) error {
		data := member(t, home, protocol, serve(graphOf(t, e.Action.All(suite.QT+"data"))))
		return e.check(t, fedquery.Options{Members: []federation.Member{data}, At: []string{home}}, adjust)
	}
}

func TestSPARQL11BehindAnEndpoint(t *testing.T) {
	serve := func(g *graph.Graph) http.Handler { return standin.SPARQL(&graph.Dataset{Default: g}) }
	runAll(t, overDefaultGraph(t), 216, behind(federation.SPARQL, serve, nil))
}

// As the protocol asks, the server gives its blank nodes IRIs. They are turned back before answers are compared.
func TestSPARQL11BehindTPF(t *testing.T) {
	serve := func(g *graph.Graph) http.Handler {
		return standin.TPF(g, standin.TPFOptions{PageSize: 5, Skolemize: true})
	}
	unskolemise := func(term rdf.Term) rdf.Term {
		if _, label, ok := strings.Cut(term.Value(), "/.well-known/genid/"); ok && term.IsIRI() {
			return rdf.Blank(label)
		}
		return term
	}
	runAll(t, overDefaultGraph(t), 216, behind(federation.TPF, serve, unskolemise))
}
