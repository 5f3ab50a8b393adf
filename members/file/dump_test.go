package file_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ulikunitz/xz"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/rdf/graph"
)

const allNames = `PREFIX ex: <http://example.org/> SELECT ?name { ?s ex:name ?name }`

func TestADumpIsKeptUntilItChanges(t *testing.T) {
	dir := tree(t, map[string]string{"d/a.nt": named("Graz")})
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	defer server.Close()
	for _, location := range []string{`"d"`, "<" + server.URL + "/d/a.nt>"} {
		write(t, filepath.Join(dir, "d/a.nt"), named("Graz"), time.Hour)
		member := memberOf(t, describe(t, dir, "fq:location "+location))
		dataset := func() *graph.Dataset {
			dataset, err := member.Dataset(t.Context(), "q_", nil)
			if err != nil {
				t.Error(err)
			}
			return dataset
		}
		first := dataset()
		var queries sync.WaitGroup
		for range 4 {
			queries.Go(func() {
				if dataset() != first {
					t.Errorf("%s was read again", location)
				}
			})
		}
		queries.Wait()
		write(t, filepath.Join(dir, "d/a.nt"), named("Linz"), time.Minute)
		if second := dataset(); second == first || second != dataset() {
			t.Errorf("%s was not read again, or not kept then", location)
		}
	}
}

func TestAnswersFollowTheFiles(t *testing.T) {
	dir := tree(t, map[string]string{"d/a.nt": named("Graz")})
	path := filepath.Join(dir, "d/a.nt")
	member, data := open(t, dir, `fq:location "d"`), openWith(t, fedquery.Options{Data: []string{path}})
	// These are of one size, and written within a tick of the file system's clock.
	for _, name := range []string{"Graz", "Linz", "Wien", "Wels"} {
		must(t, os.WriteFile(path, []byte(named(name)), 0o644))
		ask(t, member, allNames).is(t, name)
		ask(t, data, allNames).is(t, name)
	}
	write(t, filepath.Join(dir, "d/b.nt"), named("Enns"), time.Hour)
	ask(t, member, allNames).is(t, "Enns Wels")

	write(t, path, named("Graz")+"<a", time.Hour)
	for range 2 {
		ask(t, member, allNames).fails(t, "a.nt: line 2")
		if got := ask(t, data, allNames).is(t, "Wels"); !strings.Contains(got.warnings, "a.nt:2:1") {
			t.Errorf("the warnings are %q", got.warnings)
		}
	}
	must(t, os.Remove(path))
	ask(t, member, allNames).is(t, "Enns")
	ask(t, data, allNames).is(t, "Wels")
	write(t, path, named("Ried"), time.Hour)
	if got := ask(t, data, allNames).is(t, "Ried"); got.warnings != "" {
		t.Errorf("the warnings are %q", got.warnings)
	}
}

func TestEveryQueryHearsOfASkippedDump(t *testing.T) {
	dir := tree(t, map[string]string{"d/a.nt": named("Graz"), "d/b.nt": strings.Repeat(named("Linz"), 5000) + "<a", "d/c.nt": named("Wels")})
	engine := open(t, dir, `fq:location "d" ; fq:skipFailedFiles true`)
	for range 2 {
		got := ask(t, engine, names)
		if got.rows != "Graz Wels" || !errors.Is(got.err, fedquery.ErrPartial) || !strings.Contains(got.warnings, "b.nt was left out: line 5001") {
			t.Errorf("got %+v", got)
		}
	}
}

func cities(count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "<http://example.org/city/%d> <http://example.org/name> \"City %d\" .\n", i, i)
	}
	return text.String()
}

func TestADumpMayBeLargerThanTheBudget(t *testing.T) {
	dir := tree(t, map[string]string{"a.nt": cities(100_000)})
	engine := openWith(t, fedquery.Options{Descriptions: []string{describe(t, dir, `fq:location "a.nt"`)}, MaxMemory: 1 << 20})
	ask(t, engine, `SELECT (COUNT(*) AS ?n) (MAX(?name) AS ?last) { ?s ex:name ?name }`).is(t, "100000,City 99999")
}

