package sqltest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// dice makes seeded choices.
type dice struct{ *rand.Rand }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }
func (d dice) oneIn(n int) bool          { return d.IntN(n) == 0 }

// words differ in ways that collations, LIKE, templates or a careless quote would overlook.
var words = []string{
	"a", "A", "a ", "á", "b", "B", "ab", "a-b", "b-1", "-", "a_b", "a%b", "a/b", "", "1", "01", "o'k", `a\b`, "a*[",
	"Z", "ß", "ss", "😀", "\uFB00",
}

// kind is a family of column types, with values as SQL writes them.
type kind struct {
	types  map[Dialect][]string
	values []string
	// strays are values that are not of the type, but that a dialect's columns can hold.
	strays map[Dialect][]string
}

func quoted(texts ...string) (literals []string) {
	for _, text := range texts {
		literals = append(literals, "'"+strings.ReplaceAll(text, "'", "''")+"'")
	}
	return literals
}

var kinds = map[string]kind{
	"text": {types: map[Dialect][]string{
		PostgreSQL: {"text", "varchar(8)", "char(3)", "text COLLATE blind", `text COLLATE "und-x-icu"`},
		MySQL: {"varchar(8) COLLATE utf8mb4_bin", "varchar(8) COLLATE utf8mb4_general_ci",
			"char(3) COLLATE utf8mb4_unicode_ci",
			"varchar(8) CHARACTER SET latin1"},
		SQLite: {"TEXT", "TEXT COLLATE NOCASE", "VARCHAR(8) COLLATE RTRIM", "STRING"},
	}, values: quoted(words...)},
	"int": {types: map[Dialect][]string{PostgreSQL: {"int", "bigint"}, MySQL: {"int", "bigint"},
		SQLite: {"INT", "BIGINT"}},
		values: []string{"-1", "0", "1", "2", "3", "7", "10", "2147483647"},
		strays: map[Dialect][]string{SQLite: {"'a'", "1.5", "''"}}},
	"dec": {types: map[Dialect][]string{PostgreSQL: {"numeric", "numeric(8,3)"}, MySQL: {"decimal(8,3)"},
		SQLite: {"DECIMAL(8,3)"}},
		values: []string{"0", "0.1", "0.20", "1", "1.50", "-2.5", "10", "100.000"},
		strays: map[Dialect][]string{PostgreSQL: {"'NaN'"}, SQLite: {"'n/a'"}}},
	"dbl": {types: map[Dialect][]string{PostgreSQL: {"float8", "real"}, MySQL: {"double", "float"}, SQLite: {"REAL"}},
		values: []string{"0", "0.5", "1", "-2.5", "10", "1.25"},
		strays: map[Dialect][]string{SQLite: {"'NaN'", "'x'"}}},
	"bool": {types: map[Dialect][]string{PostgreSQL: {"boolean"}, MySQL: {"boolean"}, SQLite: {"BOOLEAN"}},
		values: []string{"TRUE", "FALSE"}, strays: map[Dialect][]string{MySQL: {"2"}, SQLite: {"'true'", "2"}}},
	"date": {types: map[Dialect][]string{PostgreSQL: {"date"}, MySQL: {"date"}, SQLite: {"DATE"}},
		values: quoted("2020-01-01", "2020-02-29", "1999-12-31"),
		strays: map[Dialect][]string{PostgreSQL: {"'infinity'"}, SQLite: {"'2020-01-01 00:00:00'", "'soon'"}}},
	"time": {types: map[Dialect][]string{
		PostgreSQL: {"timestamp", "timestamptz"}, MySQL: {"datetime(3)", "timestamp(3) NULL"}, SQLite: {"DATETIME"},
	}, values: quoted("2020-01-01 00:00:00", "2020-01-01 00:00:00.500", "2019-12-31 23:30:00"),
		strays: map[Dialect][]string{PostgreSQL: {"'infinity'"}, SQLite: {"'2020-01-01T01:00:00+01:00'", "17"}}},
}

var trinoTypes = map[string][]string{
	"text": {"varchar", "varchar(8)", "char(3)"}, "int": {"integer", "bigint"}, "dec": {"decimal(8,3)"},
	"dbl":  {"double", "real"},
	"bool": {"boolean"}, "date": {"date"}, "time": {"timestamp(3)", "timestamp(9)", "timestamp(3) with time zone"},
}

func typesOf(name string, dialect Dialect) []string {
	if dialect == Trino {
		return trinoTypes[name]
	}
	return kinds[name].types[dialect]
}

// valueColumns are those that each generated table has, besides id, code and ref. Each is also a predicate.
var valueColumns = []string{"text", "int", "dec", "dbl", "bool", "date", "time"}

