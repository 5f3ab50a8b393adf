package standin

import (
	"fmt"

	"github.com/fedquery/fedquery/rdf"
)

// Sample returns a small graph with cycles, loops, shared values, blank nodes and awkward text.
func Sample() (triples []rdf.Triple) {
	const people = 8
	iri := func(name string) rdf.Term { return rdf.IRI("http://example.org/sample/" + name) }
	person := func(i int) rdf.Term { return iri(fmt.Sprint("person", i%people)) }
	names := [people]string{"Ada", "ada", "Bo", "Bo", "", "Zoë 名", "\"q\" 'r' `s` {t} \\ & + %", "two\nlines"}
	for i, name := range names {
		add := func(predicate, object rdf.Term) {
			triples = append(triples, rdf.Triple{Subject: person(i), Predicate: predicate, Object: object})
		}
		add(rdf.IRI(rdf.RDFType), iri([]string{"Author", "Reader"}[i%2]))
		add(iri("name"), rdf.String(name))
		add(iri("knows"), person(i*i))
		if i%3 != 0 {
			add(iri("knows"), person(i*i+3))
			add(iri("age"), rdf.Literal(fmt.Sprint(8+i/2), rdf.XSDInteger))
			continue
		}
		home := rdf.Blank(fmt.Sprint("home", i))
		add(iri("name"), rdf.LangString(name, "en"))
		add(iri("retired"), rdf.Literal(fmt.Sprint(i > 0), rdf.XSDBoolean))
		add(iri("home"), home)
		triples = append(triples, rdf.Triple{Subject: home, Predicate: iri("area"), Object: rdf.Literal(fmt.Sprint(i, ".5"), rdf.XSDDecimal)})
	}
	return triples
}
