package engine

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/standin"
	"github.com/fedquery/fedquery/internal/tuning"
)

func TestOverlappingMembersGiveNoDuplicates(t *testing.T) {
	b := newBench(t)
	b.endpoint("a", ":x :p 1 . :y :p 1 .")
	b.fragments("b", ":x :p 1 ; :q 2 .")
	b.endpoint("c", ":x :q 2 . :y :q 3 .")
	b.expect("SELECT ?o { ?s :p ?o }", "1", "1")
	b.expect("SELECT ?v { ?s :p 1 ; :q ?v }", "2", "3")
	b.expect("SELECT (COUNT(*) AS ?n) { ?s ?p ?o }", "4")
}

func TestJoinsThroughBlankNodesStayInTheirMember(t *testing.T) {
	b := newBench(t)
	b.endpoint("a", `:x :home [ :city "Oslo" ] . :z :home :flat .`)
	b.endpoint("b", `:y :home [ :city "Rome" ] . :flat :city "Bern" .`)
	b.expect("SELECT ?s ?c { ?s :home ?h . ?h :city ?c }", `:x "Oslo"`, `:y "Rome"`, `:z "Bern"`)
}

func TestOneProbeForEachMemberAndExclusivePatternsTogether(t *testing.T) {
	b := newBench(t)
	b.endpoint("a", ":x :p 1 ; :q 2 .")
	b.endpoint("b", ":x :r 3 .")
	b.endpoint("idle", ":x :other 4 .")
	b.expect("SELECT ?v { ?s :p ?o ; :r ?v ; :q ?w }", "3")
	if len(b.asked["a"]) != 2 || len(b.asked["b"]) != 2 || len(b.asked["idle"]) != 1 {
		t.Errorf("got %q", b.asked)
	}
}

func TestEachMemberGetsOnlyWhatItAccepts(t *testing.T) {
	b := newBench(t)
	b.endpoint("a", `:x :code "AT" .`)
	b.endpoint("typed", `:y :code "AT" .`).TypedStrings = true
	b.expect(`SELECT ?s { ?s :code ?code FILTER(?code != "DE") }`, ":x", ":y")
	if plain, typed := b.asked["a"], b.asked["typed"]; !strings.Contains(strings.Join(plain, ""), "DE") || strings.Contains(strings.Join(typed, ""), "DE") {
		t.Errorf("the filter must go to the first member only: %q", b.asked)
	}
}

func TestFilterInExistsSeesOuterVariables(t *testing.T) {
	b := newBench(t)
	b.endpoint("a", ":x :p 1 ; :q 5 . :y :p 9 .")
	b.endpoint("b", ":y :q 5 .")
	b.expect("SELECT ?s { ?s :p ?n FILTER EXISTS { ?s :q ?v FILTER(?n < 3) } }", ":x")
	b.expect("SELECT ?s { ?s :p ?n FILTER EXISTS { { SELECT ?s { ?s :q ?v } } FILTER(?n < 3) } }", ":x")
}

// A member whose probe fails may still have matches.
func TestPitfall35RefusedProbeMeansUnknown(t *testing.T) {
	b := newBench(t)
	inner := standin.SPARQL(dataset(t, ":x :p 1 ."))
	b.serve("a", federation.SPARQL, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(standin.QueryText(r), "COUNT") {
			w.WriteHeader(http.StatusNotAcceptable)
			return
		}
		inner.ServeHTTP(w, r)
	}))
	b.endpoint("b", ":x :p 2 .")
	b.expect("SELECT ?o { ?s :p ?o }", "1", "2")
	b.expect("SELECT ?o { SERVICE :a { ?s :p ?o } SERVICE :b { ?s :p ?v } }", "1")
}

func TestGraphsOfSeveralMembers(t *testing.T) {
	b := newBench(t)
	b.endpoint("a", ":g { :x :p :y } :h { :x :p :z }")
	b.endpoint("b", ":g { :x :p :y . :y :q 1 } :z :q 2 .")
	b.fragments("c", ":z :q 3 .")
	b.expect("SELECT ?g ?v { GRAPH ?g { :x :p ?o . ?o :q ?v } }", ":g 1")
	b.expect("SELECT ?o FROM :h { :x :p ?o }", ":z")
}

// shops gives each of n members offers under its own host, for products that all of them name alike.
func shops(t *testing.T, n int) *bench {
	b := newBench(t)
	for i := range n {
		b.endpoint(fmt.Sprint("shop", i), fmt.Sprintf("<http://shop%d.example/offer> :product :product%d ; :price %[1]d .", i, i/2))
	}
	b.endpoint("catalogue", ":product1 :kind :Toy . :product2 :kind :Tool .")
	return b
}

