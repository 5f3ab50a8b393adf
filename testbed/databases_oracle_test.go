//go:build interop

package testbed

import (
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/internal/testkit/sqltest"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/testbed/world"
)

var gtfsPoints = flag.Int("gtfs-points", 50, "how many points of each shape the GTFS test loads; 0 is all")

// oracleOver puts triples into a graph of the oracle, and returns a function that queries that graph alone.
func oracleOver(t *testing.T, name string, triples []byte) func(query string) (vars []string, rows [][]rdf.Term) {
	hosts, graph := must(bed.Hosts(Oracle))(t), url.QueryEscape(world.Base+name)
	must(send(t.Context(), http.MethodPut, "http://"+hosts[Oracle]+"/store?graph="+graph, "text/turtle", triples))(t)
	return func(query string) (vars []string, rows [][]rdf.Term) {
		got := must(Ask(t.Context(), hosts.URL(Oracle)+"?default-graph-uri="+graph, query))(t)
		for _, row := range got.Rows {
			terms := make([]rdf.Term, len(got.Variables))
			for i, name := range got.Variables {
				terms[i] = row[name]
			}
			rows = append(rows, terms)
		}
		return got.Variables, rows
	}
}

// The oracle stores booleans and doubles by value. It is given the booleans under another datatype, so that true does
// not match "1", and the doubles of both sides are written alike.
const booleanInDisguise = "urn:example:boolean"

func comparableLines(rows [][]rdf.Term) []string {
	for _, row := range rows {
		for i, term := range row {
			switch value, _ := strconv.ParseFloat(term.Value(), 64); term.Datatype() {
			case booleanInDisguise:
				row[i] = rdf.Literal(term.Value(), rdf.XSDBoolean)
			case rdf.XSDDouble:
				row[i] = rdf.Literal(fmt.Sprint(value), rdf.XSDDouble)
			}
		}
	}
	return slices.Sorted(slices.Values(sqltest.Lines(rows)))
}

func TestGTFSOnDatabases(t *testing.T) {
	t.Parallel()
	disguise := strings.NewReplacer(rdf.XSDBoolean, booleanInDisguise, "xsd:boolean", "<"+booleanInDisguise+">")
	var vars, want [][]string
	for _, server := range []sqltest.Server{databaseServer(PostgreSQL), databaseServer(MariaDB), sqltest.InProcess()} {
		benchmark := sqltest.ReadGTFS(t, server.Dialect, *gtfsPoints)
		description := sqltest.Describe(t, server.Create(t, benchmark.Script), benchmark.Mapping)
		if want == nil {
			view := sqltest.View(t, must(sqltest.Open(t, description))(t))
			oracle := oracleOver(t, "gtfs", []byte(disguise.Replace(string(world.NTriples(view)))))
			for _, query := range benchmark.Queries {
				names, rows := oracle(disguise.Replace(query))
				vars, want = append(vars, names), append(want, comparableLines(rows))
			}
		}
		engine := openDescription(t, description)
		for i, query := range benchmark.Queries {
			rows, err := sqltest.Ask(t.Context(), engine, query, vars[i])
			if err != nil || !slices.Equal(comparableLines(rows), want[i]) {
				t.Errorf("q%d on %s: %d rows and the error %v, want %d rows", i+1, server.Dialect, len(rows), err,
					len(want[i]))
			}
			t.Logf("q%d on %s: %d rows", i+1, server.Dialect, len(rows))
		}
	}
}

