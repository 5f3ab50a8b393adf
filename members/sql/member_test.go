package sql_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/internal/testkit/sqltest"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

func TestSQLite(t *testing.T) { sqltest.Run(t, sqltest.InProcess()) }

const people = `CREATE TABLE person (id INTEGER PRIMARY KEY, name TEXT, lang TEXT, boss INTEGER, page TEXT);
INSERT INTO person VALUES (1, 'Ann', 'en', NULL, 'not an IRI'), (2, 'Bo', 'sv', 1, NULL), (3, 'n/a', NULL, 2, NULL)`

func personMap(logicalTable string, objects ...string) string {
	mapping := `[] rr:logicalTable [ ` + logicalTable + ` ] ; rr:subjectMap [ rr:template "http://example.org/p{id}" ]`
	for _, object := range objects {
		mapping += ` ; rr:predicateObjectMap [ rr:predicate :p ; rr:objectMap [ ` + object + ` ] ]`
	}
	return mapping + " .\n"
}

func request(t *testing.T, query string) members.Request {
	pattern := sqltest.Parse(t, query).Pattern.(*algebra.Project)
	return members.Request{Pattern: pattern.Input, Vars: pattern.Vars}
}

func ask(t *testing.T, address, mapping, query string, vars ...string) (string, error) {
	t.Helper()
	description := sqltest.Describe(t, address, sqltest.File(t, "mapping.ttl", sqltest.Prefixes+mapping))
	engine, err := fedquery.Open(fedquery.Options{Descriptions: []string{description}})
	if err != nil {
		return "", err
	}
	defer engine.Close()
	rows, err := sqltest.Ask(t.Context(), engine, sqltest.Prefixes+query, vars)
	return strings.Join(slices.Sorted(slices.Values(sqltest.Lines(rows))), ", "), err
}

