package standin

import (
	"fmt"

	"github.com/fedquery/fedquery/rdf"
)

// MixedValues returns a small graph on which a careless filter, sort or aggregate goes wrong: equal values that are
// different terms, NaN, sums past 64 bits, mixed types in one property, and subjects with several values or none.
func MixedValues() (triples []rdf.Triple) {
	iri := func(name string) rdf.Term { return rdf.IRI("http://example.org/mixed/" + name) }
	typed := func(datatype string, texts ...string) (terms []rdf.Term) {
		for _, text := range texts {
			terms = append(terms, rdf.Literal(text, rdf.XSDNamespace+datatype))
		}
		return terms
	}
	integers := typed("integer", "1", "2", "-7", "10", "9223372036854775807", "9223372036854775806")
	doubles := typed("double", "1.0E0", "2.5E0", "0.0E0", "-0.0E0", "NaN", "INF")
	texts := typed("string", "", "1", "a", "B", "a ", "\uFFFD", "😀")
	others := append(typed("boolean", "true"), rdf.LangString("a", "en"), iri("item0"))
	kinds := []rdf.Term{integers[0], doubles[0], texts[1], texts[2]}
	for i := range 14 {
		add := func(name string, object rdf.Term) {
			subject := iri(fmt.Sprint("item", i))
			triples = append(triples, rdf.Triple{Subject: subject, Predicate: iri(name), Object: object})
		}
		add("kind", kinds[i%len(kinds)])
		add("text", texts[i%len(texts)])
		if i%5 != 4 {
			add("integer", integers[i%len(integers)])
		}
		add("number", [][]rdf.Term{integers, doubles}[i%2][i/2%len(doubles)])
		if i%3 == 0 {
			add("any", others[i/3%len(others)])
			add("any", integers[i%len(integers)])
			add("any", texts[i%len(texts)])
		}
	}
	return triples
}
