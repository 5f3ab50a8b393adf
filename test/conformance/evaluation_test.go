package conformance

import (
	"bytes"
	"errors"
	"math/big"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/internal/testkit/suite"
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
	// SERVICE has a test of its own, and there is no inference.
	return slices.DeleteFunc(manifests, func(path string) bool {
		return slices.Contains([]string{"service", "entailment"}, filepath.Base(filepath.Dir(path)))
	})
}

// localData loads the test's files, and those that its FROM clauses name.
func (e evaluation) localData(t *testing.T) fedquery.Options {
	options := fedquery.Options{Data: []string{filepath.Join("testdata", "empty.nt")}, Members: e.endpoints(t)}
	if constructed := e.Action.Get(suite.QT + "constructDataFile"); !constructed.IsZero() {
		options.Data = append(options.Data, construct(t, constructed))
	}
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

// construct writes the answer of a query to a file, in the format that the test names.
func construct(t *testing.T, recipe suite.Node) string {
	format, _ := syntax.FormatOfMediaType(recipe.Get(suite.QT + "format").Value())
	extension := map[syntax.Format]string{syntax.Turtle: "ttl", syntax.NTriples: "nt", syntax.RDFXML: "rdf"}[format]
	text, readErr := os.ReadFile(recipe.Get(suite.QT + "query").Path())
	engine, openErr := fedquery.Open(fedquery.Options{})
	if err := errors.Join(readErr, openErr); err != nil {
		t.Fatal(err)
	}
	result, err := engine.Query(t.Context(), string(text))
	if err != nil {
		t.Fatal(err)
	}
	var written bytes.Buffer
	path := filepath.Join(t.TempDir(), "constructed."+extension)
	if err := errors.Join(result.Write(&written, format.Name()), os.WriteFile(path, written.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

// spelledDifferently lists the tests whose expected numbers have a lexical form that the specification does not
// prescribe and other tests contradict, such as 1050 for a double. Their numbers are compared by datatype and value.
var spelledDifferently = []string{
	"expr-ops/add-numbers-cast", "expr-ops/subtract-numbers-cast", "expr-ops/multiply-numbers-cast",
	"expr-ops/divide-numbers-cast", "expr-ops/unplus-2", "expr-ops/unminus-2",
	"aggregates/agg-min-02", "aggregates/agg-avg-distinct", "aggregates/agg-sum-distinct",
	"cast/cast-float", "cast/cast-double", "cast/cast-decimal", "csv-tsv-res/tsv03",
}

func byValue(term rdf.Term) rdf.Term {
	if slices.Contains([]string{rdf.XSDDecimal, rdf.XSDDouble, rdf.XSDNamespace + "float"}, term.Datatype()) {
		if value, ok := new(big.Rat).SetString(term.Value()); ok {
			return rdf.Literal(value.String(), term.Datatype())
		}
	}
	return term
}

func (a answer) mapTerms(f func(rdf.Term) rdf.Term) {
	for _, row := range a.rows {
		for i := range row {
			row[i] = f(row[i])
		}
	}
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
	if adjust != nil {
		got.mapTerms(adjust)
	}
	if slices.Contains(spelledDifferently, e.name) {
		if got.differs(want, nil) == nil {
			return errors.New("it passes term by term, so take it off the list")
		}
		got.mapTerms(byValue)
		want.mapTerms(byValue)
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

func runAll(t *testing.T, tests []evaluation, wantPassed int, check func(*testing.T, evaluation) error) {
	passed := 0
	for _, e := range tests {
		t.Run(e.name, func(t *testing.T) {
			if err := check(t, e); err != nil {
				t.Fatal(err)
			}
			passed++
		})
	}
	if passed != wantPassed || passed != len(tests) {
		t.Errorf("%d of %d tests passed, want %d", passed, len(tests), wantPassed)
	}
}

func overLocalData(t *testing.T, e evaluation) error { return e.check(t, e.localData(t), nil) }

func TestSPARQL10(t *testing.T) {
	runAll(t, evaluations(t, manifestsIn(t, "suites", "w3c", "sparql", "sparql10")...), 283, overLocalData)
}

func TestSPARQL11(t *testing.T) {
	runAll(t, evaluations(t, manifestsIn(t, "suites", "w3c", "sparql", "sparql11")...), 232, overLocalData)
}

func TestSPARQL12(t *testing.T) {
	runAll(t, evaluations(t, manifestsIn(t, "suites", "w3c", "sparql", "sparql12")...), 63, overLocalData)
}

func TestCompositeDatatypes(t *testing.T) {
	runAll(t, evaluations(t, suite.Dir(t, "suites", "sparql-cdt", "manifest-all.ttl")), 659, overLocalData)
}

// The expected files name their blank node "a", and their lines may end either way.
func TestCSVResults(t *testing.T) {
	label, passed := regexp.MustCompile(`_:[\w-]+`), 0
	normal := func(csv []byte) string {
		return label.ReplaceAllString(strings.ReplaceAll(string(csv), "\r\n", "\n"), "_:a")
	}
	for _, test := range suite.Manifest(t, suite.Dir(t, "suites", "w3c", "sparql", "sparql11", "csv-tsv-res", "manifest.ttl")) {
		if test.Type != "CSVResultFormatTest" {
			continue
		}
		text, queryErr := os.ReadFile(test.Action.Get(suite.QT + "query").Path())
		want, resultErr := os.ReadFile(test.Result.Path())
		engine, openErr := fedquery.Open(fedquery.Options{Data: []string{test.Action.Get(suite.QT + "data").Path()}})
		if err := errors.Join(queryErr, resultErr, openErr); err != nil {
			t.Fatal(err)
		}
		var got bytes.Buffer
		result, err := engine.Query(t.Context(), string(text))
		if err == nil {
			err = result.Write(&got, "csv")
		}
		if passed++; err != nil || normal(got.Bytes()) != normal(want) {
			t.Errorf("%s: %v\n got %s\nwant %s", test.ID, err, &got, want)
		}
	}
	if passed != 3 {
		t.Errorf("found %d tests, want 3", passed)
	}
}