func TestTwoDatabasesAndAnAPI(t *testing.T) {
	t.Parallel()
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `[{"code": "NO", "name": "Norway"}, {"code": "no", "name": "Nowhere"}, {"code": "SE", "name": "Sweden"}]`)
	}))
	defer api.Close()
	customers := databaseServer(PostgreSQL).Create(t,
		`CREATE TABLE customer (id INTEGER PRIMARY KEY, name TEXT, country TEXT);
		INSERT INTO customer VALUES (1, 'Ann', 'NO'), (2, 'Bo', 'SE'), (3, 'Cy', 'NO'), (4, 'Di', NULL)`)
	sales := databaseServer(MariaDB).Create(t,
		`CREATE TABLE sale (id INTEGER PRIMARY KEY, customer INTEGER, total DECIMAL(8,2));
		INSERT INTO sale VALUES (1, 1, 0.10), (2, 1, 0.10), (3, 3, 0.25), (4, 2, 7.50), (5, 4, 1), (6, 9, 1), (7, 2, NULL)`)
	description := sqltest.File(t, "shop.ttl", sqltest.Prefixes+fmt.Sprintf(`
		[] fd:serviceURI :customers ; fd:interface [ fd:supportedProtocol fq:SQLProtocol ; fd:endpointAddress %q ] ;
		  fd:wrapper [ fd:rmlTriplesMaps ( [ rr:logicalTable [ rr:tableName "customer" ] ; rr:subjectMap [ rr:template "http://example.org/c{id}" ] ;
		    rr:predicateObjectMap [ rr:predicate :name ; rr:objectMap [ rr:column "name" ] ],
		      [ rr:predicate :in ; rr:objectMap [ rr:template "http://example.org/{country}" ] ] ] ) ] .
		[] fd:serviceURI :sales ; fd:interface [ fd:supportedProtocol fq:SQLProtocol ; fd:endpointAddress %q ] ;
		  fd:wrapper [ fd:rmlTriplesMaps ( [ rr:logicalTable [ rr:tableName "sale" ] ; rr:subjectMap [ rr:template "http://example.org/s{id}" ] ;
		    rr:predicateObjectMap [ rr:predicate :total ; rr:objectMap [ rr:column "total" ] ],
		      [ rr:predicate :by ; rr:objectMap [ rr:template "http://example.org/c{customer}" ] ] ] ) ] .
		[] fd:serviceURI :countries ; fd:interface [ fd:supportedProtocol fd:GenericWebAPIProtocol ; fd:endpointAddress %q ] ;
		  fd:wrapper [ fd:rmlTriplesMaps ( [ rml:logicalSource [ rml:referenceFormulation rml:JSONPath ; rml:iterator "$[*]" ] ;
		    rml:subjectMap [ rml:template "http://example.org/{$.code}" ] ;
		    rml:predicateObjectMap [ rml:predicate :name ; rml:objectMap [ rml:reference "$.name" ] ] ] ) ] .`, customers, sales, api.URL))
	oracle := oracleOver(t, "shop", []byte(sqltest.Prefixes+`
		:c1 :name "Ann" ; :in :NO . :c2 :name "Bo" ; :in :SE . :c3 :name "Cy" ; :in :NO . :c4 :name "Di" .
		:s1 :by :c1 ; :total 0.1 . :s2 :by :c1 ; :total 0.1 . :s3 :by :c3 ; :total 0.25 . :s4 :by :c2 ; :total 7.5 .
		:s5 :by :c4 ; :total 1.0 . :s6 :by :c9 ; :total 1.0 . :s7 :by :c2 .
		:NO :name "Norway" . :no :name "Nowhere" . :SE :name "Sweden" .`))
	engine := openDescription(t, description)
	for _, query := range []string{
		`SELECT ?country (SUM(?total) AS ?sum) (COUNT(DISTINCT ?c) AS ?buyers) { ?s :total ?total ; :by ?c . ?c :in/:name ?country } GROUP BY ?country`,
		`SELECT * { ?s :by ?c OPTIONAL { ?c :name ?name OPTIONAL { ?c :in/:name ?country } } }`,
		`SELECT * { ?s (:by|:in)+/:name "Norway" }`,
	} {
		vars, want := oracle(sqltest.Prefixes + query)
		got, err := sqltest.Ask(t.Context(), engine, sqltest.Prefixes+query, vars)
		if err != nil || len(want) < 2 || !slices.Equal(comparableLines(got), comparableLines(want)) {
			t.Errorf("%s\ngives %v, %v\nwant %v", query, got, err, want)
		}
	}
}
