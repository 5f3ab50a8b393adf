package vocabmap_test

import (
	"testing"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/wrappers/vocabmap"
)

// The answers of what is translated are tested in members/mapped, against the translated graph.
func TestOnlyWhatStaysExactIsTranslated(t *testing.T) {
	for group, want := range map[string]bool{
		`?s :p ?o . ?o :q 1`:                             true,
		`GRAPH ?g { ?s :p ?o }`:                          true,
		`?s :p <<( :a :b :c )>>`:                         true,
		`?s :p ?o FILTER(?o > 5 && LANG(?o) = "en")`:     true,
		`?s :p ?o FILTER(!isIRI(?o) || ?o != "x")`:       true,
		`?s :p ?o FILTER(CONTAINS(LCASE(?o), "x"))`:      true,
		`?s :p ?o FILTER(?o = :a)`:                       false,
		`?s :p ?o FILTER(?s != ?o)`:                      false,
		`?s :p ?o FILTER(STR(?o) = "x")`:                 false,
		`?s :p ?o FILTER(REGEX(STR(COALESCE(?o)), "x"))`: false,
		`?s :p ?o FILTER(:f(?o))`:                        false,
		`?s :p ?o FILTER(RAND() < 0.5)`:                  false,
		`?s :p ?o FILTER EXISTS { :a :p 1 }`:             false,
		`GRAPH ?s { ?s :p ?o }`:                          false,
		`?s :p <<( ?a :b :c )>>`:                         false,
		`?s :p ?o OPTIONAL { ?o :q ?r }`:                 false,
		`{ SELECT ?s { ?s :p ?o } LIMIT 1 }`:             false,
	} {
		query, err := sparql.Parse("PREFIX : <urn:> SELECT * { "+group+" }", sparql.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if _, got := new(vocabmap.Mapping).Rewrite(query.Pattern, nil, nil, func(rdf.Triple) bool { return true }); got != want {
			t.Errorf("%s: translated is %t", group, got)
		}
	}
}
