package sparql_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/rdf/graph"
)

func TestUnsortedPagesAreProvedOrReadAgain(t *testing.T) {
	const all = "0, 1, 2, 3, 4, 5, 6, 7"
	// This store has another order for later pages, which still start with the row that the page before ends with.
	unsteady := func(query string) *graph.Dataset {
		if regexp.MustCompile(`OFFSET 2\b`).MatchString(query) && !strings.Contains(query, "ORDER BY") {
			return dataset(":s :p 7, 3, 2, 0, 4, 5, 6, 1 .")
		}
		return dataset(":s :p " + all + " .")
	}
	for name, c := range map[string]struct {
		data        func(string) *graph.Dataset
		query, want string
		sorts       bool
	}{
		"steady":        {always(numbers(8)), "SELECT ?o { ?s :p ?o }", all, false},
		"unsteady":      {unsteady, "SELECT ?o { ?s :p ?o }", all, true},
		"repeated rows": {always(numbers(5)), "SELECT ?s { ?s :p ?o }", ":s0, :s0, :s0, :s1, :s1", true},
	} {
		e := serve(t, federation.Member{}, capped(3, c.data))
		got, err := e.ask(request(c.query, ""))
		got = strings.Join(slices.Sorted(strings.SplitSeq(got, ", ")), ", ")
		e.mu.Lock()
		if sorts := strings.Contains(strings.Join(e.requests, ""), "ORDER BY"); err != nil || got != c.want || sorts != c.sorts {
			t.Errorf("%s: got %s, %v after %q", name, got, err, e.requests)
		}
		if name == "steady" && len(e.requests) != 5 {
			t.Errorf("want the reply that was cut, a count and three more pages, got %q", e.requests)
		}
		e.mu.Unlock()
	}
}
