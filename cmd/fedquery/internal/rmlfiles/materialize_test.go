package rmlfiles_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/cmd/fedquery/internal/rmlfiles"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/rdf"
)

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
		t.Fatal(err)
	}
}

// materialize returns the quads, the warnings and the error of a mapping, as text.
func materialize(t *testing.T, path, base string) string {
	t.Helper()
	var lines []string
	err := rmlfiles.Materialize(t.Context(), path, base, func(warning string) { lines = append(lines, "warning: "+warning) },
		func(quad rdf.Quad) error { lines = append(lines, quad.String()+" ."); return nil })
	if err != nil {
		if _, ok := errors.AsType[*diag.Error](err); !ok {
			t.Errorf("not reported as a fault in the input: %v", err)
		}
		lines = append(lines, "error: "+err.Error())
	}
	return filepath.ToSlash(strings.Join(lines, "\n"))
}

func TestSourcesAreFoundOrNamed(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "both.csv", "v\nworking\n")
	write(t, "here.csv", "v\nhere\n")
	write(t, "rules/both.csv", "v\nbeside\n")
	write(t, "rules/data/a.csv", "v\nbelow\n")
	write(t, "rules/ragged.csv", "v,w\n\n1\n")
	write(t, "rules/total.csv", "v\nTotal\n")
	for source, want := range map[string]string{
		`"both.csv"`: "<b:beside>",
		`"here.csv"`: "<b:here>",
		`[ rml:path "both.csv"; rml:root rml:CurrentWorkingDirectory ]`: "<b:working>",
		`[ rml:path "a.csv"; rml:root "data" ]`:                         "<b:below>",
		`[ rml:path <both.csv> ]`:                                       "<b:beside>",
		`[ rml:path "here.csv"; rml:root rml:MappingDirectory ]`:        "m.ttl:2:49: the source does not exist; looked for rules/here.csv",
		`"data"`:                      "is a directory",
		`"https://example.org/a.csv"`: "reads only local files",
		`[]`:                          "names no file",
		`"ragged.csv"`:                "error: rules/ragged.csv:3: the row has 1 cells",
		`"total.csv"`:                 "warning: rules/total.csv: line 2 looks like a row of totals",
	} {
		write(t, "rules/m.ttl", "PREFIX rml: <http://w3id.org/rml/>\n"+`<e:m> rml:logicalSource [ rml:source `+source+
			`; rml:referenceFormulation rml:CSV ]; rml:subjectMap [ rml:reference "v"; rml:class <e:C> ] .`)
		if got := materialize(t, "rules/m.ttl", "b:"); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", source, got, want)
		}
	}
}

func TestUnusableArguments(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "other.ttl", "<e:a> <e:b> <e:c> .")
	for want, got := range map[string]string{
		"there is no triples map": materialize(t, "other.ttl", ""),
		"not an absolute IRI":     materialize(t, "other.ttl", "example.org"),
		"error: missing.ttl":      materialize(t, "missing.ttl", ""),
	} {
		if !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
