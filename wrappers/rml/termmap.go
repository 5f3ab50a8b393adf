package rml

import (
	"fmt"
	"strconv"
	"sync"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/rml/sources"
)

type termType uint8

const (
	iriType termType = iota
	uriType
	unsafeType
	blankType
	literalType
	// keyType is the type of the two sides of a join condition, which are compared as strings.
	keyType
)

// termMap makes terms from a constant, from a reference, from a template, from a call, or else is a fresh blank node
// for each row.
type termMap struct {
	constant rdf.Term
	// references index the logical source's. A template has texts around them.
	references []int
	texts      []string
	// call, unless nil, computes the values. Its inputs then have the references, which [termMap.reads] finds.
	call *call

	termType           termType
	language, datatype *termMap
	notation           notation
	// alwaysValid is set for a template that gives an absolute IRI whatever is filled in.
	alwaysValid bool

	// id tells the fresh blank nodes of different term maps apart.
	id       int
	written  string
	position diag.Position
}

// generator makes terms from the rows of one run.
type generator struct {
	*faults
	part string
	base string
	row  *sources.Row
	// nulls are the values that mean none in the row's source.
	nulls []string
	// columns are those of the file that is being read.
	columns map[columnKey]*column
	// sharedColumns, unless nil, has the same for all generators that read parts of the file.
	sharedColumns *sync.Map
	// buffer, datatypes and languages are reused between calls.
	buffer               []byte
	datatypes, languages []rdf.Term
}

// terms appends the terms that a term map gives for the current row.
func (g *generator) terms(terms []rdf.Term, m *termMap) []rdf.Term {
	switch {
	case !m.constant.IsZero():
		return append(terms, m.constant)
	case m.texts != nil:
		g.buffer = g.buffer[:0]
		return g.fill(terms, m, 0)
	case m.call != nil:
		return g.compute(terms, m)
	case m.references == nil:
		// The control character keeps the label apart from those that are made of data.
		return append(terms, rdf.Blank("\x1f"+strconv.Itoa(m.id)+"_"+strconv.Itoa(g.row.Number)+"_"+g.part))
	}
	for _, value := range g.row.Values[m.references[0]] {
		if m.datatype == nil {
			g.doubtNull(m, value)
		}
		terms = g.appendTerms(terms, m, value)
	}
	return terms
}

// fill completes the template from its text number at, once for each combination of values.
func (g *generator) fill(terms []rdf.Term, m *termMap, at int) []rdf.Term {
	g.buffer = append(g.buffer, m.texts[at]...)
	if at == len(m.references) {
		return g.appendTerms(terms, m, sources.Value{Text: string(g.buffer)})
	}
	filled := len(g.buffer)
	for _, value := range g.row.Values[m.references[at]] {
		if m.datatype == nil {
			g.doubtNull(m, value)
		}
		switch {
		case isComposite(value):
			g.rejectComposite(m, value)
			continue
		case value.Kind == sources.EmptyCell && m.termType != literalType:
			continue
		case m.termType == iriType, m.termType == uriType:
			g.buffer = appendSafe(g.buffer[:filled], value.Text, m.termType == uriType)
		default:
			g.buffer = append(g.buffer[:filled], value.Text...)
		}
		terms = g.fill(terms, m, at+1)
	}
	return terms
}

func (g *generator) appendTerms(terms []rdf.Term, m *termMap, value sources.Value) []rdf.Term {
	switch {
	case m.datatype != nil:
		return g.appendTyped(terms, m, value)
	case isComposite(value):
		g.rejectComposite(m, value)
		return terms
	case m.language != nil:
		return g.appendTagged(terms, m, value)
	case m.termType == literalType:
		return append(terms, rdf.Literal(value.Text, value.Kind.Datatype()))
	case value.Kind == sources.EmptyCell:
		return terms
	case m.termType == keyType:
		return append(terms, rdf.String(value.Text))
	case m.termType == blankType:
		return append(terms, rdf.Blank(value.Text))
	case m.alwaysValid:
		return append(terms, rdf.IRI(value.Text))
	case value.Text == "":
		g.reject(m, g.row, "an empty string is not an IRI", `to skip such values in silence, add rml:null "" to the source`)
		return terms
	case m.termType != unsafeType && !fitsIRI(value.Text, m.termType == uriType):
		g.reject(m, g.row, fmt.Sprintf("%.80q is not a valid IRI", value.Text), "values in an rml:template are percent-encoded")
		return terms
	case !hasScheme(value.Text):
		return append(terms, rdf.IRI(g.base+value.Text))
	}
	return append(terms, rdf.IRI(value.Text))
}

func (g *generator) appendTagged(terms []rdf.Term, m *termMap, value sources.Value) []rdf.Term {
	g.languages = g.secondary(g.languages[:0], m.language)
	for _, language := range g.languages {
		if !isLanguageTag(language.Value()) {
			g.reject(m.language, g.row, fmt.Sprintf("%.80q is not a language tag", language.Value()), "tags look like en or pt-BR")
			continue
		}
		terms = append(terms, rdf.LangString(value.Text, language.Value()))
	}
	if len(g.languages) == 0 {
		return append(terms, rdf.String(value.Text))
	}
	return terms
}

func (g *generator) appendTyped(terms []rdf.Term, m *termMap, value sources.Value) []rdf.Term {
	g.datatypes = g.secondary(g.datatypes[:0], m.datatype)
	if len(g.datatypes) == 0 {
		untyped := *m
		untyped.datatype = nil
		return g.appendTerms(terms, &untyped, value)
	}
	for _, term := range g.datatypes {
		datatype := term.Value()
		if value.Kind == sources.EmptyCell && datatype != rdf.XSDString {
			continue
		}
		if isComposite(value) && !holdsComposite(datatype, value.Kind) {
			g.rejectComposite(m, value)
			continue
		}
		if lexical, ok := g.typed(m, value, datatype); ok {
			terms = append(terms, rdf.Literal(lexical, datatype))
		}
	}
	return terms
}

// secondary evaluates a language map, a datatype map or an input, leaving alone the template that is being filled.
func (g *generator) secondary(terms []rdf.Term, m *termMap) []rdf.Term {
	if m.texts == nil {
		return g.terms(terms, m)
	}
	held := g.buffer
	g.buffer = held[len(held):]
	terms = g.terms(terms, m)
	g.buffer = held
	return terms
}

func (g *generator) rejectComposite(m *termMap, value sources.Value) {
	if value.Kind == sources.List {
		g.reject(m, g.row, "the value is an array", "add [*] to the reference for its elements, or declare rml:datatype cdt:List")
	} else {
		g.reject(m, g.row, "the value is an object", "refer to one of its keys, or declare rml:datatype cdt:Map")
	}
}
