package faults_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/internal/standin"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
	"github.com/fedquery/fedquery/sparql"
)

const namespace = "http://example.org/"

// table is the data of one member. Its RDF view is the one that a GraphQL member would give it.
type table struct {
	member, class string
	// The first column is "id".
	columns []string
	rows    [][]string
}

// The two tables of people overlap. Some people have no town, and some towns no people.
var (
	staff  = people("staff", 0, 14)
	guests = people("guests", 10, 20)
	towns  = func() table {
		t := table{"towns", "Town", []string{"id", "label", "region"}, nil}
		for i := range 9 {
			t.rows = append(t.rows, []string{fmt.Sprint("t", i), fmt.Sprint("Town ", i), fmt.Sprint("r", i%3)})
		}
		return t
	}()
	tables = []table{staff, guests, towns}
)

func people(member string, from, to int) table {
	t := table{member, "Person", []string{"id", "name", "town", "friend"}, nil}
	for i := from; i < to; i++ {
		t.rows = append(t.rows, []string{fmt.Sprint("p", i), fmt.Sprint("Zoë ", i%11), fmt.Sprint("t", i*i%13), fmt.Sprint("p", (i*7+3)%20)})
	}
	return t
}

func (t table) with(rows [][]string) table {
	t.rows = rows
	return t
}

func (t table) triples() (triples []rdf.Triple) {
	for _, row := range t.rows {
		for i, column := range t.columns {
			triples = append(triples, rdf.Triple{
				Subject: rdf.IRI(namespace + t.class + "/" + row[0]), Predicate: rdf.IRI(namespace + column + "_of_" + t.class), Object: rdf.String(row[i]),
			})
		}
	}
	return triples
}

// In the queries, :staff, :guests and :towns may be members of any kind. :town is a web API with a parameter.
var queries = []string{
	`SELECT * { SERVICE :staff { ?p :name_of_Person ?name } }`,
	`SELECT ?name { SERVICE :staff { ?p :name_of_Person ?name ; :town_of_Person ?town } }`,
	`SELECT * { SERVICE :staff { ?p :town_of_Person ?id } SERVICE :towns { ?t :id_of_Town ?id ; :label_of_Town ?label } }`,
	`SELECT * { SERVICE :staff { ?p :friend_of_Person ?f } SERVICE :guests { ?g :id_of_Person ?f ; :town_of_Person ?id }
		SERVICE :towns { ?t :id_of_Town ?id } }`,
	`SELECT * { SERVICE :staff { ?p :town_of_Person ?id } OPTIONAL { SERVICE :towns { ?t :id_of_Town ?id ; :region_of_Town ?r } } }`,
	`SELECT * { SERVICE :staff { ?p :name_of_Person ?name } MINUS { SERVICE :guests { ?p :town_of_Person ?town } } }`,
	`SELECT * { SERVICE :towns { ?t :id_of_Town ?id } FILTER NOT EXISTS { SERVICE :staff { ?p :town_of_Person ?id } } }`,
	`SELECT * { { SERVICE :staff { ?p :name_of_Person ?name } } UNION { SERVICE :guests { ?p :name_of_Person ?name } } }`,
	`SELECT ?r (COUNT(*) AS ?n) { SERVICE :staff { ?p :town_of_Person ?id } SERVICE :towns { ?t :id_of_Town ?id ; :region_of_Town ?r } } GROUP BY ?r`,
	`SELECT (COUNT(*) AS ?n) { SERVICE :guests { ?p :name_of_Person ?name } }`,
	`SELECT DISTINCT ?town { SERVICE :staff { ?p :town_of_Person ?town } }`,
	`SELECT * { SERVICE :staff { ?p :name_of_Person ?name } } ORDER BY ?name ?p LIMIT 7 OFFSET 2`,
	`SELECT * { SERVICE :guests { ?p :name_of_Person ?name } } LIMIT 10`,
	`SELECT * { VALUES ?id { "t1" "t4" "t8" "t12" } SERVICE :towns { ?t :id_of_Town ?id ; :label_of_Town ?label } }`,
	`SELECT * { SERVICE :staff { ?p :town_of_Person ?id } SERVICE :town PARAMS(?id AS "id") { ?t :id_of_Town ?id ; :label_of_Town ?label } }`,
	`SELECT * { SERVICE :guests { ?p :town_of_Person ?id } OPTIONAL { SERVICE :town PARAMS(?id AS "id") { ?t :id_of_Town ?id } } }`,
	`SELECT * { ?p :name_of_Person ?name }`,
	`SELECT * { ?p :town_of_Person ?id . ?t :id_of_Town ?id ; :label_of_Town ?label }`,
	`SELECT ?id (COUNT(?p) AS ?n) { ?t :id_of_Town ?id OPTIONAL { ?p :town_of_Person ?id } } GROUP BY ?id`,
}

// rightAnswers evaluates the queries over local data, with no member in between.
func rightAnswers(t *testing.T) (answers [][]string) {
	var data graph.DatasetBuilder
	for _, table := range tables {
		for _, triple := range table.triples() {
			data.Add(rdf.Quad{Triple: triple})
			data.Add(rdf.Quad{Triple: triple, Graph: rdf.IRI(namespace + table.member)})
		}
	}
	dataset := data.Dataset()
	for _, text := range queries {
		text = regexp.MustCompile(`:town PARAMS\(.*?\)`).ReplaceAllString(text, ":towns")
		query, err := sparql.Parse(strings.ReplaceAll(text, "SERVICE", "GRAPH"), sparql.Options{Prefixes: map[string]string{"": namespace}})
		if err != nil {
			t.Fatal(err)
		}
		_, rows, err := standin.Evaluate(t.Context(), query, dataset)
		if err != nil || len(rows) == 0 {
			t.Fatalf("%s has %d rows: %v", text, len(rows), err)
		}
		var lines []string
		for _, row := range rows {
			lines = append(lines, fmt.Sprint(row))
		}
		answers = append(answers, slices.Sorted(slices.Values(lines)))
	}
	return answers
}
