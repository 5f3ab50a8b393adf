package file_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fedquery/fedquery"
)

const prefixes = `PREFIX fd: <http://w3id.org/hefquin/feddesc#> PREFIX fq: <https://w3id.org/fedquery/ns#>
PREFIX rml: <http://w3id.org/rml/> PREFIX ex: <http://example.org/>
PREFIX td: <https://www.w3.org/2019/wot/td#> PREFIX wotsec: <https://www.w3.org/2019/wot/security#>
`

const (
	// cityMap makes a blank node of each row of a table with the column "name".
	cityMap = `[ rml:logicalSource [ rml:referenceFormulation rml:CSV ] ; rml:subjectMap [ rml:termType rml:BlankNode ] ;
		rml:predicateObjectMap [ rml:predicate ex:name ; rml:objectMap [ rml:reference "name" ] ] ]`
	names      = `SELECT ?name { SERVICE ex:files { ?s ex:name ?name } }`
	basicLogin = `td:hasSecurityConfiguration [ a wotsec:BasicSecurityScheme ; fd:envarForUsername "FILES_USER" ; fd:envarForPassword "FILES_PASSWORD" ]`
)

// tree writes files that are old enough for their times to be trusted, and returns their directory.
func tree(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		write(t, filepath.Join(dir, name), content, time.Hour)
	}
	return dir
}

func write(t *testing.T, path, content string, age time.Duration) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(content), 0o644))
	must(t, os.Chtimes(path, time.Time{}, time.Now().Add(-age)))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// describe writes, into dir, the member ex:files with the settings of its interface and its triples maps.
func describe(t *testing.T, dir, settings string, triplesMaps ...string) string {
	t.Helper()
	text := prefixes + `ex:m fd:serviceURI ex:files ; fd:interface [ a fq:FileInterface ; fq:backoffStart "1ms" ; ` + settings + ` ] .`
	if len(triplesMaps) > 0 {
		text += "\nex:m fd:wrapper [ fd:rmlTriplesMaps ( " + strings.Join(triplesMaps, " ") + " ) ] ."
	}
	path := filepath.Join(dir, "federation.ttl")
	write(t, path, text, 0)
	return path
}

func open(t *testing.T, dir, settings string, triplesMaps ...string) *fedquery.Engine {
	t.Helper()
	return openWith(t, fedquery.Options{Descriptions: []string{describe(t, dir, settings, triplesMaps...)}})
}

func openWith(t *testing.T, options fedquery.Options) *fedquery.Engine {
	t.Helper()
	engine, err := fedquery.Open(options)
	must(t, err)
	t.Cleanup(func() { engine.Close() })
	return engine
}

// outcome has the rows of an answer in order, with commas between values and spaces between rows.
type outcome struct {
	rows, warnings string
	requests       int64
	bytes          int64
	err            error
}

func ask(t *testing.T, engine *fedquery.Engine, query string) (o outcome) {
	t.Helper()
	result, err := engine.Query(t.Context(), query)
	must(t, err)
	var rows []string
	for row, err := range result.Rows() {
		if o.err = err; err != nil {
			break
		}
		var values []string
		for _, name := range result.Vars() {
			values = append(values, row.Get(name).Value())
		}
		rows = append(rows, strings.Join(values, ","))
	}
	slices.Sort(rows)
	o.rows, o.warnings = strings.Join(rows, " "), strings.Join(result.Warnings(), "\n")
	for _, member := range result.Stats().Members {
		o.requests, o.bytes = o.requests+member.Requests, o.bytes+member.Bytes
	}
	return o
}

func (o outcome) is(t *testing.T, rows string) outcome {
	t.Helper()
	if o.err != nil || o.rows != rows {
		t.Errorf("got %q and the error %v, want %q", o.rows, o.err, rows)
	}
	return o
}

func (o outcome) fails(t *testing.T, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if o.err == nil || !strings.Contains(o.err.Error(), part) {
			t.Errorf("got %q and the error %v, want an error with %q", o.rows, o.err, part)
		}
	}
}

func contentOf(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}
