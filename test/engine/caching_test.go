package engine

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/standin"
	"github.com/fedquery/fedquery/internal/tuning"
	"github.com/fedquery/fedquery/members"
)

// An empty answer from the cache, among batches that have rows, loses none of them.
func TestPitfall14ColdAndWarmRunsAgree(t *testing.T) {
	const data = ":s0 :p 0 . :s4 :p 4 . :s5 :p 5 ."
	for _, clause := range []string{"SERVICE :a { ?s :p ?o }", "SERVICE :b { ?s :p ?o }", `SERVICE :c PARAMS(?id AS "id") { ?s :p ?o }`} {
		for join, want := range map[string][]string{
			"%s":                       {":s0 0", ":s4 4", ":s5 5"},
			"OPTIONAL { %s }":          {":s0 0", ":s1 -", ":s2 -", ":s3 -", ":s4 4", ":s5 5", ":s6 -"},
			"MINUS { %s }":             {":s1 -", ":s2 -", ":s3 -", ":s6 -"},
			"FILTER NOT EXISTS { %s }": {":s1 -", ":s2 -", ":s3 -", ":s6 -"},
		} {
			b := newBench(t)
			b.endpoint("a", data).BindJoin = members.BindAlways
			b.fragments("b", data)
			b.api("c", map[string]string{"0": ":s0 :p 0 .", "1": "", "4": ":s4 :p 4 .", "5": ":s5 :p 5 ."})
			query := func(keys int) string {
				return "SELECT ?s ?o { VALUES (?s ?id) {" + repeated(keys, `(:s# "#")`) + "} " + fmt.Sprintf(join, clause) + " }"
			}
			for _, size := range []int{1, 2} {
				b.options.CacheDir = t.TempDir()
				ctx := tuning.With(t.Context(), tuning.Knobs{MaxKeys: size})
				b.run(ctx, query(4))
				for _, state := range []string{"half warm", "warm", "cold"} {
					b.options.NoCache = state == "cold"
					o := b.run(ctx, query(7))
					asked := slices.Concat(b.requests("a"), b.requests("b"), b.requests("c"))
					if o.err != nil || !slices.Equal(o.rows, want) || state == "warm" && len(asked) > 0 || state == "cold" && len(asked) == 0 {
						t.Errorf("%s, in batches of %d: %s\ngot %q, %v, after %q", state, size, query(7), o.rows, o.err, asked)
					}
				}
				b.options.NoCache = false
			}
		}
	}
}

func TestASecondRunSendsTheSameBatches(t *testing.T) {
	if testing.Short() {
		t.Skip("it is slow under the race detector")
	}
	b := newBench(t)
	for _, name := range []string{"p", "q", "r"} {
		b.endpoint(name, repeated(2000, ":s# :"+name+" # .")).BindJoin = members.BindAlways
	}
	b.options.CacheDir = t.TempDir()
	for _, state := range []string{"cold", "warm", "warm"} {
		b.expect("SELECT (COUNT(?x + ?y + ?z) AS ?n) { SERVICE :p { ?s :p ?x } SERVICE :q { ?s :q ?y } SERVICE :r { ?s :r ?z } }", "2000")
		if asked := len(b.asked["q"]) + len(b.asked["r"]); state == "warm" && asked > 0 || state == "cold" && asked < 16 {
			t.Errorf("%s: %d batches were sent", state, asked)
		}
	}
}

// With a cache in memory, an engine's second query makes no request. A reply that the endpoint calls incomplete is not kept.
func TestOnlyCompleteAnswersStayInMemory(t *testing.T) {
	var timesOut atomic.Bool
	b, whole, short := newBench(t), standin.SPARQL(dataset(t, ":x :p 1, 2 .")), standin.SPARQL(dataset(t, ":x :p 1 ."))
	b.serve("a", federation.SPARQL, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if timesOut.Load() {
			w.Header().Set("X-SQL-State", "S1TAT")
			short.ServeHTTP(w, r)
		} else {
			whole.ServeHTTP(w, r)
		}
	})).Access.CacheLifetime = time.Hour
	b.options.CacheMemory = 1 << 20
	engine := b.open()
	var got []string
	for _, failing := range []bool{true, false, true} {
		timesOut.Store(failing)
		result, err := engine.Query(t.Context(), "SELECT ?o { SERVICE :a { ?s :p ?o } }")
		if err != nil {
			t.Fatal(err)
		}
		for _, err = range result.Rows() { //nolint:revive // only the end matters
		}
		stats := result.Stats()
		got = append(got, fmt.Sprintf("failed %t, %d rows, %d hits", err != nil, stats.Rows, stats.Members[0].CacheHits))
	}
	if want := "failed true, 0 rows, 0 hits; failed false, 2 rows, 0 hits; failed false, 2 rows, 1 hits"; strings.Join(got, "; ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