func TestAnswers(t *testing.T) {
	address := sqltest.InProcess().Create(t, people)
	for _, test := range []struct{ name, mapping, query, want string }{
		{"a language from a column", personMap(`rr:tableName "person"`,
			`rr:column "name" ; rml:languageMap [ rr:column "lang" ]`, `rr:constant "n/a"`),
			`SELECT ?o { ?s :p ?o FILTER(LANG(?o) = "sv" || ?s = :p3) }`, `"Bo"@sv, "n/a"`},
		{"null texts", personMap(`rr:tableName "person" ; rml:null "n/a", "Bo"`, `rr:column "name"`),
			`SELECT ?o { ?s :p ?o }`, `"Ann"`},
		{"a transitive path", personMap(`rr:tableName "main.person"`, `rr:template "http://example.org/p{boss}"`),
			`SELECT ?o { :p3 :p+ ?o }`, `<http://example.org/p1>, <http://example.org/p2>`},
	} {
		if got, err := ask(t, address, test.mapping, test.query, "o"); err != nil || got != test.want {
			t.Errorf("%s: got %s, %v; want %s", test.name, got, err, test.want)
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	address, good := sqltest.InProcess().Create(t, people), personMap(`rr:tableName "person"`, `rr:column "name"`)
	for _, test := range []struct{ address, mapping, want string }{
		{address, personMap(`rr:tableName "persons"`, `rr:column "name"`),
			`mapping.ttl:7:20: the database has no table persons; the nearest is "person"`},
		{address, personMap(`rr:tableName "person"`, `rr:column "nams"`),
			`person has no column nams; the nearest is "name"`},
		{address, personMap(`rr:sqlQuery "SELEC id FROM person"`, `rr:column "id"`), `the database refuses the query`},
		{address, personMap(`rr:sqlQuery "DELETE FROM person RETURNING id"`, `rr:column "id"`), `syntax error`},
		{address, personMap(`rr:tableName "person"`, `rr:column "page" ; rr:termType rr:IRI`),
			`not an IRI" is not a valid IRI`},
		{address, personMap(``, `rr:column "name"`), `needs exactly one of rr:tableName and rr:sqlQuery`},
		{address, `[] rml:logicalSource [ rml:source "a.csv" ] ; rml:subjectMap [ rml:reference "a" ] .`,
			`needs rr:tableName or rr:sqlQuery`},
		{address + "x", good, "cannot open the database"},
		{"sqlite:" + sqltest.File(t, "a.csv", strings.Repeat("a,b\n", 100)), good, "not a database"},
		{"postgres://me:s3cret@127.0.0.1/db", good, "the address holds a password"},
		{"mysql://me:s3cret/#@127.0.0.1/db", good, "the address holds a password"},
		{"postgres://127.0.0.1/db?PASSWORD=s3cret", good, "the address holds a password"},
		{"jdbc:postgresql://127.0.0.1/db", good, "leave out jdbc:"},
		{"postgres://127.0.0.1", good, "names no database"},
	} {
		got, err := ask(t, test.address, test.mapping, `SELECT ?o { ?s :p ?o }`, "o")
		if text := fmt.Sprint(err); !strings.Contains(text, test.want) || strings.Contains(text, "s3cret") {
			t.Errorf("got %s and the error %v, want %s", got, err, test.want)
		}
	}
}

func TestOddSchemas(t *testing.T) {
	member := sqltest.MustOpen(t, sqltest.InProcess().Create(t, `CREATE TABLE "a ""b"".c" ("two
lines" TEXT, "{0}?" INTEGER, _rowid_ TEXT); INSERT INTO "a ""b"".c" VALUES ('x', 1, 'y'), ('x', 1, 'y');
		CREATE TABLE gone (x); CREATE VIEW broken AS SELECT x FROM gone; DROP TABLE gone`), "")
	rows, err := sqltest.Evaluate(t.Context(), member, request(t, `SELECT * { { SELECT DISTINCT * { ?s ?p ?o } } }`))
	if err != nil || len(rows) != 8 {
		t.Errorf("got %v, %v; want four triples for each of two rows", rows, err)
	}
}

func TestAStatementThatSendsNothingEnds(t *testing.T) {
	endless := personMap(`rr:sqlQuery "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT id FROM person, n WHERE i < 0"`, `rr:column "id"`)
	address := sqltest.InProcess().Create(t, people)
	member := sqltest.MustOpen(t, address, endless, `fq:readTimeout "300ms"`)
	_, err := sqltest.Evaluate(t.Context(), member, request(t, `SELECT * { ?s :p ?o }`))
	if !strings.Contains(fmt.Sprint(err), "fq:readTimeout allows more time") {
		t.Errorf("past the read timeout the error is %v", err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	_, err = sqltest.Evaluate(ctx, sqltest.MustOpen(t, address, endless), request(t, `SELECT * { ?s :p ?o }`))
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("past the deadline the error is %v", err)
	}
}

func TestAReplacedFileIsReadAnew(t *testing.T) {
	create := func(script string) string {
		return strings.TrimPrefix(sqltest.InProcess().Create(t, script), "sqlite:")
	}
	path, next := create(people), create(people+"; DELETE FROM person WHERE id > 1")
	member := sqltest.MustOpen(t, "sqlite:"+path, personMap(`rr:tableName "person"`, `rr:column "name"`))
	before := len(sqltest.View(t, member))
	if err := os.Rename(next, path); err != nil {
		t.Skip(err) // Windows keeps a file that is open.
	}
	if after := len(sqltest.View(t, member)); before != 3 || after != 1 {
		t.Errorf("%d triples before and %d after", before, after)
	}
}

func TestEstimatesComeFromStatistics(t *testing.T) {
	member := sqltest.MustOpen(t, sqltest.InProcess().Create(t,
		`CREATE TABLE person (id INTEGER PRIMARY KEY, boss INTEGER);
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000) INSERT INTO person SELECT i, i % 40 FROM n;
		CREATE INDEX by_boss ON person (boss); ANALYZE`), personMap(`rr:tableName "person"`, `rr:column "boss"`))
	for query, want := range map[string][3]int64{
		`SELECT * { ?s :p ?o }`: {20000, 20000, 40}, `SELECT * { ?s :p 7 }`: {500, 500, 0},
		`SELECT * { :p7 :p ?o }`: {1, 0, 1},
	} {
		estimate, err := member.Estimate(t.Context(), request(t, query))
		if err != nil {
			t.Fatal(err)
		}
		if got := [3]int64{estimate.Rows, estimate.Columns.Distinct["s"], estimate.Columns.Distinct["o"]}; got != want {
			t.Errorf("%s has the rows, subjects and objects %v, want %v", query, got, want)
		}
	}
}

func TestMaterializeKeepsGraphs(t *testing.T) {
	mapping := `[] rr:logicalTable [ rr:tableName "person" ] ;
		rr:subjectMap [ rr:template "p{id}" ; rr:class :Person ; rr:graphMap [ rr:template "http://example.org/{lang}" ] ] .`
	description := sqltest.Describe(t, sqltest.InProcess().Create(t, people),
		sqltest.File(t, "mapping.ttl", sqltest.Prefixes+mapping))
	engine, err := fedquery.Open(fedquery.Options{Descriptions: []string{description}})
	if err != nil {
		t.Fatal(err)
	}
	defer engine.Close()
	var got []string
	_, err = engine.Materialize(t.Context(), sqltest.Service, func(quad rdf.Quad) error {
		got = append(got, strings.TrimPrefix(quad.Subject.Value(), sqltest.Base)+" "+quad.Graph.Value())
		return nil
	})
	if want := []string{"p1 http://example.org/en", "p2 http://example.org/sv", "p3 "}; err != nil ||
		!slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
