package engine

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/standin"
)

func sampleMembers(b *bench) {
	b.options.Members = []federation.Member{
		{ServiceIRIs: []string{ns + "a"}, Protocol: federation.SPARQL, Address: "http://a.invalid/"},
		{ServiceIRIs: []string{ns + "b"}, Protocol: federation.SPARQL, Address: "http://b.invalid/"},
	}
}

// The sample describes :a with `:x a :Toy ; :price 1 ; :name "Alpine skis" . :y :price 9`, and :b with
// `:z :price 20 ; :name "sails"`. If this fails, add a version and a migration, and leave the file as it is.
func TestSummaryOfVersion2Opens(t *testing.T) {
	b := newBench(t)
	sampleMembers(b)
	b.options.Summary = "testdata/summary-v2"
	for pattern, want := range map[string]string{
		`?s :price ?p FILTER(?p > 10)`:              "b",
		`?s :name ?n FILTER CONTAINS(?n, "pine s")`: "a",
		`?s a :Toy ; :price ?p FILTER(?p < 5)`:      "a",
		`?s a :Toy ; :price ?p FILTER(?p > 5)`:      "",
	} {
		explained, err := b.open().Explain(t.Context(), "SELECT * { "+pattern+" }")
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range []string{"a", "b"} {
			if strings.Contains(explained.Assignment, "SERVICE :"+name) != (name == want) {
				t.Errorf("%s: got %s", pattern, explained.Assignment)
			}
		}
	}
}

func TestDamagedSummaryIsNeverBelieved(t *testing.T) {
	sample, err := os.ReadFile("testdata/summary-v2")
	if err != nil {
		t.Fatal(err)
	}
	b := newBench(t)
	sampleMembers(b)
	b.options.Summary = filepath.Join(t.TempDir(), "summary")
	flipped := append([]byte{}, sample...)
	flipped[len(flipped)-1] ^= 1 // The last block is that of rdf:type.
	for _, content := range [][]byte{sample[:len(sample)-1], sample[:100], flipped} {
		if err := os.WriteFile(b.options.Summary, content, 0o600); err != nil {
			t.Fatal(err)
		}
		engine, err := fedquery.Open(b.options)
		if err == nil {
			defer engine.Close()
			if _, err := engine.Explain(t.Context(), "SELECT * { ?s <"+ns+"price> ?p }"); err != nil {
				t.Errorf("a block that the query does not name was read: %v", err)
			}
			_, err = engine.Explain(t.Context(), "SELECT * { ?s a ?class }")
		}
		b.mentions(fmt.Sprint(err), "this is not a whole summary")
	}
}

func TestRefreshReadsOnlyWhatMayHaveChanged(t *testing.T) {
	b := newBench(t)
	editions := map[string]int{"same": 1, "changed": 1, "silent": 1}
	for name := range editions {
		b.serve(name, federation.SPARQL, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if name != "silent" {
				w.Header().Set("ETag", fmt.Sprintf(`"%d"`, editions[name]))
			}
			standin.SPARQL(dataset(t, fmt.Sprintf(":%s :p %d .", name, editions[name]))).ServeHTTP(w, r)
		}))
	}
	b.summarise(time.Hour)
	refresh := func(lifetime time.Duration, requestsToSame int) {
		clear(b.asked)
		profile, err := b.open().RefreshProfile(t.Context(), b.options.Summary, lifetime)
		if err != nil {
			t.Fatal(err)
		}
		b.expectRequests("same", requestsToSame)
		b.options.Summary = filepath.Join(t.TempDir(), "summary")
		if err := os.WriteFile(b.options.Summary, []byte(written(t, profile.WriteSummary)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	editions["changed"], editions["silent"] = 2, 2
	refresh(time.Hour, 1)
	b.expect("SELECT ?s { ?s :p ?n FILTER(?n > 1.5) }", ":changed", ":silent")
	if o := b.expect("SELECT ?s { ?s :p ?n FILTER(?n < 1.5) }", ":same"); len(o.Stats().Pruned) == 0 {
		t.Error("the summary was not used")
	}
	refresh(3*time.Hour, 3)
}
