package sparql

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/testkit/suite"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// roundTrip checks that a parsed query prints, with its prefixes and without, as text that parses to the same algebra.
func roundTrip(q *algebra.Query) error {
	for _, prefixes := range []map[string]string{q.Prefixes, nil} {
		want := *q
		want.Prefixes = prefixes
		text := Print(&want)
		got, err := Parse(text, Options{})
		if err != nil {
			return fmt.Errorf("the printed query does not parse: %w\n%s", err, text)
		}
		if got.Prefixes = prefixes; !reflect.DeepEqual(got, &want) {
			return fmt.Errorf("the printed query has another algebra:\n%s\n%s\n%s", text, tree(want.Pattern), tree(got.Pattern))
		}
	}
	return nil
}

func parseFile(t *testing.T, path string) (*algebra.Query, error) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return Parse(string(text), Options{File: path, Base: "http://example.org/tests/" + filepath.Base(path)})
}

func w3cTests(t *testing.T, manifests ...string) (tests []suite.Test) {
	for _, manifest := range manifests {
		tests = append(tests, suite.Manifest(t, suite.Dir(t, "suites", "w3c", "sparql", manifest))...)
	}
	return tests
}

var syntaxSuites = []struct {
	manifest string
	passes   map[string]int
}{
	{"sparql10/manifest-syntax.ttl", map[string]int{"positive": 149, "negative": 50}},
	{"sparql11/syntax-query/manifest.ttl", map[string]int{"positive": 63, "negative": 31}},
	{"sparql11/syntax-fed/manifest.ttl", map[string]int{"positive": 3}},
	{"sparql11/aggregates/manifest.ttl", map[string]int{"negative": 5}},
	{"sparql11/construct/manifest.ttl", map[string]int{"negative": 2}},
	{"sparql11/grouping/manifest.ttl", map[string]int{"negative": 2}},
	{"sparql12/manifest.ttl", map[string]int{"positive": 102, "negative": 81, "update": 23}},
}

func TestW3CSyntaxSuites(t *testing.T) {
	for _, s := range syntaxSuites {
		t.Run(s.manifest, func(t *testing.T) {
			passes := map[string]int{}
			for _, test := range w3cTests(t, s.manifest) {
				if kind, err := runSyntaxTest(t, test); err != nil {
					t.Errorf("%s: %v", test.ID, err)
				} else if kind != "" {
					passes[kind]++
				}
			}
			if !maps.Equal(passes, s.passes) {
				t.Errorf("passed %#v, want %v", passes, s.passes)
			}
		})
	}
}

// runSyntaxTest returns no kind for a test that is not about syntax.
func runSyntaxTest(t *testing.T, test suite.Test) (kind string, outcome error) {
	path := test.Action.Path()
	switch {
	case test.Type == "UpdateEvaluationTest":
		kind, path = "update", test.Action.Get("http://www.w3.org/2009/sparql/tests/test-update#request").Path()
	case strings.Contains(test.Type, "Update"):
		kind = "update"
	case strings.HasPrefix(test.Type, "PositiveSyntax"):
		kind = "positive"
	case strings.HasPrefix(test.Type, "NegativeSyntax"):
		kind = "negative"
	default:
		return "", nil
	}
	q, err := parseFile(t, path)
	fault, refused := errors.AsType[*diag.Error](err)
	switch {
	case kind == "positive" && err == nil:
		return kind, roundTrip(q)
	case kind == "positive":
		return kind, err
	case !refused || fault.Line == 0:
		return kind, fmt.Errorf("%s: want an error with a position, got %v", path, err) //nolint:errorlint // err may be nil
	case kind == "update" && !strings.Contains(fault.Message, "only reads"):
		return kind, err
	}
	return kind, nil
}

func TestEveryQueryOfTheSuitesRoundTrips(t *testing.T) {
	invalid := map[string]bool{}
	for _, s := range syntaxSuites {
		for _, test := range w3cTests(t, s.manifest) {
			invalid[test.Action.Path()] = strings.HasPrefix(test.Type, "Negative")
		}
	}
	for folder, want := range map[string]int{"w3c/sparql": 885, "sparql-cdt": 645, "hefquin": 13} {
		passed := 0
		err := filepath.WalkDir(suite.Dir(t, "suites", folder), func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".rq" || invalid[path] {
				return err
			}
			q, err := parseFile(t, path)
			if err == nil {
				err = roundTrip(q)
			}
			if unlisted.Check(t, filepath.Base(path), err) {
				passed++
			}
			return nil
		})
		if err != nil || passed < want {
			t.Errorf("%s: %d queries passed, want at least %d; error %v", folder, passed, want, err)
		}
	}
}

const countedPath = "no manifest lists it, and its path{n,m} is from a draft of SPARQL 1.1"

var unlisted = suite.KnownFailures{
	"path-2-1.rq": countedPath, "path-2-3.rq": countedPath, "path-3-1.rq": countedPath,
	"path-3-2.rq": countedPath, "path-3-4.rq": countedPath, "pp04.rq": countedPath,
	"pp05.rq": countedPath, "pp13.rq": countedPath, "pp15.rq": countedPath,
}

func TestSIBQueriesRoundTrip(t *testing.T) {
	lines, err := os.ReadFile(suite.Dir(t, "suites", "sib-queries.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	passed := 0
	for line := range strings.Lines(string(lines)) {
		var entry struct{ Source, Query string }
		if err := json.Unmarshal([]byte(line), &entry); err != nil {
			t.Fatal(err)
		}
		q, err := Parse(entry.Query, Options{File: entry.Source})
		if err == nil {
			err = roundTrip(q)
		}
		if err != nil {
			t.Errorf("%s: %v", entry.Source, err)
			continue
		}
		passed++
	}
	if passed != 611 {
		t.Errorf("%d queries passed, want 611", passed)
	}
}
