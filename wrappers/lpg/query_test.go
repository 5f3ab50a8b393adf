package lpg_test

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/lpg"
)

var update = flag.Bool("update", false, "rewrite testdata/cypher.txtar")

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
		got := "declined"
		if m := mapping(t, keyed); m.Accepts(r.Pattern) {
			if got, err = m.Explain(r, nil); err != nil {
				t.Fatal(err)
			}
		}
		if archive.Files[i].Data = []byte(query + separator + got + "\n"); got != want && !*update {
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
		text, parameters := translate(t, mapping(t, keyed), r).Cypher(0)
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
	_, parameters := translate(t, mapping(t, keyed), r).Cypher(0)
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
	without, _ := translate(t, m, r).Cypher(0)
	query, err := m.Translate(r, &lpg.Schema{Types: []string{"knows"}, Properties: []string{"name"}})
	if err != nil {
		t.Fatal(err)
	}
	if with, _ := query.Cypher(0); strings.Contains(with, "UNION") || !strings.Contains(without, "UNION") {
		t.Errorf("with a schema:\n%s\nwithout:\n%s", with, without)
	}
}
