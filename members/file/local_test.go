package file_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/standin"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/members/file"
	"github.com/fedquery/fedquery/members/membertest"
	"github.com/fedquery/fedquery/rdf"
)

func memberOf(t *testing.T, description string) *file.Member {
	t.Helper()
	described, err := federation.Load(description)
	must(t, err)
	descriptor := described.Members[0]
	member, err := file.New(descriptor, access.New("files", descriptor.Access, descriptor.Address), "")
	must(t, err)
	t.Cleanup(func() { member.Close() })
	return member
}

func TestMemberSuite(t *testing.T) {
	membertest.Run(t, func(t *testing.T) membertest.Fixture {
		var text strings.Builder
		for _, triple := range standin.Sample() {
			fmt.Fprintln(&text, triple.Subject, triple.Predicate, triple.Object, ".")
		}
		dir := tree(t, map[string]string{"sample.ttl": text.String()})
		return membertest.Fixture{Member: memberOf(t, describe(t, dir, `fq:location "sample.ttl"`)), View: standin.Sample()}
	})
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	fmt.Fprint(w, text)
	w.Close()
	return packed.String()
}

func named(name string) string { return `_:a <http://example.org/name> "` + name + `" .` + "\n" }

func TestADirectoryIsReadWithItsFilter(t *testing.T) {
	dir := tree(t, map[string]string{
		"data/a.ttl": named("Graz"), "data/deep/er/B.TTL": named("Linz"), "data/c.nt.gz": gzipped(named("Wien")),
		"data/README.md": "# Cities", "data/.draft.ttl": "not Turtle", "data/.git/x.ttl": "not Turtle",
	})
	engine := open(t, dir, `fq:location "data" ; fq:nameFilter "*.ttl", "*.nt.gz"`)
	ask(t, engine, names).is(t, "Graz Linz Wien")
	ask(t, engine, `SELECT (COUNT(DISTINCT ?s) AS ?blanks) { ?s ?p ?o }`).is(t, "3")
	ask(t, open(t, dir, `fq:location <data/> ; fq:nameFilter "deep/*/*"`), names).is(t, "Linz")
	ask(t, open(t, dir, `fq:location "data"`), names).fails(t, "README.md", "fq:nameFilter")
	ask(t, open(t, dir, `fq:location "data" ; fq:nameFilter "*.csv"`), names).fails(t, `no file in the directory matches ["*.csv"]`)
}

func TestAFileWithSeveralNamesIsReadOnce(t *testing.T) {
	dir := tree(t, map[string]string{"data/a.csv": "name\nGraz\n", "other/b.csv": "name\nLinz\n"})
	must(t, os.Symlink("a.csv", filepath.Join(dir, "data/latest.csv")))
	must(t, os.Symlink("../other", filepath.Join(dir, "data/more")))
	got := ask(t, open(t, dir, `fq:location "data", "data/a.csv", <data/a.csv>`, cityMap), names).is(t, "Graz")
	if !strings.Contains(got.warnings, "data/more is not followed") {
		t.Errorf("the warnings are %q", got.warnings)
	}
}

func TestRowsOfDifferentFilesAreDifferentNodes(t *testing.T) {
	dir := tree(t, map[string]string{"d/1/a.csv": "name\nGraz\n", "d/2/a.csv": "name\nGraz\n", "d/b.csv.gz": gzipped("name;size\r\nGraz;1\r\n")})
	ask(t, open(t, dir, `fq:location "d"`, cityMap), names).is(t, "Graz Graz Graz")
}

const joinedMaps = `ex:cities ex:countries ) ] .
ex:countries rml:logicalSource [ rml:source "countries.csv" ] ; rml:subjectMap [ rml:termType rml:BlankNode ; rml:class ex:Country ] ;
	rml:predicateObjectMap [ rml:predicate ex:code ; rml:objectMap [ rml:reference "code" ] ] .
ex:cities rml:logicalSource [ rml:referenceFormulation rml:CSV ] ; rml:subjectMap [ rml:template "http://example.org/{name}" ] ;
	rml:predicateObjectMap [ rml:predicate ex:name ; rml:objectMap [ rml:reference "name" ] ] ,
	[ rml:predicate ex:in ; rml:objectMap [ rml:parentTriplesMap ex:countries ; rml:joinCondition [ rml:child "in" ; rml:parent "code" ] ] ] ,
	[ rml:predicate ex:twin ; rml:objectMap [ rml:parentTriplesMap ex:cities ; rml:joinCondition [ rml:child "twin" ; rml:parent "name" ] ] ] .
[] ex:rest [ ex:of (`

func TestJoinsReachAcrossFiles(t *testing.T) {
	dir := tree(t, map[string]string{
		"d/countries.csv": "code\nAT\nDE\n", "d/at.csv": "name,in,twin\nGraz,AT,Bonn\n", "d/de.csv": "name,in,twin\nBonn,DE,Graz\n",
	})
	engine := open(t, dir, `fq:location "d"`, joinedMaps)
	ask(t, engine, `SELECT ?name ?code { [] ex:name ?name ; ex:twin/ex:in/ex:code ?code }`).is(t, "Bonn,AT Graz,DE")
	ask(t, engine, `SELECT ?code { [] ex:code ?code }`).is(t, "AT DE")

	must(t, os.Rename(filepath.Join(dir, "d/countries.csv"), filepath.Join(dir, "d/country.csv")))
	ask(t, engine, `SELECT ?code { [] ex:code ?code }`).fails(t, `names "countries.csv"`, `"country.csv"`)
}

