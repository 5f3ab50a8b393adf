package results_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/fedquery/fedquery/internal/testkit/suite"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/results"
)

var standard = []results.Format{results.JSON, results.XML, results.CSV, results.TSV}

var sample = &results.Answer{Vars: []string{"a", "b"}, Rows: [][]rdf.Term{
	{rdf.IRI("http://e/a b>"), rdf.String("<&\"\\\t\r\n,😀")},
	{rdf.Blank("b0"), {}},
	{rdf.Literal("05", rdf.XSDInteger), rdf.Literal("1", rdf.XSDDouble)},
	{{}, {}},
	{rdf.DirLangString("x", "ar", "rtl"), rdf.TripleTerm(rdf.Triple{Subject: rdf.Blank("b0"), Predicate: rdf.IRI("a:p"), Object: rdf.LangString("", "en")})},
}}

func write(format results.Format, a *results.Answer) (string, error) {
	var out strings.Builder
	if a.IsBoolean {
		err := results.WriteBoolean(&out, format, a.Boolean)
		return out.String(), err
	}
	w := results.NewWriter(&out, format, a.Vars, map[string]string{"e": "http://e/"})
	for _, row := range a.Rows {
		_ = w.Row(row) // Close reports it.
	}
	err := w.Close()
	return out.String(), err
}

func written(t testing.TB, format results.Format, a *results.Answer) string {
	t.Helper()
	text, err := write(format, a)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func read(t *testing.T, format results.Format, text string) *results.Answer {
	t.Helper()
	a, err := results.ReadAll(strings.NewReader(text), format)
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return a
}

func roundTrip(t *testing.T, format results.Format, a *results.Answer) {
	t.Helper()
	b := read(t, format, written(t, format, a))
	if !slices.Equal(a.Vars, b.Vars) || a.IsBoolean != b.IsBoolean || a.Boolean != b.Boolean || !suite.IsomorphicRows(a.Rows, b.Rows) {
		t.Errorf("%s: wrote %v, read %v", format, a, b)
	}
}

func TestRoundTrips(t *testing.T) {
	for _, format := range standard {
		if format != results.CSV {
			roundTrip(t, format, sample)
		}
		roundTrip(t, format, &results.Answer{IsBoolean: true, Boolean: true})
		roundTrip(t, format, &results.Answer{IsBoolean: true})
		roundTrip(t, format, &results.Answer{Rows: [][]rdf.Term{{}, {}}})
		roundTrip(t, format, &results.Answer{Vars: []string{"a"}, Rows: [][]rdf.Term{{{}}, {rdf.String("\"\r\n,")}, {{}}}})
	}
}

func TestW3CResultFiles(t *testing.T) {
	count := 0
	err := filepath.WalkDir(suite.Dir(t, "suites", "w3c", "sparql"), func(path string, _ fs.DirEntry, err error) error {
		format, ok := results.FormatOfName(strings.TrimPrefix(filepath.Ext(path), "."))
		if err != nil || !ok || format == results.Text || strings.HasSuffix(path, ".json") || strings.HasSuffix(path, ".xml") {
			return err
		}
		text, err := os.ReadFile(path)
		count++
		t.Run(filepath.Base(path), func(t *testing.T) {
			a := read(t, format, string(text))
			for _, other := range []results.Format{format, results.JSON, results.TSV} {
				roundTrip(t, other, a)
			}
		})
		return err
	})
	if err != nil || count < 400 {
		t.Errorf("read %d files: %v", count, err)
	}
}

func TestCSVAndTable(t *testing.T) {
	want := "a,b\r\nhttp://e/a b>,\"<&\"\"\\\t\r\n,😀\"\r\n_:b0,\r\n05,1\r\n,\r\nx,\"<<( _:b0 a:p \"\"\"\" )>>\"\r\n"
	if got := written(t, results.CSV, sample); got != want {
		t.Errorf("got %q", got)
	}
	got := written(t, results.Text, &results.Answer{Vars: []string{"name", "n"}, Rows: [][]rdf.Term{
		{rdf.String("東京"), rdf.Literal("5", rdf.XSDInteger)}, {rdf.IRI("http://e/x"), rdf.String("\x1b\u009b")},
	}})
	if want := "name   | n\n-------+---------------\n\"東京\" | 5\ne:x    | \"\\u001B\\u009B\"\n"; got != want {
		t.Errorf("got\n%s", got)
	}
	if _, err := write(results.XML, &results.Answer{Vars: []string{"a"}, Rows: [][]rdf.Term{{rdf.String("\x01")}}}); err == nil {
		t.Error("XML took a character that it cannot hold")
	}
}

func TestTableHoldsBackOnlyItsFirstRows(t *testing.T) {
	var out strings.Builder
	w := results.NewWriter(&out, results.Text, []string{"a"}, nil)
	for range 1500 {
		_ = w.Row([]rdf.Term{rdf.String("x")})
	}
	if err := w.Flush(); err != nil || strings.Count(out.String(), "\n") != 1502 {
		t.Errorf("%d lines: %v", strings.Count(out.String(), "\n"), err)
	}
}

// No beginning of a document passes for the whole, and neither does one with error text after it.
func TestPitfall21CutOrSpoiled(t *testing.T) {
	for _, format := range standard[:2] {
		whole := strings.TrimSpace(written(t, format, sample))
		for end := range len(whole) + 1 {
			for _, text := range []string{whole[:min(end, len(whole)-1)], whole[:end] + "\njava.lang.TimeoutException\n"} {
				if _, err := results.ReadAll(strings.NewReader(text), format); err == nil {
					t.Fatalf("%s accepts %q", format, text)
				}
			}
		}
	}
}

func TestFaultyDocuments(t *testing.T) {
	const rows = `{"results":{"bindings":[{"a":`
	for _, c := range []struct {
		format     results.Format
		text, want string
	}{
		{results.JSON, `{"head":{"vars":[]}}`, "neither"},
		{results.JSON, `{"results":{"bindings":[]},"exception":"timeout"}`, "timeout"},
		{results.JSON, rows + `{"type":"uri"}}]}}`, "lacks"},
		{results.JSON, rows + strings.Repeat(`{"type":"triple","value":{"object":`, 1001) + "{}" + strings.Repeat("}}", 1001) + "}]}}", "limit of 1000"},
		{results.XML, `<sparql><results><result><binding name="a">` + strings.Repeat("<triple><object>", 1001), "limit of 1000"},
		{results.XML, `<html></html>`, "<html>"},
		{results.CSV, "a,b\n1\n", "1 cells for 2"},
		{results.CSV, "a\n\"x\n", "cut short"},
		{results.TSV, "?a\n12", "cut short"},
		{results.TSV, "?a\nQuery timed out\n", "not a term"},
	} {
		if _, err := results.ReadAll(strings.NewReader(c.text), c.format); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.60s: got %v, want %q", c.text, err, c.want)
		}
	}
}

