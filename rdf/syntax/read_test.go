package syntax_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/syntax"
)

func TestFaultsNameThePlaceAndTheCause(t *testing.T) {
	for _, c := range []struct {
		format         syntax.Format
		document, want string
	}{
		{syntax.Turtle, "<a:s> <a:p> 1 .\r\n<a:é> ex:p 2 .\r\n", "f:2:7: the prefix ex: is not declared; add a line " +
			"PREFIX ex: <...> before it is used\n    <a:é> ex:p 2 .\n          ^"},
		{syntax.Turtle, "#\r#\r<a:s> <a:p> 1\r<a:s> <a:p> 2 .", `f:4:1: expected "." to end the statement`},
		{syntax.Turtle, "<a:s> <a:p> '''x\n\n", "f:1:13: this string has no closing quote"},
		{syntax.Turtle, "<a:s> <a:p> 'caf\xe9' .", "f:1:17: the text is not UTF-8"},
		{syntax.Turtle, `<a:s> <a:p> "C:\data" .`, `f:1:16: this is not a valid escape`},
		{syntax.Turtle, "<a:s t> <a:p> 1 .", "f:1:5: an IRI cannot hold ' '; write it as %20"},
		{syntax.Turtle, "<s> <a:p> 1 .", "f:1:1: the IRI <s> is relative"},
		{syntax.Turtle, "PREFIX : <a:> .", `f:1:15: PREFIX takes no "."`},
		{syntax.Turtle, "<a:g> { }", "if this is TriG"},
		{syntax.NTriples, "@prefix : <a:> .", "if this is Turtle"},
		{syntax.NTriples, "<a:s> <a:p> <a:o> <a:g> .", "if this is N-Quads"},
		{syntax.NQuads, "<a:s> <a:p>\n<a:o> .", "found the end of the line"},
		{syntax.RDFXML, rdfXML("<e:C>\n  <f:p/></e:C>"), "f:3:3: the prefix f is not declared"},
		{syntax.RDFXML, rdfXML("<e:C></e:D>"), "f:2:6: expected </e:C>, found </e:D>"},
		{syntax.RDFXML, rdfXML("<e:C><e:p>A & B</e:p></e:C>"), "write & as &amp;"},
		{syntax.RDFXML, "<html/>", "not RDF/XML"},
		{syntax.RDFXML, "", "empty"},
		{syntax.RDFXML, `<?xml version="1.0" encoding="runes"?><a/>`, "runes"},
		{syntax.JSONLD, "{\"a:p\": 1,\n \"a:p\": 2}", "f:2:2: this is not valid JSON: duplicate"},
		{syntax.JSONLD, `{"a:p": 1} {"a:p": 2}`, "f:1:12: more text follows"},
		{syntax.JSONLD, `"a:elsewhere"`, "starts with"},
		{syntax.JSONLD, `{"name": "x"}`, "not JSON-LD"},
		{syntax.JSONLD, `{"@id": 5}`, "not valid JSON-LD"},
		{syntax.JSONLD, `{"@id": "a:s t", "a:p": 1}`, "cannot hold ' '"},
	} {
		_, err := parse(c.format, c.document, syntax.Options{File: "f"})
		wantFault(t, err, c.want)
	}
}

func TestPlacesHoldFarIntoADocument(t *testing.T) {
	const statement = "<a:é> <a:p> 1 . "
	document := strings.Repeat(statement+"\r\n", 20_000) + strings.Repeat(statement, 20_000) + "oops"
	_, err := parse(syntax.Turtle, document, syntax.Options{})
	wantFault(t, err, "20001:320001: expected a subject")
	wantFault(t, err, statement+"oops\n"+strings.Repeat(" ", 84)+"^")

	_, err = parse(syntax.RDFXML, rdfXML(strings.Repeat("<e:é/>\n", 30_000)+" <f:C/>"), syntax.Options{})
	wantFault(t, err, "30002:2: the prefix f")
}

