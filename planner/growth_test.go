package planner_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/fedquery/fedquery/planner"
	"github.com/fedquery/fedquery/summary"
)

// largeQueries makes queries of n parts. :file, :exact and :triples hold the same few triples.
var largeQueries = map[string]func(n int) string{
	"star at a file":              func(n int) string { return "SERVICE :file {" + numbered(n, "?s :p ?v# .") + "}" },
	"star at an endpoint":         func(n int) string { return "SERVICE :exact {" + numbered(n, "?s :p ?v# .") + "}" },
	"star of single patterns":     func(n int) string { return "SERVICE :triples {" + numbered(n, "?s :p ?v# .") + "}" },
	"star over the union":         func(n int) string { return numbered(n, "?s :p ?v# .") },
	"one-row tables":              func(n int) string { return numbered(n, "VALUES ?v# { 1 }") },
	"long path":                   func(n int) string { return "SERVICE :triples { :s " + strings.Repeat(":p/", n) + ":p ?o }" },
	"branches at several members": func(n int) string { return numbered(n, "{ :s# :p ?o } UNION") + "{}" },
}

func numbered(n int, text string) string {
	var all strings.Builder
	for i := range n {
		fmt.Fprintln(&all, strings.ReplaceAll(text, "#", fmt.Sprint(i)))
	}
	return all.String()
}

// planLarge returns a function that plans one of the large queries.
func planLarge(t testing.TB, pattern string) func(context.Context) error {
	f := &federation{}
	for _, kind := range []string{"file", "exact", "triples"} {
		f.add(t, kind, kind, nil, datasetOf(t, "5: :s# :p :s#%3 ."))
	}
	query := parse(t, "SELECT (COUNT(*) AS ?n) {"+pattern+"}")
	return func(ctx context.Context) error {
		_, err := planner.Make(ctx, query, f.options(planner.Options{}))
		return err
	}
}

// Allocations stand in for time, which a test cannot measure.
func TestPlanningGrowsInStepWithTheQuery(t *testing.T) {
	for name, pattern := range largeQueries {
		var allocations [2]float64
		for i, n := range [...]int{100, 1000} {
			plan := planLarge(t, pattern(n))
			allocations[i] = testing.AllocsPerRun(1, func() {
				if err := plan(t.Context()); err != nil {
					t.Fatal(name, n, err)
				}
			})
		}
		if ratio := allocations[1] / allocations[0]; ratio > 15 {
			t.Errorf("%s: ten times the size takes %.0f times the allocations", name, ratio)
		}
	}
}

func TestPlanningEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for name, pattern := range largeQueries {
		if err := planLarge(t, pattern(100))(ctx); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestPlanningThatDoublesWithEachPathIsRefused(t *testing.T) {
	err := planLarge(t, "SERVICE :triples { ?s "+strings.Repeat("(", 40)+":p"+strings.Repeat(")+/:q", 40)+" ?o }")(t.Context())
	if err == nil || !strings.Contains(err.Error(), "too intricate to plan") {
		t.Errorf("got %v", err)
	}
}

func BenchmarkPlanning(b *testing.B) {
	for name, pattern := range largeQueries {
		for _, n := range []int{100, 1000} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				plan := planLarge(b, pattern(n))
				for b.Loop() {
					if err := plan(b.Context()); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

// storeSummaries has the summaries come from a file, as an engine's do.
func (f *federation) storeSummaries(t testing.TB) {
	named := map[string]*summary.Member{}
	for member, known := range f.summaries {
		named[member.Name] = known
	}
	var content bytes.Buffer
	path := filepath.Join(t.TempDir(), "summary")
	if err := errors.Join(summary.Write(&content, named), os.WriteFile(path, content.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	file, err := summary.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	for member := range f.summaries {
		f.summaries[member] = file.Members[member.Name]
	}
}

// planAmong returns a function that plans a query among n summarised members, whose IRIs share one host.
func planAmong(t testing.TB, n int) func() {
	f := newFederation(t, &txtar.Archive{})
	for i := range n {
		data := fmt.Sprintf(`10: :offer%d-# :product :item%[1]d-# ; :price # . :item%[1]d-# :same :product#%%3 ; :name "item #" .`, i)
		f.add(t, fmt.Sprint("m", i), "exact", []string{"summary"}, datasetOf(t, data))
	}
	f.storeSummaries(t)
	query := parse(t, `SELECT * {
		?a :same :product1 ; :name ?name . ?b :name ?name . ?offer :product ?b ; :price ?price FILTER(?price > 3)
		OPTIONAL { ?b :same ?product }
	} ORDER BY ?price LIMIT 5`)
	return func() {
		if _, err := planner.Make(t.Context(), query, f.options(planner.Options{})); err != nil {
			t.Fatal(err)
		}
	}
}

func BenchmarkPlanningAmongMembers(b *testing.B) {
	for _, n := range []int{200, 2000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			b.ReportAllocs()
			for plan := planAmong(b, n); b.Loop(); {
				plan()
			}
		})
	}
}