// The old term type typed-literal is read, here after a byte order mark and before the head, and is not written.
func TestPitfall26TypedLiteral(t *testing.T) {
	text := "\uFEFF" + `{"results":{"bindings":[{"b":{"value":"5","type":"typed-literal","datatype":"a:t"}}]},"head":{"vars":["a","b"]}}`
	want := &results.Answer{Vars: []string{"a", "b"}, Rows: [][]rdf.Term{{{}, rdf.Literal("5", "a:t")}}}
	if got := read(t, results.JSON, text); !reflect.DeepEqual(got, want) || strings.Contains(written(t, results.JSON, got), "typed-") {
		t.Errorf("got %v", got)
	}
}

// Virtuoso answers ASK with a table, which has no row for false.
func TestPitfall27AskAsATable(t *testing.T) {
	for rows, want := range map[string]bool{`{"__ASK_RETVAL":{"type":"literal","value":"1"}}`: true, "": false} {
		a := read(t, results.JSON, `{"head":{"vars":["__ASK_RETVAL"]},"results":{"bindings":[`+rows+`]}}`)
		if !a.IsBoolean || a.Boolean != want {
			t.Errorf("got %v, want %v", a, want)
		}
	}
}

func TestReadPicksColumnsAndReturnsTheCallersError(t *testing.T) {
	stop := errors.New("stop")
	for _, format := range standard {
		err := results.Read(strings.NewReader(written(t, format, sample)), format, []string{"other", "b"}, func(row []rdf.Term) error {
			if !slices.Equal(row, []rdf.Term{{}, sample.Rows[0][1]}) {
				t.Errorf("%s: got %v", format, row)
			}
			return stop
		})
		if !errors.Is(stop, err) {
			t.Errorf("%s: got %v", format, err)
		}
	}
}

func fuzz(f *testing.F, format results.Format) {
	f.Add(written(f, format, sample))
	f.Add(written(f, format, &results.Answer{IsBoolean: true}))
	f.Fuzz(func(t *testing.T, text string) {
		a, err := results.ReadAll(strings.NewReader(text), format)
		if err != nil {
			return
		}
		if b := read(t, results.JSON, written(t, results.JSON, a)); len(b.Rows) != len(a.Rows) {
			t.Fatalf("wrote %v, read %v", a, b)
		}
	})
}

func FuzzJSON(f *testing.F) { fuzz(f, results.JSON) }
func FuzzXML(f *testing.F)  { fuzz(f, results.XML) }
func FuzzCSV(f *testing.F)  { fuzz(f, results.CSV) }
func FuzzTSV(f *testing.F)  { fuzz(f, results.TSV) }

// BenchmarkMillionRows sets reading JSON beside merely tokenising it, with the same options.
func BenchmarkMillionRows(b *testing.B) {
	a := &results.Answer{Vars: []string{"s", "name", "n"}}
	for i := range 1_000_000 {
		n := fmt.Sprint(i)
		a.Rows = append(a.Rows, []rdf.Term{rdf.IRI("http://example.org/city/" + n), rdf.String("City " + n), rdf.Literal(n, rdf.XSDInteger)})
	}
	for _, format := range standard {
		b.Run("write/"+format.String(), func(b *testing.B) {
			for b.Loop() {
				w := results.NewWriter(io.Discard, format, a.Vars, nil)
				for _, row := range a.Rows {
					_ = w.Row(row)
				}
			}
		})
	}
	text := []byte(written(b, results.JSON, a))
	a.Rows = nil
	b.Run("tokenise", func(b *testing.B) {
		for b.Loop() {
			tokens := jsontext.NewDecoder(bytes.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
			for err := error(nil); err == nil; {
				_, err = tokens.ReadToken()
			}
		}
	})
	b.Run("read", func(b *testing.B) {
		for b.Loop() {
			if err := results.Read(bytes.NewReader(text), results.JSON, a.Vars, func([]rdf.Term) error { return nil }); err != nil {
				b.Fatal(err)
			}
		}
	})
}
