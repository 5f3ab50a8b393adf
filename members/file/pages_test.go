package file_test

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/fedquery/fedquery"
)

// servePages has two pages at each path, which lead on in the way that the path names.
func servePages(t *testing.T) string {
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		first := r.URL.RawQuery == ""
		name := map[bool]string{true: "Graz", false: "Linz"}[first]
		w.Header().Set("ETag", `"1"`)
		if r.Header.Get("If-None-Match") != "" {
			w.WriteHeader(http.StatusNotModified)
			return
		}
		if first && r.URL.Path == "/link.ttl" {
			w.Header().Set("Link", `<?page=2>; rel="next"`)
		}
		if r.URL.Path == "/flag.json" {
			fmt.Fprintf(w, `{"items": [{"name": %q}], "has_more": %v}`, name, first)
			return
		}
		fmt.Fprint(w, named(name))
		if first && r.URL.Path == "/hydra.ttl" {
			fmt.Fprint(w, `<> <http://www.w3.org/ns/hydra/core#next> <?page=2> .`)
		}
	})
}

func (o outcome) isPartial(t *testing.T, rows, warning string) {
	t.Helper()
	if o.rows != rows || !errors.Is(o.err, fedquery.ErrPartial) || !strings.Contains(o.warnings, warning) {
		t.Errorf("got %+v, want a partial %q with %q", o, rows, warning)
	}
}

func TestAFileThatIsOnlyAPageMakesTheAnswerPartial(t *testing.T) {
	address := servePages(t)
	for name, want := range map[string]string{"link.ttl": "a fq:LinkHeader", "hydra.ttl": "a fq:HydraNext", "flag.json": "$.has_more"} {
		var maps []string
		if name == "flag.json" {
			maps = []string{strings.Replace(cityMap, "rml:CSV", `rml:JSONPath ; rml:iterator "$.items[*]"`, 1)}
		}
		location := `fq:location <` + address + "/" + name + `>`
		engine := open(t, t.TempDir(), location, maps...)
		ask(t, engine, names).isPartial(t, "Graz", want)
		ask(t, engine, names).isPartial(t, "Graz", want) // from the kept download
		ask(t, engine, names+" LIMIT 1").is(t, "Graz")
		ask(t, open(t, t.TempDir(), location+`; fq:pagination [ a fq:FirstPage ]`, maps...), names).is(t, "Graz")
		ask(t, open(t, t.TempDir(), location+`, <`+address+"/"+name+`?page=2>`, maps...), names).is(t, "Graz Linz")
	}
}

func TestADownloadOfTheFirstReleaseIsCheckedForALink(t *testing.T) {
	description := describe(t, t.TempDir(), `fq:location <`+servePages(t)+`/link.ttl>`)
	options := fedquery.Options{Descriptions: []string{description}, CacheDir: t.TempDir()}
	ask(t, openWith(t, options), names).isPartial(t, "Graz", "a fq:LinkHeader")
	kept, err := filepath.Glob(filepath.Join(options.CacheDir, "files", "*"))
	if err != nil || len(kept) != 1 {
		t.Fatal(kept, err)
	}
	content, err := os.ReadFile(kept[0])
	must(t, err)
	old := regexp.MustCompile(`,"next":"\w+"`).ReplaceAllString(string(content), "")
	write(t, kept[0], strings.Replace(old, "Graz", "Kept", 1), 0)
	ask(t, openWith(t, options), names).isPartial(t, "Kept", "a fq:LinkHeader")
}
