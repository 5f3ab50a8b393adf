package sqltest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// spelling is a value of a column type, and the literal that it gives.
type spelling struct{ columnType, value, text, datatype string }

var commonSpellings = []spelling{
	{"BIGINT", "-9223372036854775807", "-9223372036854775807", "integer"},
	{"DECIMAL(10,3)", "1.500", "1.5", "decimal"}, {"DECIMAL(10,3)", "100", "100", "decimal"},
	{"DECIMAL(10,3)", "-0.01", "-0.01", "decimal"},
	{"DOUBLE PRECISION", "0.1", "1.0E-1", "double"}, {"DOUBLE PRECISION", "1e21", "1.0E21", "double"},
	{"FLOAT4", "1.65", "1.65E0", "double"},
	{"BOOLEAN", "TRUE", "true", "boolean"}, {"DATE", "'0987-06-05'", "0987-06-05", "date"},
	{"TIME", "'04:05:06'", "04:05:06", "time"},
	{"VARCHAR(9)", "''", "", "string"}, {"VARCHAR(9)", `'a\"''{0}?'`, `a\"'{0}?`, "string"},
}

var spellings = map[Dialect][]spelling{
	PostgreSQL: {
		{"timestamp", "'2020-01-02 03:04:00.120'", "2020-01-02T03:04:00.12", "dateTime"},
		{"timestamptz", "'2020-01-02 03:04:00+02'", "2020-01-02T01:04:00Z", "dateTime"},
		{"timetz", "'03:04:00+02'", "01:04:00Z", "time"},
		{"timestamptz", "'-infinity'", "-infinity", "dateTime"}, {"date", "'0044-03-15 BC'", "0044-03-15 BC", "date"},
		{"numeric", "'NaN'", "NaN", "decimal"}, {"float8", "'NaN'", "NaN", "double"},
		{"float8", "'-Infinity'", "-INF", "double"},
		{"float8", "'-0'", "0.0E0", "double"}, {"numeric", "123456789012345678901234567890.10",
			"123456789012345678901234567890.1", "decimal"},
		{"bytea", `'\x00ff'`, "00FF", "hexBinary"}, {"char(3)", "'a'", "a  ", "string"},
		{"money", "1.5", "1.5", "decimal"},
		{"uuid", "'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "string"},
		{"jsonb", `'{"a":1}'`, `{"a": 1}`, "string"}, {"int[]", "'{1,2}'", "{1,2}", "string"},
		{"interval", "'1 day'", "P1D", "string"},
	},
	MySQL: {
		{"datetime(3)", "'2020-01-02 03:04:00.120'", "2020-01-02T03:04:00.12", "dateTime"},
		{"timestamp NULL", "FROM_UNIXTIME(86400)", "1970-01-02T00:00:00Z", "dateTime"},
		{"date", "'0000-00-00'", "0000-00-00", "date"},
		{"bigint unsigned", "18446744073709551615", "18446744073709551615", "integer"},
		{"int(5) zerofill", "42", "42", "integer"},
		{"decimal(6,2) zerofill", "0.5", "0.5", "decimal"}, {"bit(3)", "b'101'", "5", "integer"},
		{"year", "2020", "2020", "integer"},
		{"varbinary(9)", "X'00ff'", "00FF", "hexBinary"}, {"enum('b','1')", "'1'", "1", "string"},
		{"text CHARACTER SET utf8mb4", "'😀'", "😀", "string"},
		{"varchar(9) CHARACTER SET latin1", "'é'", "é", "string"},
	},
	Trino: {
		{"bigint", "-9223372036854775807", "-9223372036854775807", "integer"},
		{"decimal(10,3)", "1.500", "1.5", "decimal"},
		{"decimal(10,3)", "100", "100", "decimal"}, {"decimal(3)", "100", "100", "decimal"},
		{"double", "1e21", "1.0E21", "double"},
		{"double", "nan()", "NaN", "double"}, {"double", "-infinity()", "-INF", "double"},
		{"real", "1.65", "1.65E0", "double"},
		{"boolean", "TRUE", "true", "boolean"}, {"date", "DATE '0987-06-05'", "0987-06-05", "date"},
		{"time(0)", "TIME '04:05:06'", "04:05:06", "time"}, {"varbinary", "X'00ff'", "00FF", "hexBinary"},
		{"timestamp(3)", "TIMESTAMP '2020-01-02 03:04:00.120'", "2020-01-02T03:04:00.12", "dateTime"},
		{"timestamp(3) with time zone", "TIMESTAMP '2020-01-02 03:04:00 +02:00'", "2020-01-02T01:04:00Z", "dateTime"},
		{"varchar", "''", "", "string"}, {"varchar", `'a\"''{0}?'`, `a\"'{0}?`, "string"},
		{"char(3)", "'a'", "a  ", "string"},
		{"uuid", "UUID 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "string"},
		{"array(integer)", "ARRAY[1, 2]", "[1,2]", "string"},
	},
	SQLite: {
		{"DATETIME", "'2020-01-02 03:04:00.120'", "2020-01-02T03:04:00.12", "dateTime"},
		{"TIMESTAMP", "'2020-01-02T03:04:00+02:00'", "2020-01-02T01:04:00", "dateTime"},
		{"DATE", "'2020-01-02 00:00:00'", "2020-01-02", "date"},
		{"INTEGER", "'many'", "many", "integer"}, {"INTEGER", "1.5", "1.5E0", "integer"},
		{"INTEGER", "X'31'", "X'31'", "integer"},
		{"REAL", "'NaN'", "'NaN'", "double"}, {"REAL", "9e999", "INF", "double"},
		{"BOOLEAN", "'False'", "false", "boolean"},
		{"BLOB", "X'00ff'", "00FF", "hexBinary"}, {"BLOB", "X''", "", "hexBinary"}, {"", "7", "7", "integer"},
		{"", "'7'", "7", "string"},
	},
}

// runValues checks the literal of each type, and that the literal finds its row, by itself and inside an IRI.
func runValues(t *testing.T, server Server) {
	all, columns, values := spellings[server.Dialect], []string{"id INTEGER"}, []string{"1"}
	if server.Dialect != Trino {
		all, columns[0] = slices.Concat(all, commonSpellings), "id INTEGER PRIMARY KEY"
	}
	mapping := `[] rr:logicalTable [ rr:tableName "t" ] ; rr:subjectMap [ rr:template "http://example.org/{id}" ]`
	for i, s := range all {
		columns, values = append(columns, fmt.Sprintf("c%d %s", i, s.columnType)), append(values, s.value)
		mapping += fmt.Sprintf(`; rr:predicateObjectMap [ rr:predicate :p%d ; rr:objectMap [ rr:column "c%[1]d" ] ],
			[ rr:predicate :q%[1]d ; rr:objectMap [ rr:template "http://example.org/{c%[1]d}{c%[1]d}" ] ]`, i)
	}
	script := fmt.Sprintf("CREATE TABLE t (%s);\nINSERT INTO t VALUES (%s)", strings.Join(columns, ", "),
		strings.Join(values, ", "))
	c := newComparison(t, MustOpen(t, server.Create(t, script), mapping+" ."))
	for i, s := range all {
		want := rdf.Literal(s.text, rdf.XSDNamespace+s.datatype)
		rows, _ := c.check(t, fmt.Sprintf("SELECT ?o ?iri { ?s :p%d ?o, %v ; :q%[1]d ?iri }", i, want), false)
		if len(rows) != 1 {
			rows, _ = c.check(t, fmt.Sprintf("SELECT ?o { ?s :p%d ?o }", i), false)
			t.Errorf("%s as %s gives %v, want %v", s.value, s.columnType, rows, want)
			continue
		}
		c.check(t, fmt.Sprintf("SELECT DISTINCT ?iri { ?s :q%d ?iri, %v }", i, rows[0][1]), false)
	}
}

const shopScript = `CREATE TABLE customer (id INTEGER PRIMARY KEY, name VARCHAR(20) NOT NULL, city VARCHAR(20));
CREATE TABLE sale (id INTEGER PRIMARY KEY, customer INTEGER, items INTEGER, FOREIGN KEY (customer) REFERENCES customer (id));
CREATE TABLE visit (customer INTEGER, page VARCHAR(20));
INSERT INTO customer VALUES (1, 'Ann', 'Oslo'), (2, 'ann', NULL), (3, 'Bo', 'Oslo');
INSERT INTO sale VALUES (1, 1, 2), (2, 1, 3), (3, 2, NULL);
INSERT INTO visit VALUES (1, 'home'), (1, 'home'), (1, 'HOME')`

const shopMapping = `<#customer> rr:logicalTable [ rr:tableName "customer" ] ;
  rr:subjectMap [ rr:template "http://example.org/customer/{id}" ; rr:class :Customer ] ;
  rr:predicateObjectMap [ rr:predicate :name ; rr:objectMap [ rr:column "name" ] ], [ rr:predicate :city ; rr:objectMap [ rr:column "city" ] ] .
<#sale> rr:logicalTable [ rr:sqlQuery "SELECT * FROM sale" ] ; rr:subjectMap [ rr:template "http://example.org/sale/{id}" ] ;
  rr:predicateObjectMap [ rr:predicate :items ; rr:objectMap [ rr:column "items" ] ],
    [ rr:predicate :name ; rr:objectMap [ rr:template "sale {id}" ; rr:termType rr:Literal ] ],
    [ rr:predicate :by ; rr:objectMap [ rr:parentTriplesMap <#customer> ; rr:joinCondition [ rr:child "customer" ; rr:parent "id" ] ] ] .
<#visit> rml:logicalSource [ rml:referenceFormulation rml:SQL2008Table ; rml:iterator "visit" ] ;
  rml:subjectMap [ rml:template "http://example.org/customer/{customer}" ] ;
  rml:predicateObjectMap [ rml:predicate :saw ; rml:objectMap [ rml:reference "page" ] ] .`

// runStatements checks that queries are one statement, and how many tables that reads.
func runStatements(t *testing.T, server Server) {
	c := newComparison(t, MustOpen(t, server.Create(t, shopScript), shopMapping))
	var many []string
	for n := 3; n < 1200; n++ {
		many = append(many, fmt.Sprint(n))
	}
	// Patterns that are too large for one statement are still answered.
	c.check(t, "SELECT * { ?c a :Customer"+strings.Repeat(" OPTIONAL { ?c :city ?x } OPTIONAL { ?c :saw ?x }", 15)+" }",
		false)
	c.check(t, "SELECT * { ?c a :Customer"+strings.Repeat(" ; :saw ?page", 66)+" }", false)
	for _, test := range []struct {
		query        string
		tables, rows int
	}{
		{`SELECT * { ?c a :Customer ; :name ?name OPTIONAL { ?c :city ?city } }`, 1, 3},
		{`SELECT * { <http://example.org/customer/1> :name ?name ; :city ?city }`, 1, 1},
		{`SELECT * { <http://example.org/customer/01> :name ?name }`, 0, 0},
		{`SELECT * { ?c :city ?city ; :items ?items }`, 0, 0},
		{`SELECT * { ?s :by ?c ; :items ?items . ?c :name ?name FILTER(?name = "Ann" && ?items > 2.5) }`, 2, 1},
		{`SELECT * { ?c a :Customer FILTER NOT EXISTS { ?c :city ?city } }`, 1, 1},
		{`SELECT * { ?c a :Customer MINUS { ?c :saw ?page } }`, 2, 2},
		{`SELECT * { ?c :saw ?page }`, 1, 2},
		{`SELECT * { { ?c :saw ?x } UNION { ?c :city ?x } }`, 2, 4},
		{`SELECT ?c (COUNT(?page) AS ?n) { ?c a :Customer OPTIONAL { ?c :saw ?page } } GROUP BY ?c ORDER BY DESC(?n) LIMIT 1`, 2, 1},
		{`SELECT DISTINCT ?name { ?c a :Customer ; :name ?name } ORDER BY ?name LIMIT 2`, 1, 2},
		{`SELECT * { ?s :items ?items FILTER(?items NOT IN (` + strings.Join(many, ", ") + `)) }`, 1, 1},
		{`SELECT * { ?s :items ?items FILTER(?items > ` + strings.Join(many, " || ?items > ") + `) }`, 1, 0},
		{`SELECT * { ?c a :Customer ; :name ?name FILTER(STRSTARTS(?name, "_") || ?name = "'; DROP TABLE sale; --") }`,
			1, 0},
	} {
		rows, whole := c.check(t, test.query, false)
		pattern := Parse(t, test.query).Pattern
		statement, err := c.member.Explain(t.Context(),
			members.Request{Pattern: pattern, Vars: algebra.Possible(pattern)})
		statement, _, _ = strings.Cut(strings.ReplaceAll(statement, "`", `"`), "--")
		tables := 0
		for _, name := range []string{"customer", "sale", "visit"} {
			tables += strings.Count(statement, ` "`+name+`" t`)
		}
		if err != nil || !whole || tables != test.tables || len(rows) != test.rows ||
			strings.Contains(statement, "DROP") {
			t.Errorf("%.300s\nhas %d rows and reads %d tables, want %d and %d (error %v):\n%.3000s", test.query,
				len(rows), tables,
				test.rows, test.tables, err, statement)
		}
	}
}
