package server_test

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/server"
)

func folderOf(t *testing.T, files map[string]string) string {
	folder := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func TestStoredQueriesBindTerms(t *testing.T) {
	s := start(t, over(member(t, "m", numbers(5, "v"))), server.Options{Queries: folderOf(t, map[string]string{
		"who.rq":   `SELECT ?s { VALUES $value { "v1" } VALUES ?fixed { 1 } SERVICE :m { ?s :value $value } } ORDER BY ?s`,
		"Echo.RQ":  "\uFEFF# Says it again\r\nSELECT * { VALUES $text { } }",
		"kinds.rq": `SELECT * { VALUES $n { 1 } VALUES $iri { :a } VALUES $word { "a"@en } VALUES $open { UNDEF } }`,
		"._who.rq": "\x00", "notes.txt": "not a query",
	})})
	const breakOut = `v1" "v2" } # \u0022`
	for path, want := range map[string]string{
		"who?":                                   "?s\n<" + ex + "n1>\n",
		"who?value=v3&value=v2&value=v3":         "?s\n<" + ex + "n2>\n<" + ex + "n3>\n",
		"who?value=" + url.QueryEscape(breakOut): "?s\n",
		"Echo?text=" + url.QueryEscape(breakOut): "?text\n" + `"v1\" \"v2\" } # \\u0022"` + "\n",
		"kinds?n=7&iri=urn:x&word=b":             "?n\t?iri\t?word\t?open\n7\t<urn:x>\t\"b\"@en\t\n",
	} {
		if got := s.get("/queries/" + path + "&format=tsv"); got.status != 200 || got.body != want {
			t.Errorf("%s: got %d %q, want %q", path, got.status, got.body, want)
		}
	}
	s.get("/queries/Echo").is(t, 400, `needs the parameter "text"`)
	s.get("/queries/who?fixed=2").is(t, 400, `has no parameter "fixed"; it has value`)
	s.get("/queries/kinds?n=seven").is(t, 400, "takes an xsd:integer")
	s.get("/queries/kinds?iri="+url.QueryEscape("urn:x> <urn:y")).is(t, 400, "absolute IRI")
	s.get("/queries/woh").is(t, 404, `the nearest is "who"`)
	s.do("POST", "/queries/who", "").is(t, 405, "GET")
	s.get("/queries").is(t, 200, `{"name":"Echo","title":"Says it again","parameters":[{"name":"text",`)
	s.get("/workbench/info").is(t, 200, `"title":"Says it again"`)
}

func TestStoredQueriesNeedTheTokenAndFollowAReload(t *testing.T) {
	folder := folderOf(t, map[string]string{"q.rq": `SELECT ("old" AS ?x) {}`})
	s := start(t, over(), server.Options{Queries: folder, Token: "secret"})
	s.get("/queries/q").is(t, 401, "token")
	s.get("/queries").is(t, 401, "token")
	for _, step := range []struct{ text, fault, answer string }{
		{"SELECT {", "q.rq:1:8", "old"},
		{"ASK { SERVICE <urn:nobody> { ?s ?p ?o } }", "no member has", "old"},
		{`SELECT ("new" AS ?x) {}`, "", "new"},
	} {
		if err := os.WriteFile(filepath.Join(folder, "q.rq"), []byte(step.text), 0o600); err != nil {
			t.Fatal(err)
		}
		err := s.Reload(fedquery.Options{})
		if (err == nil) != (step.fault == "") || err != nil && !strings.Contains(err.Error(), step.fault) {
			t.Errorf("%s: the reload gave %v, want %q", step.text, err, step.fault)
		}
		s.get("/queries/q", "Authorization", "Bearer secret").is(t, 200, step.answer)
	}
}
