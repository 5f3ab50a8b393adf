package syntax_test

import (
	"errors"
	"testing"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/testkit/suite"
	"github.com/fedquery/fedquery/rdf/syntax"
)

// checkAnyInput wants either a fault that can be printed, or statements that survive being written and read.
func checkAnyInput(t *testing.T, format syntax.Format, text string) {
	quads, err := parse(format, text, syntax.Options{Base: "http://example.org/a/b"})
	if err != nil {
		if fault, ok := errors.AsType[*diag.Error](err); !ok || fault.Error() == "" {
			t.Fatalf("got %#v, want a *diag.Error", err)
		}
		return
	}
	if again := read(t, syntax.TriG, write(t, syntax.TriG, nil, quads)); len(quads) < 100 && !suite.Isomorphic(quads, again) {
		t.Fatalf("wrote %v, read %v", quads, again)
	}
}

func FuzzTurtleFamily(f *testing.F) {
	for _, text := range []string{
		"<a:s> <a:p> \"x\\u00E9\"@en--ltr _:g .\r\n_:b <a:p> <<( _:b <a:p> \"1\"^^<a:t> )>> . # note",
		`@prefix : <x#> . BASE <../c> VERSION "1.2" :s a :C ; :p (1 -2.5 3e0 true [ :q '''a'b''' ]) , :a\.%20 .`,
		`PREFIX é: <a:> GRAPH é:g { << é:s é:p [] ~ é:r >> é:p é:o ~ {| é:q "" |} } { [] é:p () }`,
	} {
		for format := range uint8(4) {
			f.Add(format, text)
		}
	}
	f.Fuzz(func(t *testing.T, format uint8, text string) { checkAnyInput(t, allFormats[format%4], text) })
}

func FuzzRDFXML(f *testing.F) {
	f.Add(owlFile)
	f.Add(rdfXML(`<e:C rdf:ID="a" e:p="v" xml:lang="en" xml:base="c/"><rdf:li rdf:nodeID="n" rdf:annotation="r"/>
		<e:p rdf:parseType="Literal"><b e:x="1">t<!--c--></b></e:p><e:p rdf:parseType="Collection"><e:C/></e:p>
		<e:p rdf:parseType="Triple"><e:C rdf:about=""/></e:p><e:p rdf:ID="b" rdf:datatype="t"><![CDATA[1]]></e:p></e:C>`))
	f.Fuzz(func(t *testing.T, text string) { checkAnyInput(t, syntax.RDFXML, text) })
}

func FuzzJSONLD(f *testing.F) {
	f.Add(`{"@context": {"@vocab": "a:", "l": {"@container": "@list"}, "r": {"@reverse": "a:r"}, "j": {"@type": "@json"}},
		"@id": "s", "@type": "C", "l": [1, 2.5, [true]], "r": {"@id": "_:b"}, "j": {"a": null},
		"@graph": [{"p": {"@value": "x", "@language": "en", "@direction": "rtl"}}], "@included": [{"p": 1}]}`)
	f.Fuzz(func(t *testing.T, text string) { checkAnyInput(t, syntax.JSONLD, text) })
}

func FuzzParseTerm(f *testing.F) {
	for _, text := range []string{`<a:b c>`, `"x\n"@en--rtl`, `-1.5e3`, `<<( _:b <a:p> '1'^^<a:t> )>>`, `"\uD83C\uDCA1"`} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		term, err := syntax.ParseTerm(text)
		if err != nil {
			if _, ok := errors.AsType[*diag.Error](err); !ok || err.Error() == "" {
				t.Fatalf("got %#v, want a *diag.Error", err)
			}
			return
		}
		if term.IsZero() {
			t.Fatal("got neither a term nor an error")
		}
	})
}
