package rmlfiles_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/cmd/fedquery/internal/rmlfiles"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/testkit/suite"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/syntax"
)

func TestRMLCore(t *testing.T) {
	passed, refused := runSuite(t, "rml-core", "RMLTC*", nil)
	if passed != 76 || refused != 15 {
		t.Errorf("%d cases passed, %d of them by an error; want 76 and 15", passed, refused)
	}
}

func TestRMLIOSources(t *testing.T) {
	passed, refused := runSuite(t, "rml-io", "RMLSTC*", map[string]string{
		"RMLSTC0003":  "its source is a SPARQL query, and it expects integers where its input has strings",
		"RMLSTC0006a": "its source is a relational database",
	})
	if passed != 30 || refused != 2 {
		t.Errorf("%d cases passed, %d of them by an error; want 30 and 2", passed, refused)
	}
}

// runSuite judges each case by its output file, and expects an error from those that have none.
// RMLSTC0009a has one, although the suite's index lists it as an error.
func runSuite(t *testing.T, name, pattern string, knownFailures map[string]string) (passed, refused int) {
	cases, err := filepath.Glob(filepath.Join(suite.Dir(t, "suites", name), pattern))
	if err != nil {
		t.Fatal(err)
	}
	for _, directory := range cases {
		t.Run(filepath.Base(directory), func(t *testing.T) {
			t.Chdir(directory)
			want, hasOutput := expectedQuads(t)
			var got []rdf.Quad
			err := rmlfiles.Materialize(t.Context(), "mapping.ttl", "http://example.com/",
				func(warning string) { t.Errorf("warning: %s", warning) },
				func(quad rdf.Quad) error { got = append(got, quad); return nil })
			_, isRefusal := errors.AsType[*diag.Error](err)
			passes := hasOutput && err == nil && suite.Isomorphic(got, want) || !hasOutput && isRefusal
			switch reason, known := knownFailures[filepath.Base(directory)]; {
			case known && passes:
				t.Errorf("passes, but is listed as failing because %s", reason)
			case known:
				t.Skip(reason)
			case !passes:
				t.Errorf("got %v and the error %v\nwant %v", got, err, want)
			case isRefusal:
				t.Log(err)
				passed, refused = passed+1, refused+1
			default:
				passed++
			}
		})
	}
	return passed, refused
}

func expectedQuads(t *testing.T) (quads []rdf.Quad, found bool) {
	for _, name := range []string{"output.nq", "default.nq"} {
		text, err := os.ReadFile(name)
		if err != nil {
			continue
		}
		// The output of the case for rml:UnsafeIRI has spaces in its IRIs.
		err = syntax.Read(strings.NewReader(string(text)), syntax.NQuads, syntax.Options{File: name, Lenient: true},
			func(quad rdf.Quad) error { quads = append(quads, quad); return nil })
		if err != nil {
			t.Fatal(err)
		}
		return quads, true
	}
	return nil, false
}
