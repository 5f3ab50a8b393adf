package syntax

import (
	"github.com/fedquery/fedquery/internal/lexical"
	"github.com/fedquery/fedquery/rdf"
)

// forms is a set of the ways to write a term.
type forms uint8

const (
	named         forms = 1 << iota // <iri> or prefix:name
	blank                           // _:label or []
	literal                         // "text", 5 or true
	tripleTerm                      // <<( s p o )>>
	reifiedTriple                   // << s p o >>
	propertyList                    // [ p o ]
	collection                      // ( o o )
	typeKeyword                     // a
)

// role is a place in the grammar: the forms that it takes, and what an error calls it.
type role struct {
	forms forms
	name  string
}

var (
	aSubject        = role{named | blank | reifiedTriple | propertyList | collection, "a subject (an IRI or a blank node)"}
	aPredicate      = role{named | typeKeyword, "a predicate (an IRI)"}
	anObject        = role{^typeKeyword, "an object (an IRI, a blank node or a literal)"}
	aPlainSubject   = role{named | blank, aSubject.name}
	aPlainObject    = role{named | blank | literal | tripleTerm, anObject.name}
	aReifiedSubject = role{aPlainSubject.forms | reifiedTriple, aSubject.name}
	aReifiedObject  = role{aPlainObject.forms | reifiedTriple, anObject.name}
	aGraphName      = role{named | blank, "a graph's name (an IRI or a blank node)"}
	aReifier        = role{named | blank, "a reifier (an IRI or a blank node)"}
	aDatatype       = role{named, "a datatype (an IRI)"}
	aTerm           = role{aPlainObject.forms, `an RDF term, such as <http://example.org/a>, "text" or 5`}
)

func (p *parser) term(r role) rdf.Term {
	term, _ := p.termAndForm(r)
	return term
}

func (p *parser) termAndForm(r role) (rdf.Term, forms) {
	takes := func(form forms) bool { return r.forms&form != 0 }
	switch c := p.next(); {
	case c == '<' && p.peek(1) != '<':
		return rdf.IRI(p.iriRef()), named
	case c == '"' && takes(literal):
		return p.literal(), literal
	case c == '_' && takes(blank) && p.peek(1) == ':':
		return p.blankLabel(), blank
	case c == '<' && takes(tripleTerm) && p.lookingAt("<<("):
		return p.tripleTerm(), tripleTerm
	case p.isLineBased(): // The remaining forms are Turtle's.
	case c == '<' && takes(reifiedTriple) && !p.lookingAt("<<("):
		return p.reifiedTriple(), reifiedTriple
	case c == '\'' && takes(literal):
		return p.literal(), literal
	case c == '[' && takes(blank) && !p.keepLabels:
		return p.brackets(takes(propertyList))
	case c == '(' && takes(collection):
		return p.collection(), collection
	case (lexical.IsDigit(rune(c)) || c == '+' || c == '-' || c == '.') && takes(literal):
		if number := p.number(); !number.IsZero() {
			return number, literal
		}
	default:
		n := p.wordLength()
		if p.peek(n) == ':' {
			return rdf.IRI(p.prefixedName(n)), named
		}
		switch word := string(p.ahead(n)); {
		case word == "a" && takes(typeKeyword):
			p.advance(n)
			return rdf.IRI(rdf.RDFType), typeKeyword
		case (word == "true" || word == "false") && takes(literal):
			p.advance(n)
			return rdf.Literal(word, rdf.XSDBoolean), literal
		}
	}
	p.expected(r.name)
	return rdf.Term{}, 0
}

func (p *parser) literal() rdf.Term {
	text := p.quoted()
	if p.next() == '@' {
		language, direction := p.languageTag()
		return rdf.DirLangString(text, language, direction)
	}
	if !p.accept("^^") {
		return rdf.String(text)
	}
	p.next()
	start := p.at
	datatype := p.term(aDatatype).Value()
	if needsLanguage(datatype) && !p.options.Lenient {
		p.failAt(start, `a literal of this datatype needs a language; write it as "text"@en`)
	}
	return rdf.Literal(text, datatype)
}

func needsLanguage(datatype string) bool {
	return datatype == rdf.RDFLangString || datatype == rdf.RDFDirLangString
}

func (p *parser) tripleTerm() rdf.Term {
	p.open("<<(")
	triple := rdf.Triple{Subject: p.term(aPlainSubject), Predicate: p.term(aPredicate), Object: p.term(aPlainObject)}
	p.close(")>>", "to close the triple term")
	return rdf.TripleTerm(triple)
}

func (p *parser) reifiedTriple() rdf.Term {
	position := p.here()
	p.open("<<")
	triple := rdf.Triple{Subject: p.term(aReifiedSubject), Predicate: p.term(aPredicate), Object: p.term(aReifiedObject)}
	var reifier rdf.Term
	if p.accept("~") {
		reifier = p.reifier()
	} else {
		reifier = p.blanks.fresh()
	}
	p.close(">>", "to close the reified triple")
	return p.reify(reifier, triple, position)
}

func (p *parser) brackets(mayHaveProperties bool) (rdf.Term, forms) {
	node, form := p.blanks.fresh(), blank
	p.open("[")
	if !mayHaveProperties {
		p.close("]", "(a blank node has no properties in this place)")
		return node, form
	}
	if p.next() != ']' {
		p.predicateObjectList(node)
		form = propertyList
	}
	p.close("]", `to close the blank node, or ";" or "," to go on with it`)
	return node, form
}

func (p *parser) collection() rdf.Term {
	p.open("(")
	head := rdf.IRI(rdf.RDFNil)
	var last rdf.Term
	for c := p.next(); c != ')' && c != '.' && c != endOfInput || c == '.' && lexical.IsDigit(rune(p.peek(1))); c = p.next() {
		cell, position := p.blanks.fresh(), p.here()
		if last.IsZero() {
			head = cell
		} else {
			p.state(last, rdf.IRI(rdf.RDFRest), cell, position)
		}
		p.state(cell, rdf.IRI(rdf.RDFFirst), p.term(anObject), position)
		last = cell
	}
	if !last.IsZero() {
		p.state(last, rdf.IRI(rdf.RDFRest), rdf.IRI(rdf.RDFNil), p.here())
	}
	p.close(")", "to close the list")
	return head
}
