package conformance

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/internal/resource"
	"github.com/fedquery/fedquery/internal/testkit/suite"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/syntax"
	"github.com/fedquery/fedquery/wrappers/rml"
	"github.com/fedquery/fedquery/wrappers/rml/yarrrml"
)

// judgeCases runs check on each folder of a suite, and returns how many pass. It returns "" for one that does.
func judgeCases(t *testing.T, name, pattern string, known map[string]string, check func(*testing.T, string) string) int {
	folders, err := filepath.Glob(filepath.Join(suite.Dir(t, "suites", name), pattern))
	if err != nil {
		t.Fatal(err)
	}
	passed := 0
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			switch fault, reason := check(t, folder), known[filepath.Base(folder)]; {
			case fault == "" && reason != "":
				t.Errorf("passes, but is listed as failing because %s", reason)
			case reason != "":
				t.Skip(reason)
			case fault != "":
				t.Error(fault)
			default:
				passed++
			}
		})
	}
	return passed
}

// materialize runs a mapping over the files of a folder.
func materialize(t *testing.T, path, folder string, emit func(rdf.Quad)) error {
	document := &resource.Document{}
	mapping := rml.ParseFile(document, path)
	if err := document.Err(); err != nil {
		return err
	}
	if warnings := document.Warnings(); len(warnings) > 0 {
		t.Errorf("got the warnings %v", warnings)
	}
	return mapping.Run(t.Context(), rml.Input{Open: func(source rml.Source) (io.ReadCloser, error) {
		return os.Open(filepath.Join(folder, filepath.Base(source.Path)))
	}}, func(quad rdf.Quad) error { emit(quad); return nil })
}

// A case without an output file expects an error.
func TestRMLFNML(t *testing.T) {
	passed := judgeCases(t, "rml-fnml", "RMLFNMLTC*", map[string]string{
		"RMLFNMLTC0101-CSV": `it expects an error for the reference "name", which here finds the column "Name"`,
	}, func(t *testing.T, folder string) string {
		var got []rdf.Quad
		err := materialize(t, filepath.Join(folder, "mapping.ttl"), folder, func(q rdf.Quad) { got = append(got, q) })
		output := filepath.Join(folder, "output.nq")
		switch _, missing := os.Stat(output); {
		case missing != nil && err == nil:
			return "there is no error"
		case missing == nil && err != nil:
			return err.Error()
		case missing == nil && !suite.Isomorphic(got, suite.Quads(t, output, syntax.Options{})):
			t.Logf("got %v", got)
			return "the triples differ"
		}
		return ""
	})
	if passed != 19 {
		t.Errorf("%d cases passed, want 19", passed)
	}
}

// The cases have no data, so each translation is compared with the RML that the suite gives.
func TestYARRRML(t *testing.T) {
	const (
		star = "it needs RML-star"
		iri  = "its RML makes an IRI of a template with a space, where YARRRML's objects are literals unless marked"
	)
	passed := judgeCases(t, "yarrrml", "YARRRMLTC-*", map[string]string{
		"YARRRMLTC-0011": iri, "YARRRMLTC-0012": iri, "YARRRMLTC-0023": "it merges two files into one",
		"YARRRMLTC-0024": star, "YARRRMLTC-0025": star, "YARRRMLTC-0026": star, "YARRRMLTC-0027": star,
		"YARRRMLTC-0028": star, "YARRRMLTC-0029": star, "YARRRMLTC-0050": star,
	}, func(_ *testing.T, folder string) string {
		got, want := &resource.Document{}, &resource.Document{}
		if !yarrrml.AddFile(got, filepath.Join(folder, "mapping.yml")) {
			return got.Err().Error()
		}
		if !want.AddFile(filepath.Join(folder, "mapping.ttl")) {
			return want.Err().Error()
		}
		hasTargets := slices.ContainsFunc(want.Unread(), func(s resource.Statement) bool {
			return localName(s.Predicate.Value()) == "logicalTarget"
		})
		if hasTargets != (len(got.Warnings()) > 0) {
			return "targets, and only they, must get a warning"
		}
		if a, b := outline(got), outline(want); a != b {
			return "got\n" + a + "\nwant\n" + b
		}
		return ""
	})
	if passed != 40 {
		t.Errorf("%d cases passed, want 40", passed)
	}
}

func localName(iri string) string { return iri[strings.LastIndexAny(iri, "/#")+1:] }

// synonyms give one name to what the editions of RML spell differently.
var synonyms = map[string]string{
	"logicalTable": "logicalSource", "column": "reference", "sqlQuery": "query", "execution": "functionExecution",
	"valueMap": "inputValueMap",
}

// outline writes a document's triples maps so that two which say the same are equal.
func outline(document *resource.Document) string {
	var all []string
	for _, node := range document.Subjects(func(t rdf.Triple) bool { return localName(t.Predicate.Value()) == "subjectMap" }) {
		all = append(all, outlineOf(node, "", true))
	}
	slices.Sort(all)
	return strings.Join(all, "\n")
}

func outlineOf(node resource.Node, role string, withRules bool) string {
	if len(node.Predicates()) == 0 {
		if role == "query" {
			return strings.Join(strings.Fields(node.Term.Value()), " ")
		}
		return node.Term.String()
	}
	properties := map[string][]string{}
	for _, predicate := range node.Predicates() {
		name := cmp.Or(synonyms[localName(predicate)], localName(predicate))
		for _, value := range node.All(predicate) {
			switch name {
			case "type", "sqlVersion", "logicalTarget":
			case "termType":
				properties[name] = []string{localName(value.Term.Value())}
			case "language", "datatype":
				properties[name+"Map"] = append(properties[name+"Map"], "[constant "+value.Term.String()+"]")
			case "child", "parent":
				properties[name+"Map"] = append(properties[name+"Map"], "[reference "+value.Term.String()+"]")
			case "predicateObjectMap":
				if withRules {
					properties[name] = append(properties[name], outlineOf(value, name, false))
				}
			default:
				properties[name] = append(properties[name], outlineOf(value, name, false))
			}
		}
	}
	dropDefaults(properties, role)
	var parts []string
	for name, values := range properties {
		for _, value := range values {
			parts = append(parts, name+" "+value)
		}
	}
	slices.Sort(parts)
	return "[" + strings.Join(parts, "; ") + "]"
}

func dropDefaults(properties map[string][]string, role string) {
	has := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return properties[name] != nil })
	}
	if has("query") {
		// The member says where a database is.
		delete(properties, "source")
		delete(properties, "referenceFormulation")
	}
	byDefault := "IRI"
	if role == "inputValueMap" || role == "objectMap" && has("reference", "functionExecution", "languageMap", "datatypeMap") {
		byDefault = "Literal"
	}
	if has("constant") || slices.Equal(properties["termType"], []string{byDefault}) {
		delete(properties, "termType")
	}
}

func TestGTFSHasOneGraphInYARRRMLAndRML(t *testing.T) {
	const triples = 397_492
	seen := map[rdf.Quad]int{}
	for i, name := range []string{"gtfs-csv.yml", "gtfs-csv.rml.ttl"} {
		err := materialize(t, suite.Dir(t, "suites", "gtfs", "mappings", name), suite.Dir(t, "suites", "gtfs", "data"),
			func(quad rdf.Quad) { seen[quad] |= 1 << i })
		if err != nil {
			t.Fatal(err)
		}
	}
	for quad, by := range seen {
		if by != 3 {
			t.Fatalf("only mapping %d gives %v", by, quad)
		}
	}
	if len(seen) != triples {
		t.Errorf("got %d triples, want %d", len(seen), triples)
	}
}
