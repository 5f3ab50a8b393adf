package syntax_test

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/fedquery/fedquery/internal/testkit/suite"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/syntax"
)

// anyQuad draws statements that the format can express, from few enough parts that neighbours often share some.
func anyQuad(format syntax.Format) *rapid.Generator[rdf.Quad] {
	names := rapid.SampledFrom([]string{"a:p", "a:p.q", "a:1é", "a:b/c?d&e#f", "http://example.org/a%20b", "a:名", rdf.RDFType})
	pieces := []string{"x", " ", "\n", "\r", "\t", `"`, "'", `\`, "<", "&", "]]>", "é", "\U0001F600", "\u2028", "\uFFFD"}
	if format != syntax.RDFXML {
		pieces = append(pieces, "\x00", "\x7f", "\uFFFF")
	}
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 4), func(s []string) string { return strings.Join(s, "") })
	node := rapid.OneOf(rapid.Map(names, rdf.IRI), rapid.Map(text, rdf.Blank),
		rapid.SampledFrom([]rdf.Term{rdf.IRI("a:"), rdf.IRI("a:x."), rdf.Blank("anon1"), rdf.Blank("1")}))
	datatypes := rapid.SampledFrom([]string{rdf.XSDString, rdf.XSDInteger, rdf.XSDDecimal, rdf.XSDDouble, rdf.XSDBoolean, "a:t"})
	var draw func(t *rapid.T) rdf.Quad
	draw = func(t *rapid.T) rdf.Quad {
		quad := triple(node.Draw(t, "subject"), rdf.IRI(names.Draw(t, "predicate")), node.Draw(t, "object"))
		switch kind := rapid.IntRange(0, 3).Draw(t, "kind"); {
		case kind == 1:
			lexical := rapid.OneOf(text, rapid.SampledFrom([]string{"05", "-1.", ".5", "1.e3", "true", "1"}))
			quad.Object = rdf.Literal(lexical.Draw(t, "lexical"), datatypes.Draw(t, "datatype"))
		case kind == 2:
			quad.Object = rdf.DirLangString(text.Draw(t, "text"), "en-GB", rapid.SampledFrom([]string{"", "rtl"}).Draw(t, "direction"))
		case kind == 3 && format != syntax.JSONLD:
			quad.Object = rdf.TripleTerm(draw(t).Triple)
		}
		if format.HasGraphs() {
			quad.Graph = rapid.SampledFrom([]rdf.Term{{}, rdf.IRI("a:g"), rdf.Blank("1")}).Draw(t, "graph")
		}
		return quad
	}
	return rapid.Custom(draw)
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	prefixes := rapid.SampledFrom([]map[string]string{nil, {"": "a:", "e": "a:p", "rdf": "http://example.org/", "no good": "a:1"}})
	for _, format := range allFormats {
		t.Run(format.Name(), rapid.MakeCheck(func(t *rapid.T) {
			want := rapid.SliceOfN(anyQuad(format), 0, 20).Draw(t, "quads")
			document := write(t, format, prefixes.Draw(t, "prefixes"), want)
			if got := read(t, format, document); len(got) != len(want) || !suite.Isomorphic(got, want) {
				t.Fatalf("got %v from\n%s", got, document)
			}
		}))
	}
}

func TestTriGIsReadable(t *testing.T) {
	const want = `@prefix e: <a:> .

e:s a e:C ;
    e:p 1 ,
        "x"^^e:t .

e:t e:p <<( e:s e:p true )>> .

e:g {
    e:s e:p <b:o> ;
        e:q "y"@en .
}
`
	if got := write(t, syntax.TriG, map[string]string{"e": "a:"}, read(t, syntax.TriG, want)); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestWhatAFormatCannotExpressIsAnError(t *testing.T) {
	a := rdf.IRI("a:a")
	refused := func(format syntax.Format, quad rdf.Quad, want string) {
		t.Helper()
		if _, err := serialize(format, nil, []rdf.Quad{quad, triple(a, a, a)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s as %s: got %v, want %q", quad, format, err, want)
		}
	}
	for _, format := range allFormats {
		refused(format, triple(rdf.String("s"), a, a), "a subject must be")
		refused(format, triple(a, rdf.Blank("p"), a), "a predicate must be")
		refused(format, triple(a, a, rdf.Variable("o")), "not an RDF term")
		refused(format, triple(a, a, rdf.Term{}), "not an RDF term")
		refused(format, triple(a, a, rdf.IRI("o")), "not an absolute IRI")
		refused(format, triple(a, a, rdf.LangString("x", "en . <a:s>")), "not a language tag")
		refused(format, triple(a, a, rdf.String("\xff")), "not UTF-8")
		if !format.HasGraphs() {
			refused(format, rdf.Quad{Triple: triple(a, a, a).Triple, Graph: a}, "no named graphs")
		}
	}
	refused(syntax.JSONLD, triple(a, a, rdf.TripleTerm(triple(a, a, a).Triple)), "no triple terms")
	refused(syntax.RDFXML, triple(a, a, rdf.String("\x01")), "U+0001")
	refused(syntax.RDFXML, triple(a, rdf.IRI("a:b/1"), a), "cannot be an element's name")
	refused(syntax.RDFXML, triple(a, rdf.IRI(rdf.RDFNamespace+"li"), a), "cannot be an element's name")
}

func TestOutputWithoutCloseDoesNotParse(t *testing.T) {
	a := rdf.IRI("a:a")
	for _, format := range []syntax.Format{syntax.RDFXML, syntax.JSONLD} {
		var text strings.Builder
		writer := syntax.NewWriter(&text, format, nil)
		if err := errors.Join(writer.Write(triple(a, a, a)), writer.Flush()); err != nil {
			t.Fatal(err)
		}
		if _, err := parse(format, text.String(), syntax.Options{}); err == nil || !strings.Contains(text.String(), "a:a") {
			t.Errorf("%s: %q parses, or lacks the statement", format, &text)
		}
	}
}

func benchmarkQuads() []rdf.Quad {
	var quads []rdf.Quad
	for i := range 25_000 {
		subject := rdf.IRI(fmt.Sprint("http://example.org/city", i))
		quads = append(quads,
			triple(subject, rdf.IRI(rdf.RDFType), rdf.IRI("http://example.org/City")),
			triple(subject, rdf.IRI("http://example.org/name"), rdf.LangString(fmt.Sprint("City number ", i), "en")),
			triple(subject, rdf.IRI("http://example.org/population"), rdf.Literal(fmt.Sprint(i*37), rdf.XSDInteger)),
			triple(subject, rdf.IRI("http://example.org/near"), rdf.IRI(fmt.Sprint("http://example.org/city", i/2))))
	}
	return quads
}

func BenchmarkFormats(b *testing.B) {
	quads, prefixes := benchmarkQuads(), map[string]string{"ex": "http://example.org/"}
	for _, format := range []syntax.Format{syntax.Turtle, syntax.NTriples, syntax.RDFXML, syntax.JSONLD} {
		measure := func(name string, run func() error) {
			b.Run(name+"/"+format.Name(), func(b *testing.B) {
				for b.Loop() {
					if err := run(); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.N*len(quads))/b.Elapsed().Seconds(), "triples/s")
			})
		}
		document := write(b, format, prefixes, quads)
		measure("read", func() error {
			return syntax.Read(strings.NewReader(document), format, syntax.Options{}, func(rdf.Quad) error { return nil })
		})
		measure("write", func() error {
			writer := syntax.NewWriter(io.Discard, format, prefixes)
			for _, quad := range quads {
				_ = writer.Write(quad) // Close reports the first error.
			}
			return writer.Close()
		})
	}
}