func TestManyMembersAreAskedWhoseIRIsTheyHold(t *testing.T) {
	const query = "SELECT ?price { ?offer :product ?p ; :price ?price FILTER(?price < 2) }"
	b := shops(t, 12)
	b.expect(query, "0", "1")
	if asked := b.asked["shop5"]; len(asked) != 3 || !strings.Contains(asked[2], "product") || !strings.Contains(asked[2], "price") {
		t.Errorf("the join was not sent whole after two probes: %q", asked)
	}
	// A member that speaks of another's offer joins with it.
	b.endpoint("rival", "<http://shop5.example/offer> :price -1 .")
	b.expect(query, "-1", "0", "1")
}

func TestKeysGoOnlyToTheMemberWithTheirAuthority(t *testing.T) {
	b := shops(t, 12)
	b.endpoint("picks", "<http://shop3.example/offer> :picked true . <http://shop4.example/offer> :picked true .")
	b.expect("SELECT ?price { ?offer :picked true ; :price ?price }", "3", "4")
	if picked, other := b.asked["shop3"], b.asked["shop5"]; len(picked) != 3 || len(other) != 2 {
		t.Errorf("want two probes for each shop, and keys for the picked ones, got %q and %q", picked, other)
	}
}

func TestFamiliesThatDoNotAddUpAreIgnored(t *testing.T) {
	b := shops(t, 12)
	whole := standin.SPARQL(dataset(t, "<http://shop5.example/offer> :price -1 . <http://rival.example/offer> :price 9 ."))
	short := standin.SPARQL(dataset(t, "<http://rival.example/offer> :price 9 ."))
	b.serve("rival", federation.SPARQL, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(standin.QueryText(r), "?family") {
			short.ServeHTTP(w, r)
			return
		}
		whole.ServeHTTP(w, r)
	}))
	b.expect("SELECT ?price { ?offer :product ?p ; :price ?price FILTER(?price < 1) }", "-1", "0")
}

func (b *bench) summarise(lifetime time.Duration) {
	var summary bytes.Buffer
	profile, err := b.open().Profile(tuning.With(b.t.Context(), b.knobs), lifetime)
	if err != nil {
		b.t.Fatal(err)
	}
	if err := profile.WriteSummary(&summary); err != nil {
		b.t.Fatal(err)
	}
	b.options.Summary = filepath.Join(b.t.TempDir(), "summary.json")
	if err := os.WriteFile(b.options.Summary, summary.Bytes(), 0o600); err != nil {
		b.t.Fatal(err)
	}
}

func TestSummarySendsWholeJoinsToFewMembers(t *testing.T) {
	b := shops(t, 12)
	b.summarise(time.Hour)
	o := b.expect("SELECT ?price { ?offer :product :product1 ; :price ?price }", "2", "3")
	if len(b.asked) != 2 || len(b.asked["shop2"]) != 1 || len(o.Stats().Pruned[0].Members) != 11 {
		t.Errorf("asked %q, pruned %v", b.asked, o.Stats().Pruned)
	}
	b.mentions(o.Plan(t.Context()).String(), "pruned by the summary")
	b.mentions(o.Plan(t.Context()).Assignment, "SERVICE :shop2", "SERVICE :shop3")
	b.expect(o.Plan(t.Context()).Assignment, "2", "3")

	// Keys go only to the members that may have them.
	b.expect("SELECT ?price { ?p :kind :Toy . ?offer :product ?p OPTIONAL { ?offer :price ?price } }", "2", "3")
	if len(b.asked) != 3 || len(b.asked["shop2"]) != 1 {
		t.Errorf("asked %q", b.asked)
	}
	b.expect("SELECT (COUNT(*) AS ?n) { ?offer :price ?price }", "12")
	b.mentions(b.asked["shop0"][0], "COUNT")
}

func TestChangedOrExpiredMembersAreProbed(t *testing.T) {
	const query = "SELECT ?price { ?offer :product :product1 ; :price ?price }"
	b := shops(t, 4)
	b.summarise(time.Hour)
	b.options.Members[0].Address = b.endpoint("moved", ":new :product :product1 ; :price 99 .").Address
	b.options.Members = b.options.Members[:5]
	b.expect(query, "2", "3", "99")
	b.mentions(strings.Join(b.open().Warnings(), ""), "1 members are new or described differently")

	b.summarise(-time.Second)
	if o := b.expect(query, "2", "3", "99"); len(o.Stats().Pruned) > 0 {
		t.Errorf("an expired summary was trusted: %v", o.Stats().Pruned)
	}
}
