package webapi

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/rdf"
)

const (
	prefixes = `PREFIX fd: <http://w3id.org/hefquin/feddesc#> PREFIX fq: <https://w3id.org/fedquery/ns#>
PREFIX hydra: <http://www.w3.org/ns/hydra/core#> PREFIX rml: <http://w3id.org/rml/> PREFIX ex: <http://example.org/>
PREFIX td: <https://www.w3.org/2019/wot/td#> PREFIX wotsec: <https://www.w3.org/2019/wot/security#>
`
	// mapItems gives a triple with the n of each item, under a blank node of its own.
	mapItems = `ex:m fd:wrapper [ fd:rmlTriplesMaps ( [
rml:logicalSource [ rml:source ex:i ; rml:referenceFormulation rml:JSONPath ; rml:iterator "$.items[*]" ] ;
rml:subjectMap [ rml:termType rml:BlankNode ] ; rml:predicateObjectMap [ rml:predicate ex:n ; rml:objectMap [ rml:reference "n" ] ] ] ) ] .`
	fixed = `fd:endpointAddress <ORIGIN/items>`
	byID  = `fd:uriTemplate [ hydra:template "ORIGIN/items/{id}" ; hydra:mapping [ hydra:variable "id" ; hydra:required true ] ]`
)

type fixture struct {
	*Member
	t       *testing.T
	folder  string
	journal journal.Journal
	rejects strings.Builder
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func write(t *testing.T, path, text string) string {
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func describe(t *testing.T, folder, settings, more string) (*federation.Federation, error) {
	write(t, filepath.Join(folder, "notes.txt"), "from a file")
	return federation.Load(write(t, filepath.Join(folder, "fed.ttl"), prefixes+`ex:m fd:serviceURI ex:m ; fd:interface ex:i .
ex:i fd:supportedProtocol fd:GenericWebAPIProtocol ; fq:backoffStart "1ms" ; `+settings+" .\n"+more))
}

// start describes a member whose interface has the settings, in which ORIGIN stands for a server with the handler.
func start(t *testing.T, settings, more string, handler http.HandlerFunc) *fixture {
	t.Helper()
	f, origin := &fixture{t: t, folder: t.TempDir()}, strings.NewReplacer("ORIGIN", serve(t, handler))
	described, err := describe(t, f.folder, origin.Replace(settings), origin.Replace(more))
	if err != nil || len(described.Warnings) > 0 {
		t.Fatal(described, err)
	}
	var pool access.Pool
	t.Cleanup(func() { pool.Close() })
	if f.Member, err = New(described.Members[0], pool.Client(described.Members[0])); err != nil {
		t.Fatal(err)
	}
	f.journal.WriteRejectsTo(&f.rejects)
	return f
}

func arguments(pairs ...string) map[string]rdf.Term {
	values := map[string]rdf.Term{}
	for pair := range slices.Chunk(pairs, 2) {
		values[pair[0]] = rdf.String(pair[1])
	}
	return values
}

// load returns the objects of a call's triples. Subjects that are blank nodes must differ, apart from fq:KeepRow's.
func (f *fixture) load(call members.Call) (string, error) {
	var objects []string
	seen := map[[2]rdf.Term]bool{}
	err := f.Load(journal.With(f.t.Context(), &f.journal), call, func(q rdf.Quad) error {
		if key := [2]rdf.Term{q.Subject, q.Predicate}; seen[key] {
			f.t.Errorf("%v stands for two items", q.Subject)
		} else {
			seen[key] = true
		}
		objects = append(objects, q.Object.Value())
		return nil
	})
	return strings.Join(objects, " "), err
}

// outcome is the objects of a call, or its error, and then the warnings.
func (f *fixture) outcome(pairs ...string) string {
	got, err := f.load(members.Call{Arguments: arguments(pairs...)})
	if err != nil {
		got = "error: " + err.Error()
	}
	return fmt.Sprintf("%s %v", got, f.journal.Warnings())
}

func (f *fixture) requests() int64 {
	_, totals := f.journal.Requests()
	return totals["http://example.org/m"].Requests
}

func contains(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}
