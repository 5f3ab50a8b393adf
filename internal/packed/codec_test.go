package packed_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/internal/packed"
	"github.com/fedquery/fedquery/rdf"
)

func TestEveryKindOfTermComesBack(t *testing.T) {
	terms := []rdf.Term{
		{}, rdf.IRI("a"), rdf.Blank("a"), rdf.String("a"), rdf.String(""), rdf.Variable("a"), rdf.LangString("a", "en"),
		rdf.DirLangString("a", "en", "rtl"), rdf.String(strings.Repeat("x", 128)), rdf.IRI(strings.Repeat("x", 70_000)),
		rdf.TripleTerm(rdf.Triple{Subject: rdf.Blank("s"), Predicate: rdf.IRI("p"), Object: rdf.LangString("o", "de")}),
	}
	for i := range 600 {
		terms = append(terms, rdf.Literal("5", fmt.Sprint("x:type", i%300)))
	}
	var codec packed.Codec
	var data []byte
	for _, term := range terms {
		before := len(data)
		if data = codec.Append(data, term); len(data)-before > packed.Room(term) {
			t.Errorf("%v takes %d bytes", term, len(data)-before)
		}
	}
	var clones []rdf.Term
	for rest := data; len(rest) > 0; {
		var term rdf.Term
		term, rest = codec.View(rest)
		clones = append(clones, packed.Clone(term))
	}
	clear(data)
	for i, term := range terms {
		if clones[i] != term {
			t.Errorf("got %v, want %v", clones[i], term)
		}
	}
}
