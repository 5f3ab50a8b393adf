package lpg_test

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/lpg"
)

var update = flag.Bool("update", false, "rewrite testdata/cypher.txtar")

var supportNames = map[members.Support]string{members.Declined: "declined", members.Inexact: "inexact", members.Exact: "exact"}

func TestOffers(t *testing.T) {
	const person = "?n a l:Person ; p:v ?v ; p:w ?w ; e:knows ?m "
	where := func(filter string) string { return "SELECT * { " + person + "FILTER(" + filter + ") }" }
	for want, queries := range map[string][]string{
		"exact": {
			where(`?v = "a"`), where(`?m IN (n:a, n:b)`), where(`?m != n:a`), where(`?n != ?m`), where(`?v > 1 && ?w <= 2.5`),
			where(`?v NOT IN (1, "a", n:a)`), where(`!(?v < 1) || STRSTARTS(?v, "a")`),
			where(`?v < "2020-01-01T00:00:00Z"^^xsd:dateTime`), `SELECT * { ?s ?p ?o FILTER(?o = "a") }`,
			"SELECT DISTINCT ?m { ?n e:knows ?m . ?m p:v ?v }", "SELECT DISTINCT ?n ?v { " + person + "}", `SELECT DISTINCT ?s { ?s p:v ?v }`,
		},
		"inexact": {
			where(`?v > 1 || ?w > 1`), "SELECT DISTINCT ?v { " + person + "}", `SELECT DISTINCT ?n { ?n ?p ?o }`,
			where(`?v > 1`) + " LIMIT 3", where(`?v > 1`) + " ORDER BY DESC(?v) ?m LIMIT 3",
			"SELECT DISTINCT ?n { " + person + "} LIMIT 3", "SELECT * { VALUES ?n { n:a n:b } " + person + "} ORDER BY ?v LIMIT 3",
			"SELECT ?w (SUM(?v) AS ?sum) { " + person + "FILTER(?v > 1) } GROUP BY ?w",
		},
		"declined": {
			where(`REGEX(?v, "a")`), where(`?v < ?w`), where(`?v > 9007199254740993`), where(`?v > 1 || ?w > 1`) + " LIMIT 3",
			"SELECT DISTINCT ?v { " + person + "} LIMIT 3", where(`?v > 1`) + " OFFSET 1 LIMIT 3", where(`?v > 1`) + " ORDER BY ?v",
			`SELECT * { ?n a ?class } ORDER BY ?class LIMIT 3`, "SELECT (AVG(?v) AS ?a) { " + person + "}",
			"SELECT (COUNT(DISTINCT ?v) AS ?a) { " + person + "}", `SELECT (COUNT(*) AS ?a) { ?s ?p ?o }`,
		},
	} {
		for _, query := range queries {
			if got := supportNames[mapping(t, keyed).Offer(request(t, query).Pattern)]; got != want {
				t.Errorf("%s is %s, want %s", query, got, want)
			}
		}
	}
}

func TestKeysGoBeneathALimitOnlyIfThePatternHasThemToo(t *testing.T) {
	for where, limit := range map[string]int64{"VALUES ?n { n:a n:b }": 3, "VALUES ?n { n:a n:b n:c }": 0, "": 0} {
		r := request(t, "SELECT * { "+where+" ?n p:v ?v } ORDER BY ?v LIMIT 3")
		r.KeyVars, r.Keys = []string{"n"}, [][]rdf.Term{{rdf.IRI("n:b")}, {rdf.IRI("n:a")}}
		if got := translate(t, mapping(t, keyed), r).Limit(); got != limit {
			t.Errorf("with %q the limit is %d, want %d", where, got, limit)
		}
	}
}

