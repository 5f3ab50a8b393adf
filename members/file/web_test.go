package file_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fedquery/fedquery"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestAFileIsDownloadedAgainOnlyIfItHasChanged(t *testing.T) {
	dir := tree(t, map[string]string{"a.csv": "name\nGraz\n"})
	engine := open(t, t.TempDir(), `fq:location <`+serve(t, http.FileServer(http.Dir(dir)).ServeHTTP)+`/a.csv>`, cityMap)
	checkDownloads(t, engine, filepath.Join(dir, "a.csv"))
}

// checkDownloads changes a file that holds Graz, and watches when the engine fetches it.
func checkDownloads(t *testing.T, engine *fedquery.Engine, path string) {
	t.Helper()
	check := func(rows string, downloads bool) {
		t.Helper()
		if got := ask(t, engine, names).is(t, rows); got.requests == 0 || got.bytes > 0 != downloads {
			t.Errorf("for %s there were %d requests and %d bytes", rows, got.requests, got.bytes)
		}
	}
	check("Graz", true)
	check("Graz", false)
	write(t, path, "name\nLinz\n", time.Minute)
	check("Linz", true)
	check("Linz", false)
	// Two changes within one second leave the size and the time as they were.
	soon := time.Now().Add(time.Minute)
	write(t, path, "name\nWien\n", time.Since(soon))
	check("Wien", true)
	write(t, path, "name\nWels\n", time.Since(soon))
	check("Wels", true)
}

func TestAnETagIsTheVersion(t *testing.T) {
	var bodies atomic.Int32
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", `"1"`)
		w.Header().Set("Content-Type", "text/turtle")
		if r.Header.Get("If-None-Match") == `"1"` {
			w.WriteHeader(http.StatusNotModified)
		} else if r.Method == http.MethodGet {
			bodies.Add(1)
			fmt.Fprint(w, named("Graz"))
		}
	})
	description := describe(t, t.TempDir(), `fq:location <`+address+`/dump>, <`+address+`/dump#again>`)
	engine := openWith(t, fedquery.Options{Descriptions: []string{description}})
	ask(t, engine, names).is(t, "Graz")
	ask(t, engine, names).is(t, "Graz")
	if version, err := memberOf(t, description).Version(t.Context()); version == "" || err != nil || bodies.Load() != 1 {
		t.Errorf("the version is %q (%v), after %d downloads", version, err, bodies.Load())
	}
}

func TestOnlyTheFilesThatAQueryNeedsAreFetched(t *testing.T) {
	dir := tree(t, map[string]string{"countries.csv": "code\nAT\n", "at.csv": "name,in,twin\nGraz,AT,Graz\n"})
	address := serve(t, http.FileServer(http.Dir(dir)).ServeHTTP)
	engine := open(t, dir, `fq:location <`+address+`/countries.csv>, <`+address+`/at.csv>`, joinedMaps)
	for query, want := range map[string]int64{`?s ex:code ?o`: 1, `?s ex:in ?o`: 2, `?s ex:age ?o`: 0} {
		if got := ask(t, engine, `SELECT * {`+query+`}`); got.err != nil || got.requests != want {
			t.Errorf("%s: got %+v, want %d requests", query, got, want)
		}
	}
}

func TestMisbehavingWebServers(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/good.csv":
			fmt.Fprint(w, "name\nGraz\n")
		case "/cut.csv":
			w.Header().Set("Content-Length", "100000")
			fmt.Fprint(w, "name\nLinz\n")
		case "/encoded.csv.gz":
			w.Header().Set("Content-Encoding", "gzip")
			fmt.Fprint(w, gzipped("name\nWien\n"))
		case "/export":
			w.Header().Set("Content-Disposition", `attachment; filename="../cities.csv.gz"`)
			fmt.Fprint(w, gzipped("name\nWels\n"))
		case "/login.csv":
			fmt.Fprint(w, "<html><body>Sign in</body></html>")
		case "/later.csv":
			w.WriteHeader(http.StatusAccepted)
		default:
			http.NotFound(w, r)
		}
	})
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	with := func(name, settings string) outcome {
		engine := open(t, t.TempDir(), `fq:location <`+address+`/good.csv>, <`+address+`/`+name+`> ; `+settings, cityMap)
		defer engine.Close()
		return ask(t, engine, names)
	}
	with("encoded.csv.gz", "").is(t, "Graz Wien")
	with("export", "").is(t, "Graz Wels")
	with("cut.csv", "").fails(t, "cut.csv", "broke off")
	with("login.csv", "").fails(t, "web page")
	with("later.csv", "").fails(t, "not with the whole file")
	with("gone.csv", "").fails(t, "gone.csv", "404")
	with("gone.csv", `fq:onStatus [ fq:status 404 ; fq:action fq:NoResults ]`).is(t, "Graz")
	for name, settings := range map[string]string{
		"cut.csv": `fq:skipFailedFiles true`, "gone.csv": `fq:onStatus [ fq:status 404 ; fq:action fq:SkipAndRecord ]`,
	} {
		if got := with(name, settings); got.rows != "Graz" || !errors.Is(got.err, fedquery.ErrPartial) || !strings.Contains(got.warnings, name) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
	if left, err := os.ReadDir(scratch); len(left) > 0 || err != nil {
		t.Errorf("left behind: %v (%v)", left, err)
	}
}