func TestTheMappingTellsWhatCannotMatch(t *testing.T) {
	member := memberOf(t, describe(t, t.TempDir(), `fq:location "."`, joinedMaps))
	ex := func(name string) rdf.Term { return rdf.IRI("http://example.org/" + name) }
	anything, class := rdf.Variable("x"), rdf.IRI(rdf.RDFType)
	for pattern, want := range map[[2]rdf.Term]bool{
		{ex("name"), anything}: true, {ex("age"), anything}: false, {anything, ex("Lake")}: true,
		{class, ex("Country")}: true, {class, ex("Lake")}: false, {class, anything}: true,
	} {
		if got, err := member.MayMatch(t.Context(), rdf.Triple{Subject: anything, Predicate: pattern[0], Object: pattern[1]}); got != want || err != nil {
			t.Errorf("%v: got %v, %v", pattern, got, err)
		}
	}
}

func TestTheVersionFollowsTheFiles(t *testing.T) {
	dir := tree(t, map[string]string{"d/a.ttl": named("Graz")})
	member, seen := memberOf(t, describe(t, dir, `fq:location "d"`)), map[string]bool{"": true}
	for _, name := range []string{"a.ttl", "a.ttl", "b.ttl"} {
		write(t, filepath.Join(dir, "d", name), named("Linz"), time.Duration(len(seen))*time.Minute)
		first, err := member.Version(t.Context())
		if again, _ := member.Version(t.Context()); err != nil || seen[first] || again != first {
			t.Errorf("after writing %s the versions are %q and %q (%v)", name, first, again, err)
		}
		seen[first] = true
	}
}

func TestAFailedFileIsLeftOutWholeOrEndsTheQuery(t *testing.T) {
	dir := tree(t, map[string]string{"d/a.csv": "name,size\nGraz,1\n", "d/b.csv": "name,size\nLinz,2\nWien\n", "d/c.csv": "name,size\nWels,3\n"})
	ask(t, open(t, dir, `fq:location "d"`, cityMap), names).fails(t, "b.csv: line 3")

	got := ask(t, open(t, dir, `fq:location "d", "gone.csv" ; fq:skipFailedFiles true`, cityMap), names)
	if got.rows != "Graz Wels" || !errors.Is(got.err, fedquery.ErrPartial) ||
		!strings.Contains(got.warnings, "b.csv was left out: line 3") || !strings.Contains(got.warnings, "gone.csv was left out") {
		t.Errorf("got %+v", got)
	}
}

func TestTheSyntaxIsNeverGuessed(t *testing.T) {
	dir := tree(t, map[string]string{"dump": named("Graz"), "plain.json": `{"name": "Graz"}`, "cut.nt.gz": gzipped(named("Graz"))[:40], "bad.ttl": "\n<a> ."})
	ask(t, open(t, dir, `fq:location "dump" ; fq:contentType "application/n-triples"`), names).is(t, "Graz")
	ask(t, open(t, dir, `fq:location "dump"`), names).fails(t, "fq:contentType")
	ask(t, open(t, dir, `fq:location "plain.json"`), names).fails(t, "fd:wrapper")
	ask(t, open(t, dir, `fq:location "cut.nt.gz"`), names).fails(t, "cut.nt.gz", "unexpected EOF")
	ask(t, open(t, dir, `fq:location "bad.ttl"`), names).fails(t, "bad.ttl: line 2 is not Turtle")
}

func TestFaultySettingsAreNamed(t *testing.T) {
	for settings, want := range map[string]string{
		`fq:nameFilter "*.csv"`:                    "has no fq:location",
		`fq:location "missing.csv"`:                "does not exist",
		`fq:location "data/*.csv"`:                 `add fq:nameFilter "*.csv"`,
		`fq:location "." ; fq:nameFilter "[a"`:     "must be a pattern",
		`fq:location "." ; fq:contentType "a/csv"`: "give an fd:wrapper",
		`fq:location <gs://bucket/a.ttl>`:          "must be a path, or start with",
		`fq:location <ftp://ann:pw@127.0.0.1/a>`:   "holds credentials",
		`fq:location <sftp://127.0.0.1/a.ttl>`:     "SFTP needs a login",

		`fq:location <sftp://127.0.0.1/a> ; fq:hostKey "SHA256:x" ; ` + basicLogin: "fq:hostKey is not a public key",
		`fq:location <ftp://127.0.0.1/a>, <ftp://127.0.0.1:2/a> ; ` + basicLogin:   "make it a member of its own",
	} {
		_, err := fedquery.Open(fedquery.Options{Descriptions: []string{describe(t, t.TempDir(), settings)}})
		if _, isInput := errors.AsType[*fedquery.InputError](err); !isInput || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", settings, err, want)
		}
	}
}
