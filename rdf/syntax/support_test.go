package syntax_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/testkit/suite"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/syntax"
)

var allFormats = []syntax.Format{syntax.Turtle, syntax.TriG, syntax.NTriples, syntax.NQuads, syntax.RDFXML, syntax.JSONLD}

// failer is what testing.T and rapid.T have in common.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func collect(quads *[]rdf.Quad) func(rdf.Quad) error {
	return func(quad rdf.Quad) error {
		*quads = append(*quads, quad)
		return nil
	}
}

func parse(format syntax.Format, text string, options syntax.Options) ([]rdf.Quad, error) {
	var quads []rdf.Quad
	err := syntax.Read(strings.NewReader(text), format, options, collect(&quads))
	return quads, err
}

func read(t failer, format syntax.Format, text string) []rdf.Quad {
	t.Helper()
	quads, err := parse(format, text, syntax.Options{})
	if err != nil {
		t.Fatalf("%v\nin\n%.2000s", err, text)
	}
	return quads
}

func serialize(format syntax.Format, prefixes map[string]string, quads []rdf.Quad) (string, error) {
	var text strings.Builder
	writer := syntax.NewWriter(&text, format, prefixes)
	for _, quad := range quads {
		_ = writer.Write(quad) // Close reports the first error.
	}
	err := writer.Close()
	return text.String(), err
}

func write(t failer, format syntax.Format, prefixes map[string]string, quads []rdf.Quad) string {
	t.Helper()
	text, err := serialize(format, prefixes, quads)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return text
}

func triple(subject, predicate, object rdf.Term) rdf.Quad {
	return rdf.Quad{Triple: rdf.Triple{Subject: subject, Predicate: predicate, Object: object}}
}

// wantQuads compares with TriG in which ":" stands for <a:>.
func wantQuads(t *testing.T, got []rdf.Quad, trig string) {
	t.Helper()
	want := read(t, syntax.TriG, "PREFIX : <a:> PREFIX rdf: <"+rdf.RDFNamespace+"> "+trig)
	if !suite.Isomorphic(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func wantFault(t *testing.T, err error, text string) {
	t.Helper()
	if _, ok := errors.AsType[*diag.Error](err); !ok || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want a *diag.Error that says %q", err, text)
	}
}
