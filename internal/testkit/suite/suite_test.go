package suite_test

import (
	"errors"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/internal/testkit/suite"
	"github.com/fedquery/fedquery/rdf"
)

// rows makes a row of each word and a term of each letter: a blank node, or an IRI for a capital.
func rows(text string) (result [][]rdf.Term) {
	for word := range strings.FieldsSeq(text) {
		var row []rdf.Term
		for _, letter := range word {
			if letter < 'a' {
				row = append(row, rdf.IRI(string(letter)))
			} else {
				row = append(row, rdf.Blank(string(letter)))
			}
		}
		result = append(result, row)
	}
	return result
}

func TestIsomorphicRows(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"", ""}:                 true,
		{"aX bY", "cY aX"}:       true,
		{"aX", "aY"}:             false,
		{"aa", "ab"}:             false,
		{"X X Y", "X Y Y"}:       false,
		{"aX aY bZ", "aX bY aZ"}: false,
		// Every node of these rings looks alike until one is paired off.
		{"ab bc ca de ef fd", "ab bc cd de ef fa"}: false,
		{"ab ba cd de ec", "ab bc ca de ed"}:       true,
	} {
		if suite.IsomorphicRows(rows(pair[0]), rows(pair[1])) != want {
			t.Errorf("%q and %q: want %v", pair[0], pair[1], want)
		}
	}
}

func TestIsomorphicLooksInsideTripleTerms(t *testing.T) {
	quad := func(outer, inner string) rdf.Quad {
		p := rdf.IRI("a:p")
		object := rdf.TripleTerm(rdf.Triple{Subject: rdf.Blank(inner), Predicate: p, Object: p})
		return rdf.Quad{Triple: rdf.Triple{Subject: rdf.Blank(outer), Predicate: p, Object: object}}
	}
	same := []rdf.Quad{quad("a", "a")}
	if !suite.Isomorphic(same, []rdf.Quad{quad("b", "b"), quad("b", "b")}) || suite.Isomorphic(same, []rdf.Quad{quad("a", "b")}) {
		t.Error("a blank node inside a triple term is not renamed with the one outside")
	}
}

// Nothing keeps the language of a literal inside a triple term alive, so its address differs from one reading to the next.
func TestIsomorphicOutlastsTheCollector(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(1))
	var same [][]rdf.Term
	for i := range 20_000 {
		p, label := rdf.IRI("a:p"), rdf.LangString("x", "x-l"+strconv.Itoa(i))
		same = append(same, []rdf.Term{rdf.TripleTerm(rdf.Triple{Subject: p, Predicate: p, Object: label})})
	}
	if !suite.IsomorphicRows(same, same) {
		t.Error("rows differ from themselves")
	}
}

// recorder notes how a test would have ended.
type recorder struct {
	testing.TB
	outcome string
}

func (r *recorder) Errorf(string, ...any) { r.outcome = "failed" }
func (r *recorder) Fatalf(string, ...any) { r.outcome = "failed" }
func (r *recorder) Skipf(string, ...any) {
	if r.outcome == "" {
		r.outcome = "skipped"
	}
}

func TestKnownFailures(t *testing.T) {
	known, fault := suite.KnownFailures{"old": "a newer test says otherwise", "bare": ""}, errors.New("wrong")
	for _, c := range []struct {
		name string
		err  error
		want string
	}{{"old", fault, ""}, {"old", nil, "failed"}, {"new", fault, "failed"}, {"new", nil, ""}, {"bare", fault, "failed"}} {
		r := &recorder{TB: t}
		if known.Check(r, c.name, c.err); r.outcome != c.want {
			t.Errorf("%s with the error %v: got %q, want %q", c.name, c.err, r.outcome, c.want)
		}
	}
}

func TestAbsentMaterialFailsOnlyInCI(t *testing.T) {
	t.Setenv("FEDQUERY_REFERENCE", t.TempDir())
	for ci, want := range map[string]string{"": "skipped", "true": "failed"} {
		t.Setenv("CI", ci)
		r := &recorder{TB: t}
		if suite.Dir(r, "suites", "w3c"); r.outcome != want {
			t.Errorf("CI=%s: got %q, want %q", ci, r.outcome, want)
		}
	}
}

func TestManifestGivesNestedProperties(t *testing.T) {
	folder := suite.Dir(t, "suites", "w3c", "sparql", "sparql11", "service")
	test := suite.Manifest(t, filepath.Join(folder, "manifest.ttl"))[0]
	data := test.Action.Get(suite.QT + "serviceData").Get(suite.QT + "data").Path()
	if test.ID != "service1" || test.Type != "QueryEvaluationTest" || data != filepath.Join(folder, "data01endpoint.ttl") {
		t.Errorf("got %s, a %s, with %s", test.ID, test.Type, data)
	}
}