func TestNestingIsLimited(t *testing.T) {
	for _, c := range []struct {
		format                         syntax.Format
		start, open, inner, close, end string
	}{
		{syntax.Turtle, "<a:s> <a:p> ", "(", "", ")", "."},
		{syntax.Turtle, "<a:s> <a:p> ", "[<a:p> ", "1", "]", "."},
		{syntax.Turtle, "<a:s> <a:p> ", "<< <a:s> <a:p> ", "1", ">>", "."},
		{syntax.Turtle, "<a:s> <a:p> 1", "{| <a:p> 1", "", "|}", "."},
		{syntax.NTriples, "<a:s> <a:p> ", "<<( <a:s> <a:p> ", "<a:o>", ")>>", "."},
		{syntax.RDFXML, "", `<p xmlns="a:">`, "", "</p>", ""},
		{syntax.JSONLD, "", `{"a:p":`, "1", "}", ""},
	} {
		nest := func(depth int) string {
			return c.start + strings.Repeat(c.open, depth) + c.inner + strings.Repeat(c.close, depth) + c.end
		}
		read(t, c.format, nest(diag.MaxNesting))
		for _, depth := range []int{diag.MaxNesting + 1, 100_000} {
			_, err := parse(c.format, nest(depth), syntax.Options{})
			wantFault(t, err, "limit of 1000")
		}
	}
}

const sample = `:s :p "é\n"@en , -1.5e3 , :o ; a :C . _:b :q "x"^^:t .`

func sampleIn(t *testing.T, format syntax.Format) string {
	return write(t, format, map[string]string{"e": "a:"}, read(t, syntax.Turtle, "PREFIX : <a:> "+sample))
}

func TestOutsideErrorsComeBackUnchanged(t *testing.T) {
	broken := fmt.Errorf("connection lost: %w", io.EOF)
	for _, format := range allFormats {
		document := sampleIn(t, format)
		whole := read(t, format, document)
		for cut := range len(document) + 1 {
			var quads []rdf.Quad
			input := io.MultiReader(strings.NewReader(document[:cut]), iotest.ErrReader(broken))
			if err := syntax.Read(input, format, syntax.Options{}, collect(&quads)); !errors.Is(err, broken) {
				t.Fatalf("%s cut after %q: got %v", format, document[:cut], err)
			}
			if !slices.Equal(quads, whole[:len(quads)]) {
				t.Fatalf("%s cut after %q gave a statement that is not in it: %v", format, document[:cut], quads)
			}
		}
		calls := 0
		err := syntax.Read(strings.NewReader(document), format, syntax.Options{}, func(rdf.Quad) error {
			calls++
			return broken
		})
		if !errors.Is(err, broken) || calls != 1 {
			t.Errorf("%s: got %v after %d calls", format, err, calls)
		}
	}
}

func TestFilesAsWindowsSavesThem(t *testing.T) {
	for _, format := range allFormats {
		document := strings.ReplaceAll(sampleIn(t, format), "\n", "\r\n")
		wantQuads(t, read(t, format, "\uFEFF"+document), sample)
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.Replace(document, "UTF-8", "UTF-16", 1))
		if err != nil {
			t.Fatal(err)
		}
		wantQuads(t, read(t, format, wide), sample)
	}
}

func TestBlankNodesStayApart(t *testing.T) {
	quads, err := parse(syntax.Turtle, `[] <a:p> _:anon1, _:anon_anon1, _:x .`, syntax.Options{BlankPrefix: "d_"})
	if err != nil {
		t.Fatal(err)
	}
	wantQuads(t, quads, `_:a :p _:b, _:c, _:d .`)
	if !strings.HasPrefix(quads[0].Subject.Value(), "d_") || quads[2].Object != rdf.Blank("d_x") {
		t.Errorf("got %v, want labels that start with d_", quads)
	}
}

func TestPrefixesAndPositionsAreReported(t *testing.T) {
	for format, c := range map[syntax.Format]struct{ document, want string }{
		syntax.Turtle: {"PREFIX e: <a:>\ne:s e:p\n  [ e:q 1 ] , 2 .", "[f:3:9 f:3:3 f:3:15]"},
		syntax.RDFXML: {"<e:C xmlns:e='a:'>\n  <e:p>\n1</e:p></e:C>", "[f:1:1 f:2:3]"},
		syntax.JSONLD: {`{"@context": {"e": "a:", "p": "a:p"}, "p": 1}`, "[f]"},
	} {
		prefixes := map[string]string{}
		var positions []diag.Position
		_, err := parse(format, c.document, syntax.Options{
			File:       "f",
			OnPrefix:   func(prefix, namespace string) { prefixes[prefix] = namespace },
			OnPosition: func(_ rdf.Quad, position diag.Position) { positions = append(positions, position) },
		})
		if err != nil || fmt.Sprint(positions) != c.want || !maps.Equal(prefixes, map[string]string{"e": "a:"}) {
			t.Errorf("%s: got %v, %v and the error %v", format, positions, prefixes, err)
		}
	}
}

