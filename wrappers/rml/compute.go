package rml

import (
	"errors"
	"fmt"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/rml/fno"
	"github.com/fedquery/fedquery/wrappers/rml/sources"
)

// maxComputed bounds the bytes of a function's result, since nested calls could double them without end.
const maxComputed = 16 << 20

// call computes a term map's values. It stands for a function, a SPARQL expression or a condition.
type call struct {
	function fno.Function
	// inputs holds the term maps of each parameter, whose terms together are its argument.
	inputs [][]*termMap
	// keepsTerms says that the results are the map's terms as they are.
	keepsTerms bool
	// wantsLiterals says that another result is a fault, and does not become its text.
	wantsLiterals bool
}

// compute appends the terms of a term map that has a call.
func (g *generator) compute(terms []rdf.Term, m *termMap) []rdf.Term {
	results, err := m.call.function.Apply(func(parameter int) (argument []rdf.Term) {
		for _, input := range m.call.inputs[parameter] {
			argument = g.secondary(argument, input)
		}
		return argument
	})
	if _, isUsage := errors.AsType[*fno.UsageError](err); isUsage {
		g.fail(m, g.row, err.Error(), "correct the mapping")
	} else if err != nil {
		g.reject(m, g.row, err.Error(),
			"correct the value or its datatype, or leave it out with rml:null or a condition")
	}
	for _, result := range results {
		switch {
		case len(result.Value()) > maxComputed:
			g.fail(m, g.row, fmt.Sprintf("the result is longer than %d MiB", maxComputed>>20), "correct the mapping")
		case result.IsTriple():
			g.fail(m, g.row, "the result is a triple term", "a mapping gives IRIs, blank nodes and literals")
		case m.call.keepsTerms,
			result.IsLiteral() && m.termType == literalType && m.language == nil && m.datatype == nil:
			terms = append(terms, result)
		case m.call.wantsLiterals && !result.IsLiteral():
			g.fail(m, g.row, fmt.Sprintf("the result %.80s is no literal", result), "add rml:termType rml:IRI")
		default:
			terms = g.appendTerms(terms, m, computedValue(result))
		}
	}
	return terms
}

func computedValue(result rdf.Term) sources.Value {
	switch {
	case result.Value() == "":
		return sources.Value{Kind: sources.EmptyCell}
	case kindOf(result.Datatype()).isNumber():
		// Its point is a decimal point, however the source spells numbers.
		return sources.Value{Text: result.Value(), Kind: sources.Double}
	}
	return sources.Value{Text: result.Value()}
}

// reads gives visit the index of each reference that a term map reads, perhaps more than once.
func (m *termMap) reads(visit func(reference int)) {
	if m == nil {
		return
	}
	for _, reference := range m.references {
		visit(reference)
	}
	m.language.reads(visit)
	m.datatype.reads(visit)
	if m.call != nil {
		for _, inputs := range m.call.inputs {
			for _, input := range inputs {
				input.reads(visit)
			}
		}
	}
}

// isComputed reports whether a call has a part in a term map's terms.
func (m *termMap) isComputed() bool {
	return m != nil && (m.call != nil || m.language.isComputed() || m.datatype.isComputed())
}
