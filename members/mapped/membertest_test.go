package mapped_test

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/standin"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/members/membertest"
	"github.com/fedquery/fedquery/members/sparql"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
	"github.com/fedquery/fedquery/sparql/algebra"
)

func TestMemberSuite(t *testing.T) {
	const local, global = "http://example.org/sample/", "http://example.org/global/"
	const rules = `PREFIX owl: <http://www.w3.org/2002/07/owl#> PREFIX l: <` + local + `> PREFIX g: <` + global + `>
		l:knows owl:equivalentProperty g:friend . l:person1 owl:sameAs g:ada . g:Person owl:unionOf (l:Author l:Reader) .`
	renamed := map[string]string{local + "knows": "friend", local + "person1": "ada", local + "Author": "Person", local + "Reader": "Person"}

	membertest.Run(t, func(t *testing.T) membertest.Fixture {
		data := standin.Sample()
		view := slices.Clone(data)
		for i, triple := range data {
			view[i] = algebra.MapTriple(triple, func(term rdf.Term) rdf.Term {
				if name, ok := renamed[term.Value()]; ok {
					return rdf.IRI(global + name)
				}
				return term
			})
		}
		server := httptest.NewServer(standin.SPARQL(&graph.Dataset{Default: graph.Of(data...)}))
		t.Cleanup(server.Close)
		descriptor := federation.Member{Protocol: federation.SPARQL, Address: server.URL, VocabularyMappings: filepath.Join(t.TempDir(), "rules.ttl")}
		if err := os.WriteFile(descriptor.VocabularyMappings, []byte(rules), 0o644); err != nil {
			t.Fatal(err)
		}
		inner := sparql.New(descriptor, access.New("sample", descriptor.Access, server.URL))
		return membertest.Fixture{Member: newMapped(inner, descriptor), View: view, Rounds: 4}
	})
}