// generateWorld returns a script for three tables, and a mapping in which their triples maps overlap.
func generateWorld(d dice, dialect Dialect) (script, mapping string) {
	if dialect == PostgreSQL {
		script = "CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level1', deterministic = false);\n"
	}
	subjects := []string{":e/{id}", ":e/{id}", ":e/{code}", ":f/{code}", ":e/{code}-{id}", ":e/{code}/{id}",
		":e/{id}-{ref}"}
	// A database refuses a join condition between two collations, unless one is the first of these.
	textTypes := typesOf("text", dialect)
	textType := pick(d, textTypes...)
	for n := range 3 {
		script += generateTable(d, dialect, n, pick(d, textType, textType, textTypes[0]))
		logical := pick(d, `rr:tableName "t%d"`, `rr:tableName "t%d"`, `rr:tableName "t%d"`,
			`rr:sqlQuery "SELECT * FROM t%d WHERE id <> 2"`, `rr:sqlQuery "SELECT x.* FROM t%d x"`)
		mapping += fmt.Sprintf("<#m%d> rr:logicalTable [ %s ] ; rr:subjectMap [ rr:template %q ; rr:class :C%d ]",
			n, fmt.Sprintf(logical, n), expand(pick(d, subjects...)), d.IntN(2))
		add := func(predicate, object string) {
			mapping += fmt.Sprintf(" ;\n  rr:predicateObjectMap [ rr:predicate :%s ; rr:objectMap [ %s ] ]", predicate,
				object)
		}
		for i, name := range valueColumns {
			if i%3 == n || d.oneIn(6) {
				add(name, `rr:column "c_`+name+`"`)
			}
		}
		add("mixed", pick(d, `rr:column "c_int" ; rr:datatype xsd:double`,
			`rr:column "c_int" ; rr:datatype xsd:boolean`,
			`rr:column "c_dec"`, `rr:column "c_int"`, `rr:column "c_text" ; rr:language "en"`, `rr:column "c_text"`,
			`rr:constant "a"`,
			`rr:template "{code}{c_int}" ; rr:termType rr:Literal`, `rr:column "code" ; rr:datatype xsd:integer`,
			`rr:column "c_time"`,
			`rr:template "{c_dec} {c_date} {c_time} {c_bool}" ; rr:termType rr:Literal`,
			`rr:template "{c_dbl}" ; rr:termType rr:Literal`))
		add("link", pick(d, fmt.Sprintf("rr:template %q", expand(pick(d, ":e/{ref}", ":e/{c_text}", ":f/{c_text}"))),
			`rr:column "url" ; rr:termType rr:IRI`, `rr:constant <http://example.org/e/1>`,
			fmt.Sprintf("rr:parentTriplesMap <#m%d> ; rr:joinCondition [ %s ]", d.IntN(3),
				pick(d, `rr:child "ref" ; rr:parent "id"`, `rr:child "c_text" ; rr:parent "code"`,
					`rr:child "c_text" ; rr:parent "id"`))))
		mapping += " .\n"
	}
	return script, mapping
}

func expand(template string) string { return "http://example.org/" + template[1:] }

func generateTable(d dice, dialect Dialect, n int, textType string) string {
	columns := []string{"id " + pick(d, "INTEGER", "BIGINT"), "code " + textType, "ref INTEGER", "url VARCHAR(40)"}
	for _, name := range valueColumns {
		columnType := pick(d, typesOf(name, dialect)...)
		if name == "text" {
			columnType = textType
		}
		columns = append(columns, "c_"+name+" "+columnType)
	}
	key := pick(d, "PRIMARY KEY (id)", "PRIMARY KEY (id)", "UNIQUE (code)", "PRIMARY KEY (code, id)", "")
	if key != "" && dialect != Trino {
		columns = append(columns, key)
	}
	script := fmt.Sprintf("CREATE TABLE t%d (%s);\n", n, strings.Join(columns, ", "))
	// The database decides which rows its key takes for the same.
	insert := map[Dialect]string{
		PostgreSQL: "INSERT INTO t%d VALUES (%s) ON CONFLICT DO NOTHING;\n",
		MySQL:      "INSERT IGNORE INTO t%d VALUES (%s);\n",
		SQLite:     "INSERT OR IGNORE INTO t%d VALUES (%s);\n", Trino: "INSERT INTO t%d VALUES (%s);\n",
	}[dialect]
	hasStrays := d.oneIn(2)
	for range 10 {
		row := []string{fmt.Sprint(d.IntN(9) - 1), pick(d, kinds["text"].values[:pick(d, 6, len(words))]...),
			pick(d, "NULL", "1", "2", "3", "-1"),
			pick(d, "NULL", "'http://example.org/e/1'", "'http://example.org/e/a'", "'http://example.org/E/1'", "'e/1'",
				"'"+Base+"e/1'")}
		for _, name := range valueColumns {
			values := kinds[name].values
			if hasStrays {
				values = slices.Concat(values, kinds[name].strays[dialect])
			}
			row = append(row, pick(d, "NULL", pick(d, values...), pick(d, values...), pick(d, values...),
				pick(d, values...)))
		}
		for i := 0; dialect == Trino && i < len(row); i++ {
			_, columnType, _ := strings.Cut(columns[i], " ")
			row[i] = "CAST(" + row[i] + " AS " + columnType + ")"
		}
		script += strings.Repeat(fmt.Sprintf(insert, n, strings.Join(row, ", ")), pick(d, 1, 1, 1, 2))
	}
	return script
}
