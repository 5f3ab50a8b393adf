package sqltest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/testkit/suite"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/members/sql"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/syntax"
	"github.com/fedquery/fedquery/sparql/algebra"
)

const (
	caseBlind  = "the database finds a name in any letter case, so the mapping is not faulty"
	notPadded  = "SQLite does not pad CHAR(n)"
	testPrefix = "http://purl.org/NET/rdb2rdf-test#"
)

var r2rmlExceptions = map[Dialect]suite.KnownFailures{
	MySQL:  {"R2RMLTC0002f": caseBlind},
	SQLite: {"R2RMLTC0002f": caseBlind, "R2RMLTC0018a": notPadded},
}

var directExceptions = map[Dialect]suite.KnownFailures{SQLite: {"D018": notPadded}}

func read(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// translate respells what a database lacks in a script of standard SQL.
func translate(script string, dialect Dialect) string {
	replace := func(pattern, with string) { script = regexp.MustCompile(pattern).ReplaceAllString(script, with) }
	replace(`(?i)DROP TABLE[^;]*;`, "")
	switch dialect {
	case PostgreSQL:
		replace(`VARBINARY\(\d+\)`, "BYTEA")
		replace(`X'([0-9A-F]+)'`, `'\x$1'`)
	case MySQL:
		replace(`\bTIMESTAMP\b`, "DATETIME") // MySQL's TIMESTAMP has a time zone.
		// MySQL 8 ignores a foreign key that is part of a column's definition.
		replace(`("\w+") INTEGER REFERENCES`, "$1 INTEGER, FOREIGN KEY ($1) REFERENCES")
	case SQLite:
		replace(`(?m)^\s*--.*$`, "")
		script = withConstraintsLast(script)
	}
	return script
}

// withConstraintsLast moves each constraint to the end of its table's definition, the only place that SQLite has for
// it.
func withConstraintsLast(script string) string {
	const constraint = `(?:PRIMARY KEY|UNIQUE|FOREIGN KEY)\s*\([^)]*\)(?:\s*REFERENCES[^)]*\))?`
	added, inside := regexp.MustCompile(`ALTER TABLE\s+(\S+)\s+ADD\s+(`+constraint+`)\s*;`),
		regexp.MustCompile(`,\s*`+constraint)
	definition := regexp.MustCompile(`(?s)CREATE TABLE (\S+)\s*\(.*?\)\s*;`)
	return definition.ReplaceAllStringFunc(added.ReplaceAllString(script, ""), func(text string) string {
		constraints := strings.Join(inside.FindAllString(text, -1), "")
		for _, later := range added.FindAllStringSubmatch(script, -1) {
			if later[1] == definition.FindStringSubmatch(text)[1] {
				constraints += ", " + later[2]
			}
		}
		text = inside.ReplaceAllString(text, "")
		return text[:strings.LastIndexByte(text, ')')] + constraints + ");"
	})
}

func runR2RML(t *testing.T, server Server) {
	dir := suite.Dir(t, "suites", "r2rml")
	cases, addresses := suite.Instances(t, filepath.Join(dir, "manifest.ttl"), testPrefix+"R2RML"), map[string]string{}
	for _, c := range cases {
		text := func(property string) string { return c.Get(testPrefix + property).Value() }
		name := c.Get("http://purl.org/dc/terms/identifier").Value()
		script := c.Get(testPrefix + "database").Get(testPrefix + "sqlScriptFile").Value()
		if addresses[script] == "" {
			addresses[script] = server.Create(t, translate(read(t, filepath.Join(dir, "databases", script)),
				server.Dialect))
		}
		member, err := Open(t, Describe(t, addresses[script], filepath.Join(dir, name, text("mappingDocument"))))
		switch {
		case text("hasExpectedOutput") == "false":
			err = expectFault(t, member, err)
		case err == nil:
			err = compareGraph(t, member, filepath.Join(dir, name, text("output")))
		}
		r2rmlExceptions[server.Dialect].Check(t, name, err)
		if member != nil {
			_ = member.Close()
		}
	}
	if len(cases) != 62 {
		t.Errorf("the suite has %d cases", len(cases))
	}
}

// expectFault takes only a fault in the mapping or in the data for the error that a case wants.
func expectFault(t *testing.T, member *sql.Member, err error) error {
	if err == nil {
		_, err = Dump(t, member)
	}
	if _, inMapping := errors.AsType[*diag.Error](err); inMapping ||
		err != nil && strings.Contains(err.Error(), "not a valid IRI") {
		return nil
	}
	return fmt.Errorf("got the error %v, want a fault in the mapping or the data", err) //nolint:errorlint // It may be nil.
}

func runDirectMapping(t *testing.T, server Server) {
	dirs, _ := filepath.Glob(filepath.Join(suite.Dir(t, "suites", "direct-mapping"), "D*"))
	for _, dir := range dirs {
		member := MustOpen(t, server.Create(t, translate(read(t, filepath.Join(dir, "create.sql")), server.Dialect)),
			"")
		directExceptions[server.Dialect].Check(t, filepath.Base(dir),
			compareGraph(t, member, filepath.Join(dir, "directGraph.ttl")))
		_ = member.Close()
	}
	if len(dirs) != 24 {
		t.Errorf("the suite has %d cases", len(dirs))
	}
}

// compareGraph checks the mapping forwards, as a dump, and backwards, as the answer to ?s ?p ?o.
func compareGraph(t *testing.T, member *sql.Member, expected string) error {
	want := suite.Quads(t, expected, syntax.Options{})
	got, err := Dump(t, member)
	if err != nil {
		return err
	}
	if !suite.Isomorphic(got, want) {
		return fmt.Errorf("the dump is\n%v\nwant\n%v", got, want)
	}
	everything := rdf.Triple{Subject: rdf.Variable("s"), Predicate: rdf.Variable("p"), Object: rdf.Variable("o")}
	rows, err := Evaluate(t.Context(), member,
		members.Request{Pattern: &algebra.BGP{Patterns: []rdf.Triple{everything}}, Vars: []string{"s", "p", "o"}})
	var wantRows [][]rdf.Term
	for _, triple := range triplesOf(want) {
		wantRows = append(wantRows, []rdf.Term{triple.Subject, triple.Predicate, triple.Object})
	}
	if err == nil && !suite.IsomorphicRows(rows, wantRows) {
		return fmt.Errorf("the solutions are\n%v\nwant\n%v", rows, wantRows)
	}
	return err
}
