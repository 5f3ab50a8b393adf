//go:build interop

package testbed

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/rdf"
)

// Virtuoso keeps "AT"^^xsd:string apart from "AT". Under fq:typedStrings a mixture of the two reads as it does locally.
func TestPitfall28StoredStringsWithADatatype(t *testing.T) {
	const data = `<x:a> <x:code> "AT"~ ; <x:name> "Österreich"~ ; <x:near> <x:c> .
		<x:b> <x:code> "AT" ; <x:name> "Österreich"~ .
		<x:c> <x:code> "DE"~ ; <x:name> "Germany" ; <x:near> <x:d> .
		<x:d> <x:code> "SE" . <x:e> <x:code> "AT"@en . <x:f> <x:ref> "AT", "DE", "SE"~ .`
	turtle := strings.ReplaceAll(data, "~", "^^<"+rdf.XSDString+">")
	host := virtuosoWith(t, "virtuoso-strings", turtle)
	write := func(name, text string) string {
		path := filepath.Join(t.TempDir(), name)
		must(0, os.WriteFile(path, []byte(text), 0o600))(t)
		return path
	}
	describe := func(setting string) string {
		return write("federation.ttl", fmt.Sprintf(`PREFIX fd: <http://w3id.org/hefquin/feddesc#> PREFIX fq: <https://w3id.org/fedquery/ns#>
			[] a fd:RDFBasedFederationMember ; fd:serviceURI <x:store> ; fq:bindJoin fq:Always ; %s
			fd:interface [ a fd:FixedEndpointInterface ; fd:supportedProtocol fd:SPARQLProtocol ; fd:endpointAddress <http://%s/sparql> ] .`, setting, host))
	}
	ask := func(query string, flags ...string) (rows []string, stderr string) {
		got := fedquery(t, "", "", append([]string{"query", "--results", "tsv", "-e", query}, flags...)...)
		if got.code != 0 {
			t.Fatalf("%s: exit code %d\n%s", query, got.code, got.stderr)
		}
		return slices.Sorted(strings.Lines(got.stdout)), got.stderr
	}

	plain, typed, local := describe(""), describe("fq:typedStrings true ;"), write("data.ttl", turtle)
	if rows, _ := ask(`SELECT ?s { SERVICE <x:store> { ?s <x:code> "AT" } }`, "--fd", plain); len(rows) != 2 {
		t.Errorf("Virtuoso should find only the plain string, and found %q", rows)
	}
	if _, said := ask(`SELECT * { SERVICE <x:store> { ?s <x:code> ?c } }`, "--fd", plain); !strings.Contains(said, "fq:typedStrings") {
		t.Errorf("the warnings are %q", said)
	}
	for _, query := range []string{
		`SELECT ?s { SERVICE <x:store> { ?s <x:code> "AT" } }`,
		`SELECT ?s { SERVICE <x:store> { ?s <x:code> "AT" ; <x:name> "Österreich" } }`,
		`SELECT ?s ?c { VALUES ?c { "AT" "DE" "SE" 5 } SERVICE <x:store> { ?s <x:code> ?c } }`,
		`SELECT ?s { VALUES ?c { "DE" } SERVICE <x:store> { ?s <x:code> ?c } }`,
		`SELECT ?s { VALUES (?c ?n) { ("AT" "Österreich") ("DE" "Germany") } SERVICE <x:store> { ?s <x:code> ?c ; <x:name> ?n } }`,
		`SELECT ?s ?c { SERVICE <x:store> { ?s <x:code> ?c . <x:f> <x:ref> ?c } }`,
		`SELECT ?s { SERVICE <x:store> { ?s <x:code> ?c FILTER(?c = "AT" || ?c > "B") } }`,
		`SELECT ?c (COUNT(*) AS ?n) { SERVICE <x:store> { ?s <x:code> ?c } } GROUP BY ?c`,
		`SELECT ?s ?n { SERVICE <x:store> { <x:f> <x:ref> ?c OPTIONAL { ?s <x:code> ?c ; <x:name> ?n } } }`,
		`SELECT ?s { SERVICE <x:store> { ?s <x:near>+/<x:code> "DE" } }`,
	} {
		want, _ := ask(strings.ReplaceAll(query, "SERVICE <x:store>", ""), "--data", local)
		if got, _ := ask(query, "--fd", typed); !slices.Equal(got, want) || len(want) < 2 {
			t.Errorf("%s\ngot  %q\nwant %q", query, got, want)
		}
	}
	want := []string{"<x:c>\t<x:graph>\n", "?s\t?g\n"}
	if got, _ := ask(`SELECT ?s ?g { SERVICE <x:store> { GRAPH ?g { ?s <x:code> ?c FILTER(?c = "DE") } } }`, "--fd", typed); !slices.Equal(got, want) {
		t.Errorf("in a named graph: got %q", got)
	}
}
