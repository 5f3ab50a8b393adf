package suite

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/syntax"
)

// The namespaces of manifests, of query tests, and of result sets written in RDF.
const (
	MF = "http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#"
	QT = "http://www.w3.org/2001/sw/DataAccess/tests/test-query#"
	RS = "http://www.w3.org/2001/sw/DataAccess/tests/result-set#"
)

// Node is a term of a document, from which its properties can be followed, as in
// test.Action.Get(QT + "query").Path(). A property that is absent gives a Node that holds the zero Term.
type Node struct {
	rdf.Term
	objects map[[2]rdf.Term][]rdf.Term
}

// All returns the values of a property, in the document's order.
func (n Node) All(property string) []Node {
	var nodes []Node
	for _, object := range n.objects[[2]rdf.Term{n.Term, rdf.IRI(property)}] {
		nodes = append(nodes, Node{object, n.objects})
	}
	return nodes
}

// Get returns the first value of a property.
func (n Node) Get(property string) Node {
	if all := n.All(property); len(all) > 0 {
		return all[0]
	}
	return Node{}
}

// List returns the items of the RDF list that starts at n.
func (n Node) List() []Node {
	var items []Node
	for ; !n.Get(rdf.RDFFirst).IsZero(); n = n.Get(rdf.RDFRest) {
		items = append(items, n.Get(rdf.RDFFirst))
	}
	return items
}

// Path returns the file that n names, or "".
func (n Node) Path() string { return Path(n.Value()) }

// Instances returns the nodes of a class in an RDF file.
func Instances(t testing.TB, path, class string) []Node {
	t.Helper()
	objects := map[[2]rdf.Term][]rdf.Term{}
	var instances []Node
	for _, quad := range Quads(t, path, syntax.Options{}) {
		key := [2]rdf.Term{quad.Subject, quad.Predicate}
		objects[key] = append(objects[key], quad.Object)
		if quad.Predicate == rdf.IRI(rdf.RDFType) && quad.Object == rdf.IRI(class) {
			instances = append(instances, Node{quad.Subject, objects})
		}
	}
	return instances
}

// Test is an entry of a manifest.
type Test struct {
	Node
	// ID and Type are the ends of the IRIs of the test and of its type: "service1" and "QueryEvaluationTest".
	ID, Type string
	// Name is the test's mf:name.
	Name string
	// Manifest is the path of the manifest that lists the test.
	Manifest string
	// Base is the manifest's mf:assumedTestBase, or "".
	Base           string
	Action, Result Node
}

// Manifest returns the entries of a W3C test manifest, then those of the manifests that it includes.
func Manifest(t testing.TB, path string) []Test {
	t.Helper()
	manifests := Instances(t, path, MF+"Manifest")
	if len(manifests) == 0 {
		t.Fatalf("%s holds no mf:Manifest", path)
	}
	var tests []Test
	for _, manifest := range manifests {
		for _, entries := range manifest.All(MF + "entries") {
			for _, entry := range entries.List() {
				tests = append(tests, Test{
					Node: entry, ID: localName(entry), Type: localName(entry.Get(rdf.RDFType)),
					Name: entry.Get(MF + "name").Value(), Manifest: filepath.Clean(path),
					Base:   manifest.Get(MF + "assumedTestBase").Value(),
					Action: entry.Get(MF + "action"), Result: entry.Get(MF + "result"),
				})
			}
		}
		for _, includes := range manifest.All(MF + "include") {
			for _, included := range includes.List() {
				tests = append(tests, Manifest(t, included.Path())...)
			}
		}
	}
	return tests
}

func localName(n Node) string { return n.Value()[strings.LastIndexAny(n.Value(), "#/")+1:] }
