//go:build interop

package testbed

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	engine "github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
)

type rowCounter int

func (c *rowCounter) Row([]rdf.Term) error { *c++; return nil }
func (*rowCounter) EndResponse() error     { return nil }

// The member is asked for a query's group or slice, and the engine must then give the answer of the view.
func TestNeo4jGroupsAndSortsAsSPARQLDoes(t *testing.T) {
	w := keyedTwin(t)
	member := boltMember(t, describeSample(t, "bolt://HOST", withPassword, sampleMappings()[1].configuration))
	const sales, values, unbounded = "{ @{ ?n a :Sale ; :shop ?shop ; :till ?till ; :amount ?v } }", "{ @{ ?n a :Value ; :v ?v } }", 0
	const amounts = "{ @{ ?n a :Sale ; :shop ?shop ; :amount ?v } }"
	for _, c := range []struct {
		query string
		rows  rowCounter
	}{
		{`SELECT ?shop (COUNT(*) AS ?count) (SUM(?v) AS ?sum) ` + amounts + ` GROUP BY ?shop`, 3},
		{`SELECT ?shop (SUM(?v) AS ?sum) { @{ ?n a :Sale ; :shop ?shop ; :amount ?v FILTER(?v < 0) } } GROUP BY ?shop`, 3},
		{`SELECT ?shop (MIN(?v) AS ?min) (MAX(?v) AS ?max) ` + amounts + ` GROUP BY ?shop`, 4},
		{`SELECT ?till (COUNT(?v) AS ?count) (MAX(?shop) AS ?max) ` + sales + ` GROUP BY ?till`, 5},
		{`SELECT (COUNT(*) AS ?count) (SUM(?v) AS ?sum) (MIN(?v) AS ?min) { @{ ?n a :City ; :amount ?v } }`, unbounded},
		{`SELECT ?v (COUNT(*) AS ?count) (SUM(?v) AS ?sum) ` + values + ` GROUP BY ?v`, unbounded},
		{`SELECT ?n (SUM(?v) AS ?sum) (MIN(?v) AS ?min) (MAX(?v) AS ?max) ` + values + ` GROUP BY ?n`, unbounded},
		{`SELECT (COUNT(*) AS ?count) (SUM(?v) AS ?sum) (MIN(?v) AS ?min) (MAX(?v) AS ?max) ` + values, unbounded},
		{`SELECT (MAX(?v) AS ?max) (COUNT(*) AS ?count) { @{ ?n a :Value ; :v ?v FILTER(?v > "a") } }`, unbounded},
		{`SELECT (MIN(?v) AS ?min) (COUNT(*) AS ?count) { @{ ?n a :Value ; :v ?v FILTER(?v >= 0) } }`, unbounded},
		{`SELECT (COUNT(*) AS ?count) { @{ ?n a :Value ; :v ?v FILTER(?v != 1) } }`, unbounded},
		{`SELECT ?a (COUNT(*) AS ?count) { @{ ?a a :Person ; :knows ?b . ?b a :Person } } GROUP BY ?a`, 3},
		{`SELECT ?b (SUM(?year) AS ?sum) { @{ << ?a :knows ?b >> :since ?year } } GROUP BY ?b`, 3},
		{`SELECT ?class (COUNT(*) AS ?count) { @{ ?n a ?class } } GROUP BY ?class`, unbounded},
		{`SELECT ?v ` + amounts + ` ORDER BY ?v LIMIT 3`, 3},
		{`SELECT ?shop ?v ` + amounts + ` ORDER BY DESC(?shop) ?v LIMIT 2`, 2},
		{`SELECT ?n { @{ ?n a :Person } } ORDER BY DESC(?n) LIMIT 2`, unbounded},
		{`SELECT ?v { VALUES ?n { <http://example.org/person/ada> <http://example.org/city/Paris> } @{ ?n :name ?v } }
			ORDER BY DESC(?v) LIMIT 1`, unbounded},
		{`SELECT ?v ` + values + ` ORDER BY ?v LIMIT 2`, unbounded},
		{`SELECT ?v { @{ ?n a :Value ; :v ?v FILTER(?v > "a") } } ORDER BY DESC(?v) LIMIT 1`, unbounded},
	} {
		w.agree(t, c.query)
		text := strings.Replace(c.query, "@{", "{", 1)
		parsed := must(sparql.Parse(text, sparql.Options{Prefixes: samplePrefixes()}))(t)
		operators := slices.Collect(algebra.All(parsed.Pattern))
		pattern := operators[slices.IndexFunc(operators, func(op algebra.Op) bool {
			_, isGroup := op.(*algebra.Group)
			_, isSlice := op.(*algebra.Slice)
			return isGroup || isSlice
		})]
		evaluator, rows := member.(members.Evaluator), rowCounter(0)
		if members.Offer(evaluator, pattern) != members.Inexact {
			t.Errorf("%s is not taken", text)
			continue
		}
		err := evaluator.Evaluate(t.Context(), members.Request{Pattern: pattern, Vars: algebra.Possible(pattern)}, &rows)
		if err != nil || c.rows != unbounded && rows != c.rows {
			t.Errorf("%s gives %d rows and %v, want %d", text, rows, err, c.rows)
		}
	}
}

