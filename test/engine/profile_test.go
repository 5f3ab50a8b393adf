package engine

import (
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/tuning"
)

func written(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var text strings.Builder
	if err := write(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestProfileIsTheSameReadOrCounted(t *testing.T) {
	const want = `:a: 5 triples

  class  instances
  :Toy   2

  predicate                                          triples  subjects                      objects
  :maker                                             3        2 (http://example.org, urn:)  3 (https://makers.example, literals, blank nodes)
  <http://www.w3.org/1999/02/22-rdf-syntax-ns#type>  2        2 (http://example.org, urn:)  1 (http://example.org)
`
	b := newBench(t)
	b.endpoint("a", `:x a :Toy ; :maker <https://makers.example/m#it>, [] . <urn:toy:1> a :Toy ; :maker "unknown" .`)
	for scanned, requests := range map[int64]int{0: 3, 1: 7, 5: 7} {
		clear(b.asked)
		profile, err := b.open().Profile(tuning.With(t.Context(), tuning.Knobs{MaxScanned: scanned}), time.Hour)
		if err != nil {
			t.Fatal(err)
		}
		if got := written(t, profile.WriteReport); got != want {
			t.Errorf("got\n%swant\n%s", got, want)
		}
		b.expectRequests("a", requests)
	}
}

func TestProfileAsVoID(t *testing.T) {
	b := newBench(t)
	b.fragments("a", ":x a :Toy ; :p 1, 2 .")
	profile, err := b.open().Profile(t.Context(), time.Hour)
	if err != nil {
		t.Fatal(err)
	}
	b.options.Data = []string{filepath.Join(t.TempDir(), "void.ttl")}
	if err := os.WriteFile(b.options.Data[0], []byte(written(t, profile.WriteVoID)), 0o600); err != nil {
		t.Fatal(err)
	}
	b.expect(`PREFIX v: <http://rdfs.org/ns/void#> SELECT ?all ?toys ?triples ?subjects {
		:a a v:Dataset ; v:triples ?all ; v:classPartition [ v:class :Toy ; v:entities ?toys ] ;
			v:propertyPartition [ v:property :p ; v:triples ?triples ; v:distinctSubjects ?subjects ] }`, "3 1 2 1")
}

func TestProfileOfAFailingMember(t *testing.T) {
	b := newBench(t)
	b.endpoint("a", ":x :p 1 .")
	b.serve("b", federation.SPARQL, http.NotFoundHandler())
	_, err := b.open().Profile(t.Context(), time.Hour)
	if failure, ok := errors.AsType[*fedquery.MemberError](err); !ok || failure.Member != ns+"b" {
		t.Errorf("got %v", err)
	}
	profile, err := b.open().Profile(t.Context(), time.Hour, fedquery.WithPartialAnswers())
	if !errors.Is(err, fedquery.ErrPartial) {
		t.Fatalf("got %v", err)
	}
	b.mentions(strings.Join(profile.Warnings(), ""), ns+"b> is left out")
	b.mentions(written(t, profile.WriteReport), ":a: 1 triples")
}

func TestCountedSummarySendsWholeJoins(t *testing.T) {
	b := shops(t, 4)
	b.knobs.MaxScanned = 1
	b.summarise(time.Hour)
	b.expect("SELECT ?price { ?offer :product :product1 ; :price ?price }", "2", "3")
	b.mentions(b.expectRequests("shop2", 1)[0], "product1", "price")
	b.expectRequests("shop0", 0)
	b.expectRequests("catalogue", 0)
}

// Users keep summaries. If this fails, add a version and a migration, and leave the file as it is.
func TestSummaryOfVersion1Opens(t *testing.T) {
	b := newBench(t)
	b.options.Members = []federation.Member{
		{ServiceIRIs: []string{ns + "a"}, Protocol: federation.SPARQL, Address: "http://a.invalid/"},
		{ServiceIRIs: []string{ns + "b"}, Protocol: federation.SPARQL, Address: "http://b.invalid/"},
	}
	b.options.Summary = "testdata/summary-v1.json"
	if o := b.expect("SELECT * { :y :p ?o }"); len(o.Stats().Requests) > 0 || len(o.Stats().Pruned[0].Members) != 2 {
		t.Errorf("got %+v", o.Stats())
	}
}
