package resource_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/resource"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/syntax"
)

// value returns the object of ":s :p", which is followed by the given text.
func value(t *testing.T, file, text string) resource.Node {
	t.Helper()
	document := &resource.Document{}
	text = "PREFIX : <urn:> PREFIX rdf: <" + rdf.RDFNamespace + ">\n:s :p " + text + " ."
	if !document.AddReader(file, strings.NewReader(text), syntax.Turtle) {
		t.Fatal(document.Err())
	}
	return document.Node(rdf.IRI("urn:s")).One("urn:p")
}

func TestDuration(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"500ms": 500 * time.Millisecond, "1m 30 S": 90 * time.Second, "PT0.5S": 500 * time.Millisecond, "P1DT2H3M": 26*time.Hour + 3*time.Minute,
		"P1M": 0, "P": 0, "PT0S": 0, "-1s": 0, "30": 0, "": 0, "9999999h": 0,
	} {
		node := value(t, "f.ttl", `"`+text+`"`)
		if got := node.Duration(); got != want || (node.Document().Err() != nil) != (want == 0) {
			t.Errorf("%q gives %v, %v", text, got, node.Document().Err())
		}
	}
}

func TestMissingValueIsOneProblemHoweverFarItIsFollowed(t *testing.T) {
	node := value(t, "f.ttl", "[ :a 1 ]").Within("member :m")
	missing := node.One("urn:b").One("urn:c")
	if missing.Text()+missing.IRI()+missing.Path() != "" || missing.Int(1) != 0 || missing.Bool() || missing.Duration() != 0 || missing.List() != nil {
		t.Error("a missing value converts to something")
	}
	if got, want := node.Document().Err().Error(), "f.ttl:2:7: member :m: :p has no :b; add it"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCircularListIsAProblem(t *testing.T) {
	node := value(t, "f.ttl", "_:l . _:l rdf:first 1 ; rdf:rest _:l")
	if got := node.List(); got != nil || node.Document().Err() == nil {
		t.Errorf("got %v", got)
	}
}

func TestPathMayBeAStringOrAnIRI(t *testing.T) {
	folder := t.TempDir()
	want := filepath.Join(folder, "my data.csv")
	if err := os.WriteFile(want, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{`"my data.csv"`, `<my%20data.csv>`, `"file:my%20data.csv"`, rdf.String(want).String()} {
		node := value(t, filepath.Join(folder, "f.ttl"), text)
		if got := node.Path(); got != want {
			t.Errorf("%s gives %q, %v", text, got, node.Document().Err())
		}
	}
}

func TestRepeatedStatementsCountOnce(t *testing.T) {
	for _, count := range []int{1, 16, 17, 40} {
		var objects []string
		for i := range count {
			objects = append(objects, ":o"+strconv.Itoa(i))
		}
		list := strings.Join(objects, ", ")
		document := value(t, "f.ttl", ":t . :t :q "+list+", "+list).Document()
		if got := len(document.About(rdf.IRI("urn:t"))); got != count {
			t.Errorf("got %d statements of %d", got, count)
		}
		added := rdf.Triple{Subject: rdf.IRI("urn:t"), Predicate: rdf.IRI("urn:q"), Object: rdf.IRI("urn:late")}
		before := document.IsValue(added.Object)
		if document.Add(added, diag.Position{Line: 9}); before || document.Node(added.Object).Position.Line != 9 {
			t.Error("a value that is added after a lookup has no place")
		}
	}
}
