package rdf_test

import (
	"testing"

	"github.com/fedquery/fedquery/rdf"
)

func TestTermText(t *testing.T) {
	nested := rdf.TripleTerm(rdf.Triple{Subject: rdf.Blank("s"), Predicate: rdf.IRI("p:"), Object: rdf.LangString("x", "en")})
	for want, term := range map[string]rdf.Term{
		`<a:b\u0020c\u003E>`:      rdf.IRI("a:b c>"),
		`_:node_-3A_-2F1`:         rdf.Blank("node:/1"),
		`"a\"\n\u0001é"`:          rdf.String("a\"\n\x01é"),
		`"x"@en-gb--rtl`:          rdf.DirLangString("x", "en-GB", "rtl"),
		`"05"^^<a:type>`:          rdf.Literal("05", "a:type"),
		`<<( _:s <p:> "x"@en )>>`: nested,
		`?x`:                      rdf.Variable("x"),
		`UNDEF`:                   {},
	} {
		if got := term.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestEqualityIsTermEquality(t *testing.T) {
	if rdf.Literal("a", rdf.XSDString) != rdf.String("a") || rdf.LangString("a", "EN") != rdf.LangString("a", "en") {
		t.Error("two spellings of one term differ")
	}
	if rdf.Literal("05", rdf.XSDInteger) == rdf.Literal("5", rdf.XSDInteger) || rdf.IRI("a") == rdf.String("a") {
		t.Error("different terms are equal")
	}
}

func TestTripleTermKeepsItsParts(t *testing.T) {
	inner := rdf.Triple{Subject: rdf.Variable("s"), Predicate: rdf.IRI("p:"), Object: rdf.DirLangString("x", "ar", "rtl")}
	outer := rdf.Triple{Subject: rdf.Blank(""), Predicate: rdf.IRI("p:"), Object: rdf.TripleTerm(inner)}
	got := rdf.TripleTerm(outer).Triple()
	if got != outer || got.Object.Triple() != inner {
		t.Errorf("got %v, want %v", got, outer)
	}
}