func TestNeo4jNamesWhatItsSchemaLacks(t *testing.T) {
	const property = "http://example.org/property/"
	// Outside SERVICE, this other member answers what Neo4j lacks.
	data := filepath.Join(t.TempDir(), "other.nt")
	must(0, os.WriteFile(data, []byte("<urn:n> <"+property+"nane> \"Ada\" ."), 0o600))(t)
	other := must(bed.WriteDescription(`PREFIX fd: <http://w3id.org/hefquin/feddesc#> PREFIX fq: <https://w3id.org/fedquery/ns#>
		[] a fd:RDFBasedFederationMember ; fd:serviceURI <urn:other> ;
			fd:interface [ a fq:FileInterface ; fq:location `+rdf.String(data).String()+` ] .`, nil))(t)
	for _, c := range []struct {
		name     string
		mapping  int
		where    string
		want     string
		requests int
	}{
		{"a property", 0, `SERVICE :graph { ?n <` + property + `nane> ?v }`,
			"no edge type or property <" + property + "nane>, so that pattern matches nothing; the nearest is <" + property + "name>", 2},
		{"a label", 0, `SERVICE :graph { ?n <http://www.w3.org/2000/01/rdf-schema#label> "Persn" }`, `the nearest is "Person"`, 2},
		{"outside the mapping", 0, `SERVICE :graph { ?n <http://example.org/properties/name> ?v }`, "<" + property + "name>", 1},
		{"with the schema at hand", 1, `SERVICE :graph { ?n a :Person ; :knowz ?v }`, "the nearest is <" + sampleBase + "knows>", 1},
		{"no slip", 0, `SERVICE :graph { ?n <` + property + `name> ?v }`, "", 1},
		{"no slip, and no rows", 0, `SERVICE :graph { ?n <` + property + `name> "nobody" }`, "", 0},
		{"outside SERVICE", 0, `?n <` + property + `nane> ?v`, "", 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			description := describeSample(t, "bolt://HOST", withPassword, sampleMappings()[c.mapping].configuration)
			e := must(engine.Open(engine.Options{Descriptions: []string{description, other}, Prefixes: samplePrefixes()}))(t)
			defer e.Close()
			result := must(e.Query(t.Context(), "SELECT * { "+c.where+" }"))(t)
			for _, err := range result.Rows() {
				must(0, err)(t)
			}
			warnings := strings.Join(result.Warnings(), "\n")
			if !strings.Contains(warnings, c.want) || c.want == "" && strings.Contains(warnings, "has no") {
				t.Errorf("got the warnings %q, want %q", warnings, c.want)
			}
			if requests := len(result.Stats().Requests); c.requests > 0 && requests != c.requests {
				t.Errorf("got %d requests, want %d", requests, c.requests)
			}
		})
	}
}
