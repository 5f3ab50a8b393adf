package conformance

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/internal/suite"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/syntax"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// evaluation is a test that has a query, data and an expected answer.
type evaluation struct {
	suite.Test
	name, path, text string
	query            *algebra.Query
}

func evaluations(t *testing.T, manifests ...string) (all []evaluation) {
	for _, manifest := range manifests {
		for _, test := range suite.Manifest(t, manifest) {
			if test.Type != "QueryEvaluationTest" {
				continue
			}
			e := evaluation{Test: test, name: filepath.Base(filepath.Dir(test.Manifest)) + "/" + test.ID, path: test.Action.Get(suite.QT + "query").Path()}
			text, err := os.ReadFile(e.path)
			if err != nil {
				t.Fatal(err)
			}
			e.text = string(text)
			if e.query, err = sparql.Parse(e.text, sparql.Options{Base: syntax.FileURL(e.path)}); err != nil {
				t.Fatal(err)
			}
			all = append(all, e)
		}
	}
	return all
}

func manifestsIn(t *testing.T, folder ...string) []string {
	manifests, err := filepath.Glob(filepath.Join(suite.Dir(t, folder...), "*", "manifest.ttl"))
	if err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(manifests, func(path string) bool { return filepath.Base(filepath.Dir(path)) == "service" })
}

// localData loads the test's files, and those that its FROM clauses name.
func (e evaluation) localData() fedquery.Options {
	options := fedquery.Options{Data: []string{filepath.Join("testdata", "empty.nt")}}
	for _, data := range e.Action.All(suite.QT + "data") {
		options.Data = append(options.Data, data.Path())
	}
	var graphs []string
	for _, data := range e.Action.All(suite.QT + "graphData") {
		graphs = append(graphs, data.Value())
	}
	if e.query.Dataset != nil {
		graphs = slices.Concat(graphs, e.query.Dataset.Default, e.query.Dataset.Named)
	}
	for _, iri := range slices.Compact(slices.Sorted(slices.Values(graphs))) {
		options.Graphs = append(options.Graphs, fedquery.GraphFile{IRI: iri, Path: suite.Path(iri)})
	}
	return options
}

// check runs the test's query and says how the answer is wrong.
func (e evaluation) check(t *testing.T, options fedquery.Options, adjust func(rdf.Term) rdf.Term) error {
	engine, err := fedquery.Open(options)
	if err != nil {
		t.Fatal(err)
	}
	defer engine.Close()
	result, err := engine.Query(t.Context(), e.text, fedquery.WithBase(syntax.FileURL(e.path)))
	if err != nil {
		return err
	}
	got, err := answerOf(result)
	if err != nil {
		return err
	}
	want := expectedAnswer(t, e.Result.Path(), result.Form())
	if strings.HasSuffix(e.Get(suite.MF+"resultCardinality").Value(), "LaxCardinality") {
		got.rows, want.rows = distinct(got.rows), distinct(want.rows)
	}
	for _, row := range slices.Concat(got.rows, want.rows) {
		for i := 0; adjust != nil && i < len(row); i++ {
			row[i] = adjust(row[i])
		}
	}
	return got.differs(want, orderedBy(e.query.Pattern, got.vars))
}

func distinct(rows [][]rdf.Term) (set [][]rdf.Term) {
	for _, row := range rows {
		if !slices.ContainsFunc(set, func(other []rdf.Term) bool { return slices.Equal(row, other) }) {
			set = append(set, row)
		}
	}
	return set
}

// orderedBy returns the selected variables whose order the query fixes. Ties may come in any order, so these are the
// sort keys if they are all selected variables. If not, the suites have no ties, and all columns count.
func orderedBy(op algebra.Op, selected []string) (vars []string) {
	switch op := op.(type) {
	case *algebra.Slice, *algebra.Distinct, *algebra.Reduced, *algebra.Project:
		return orderedBy(algebra.Inputs(op)[0], selected)
	case *algebra.OrderBy:
		for _, key := range op.Keys {
			term, ok := key.Expr.(*algebra.Term)
			if !ok || !slices.Contains(selected, term.Term.Value()) {
				return selected
			}
			vars = append(vars, term.Term.Value())
		}
	}
	return vars
}

func runAll(t *testing.T, tests []evaluation, known suite.KnownFailures, wantPassed int, check func(*testing.T, evaluation) error) {
	passed := 0
	for _, e := range tests {
		t.Run(e.name, func(t *testing.T) {
			if known.Check(t, e.name, check(t, e)) {
				passed++
			}
		})
	}
	if passed != wantPassed || passed+len(known) != len(tests) {
		t.Errorf("%d of %d tests passed, want %d and %d known failures", passed, len(tests), wantPassed, len(known))
	}
}

func overLocalData(t *testing.T, e evaluation) error { return e.check(t, e.localData(), nil) }

func TestSPARQL10(t *testing.T) {
	runAll(t, evaluations(t, manifestsIn(t, "suites", "w3c", "sparql", "sparql10")...), nil, 0, overLocalData)
}

func TestSPARQL11(t *testing.T) {
	runAll(t, evaluations(t, manifestsIn(t, "suites", "w3c", "sparql", "sparql11")...), nil, 0, overLocalData)
}

func TestSPARQL12(t *testing.T) {
	runAll(t, evaluations(t, manifestsIn(t, "suites", "w3c", "sparql", "sparql12")...), nil, 0, overLocalData)
}

func TestCompositeDatatypes(t *testing.T) {
	runAll(t, evaluations(t, suite.Dir(t, "suites", "sparql-cdt", "manifest-all.ttl")), nil, 0, overLocalData)
}