func TestUnknownNamesAndTheNearest(t *testing.T) {
	m, schema := mapping(t, keyed), &lpg.Schema{lpg.Label: {"City", "Person"}, lpg.Type: {"knows"}, lpg.Property: {"id", "name"}}
	r := request(t, `SELECT * { ?a a l:Persn, l:City, ?class ; p:nane ?x ; p:knows ?y ; e:knows ?z . << ?a e:know ?b >> p:id 1 }`)
	var got []string
	for _, unknown := range m.Unknowns(r.Pattern, schema.Has) {
		got = append(got, unknown.Term.Value()+" "+m.Nearest(unknown, schema))
	}
	want := []string{"l:Persn <l:Person>", "p:nane <p:name>", "p:knows <e:knows>", "e:know <e:knows>"}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCypher(t *testing.T) {
	const path, separator = "testdata/cypher.txtar", "\n\n"
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for i, file := range archive.Files {
		query, want, _ := strings.Cut(strings.TrimSpace(string(file.Data)), separator)
		r := request(t, query)
		if strings.Contains(query, "?key") {
			r.KeyVars = []string{"key"}
		}
		m := mapping(t, keyed)
		got := supportNames[m.Offer(r.Pattern)]
		if got != "declined" {
			cypher, err := m.Explain(r, nil)
			if err != nil {
				t.Fatal(err)
			}
			got += ":\n" + cypher
		}
		archive.Files[i].Data = []byte(query + separator + got + "\n")
		if got != want && !*update {
			t.Errorf("%s: got\n%s\nwant\n%s", file.Name, got, want)
		}
	}
	if *update {
		if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestValuesNeverEnterTheText(t *testing.T) {
	const awkward = "MARK\"'`{}$p) //"
	value, node := rdf.String(awkward), rdf.IRI("n:MARK%22%27%60%7B%7D%24p%29%20%2F%2F")
	for _, where := range []string{
		fmt.Sprint("?n p:v ", value), fmt.Sprint("?n ?p ", value), fmt.Sprint(node, " e:knows ?n"),
		fmt.Sprint("?n p:v ?v FILTER(?v < ", value, ")"), fmt.Sprint("?n p:v ?v FILTER(CONTAINS(?v, ", value, "))"),
		"?n p:v ?key", "?key p:v ?n",
	} {
		r := request(t, "SELECT * { "+where+" }")
		if strings.Contains(where, "?key") {
			r.KeyVars, r.Keys = []string{"key"}, [][]rdf.Term{{value}, {node}}
		}
		text, parameters := translate(t, mapping(t, keyed), r).Cypher(lpg.Options{})
		if strings.Contains(text, "MARK") || !strings.Contains(fmt.Sprint(parameters), awkward) {
			t.Errorf("%s gives\n%s\n%v", where, text, parameters)
		}
	}
}

func TestKeysGoAsTheValuesTheyMayBe(t *testing.T) {
	r := request(t, `SELECT * { ?key a l:Person }`)
	r.KeyVars = []string{"key"}
	for _, key := range []rdf.Term{rdf.IRI("n:a%20b"), rdf.IRI("n:7"), rdf.IRI("n:07"), rdf.IRI("n:%61"), rdf.IRI("m:a"), rdf.String("n:a")} {
		r.Keys = append(r.Keys, []rdf.Term{key})
	}
	_, parameters := translate(t, mapping(t, keyed), r).Cypher(lpg.Options{})
	if want := map[string]any{"keys0": []any{"a b", "7", int64(7), "07"}}; !reflect.DeepEqual(parameters, want) {
		t.Errorf("got %#v, want %#v", parameters, want)
	}
}

func TestASchemaTellsEdgeTypesFromProperties(t *testing.T) {
	m := mapping(t, `lr:edgeLabelMapping [ lr:prefixOfIRIs p: ] ; lr:propertyNameMapping [ lr:prefixOfIRIs p: ]`)
	r := request(t, `SELECT * { ?a p:knows ?b . ?b p:name ?c }`)
	if !m.NeedsSchema(r.Pattern) || mapping(t, keyed).NeedsSchema(r.Pattern) {
		t.Error("a schema is needed only where edge types and properties share a prefix")
	}
	without, _ := translate(t, m, r).Cypher(lpg.Options{})
	query, err := m.Translate(r, &lpg.Schema{lpg.Type: {"knows"}, lpg.Property: {"name"}})
	if err != nil {
		t.Fatal(err)
	}
	if with, _ := query.Cypher(lpg.Options{}); strings.Contains(with, "UNION") || !strings.Contains(without, "UNION") {
		t.Errorf("with a schema:\n%s\nwithout:\n%s", with, without)
	}
}
