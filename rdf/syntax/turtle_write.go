package syntax

import (
	"fmt"
	"maps"
	"slices"

	"github.com/fedquery/fedquery/internal/lexical"
	"github.com/fedquery/fedquery/rdf"
)

// turtleEncoder writes Turtle and TriG.
type turtleEncoder struct{ prefixes map[string]string }

func (e turtleEncoder) begin(b []byte) []byte {
	for _, prefix := range slices.Sorted(maps.Keys(e.prefixes)) {
		b = fmt.Appendf(b, "@prefix %s: <%s> .\n", prefix, e.prefixes[prefix])
	}
	return b
}

func (e turtleEncoder) statement(b []byte, last, quad rdf.Quad) ([]byte, error) {
	indent := ""
	if !quad.Graph.IsZero() {
		indent = "    "
	}
	switch {
	case quad.Graph != last.Graph || last.Subject.IsZero():
		b = e.end(b, last)
		if !last.Subject.IsZero() || len(e.prefixes) > 0 {
			b = append(b, '\n')
		}
		if !quad.Graph.IsZero() {
			b = append(e.term(b, quad.Graph), " {\n"...)
		}
		return e.triple(append(b, indent...), quad.Triple), nil
	case quad.Subject != last.Subject:
		return e.triple(append(append(b, " .\n\n"...), indent...), quad.Triple), nil
	case quad.Predicate != last.Predicate:
		return e.property(append(append(b, " ;\n    "...), indent...), quad.Triple), nil
	default:
		return e.term(append(append(b, " ,\n        "...), indent...), quad.Object), nil
	}
}

func (turtleEncoder) end(b []byte, last rdf.Quad) []byte {
	if !last.Subject.IsZero() {
		b = append(b, " .\n"...)
	}
	if !last.Graph.IsZero() {
		b = append(b, "}\n"...)
	}
	return b
}

func (e turtleEncoder) triple(b []byte, triple rdf.Triple) []byte {
	return e.property(append(e.term(b, triple.Subject), ' '), triple)
}

func (e turtleEncoder) property(b []byte, triple rdf.Triple) []byte {
	if triple.Predicate == rdf.IRI(rdf.RDFType) {
		b = append(b, 'a')
	} else {
		b = e.term(b, triple.Predicate)
	}
	return e.term(append(b, ' '), triple.Object)
}

func (e turtleEncoder) term(b []byte, term rdf.Term) []byte {
	switch {
	case term.IsIRI():
		if name, ok := lexical.Abbreviate(term.Value(), e.prefixes); ok {
			return append(b, name...)
		}
	case term.IsTriple():
		return append(e.triple(append(b, "<<( "...), term.Triple()), " )>>"...)
	case !term.IsLiteral():
	case lexical.IsBare(term.Value(), term.Datatype()):
		return append(b, term.Value()...)
	case term.Language() == "" && term.Datatype() != rdf.XSDString:
		return e.term(append(rdf.String(term.Value()).Append(b), "^^"...), rdf.IRI(term.Datatype()))
	}
	return term.Append(b)
}
