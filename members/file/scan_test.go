package file_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fedquery/fedquery"
)

const (
	integer  = `rml:datatype <http://www.w3.org/2001/XMLSchema#integer>`
	orderMap = `[ rml:logicalSource [ rml:source "orders.csv" ] ; rml:subjectMap [ rml:template "http://example.org/o{id}" ] ;
		rml:predicateObjectMap [ rml:predicate ex:kind ; rml:objectMap [ rml:reference "kind" ] ] ,
			[ rml:predicate ex:amount ; rml:objectMap [ rml:reference "amount" ; ` + integer + ` ] ] ,
			[ rml:predicate ex:next ; rml:objectMap [ rml:joinCondition [ rml:child "amount" ; rml:parent "id" ] ;
				rml:parentTriplesMap [ rml:logicalSource [ rml:source "orders.csv" ] ;
					rml:subjectMap [ rml:template "http://example.org/o{id}" ] ] ] ] ]`
	orderRows = 20_000
	sumByKind = `SELECT ?kind (SUM(?amount) AS ?sum) { ?o ex:kind ?kind ; ex:amount ?amount } GROUP BY ?kind`
)

// orders opens a file of many parts in which order n has the amount n, under a budget that makes everything spill.
func orders(t *testing.T, id func(row int) int, last string) *fedquery.Engine {
	t.Helper()
	withSmallParts(t)
	var text strings.Builder
	text.WriteString("id,kind,amount\n")
	for row := range orderRows {
		fmt.Fprintf(&text, "%d,k%d,%d\n", id(row), id(row)%2, id(row))
	}
	dir := tree(t, map[string]string{"orders.csv": text.String() + last})
	description := describe(t, dir, `fq:location "orders.csv"`, orderMap)
	return openWith(t, fedquery.Options{Descriptions: []string{description}, MaxMemory: 256 << 10})
}

func unique(row int) int { return row }

func TestRowsThatRepeatOrShareASubjectGiveTheGraphsAnswer(t *testing.T) {
	for name, c := range map[string]struct {
		id         func(int) int
		last, want string
	}{
		"a key":                {unique, "", "k0,99990000 k1,100000000"},
		"a repeated last row":  {unique, "4,k0,4\n", "k0,99990000 k1,100000000"},
		"a subject far apart":  {unique, "4,k2,7\n", "k0,99990007 k1,100000000 k2,11"},
		"every row twice":      {func(row int) int { return row / 2 }, "", "k0,24995000 k1,25000000"},
		"the whole file twice": {func(row int) int { return row % 10_000 }, "", "k0,24995000 k1,25000000"},
	} {
		t.Run(name, func(t *testing.T) {
			engine := orders(t, c.id, c.last)
			ask(t, engine, sumByKind).is(t, c.want)
		})
	}
}

func TestAJoinOfTheMappingSpills(t *testing.T) {
	engine := orders(t, unique, "20000,k0,77777\n")
	ask(t, engine, `SELECT (COUNT(*) AS ?n) { ?o ex:next ?o }`).is(t, "20000")
}

func TestALimitEndsTheScan(t *testing.T) {
	engine := orders(t, func(row int) int { return row / 2 }, "a row with one cell\n")
	ask(t, engine, `SELECT ?amount { ?o ex:kind "k1" OPTIONAL { ?o ex:amount ?amount } } LIMIT 3`).is(t, "1 3 5")
	ask(t, engine, sumByKind).fails(t, "orders.csv", "line 20002", "1 cells")
}

func TestAnOptionalWithoutAMatchDoesNotEndTheScan(t *testing.T) {
	engine := orders(t, unique, "0,k0,-1\n")
	ask(t, engine, `SELECT ?less { ?o ex:amount 0 OPTIONAL { ?o ex:amount ?less FILTER(?less < 0) } } LIMIT 1`).is(t, "-1")
}

func TestAFileThatChangesDuringTheQueryFailsIt(t *testing.T) {
	dir := tree(t, map[string]string{"names.csv": "name\n" + strings.Repeat("a name of some length\n", 200_000)})
	result, err := open(t, dir, `fq:location "names.csv"`, cityMap).Query(t.Context(), names)
	must(t, err)
	cut := false
	for _, err = range result.Rows() {
		if !cut {
			must(t, os.Truncate(filepath.Join(dir, "names.csv"), 5+22*190_000))
			cut = true
		}
	}
	outcome{err: err}.fails(t, "names.csv", "changed while")
}

func TestScansSeeNamedGraphs(t *testing.T) {
	dir := tree(t, map[string]string{"t.csv": "id,name,graph\n1,a,g\n1,a,h\n2,b,h\n3,c,\n"})
	engine := open(t, dir, `fq:location "t.csv"`, `[ rml:logicalSource [ rml:source "t.csv" ] ;
		rml:subjectMap [ rml:template "http://example.org/{id}" ; rml:graphMap [ rml:template "urn:{graph}" ] ] ;
		rml:predicateObjectMap [ rml:predicate ex:name ; rml:objectMap [ rml:reference "name" ] ] ]`)
	for query, want := range map[string]string{
		`SELECT ?n { ?s ex:name ?n }`:                                         "c",
		`SELECT ?g ?n { GRAPH ?g { ?s ex:name ?n } }`:                         "urn:g,a urn:h,a urn:h,b",
		`SELECT ?n { GRAPH <urn:g> { ?s ex:name ?n } }`:                       "a",
		`SELECT ?n FROM <urn:g> FROM <urn:h> { ?s ex:name ?n }`:               "a b",
		`SELECT ?g ?n FROM NAMED <urn:h> { GRAPH ?g { ?s ex:name ?n } }`:      "urn:h,a urn:h,b",
		`SELECT ?g { GRAPH ?g { ?s ex:name ?n } GRAPH <urn:g> { ?s ?p ?n } }`: "urn:g urn:h",
	} {
		t.Run(query, func(t *testing.T) { ask(t, engine, query).is(t, want) })
	}
}
