package suite

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/syntax"
)

// publishers says where each part of the reference folder comes from.
var publishers = map[string]string{
	"suites/w3c":         "github.com/w3c/rdf-tests",
	"suites/rml-core":    "github.com/kg-construct/rml-core",
	"suites/rml-io":      "github.com/kg-construct/rml-io",
	"suites/sparql-cdt":  "github.com/awslabs/SPARQL-CDTs",
	"suites/hefquin":     "github.com/LiUSemWeb/HeFQUIN",
	"suites/fedshop":     "github.com/GDD-Nantes/FedShop",
	"suites/gtfs":        "github.com/oeg-upm/gtfs-bench and Scaseco/resource-gtfs-bench-rml",
	"suites/sib-queries": "github.com/sib-swiss/sparql-examples",
	"data/world":         "github.com/krlawrence/graph, mledoze/countries, datasets/world-cities and datasets/population",
}

// Dir returns the absolute path of a file or folder in the reference folder, as in Dir(t, "suites", "w3c").
// That folder is $FEDQUERY_REFERENCE or else ../shared, taken from the module's root.
// Where the path is absent the test is skipped, or fails if CI=true.
func Dir(t testing.TB, parts ...string) string {
	t.Helper()
	folder := os.Getenv("FEDQUERY_REFERENCE")
	if folder == "" {
		folder = filepath.Join("..", "shared")
	}
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(moduleRoot(t), folder)
	}
	inside := filepath.Join(parts...)
	path := filepath.Join(folder, inside)
	if _, err := os.Stat(path); err != nil {
		remedy := "set FEDQUERY_REFERENCE to the folder that holds " + inside
		for start, publisher := range publishers {
			if strings.HasPrefix(filepath.ToSlash(inside), start) {
				remedy += ", which is published at " + publisher
			}
		}
		if os.Getenv("CI") == "true" {
			t.Fatalf("%v; %s", err, remedy)
		}
		t.Skipf("%v; %s", err, remedy)
	}
	return path
}

// moduleRoot goes up from the working directory, because -trimpath leaves no source paths in a binary.
func moduleRoot(t testing.TB) string {
	t.Helper()
	folder, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for {
		if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil {
			return folder
		}
		if folder == filepath.Dir(folder) {
			t.Fatal("no go.mod above the working directory")
		}
		folder = filepath.Dir(folder)
	}
}

// Path returns the path that a file: URL names, and "" for any other text.
func Path(fileURL string) string {
	parsed, err := url.Parse(fileURL)
	if err != nil || parsed.Scheme != "file" {
		return ""
	}
	if path := strings.TrimPrefix(parsed.Path, "/"); filepath.VolumeName(path) != "" {
		return filepath.FromSlash(path)
	}
	return filepath.FromSlash(parsed.Path)
}

// Quads returns the statements of an RDF file.
func Quads(t testing.TB, path string, options syntax.Options) []rdf.Quad {
	t.Helper()
	var quads []rdf.Quad
	err := syntax.ReadFile(path, options, func(quad rdf.Quad) error {
		quads = append(quads, quad)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return quads
}

// KnownFailures holds, by name, the tests that are expected to fail, each with its reason.
type KnownFailures map[string]string

// Check takes the outcome of the named test and reports whether it passed.
// It fails t when a test fails that is not listed, and when a listed one passes.
func (k KnownFailures) Check(t testing.TB, name string, outcome error) bool {
	t.Helper()
	switch reason, listed := k[name]; {
	case listed && reason == "":
		t.Errorf("%s is listed as a known failure without a reason", name)
	case listed && outcome == nil:
		t.Errorf("%s passes; take it off the known failures, where it stands because %s", name, reason)
	case listed:
		t.Logf("%s is a known failure: %s", name, reason)
	case outcome != nil:
		t.Errorf("%s: %v", name, outcome)
	}
	return outcome == nil
}
