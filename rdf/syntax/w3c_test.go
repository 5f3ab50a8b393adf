package syntax_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/testkit/suite"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/syntax"
)

var w3cSuites = []struct {
	folder string
	format syntax.Format
	count  int
}{
	{"rdf11/rdf-turtle", syntax.Turtle, 313},
	{"rdf11/rdf-trig", syntax.TriG, 356},
	{"rdf11/rdf-n-triples", syntax.NTriples, 70},
	{"rdf11/rdf-n-quads", syntax.NQuads, 87},
	{"rdf11/rdf-xml", syntax.RDFXML, 166},
	{"rdf12/rdf-turtle", syntax.Turtle, 103},
	{"rdf12/rdf-trig", syntax.TriG, 60},
	{"rdf12/rdf-n-triples", syntax.NTriples, 70},
	{"rdf12/rdf-n-quads", syntax.NQuads, 68},
}

func TestW3C(t *testing.T) {
	for _, s := range w3cSuites {
		t.Run(s.folder, func(t *testing.T) {
			folder, passed := suite.Dir(t, "suites", "w3c", "rdf", s.folder), 0
			for _, test := range suite.Manifest(t, filepath.Join(folder, "manifest.ttl")) {
				if !strings.HasPrefix(test.Manifest, folder) {
					continue // An RDF 1.2 manifest includes its RDF 1.1 counterpart, which is counted apart.
				}
				if err := runW3C(t, test, s.format); err != nil {
					t.Errorf("%s: %v", test.ID, err)
				} else {
					passed++
				}
			}
			if passed != s.count {
				t.Errorf("%d tests passed, want %d", passed, s.count)
			}
		})
	}
}

func runW3C(t *testing.T, test suite.Test, format syntax.Format) error {
	content, err := os.ReadFile(test.Action.Path())
	if err != nil {
		return err
	}
	name, _ := filepath.Rel(filepath.Dir(test.Manifest), test.Action.Path())
	options := syntax.Options{File: name, Base: test.Base + filepath.ToSlash(name)}
	var got []rdf.Quad
	err = syntax.Read(iotest.OneByteReader(bytes.NewReader(content)), format, options, collect(&got))
	switch {
	case strings.HasSuffix(test.Type, "NegativeSyntax"):
		if fault, ok := errors.AsType[*diag.Error](err); !ok || fault.Line == 0 {
			return fmt.Errorf("got %w, want a fault with its line", err)
		}
	case err != nil:
		return err
	case !suite.Isomorphic(got, read(t, format, write(t, format, nil, got))):
		return fmt.Errorf("%v does not survive being written and read", got)
	case strings.HasSuffix(test.Type, "Eval"):
		if want := suite.Quads(t, test.Result.Path(), syntax.Options{}); !suite.Isomorphic(got, want) {
			return fmt.Errorf("got %v, want %v", got, want)
		}
	case strings.HasSuffix(test.Type, "C14N"):
		want, err := os.ReadFile(test.Result.Path())
		if err != nil {
			return err
		}
		if text := write(t, format, nil, got); text != string(want) {
			return fmt.Errorf("got %q, want %q", text, want)
		}
	case !strings.HasSuffix(test.Type, "PositiveSyntax"):
		return fmt.Errorf("unknown type of test %s", test.Type)
	}
	return nil
}