func TestTheBlankNodesOfDumpsKeepTheirScopes(t *testing.T) {
	const list = `_:a <http://example.org/list> "[_:a]"^^<http://w3id.org/awslabs/neptune/SPARQL-CDTs/List> _:a .` + "\n"
	dir := tree(t, map[string]string{"a.nq": named("Graz") + list})
	other := filepath.Join(dir, "other.ttl")
	write(t, other, prefixes+`ex:n fd:serviceURI ex:other ; fd:interface [ a fq:FileInterface ; fq:location "a.nq" ] .`, 0)
	engine := openWith(t, fedquery.Options{Descriptions: []string{describe(t, dir, `fq:location "a.nq"`), other}})
	ask(t, engine, `SELECT (COUNT(DISTINCT ?s) AS ?n) { ?s ex:name ?name }`).is(t, "2")
	ask(t, engine, `SELECT ?name { SERVICE ex:files { ?s ex:name ?name } SERVICE ex:files { GRAPH ?s { ?s ex:list ?list } }
		FILTER(<http://w3id.org/awslabs/neptune/SPARQL-CDTs/head>(?list) = ?s) }`).is(t, "Graz")
}

func TestNoDamageToACompressedDumpGoesUnnoticed(t *testing.T) {
	text := cities(30)
	var asXZ, asZip bytes.Buffer
	xzWriter, err := xz.WriterConfig{DictCap: 4096}.NewWriter(&asXZ)
	must(t, err)
	zipWriter := zip.NewWriter(&asZip)
	entry, err := zipWriter.Create("a.nt")
	must(t, err)
	_, err = io.WriteString(io.MultiWriter(xzWriter, entry), text)
	must(t, errors.Join(err, xzWriter.Close(), zipWriter.Close()))
	for name, whole := range map[string]string{"a.nt.gz": gzipped(text), "a.nt.xz": asXZ.String(), "a.nt.zip": asZip.String()} {
		dir := tree(t, map[string]string{name: whole})
		path, engine := filepath.Join(dir, name), open(t, dir, `fq:location "`+name+`"`)
		ask(t, engine, `SELECT (COUNT(*) AS ?n) { ?s ?p ?o }`).is(t, "30")
		for size := range len(whole) {
			if size > 40 && size < len(whole)-40 && size%20 != 0 {
				continue
			}
			write(t, path, whole[:size], time.Hour)
			got := ask(t, engine, names)
			if got.err == nil || !strings.Contains(got.err.Error(), "cut short") && !strings.Contains(got.err.Error(), "cannot unpack") {
				t.Errorf("%s with %d of %d bytes: got %.20q and %v", name, size, len(whole), got.rows, got.err)
			}
		}
	}

	damaged := []byte(gzipped(strings.Replace(text, "<", "?", 1)))
	damaged[len(damaged)-6]++
	dir := tree(t, map[string]string{"a.nt.gz": string(damaged), "b.nt.gz": gzipped(text)[:100]})
	ask(t, open(t, dir, `fq:location "a.nt.gz"`), names).fails(t, "a.nt.gz", "checksum")
	_, err = fedquery.Open(fedquery.Options{Data: []string{filepath.Join(dir, "a.nt.gz"), filepath.Join(dir, "b.nt.gz")}})
	outcome{err: err}.fails(t, "a.nt.gz: cannot read the file: gzip: invalid checksum", "b.nt.gz: cannot read the file: the compressed file is cut short")
}

func TestAKeptDumpOrdersAJoinByItsCounts(t *testing.T) {
	text := cities(200) + strings.ReplaceAll(cities(200), `name> "City`, `kind> "town" . # `)
	engine := open(t, tree(t, map[string]string{"a.nt": text}), `fq:location "a.nt"`)
	for i, query := range []string{
		`SELECT ?s { ?s ex:name "City 7" }`,
		`SELECT ?s { ?s ex:kind "town" ; ex:name "City 7" }`,
		`SELECT ?s { ?s ex:name "City 7" ; ex:kind "town" }`,
	} {
		result, err := engine.Query(t.Context(), query)
		must(t, err)
		// The step that runs first is printed last.
		if plan := result.Plan(t.Context()).String(); i > 0 && strings.Index(plan, "City 7") < strings.Index(plan, "town") {
			t.Errorf("the plan is\n%s", plan)
		}
		result.Close()
		ask(t, engine, query).is(t, "http://example.org/city/7")
	}
}