// A member's reply has IRIs with a space and with ">". They are kept, and written so that they cannot end early.
func TestPitfall16OddIRIsAreKept(t *testing.T) {
	want := []rdf.Quad{triple(rdf.IRI("a:s t"), rdf.IRI("a:p"), rdf.IRI("a:o>"))}
	documents := map[string]syntax.Format{`<a:s t> <a:p> <a:o\u003E> .`: syntax.NTriples}
	for _, format := range allFormats {
		documents[write(t, format, nil, want)] = format
	}
	for document, format := range documents {
		if got, err := parse(format, document, syntax.Options{Lenient: true}); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v and the error %v", format, got, err)
		}
	}
}

func TestReadFile(t *testing.T) {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	fmt.Fprint(packer, "<#s> <a:p> 1 .")
	packer.Close()
	folder := t.TempDir()
	readFile := func(name string, content []byte) (quads []rdf.Quad, err error) {
		if err := os.WriteFile(filepath.Join(folder, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
		err = syntax.ReadFile(filepath.Join(folder, name), syntax.Options{}, collect(&quads))
		return quads, err
	}
	quads, err := readFile("My Data.TTL.GZ", packed.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	wantQuads(t, quads, "<"+syntax.FileURL(folder)+"/My%20Data.TTL.GZ#s> :p 1 .")
	_, err = readFile("cut.ttl.gz", packed.Bytes()[:packed.Len()-4])
	wantFault(t, err, "cut.ttl.gz: cannot read the file")
	_, err = readFile("data.txt", nil)
	wantFault(t, err, ".ttl (Turtle)")
	wantFault(t, syntax.ReadFile(filepath.Join(folder, "absent.ttl"), syntax.Options{}, nil), "absent.ttl: cannot read the file")
}

func TestFormatsAreFoundByNameAndMediaType(t *testing.T) {
	for _, format := range allFormats {
		byName, named := syntax.FormatOfName(strings.ToUpper(format.Name()))
		byType, typed := syntax.FormatOfMediaType(strings.ToUpper(format.MediaType()) + " ; charset=utf-8")
		if !named || !typed || byName != format || byType != format {
			t.Errorf("%s: got %s and %s", format, byName, byType)
		}
	}
	if format, ok := syntax.FormatOfMediaType("text/html"); ok {
		t.Errorf("text/html is taken for %s", format)
	}
}

func TestParseTerm(t *testing.T) {
	for text, want := range map[string]rdf.Term{
		`<a:b c>`:          rdf.IRI("a:b c"),
		`""`:               rdf.String(""),
		`"\uD83C\uDCA1"`:   rdf.String("\U0001F0A1"),
		` 'x'@EN--rtl `:    rdf.DirLangString("x", "en", "rtl"),
		`"05"^^<a:t>`:      rdf.Literal("05", "a:t"),
		`+05`:              rdf.Literal("+05", rdf.XSDInteger),
		`.5`:               rdf.Literal(".5", rdf.XSDDecimal),
		`false`:            rdf.Literal("false", rdf.XSDBoolean),
		`_:anon1`:          rdf.Blank("anon1"),
		`<<(_:s a <o:>)>>`: rdf.TripleTerm(triple(rdf.Blank("s"), rdf.IRI(rdf.RDFType), rdf.IRI("o:")).Triple),
	} {
		if got, err := syntax.ParseTerm(text); err != nil || got != want {
			t.Errorf("%s: got %v and the error %v", text, got, err)
		}
	}
	for _, text := range []string{``, `"`, `<`, `1 2`, `1.`, `word`, `ex:a`, `?x`, `"a" "b"`, `<a:b> <a:c>`, `(1)`, `[]`} {
		if got, err := syntax.ParseTerm(text); err == nil {
			t.Errorf("%s: got %v, want an error", text, got)
		}
	}
}
