package rmlfiles_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/internal/testkit/suite"
	"github.com/fedquery/fedquery/rdf"
)

// openGTFS describes the CSV files of GTFS-Madrid-Bench as one member, with default limits.
func openGTFS(t *testing.T) *fedquery.Engine {
	t.Helper()
	mapping := suite.Dir(t, "suites", "gtfs", "mappings", "gtfs-csv.rml.ttl")
	text, err := os.ReadFile(mapping)
	if err != nil {
		t.Fatal(err)
	}
	triplesMaps := regexp.MustCompile(`(?m)^<\w+>`).FindAllString(string(text), -1)
	description := filepath.Join(t.TempDir(), "federation.ttl")
	err = os.WriteFile(description, fmt.Appendf(nil, `BASE <http://example.com/ns#>
		PREFIX fd: <http://w3id.org/hefquin/feddesc#> PREFIX fq: <https://w3id.org/fedquery/ns#>
		[] fd:serviceURI <urn:gtfs>; fd:interface [ a fq:FileInterface; fq:location %q ];
			fd:wrapper [ fd:rmlTriplesMaps (%s) ] .`,
		suite.Dir(t, "suites", "gtfs", "data"), strings.Join(triplesMaps, " ")), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	engine, err := fedquery.Open(fedquery.Options{Descriptions: []string{description, mapping}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = engine.Close() })
	return engine
}

func TestGTFSIsMaterializedWithFewRepeats(t *testing.T) {
	const triples = 397_492
	lines, distinct := 0, map[rdf.Quad]bool{}
	warnings, err := openGTFS(t).Materialize(t.Context(), "urn:gtfs", func(quad rdf.Quad) error {
		lines++
		distinct[quad] = true
		if lines > triples*3/2 {
			return fmt.Errorf("%d lines for %d triples", lines, len(distinct))
		}
		return nil
	})
	if err != nil || len(warnings) > 0 || len(distinct) != triples {
		t.Errorf("got %d triples, %q and %v; want %d", len(distinct), warnings, err, triples)
	}
	t.Logf("%d lines for %d triples", lines, len(distinct))
}

// The counts are Oxigraph's, but for queries 5 and 18. Those ask for the term true where the data has "1", and
// Oxigraph stores both as one.
func TestGTFSQueries(t *testing.T) {
	engine := openGTFS(t)
	for i, want := range []int{58540, 636, 421, 13, 0, 1, 68, 35460, 166079, 1, 130, 13, 265, 2234, 468, 0, 855, 0} {
		name := fmt.Sprintf("q%d.rq", i+1)
		query, err := os.ReadFile(suite.Dir(t, "suites", "gtfs", "queries", name))
		if err != nil {
			t.Fatal(err)
		}
		if got := countRows(t, engine, string(query)); got != want {
			t.Errorf("%s: got %d rows, want %d", name, got, want)
		}
		if want, differs := map[string]int{"q5.rq": 35, "q18.rq": 104}[name]; differs {
			if got := countRows(t, engine, strings.ReplaceAll(string(query), `"true"`, `"1"`)); got != want {
				t.Errorf(`%s with "1": got %d rows, want %d`, name, got, want)
			}
		}
	}
}

func countRows(t *testing.T, engine *fedquery.Engine, query string) (count int) {
	t.Helper()
	result, err := engine.Query(t.Context(), query)
	if err != nil {
		t.Fatal(err)
	}
	for _, err := range result.Rows() {
		if err != nil {
			t.Fatalf("%v in\n%s", err, query)
		}
		count++
	}
	return count
}
