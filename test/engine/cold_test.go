package engine

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/standin"
)

const twoClauses = "SELECT ?v { SERVICE :b { ?s :q ?v } SERVICE :a { ?s :kind :rare } }"

func (b *bench) estimates() (count int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, requests := range b.asked {
		count += strings.Count(strings.Join(requests, ""), "COUNT(*)")
	}
	return count
}

func TestFirstRequestGoesBesideTheEstimates(t *testing.T) {
	b := newBench(t)
	// No estimate is answered until the request has come. One that ran out of time would leave the plan guessed.
	asked := make(chan struct{})
	arrived := sync.OnceFunc(func() { close(asked) })
	for name, data := range map[string]string{"a": ":s1 :kind :rare .", "b": repeated(300, ":s# :q # .")} {
		inner := standin.SPARQL(dataset(t, data))
		b.serve(name, federation.SPARQL, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !strings.Contains(standin.QueryText(r), "COUNT") {
				arrived()
			}
			select {
			case <-asked:
				inner.ServeHTTP(w, r)
			case <-r.Context().Done():
				t.Log("an estimate was given up")
			}
		}))
	}
	o := b.expect(twoClauses, "1")
	for _, request := range o.Stats().Requests {
		if request.Member == ns+"a" && request.Failure != "" {
			t.Errorf("the request waited for the estimate: %+v", request)
		}
	}
	b.expectRequests("a", 1)
}

func TestWrongGuessOfTheFirstRequestIsDropped(t *testing.T) {
	b := newBench(t)
	b.endpoint("a", repeated(3000, ":s# :kind :rare ."))
	b.endpoint("b", ":s1 :q 1 .")
	b.expect(twoClauses, "1")
}

func TestLookupStartsWithoutEstimates(t *testing.T) {
	b := newBench(t)
	b.endpoint("a", ":x :owns :s1 .")
	b.endpoint("b", repeated(300, ":s# :q # ."))
	b.expect("SELECT ?v { SERVICE :b { ?s :q ?v } SERVICE :a { :x :owns ?s } }", "1")
	if b.estimates() > 0 {
		t.Errorf("asked %q", b.asked)
	}
}

func TestEstimatesAreKeptInTheCacheFolder(t *testing.T) {
	b := newBench(t)
	b.endpoint("a", ":s1 :kind :rare .")
	b.endpoint("b", repeated(300, ":s# :q # ."))
	b.options.CacheDir = t.TempDir()
	engine := b.open()
	if _, err := engine.Explain(t.Context(), twoClauses); err != nil || b.estimates() != 2 {
		t.Fatal(err, b.asked)
	}
	engine.Close()
	kept, err := os.ReadFile(filepath.Join(b.options.CacheDir, "statistics-1.json"))
	if err != nil {
		t.Fatal(err)
	}
	sample, err := os.ReadFile("testdata/statistics-1.json")
	if err != nil {
		t.Fatal(err)
	}
	// Each goes to a folder without replies. An estimate of no rows must not hide any.
	for content, estimates := range map[string]bool{
		string(kept): false, string(sample): false, "damaged": true,
		regexp.MustCompile(`"rows":\d+`).ReplaceAllString(string(kept), `"rows":0`): false,
	} {
		b.options.CacheDir = t.TempDir()
		if err := os.WriteFile(filepath.Join(b.options.CacheDir, "statistics-1.json"), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if o := b.run(t.Context(), twoClauses); len(o.rows) != 1 || b.estimates() > 0 != estimates {
			t.Errorf("with %s, got %q after %q", content, o.rows, b.asked)
		}
	}
}
