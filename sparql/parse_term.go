package sparql

import (
	"strings"

	"github.com/fedquery/fedquery/internal/lexical"
	"github.com/fedquery/fedquery/rdf"
)

func (p *parser) isVariable() bool { return p.token.kind == tokenVariable }

func (p *parser) isIRI() bool { return p.token.kind == tokenIRI || p.token.kind == tokenName }

func (p *parser) isLiteral() bool {
	return p.token.kind == tokenString || p.token.kind == tokenNumber || p.is("TRUE") || p.is("FALSE")
}

func (p *parser) variable() string {
	if !p.isVariable() {
		p.expected("a variable")
	}
	return p.advance().text
}

func (p *parser) quoted() string {
	if p.token.kind != tokenString {
		p.expected("a string in quotes")
	}
	return p.advance().text
}

func (p *parser) fullIRI() string {
	if p.token.kind != tokenIRI {
		p.expected("an IRI between < and >")
	}
	return lexical.ResolveIRI(p.base, p.advance().text)
}

// Mention is a place where a query's text names an IRI.
type Mention struct {
	IRI string
	// Service names the innermost SERVICE clause around it, or is zero.
	Service rdf.Term
	// Start and End count bytes, after any byte order mark.
	Start, End int
}

func (p *parser) iri() string {
	written := p.token
	iri := p.expandedIRI()
	if p.onIRI != nil {
		p.onIRI(Mention{iri, p.service, written.start, written.end})
	}
	return iri
}

func (p *parser) expandedIRI() string {
	if p.token.kind != tokenName {
		return p.fullIRI()
	}
	namespace, declared := p.prefixes[p.token.detail]
	if !declared {
		p.failUndeclared(p.token.detail)
	}
	return lexical.ResolveIRI(p.base, namespace+p.advance().text)
}

func (p *parser) variableOrIRI() rdf.Term {
	if p.isVariable() {
		return rdf.Variable(p.variable())
	}
	if !p.isIRI() {
		p.expected("a variable or an IRI")
	}
	return rdf.IRI(p.iri())
}

// predicate reads an IRI or "a".
func (p *parser) predicate() rdf.Term {
	if p.accept("a") {
		return rdf.IRI(rdf.RDFType)
	}
	if !p.isIRI() {
		p.expected("a predicate")
	}
	return rdf.IRI(p.iri())
}

func (p *parser) literal() rdf.Term {
	t := p.advance()
	switch {
	case t.kind == tokenNumber:
		return rdf.Literal(t.text, t.detail)
	case t.kind == tokenWord:
		return rdf.Literal(strings.ToLower(t.text), rdf.XSDBoolean)
	case p.accept("^^"):
		start := p.token.start
		datatype := p.iri()
		if datatype == "" {
			p.failAt(start, "the datatype <> needs a BASE")
		}
		return rdf.Literal(t.text, datatype)
	case p.token.kind != tokenLanguage:
		return rdf.String(t.text)
	}
	language, direction, directed := strings.Cut(p.token.text, "--")
	if !lexical.IsLanguageTag(language) {
		p.expected("a language tag, such as @en or @pt-BR")
	} else if directed && direction != "ltr" && direction != "rtl" {
		p.expected("the base direction --ltr or --rtl")
	}
	p.advance()
	if p.onTag != nil {
		p.onTag(language)
	}
	return rdf.DirLangString(t.text, language, direction)
}

// constant reads an IRI, a literal, or a triple term made of those.
func (p *parser) constant(expected string) rdf.Term {
	switch {
	case p.isIRI():
		return rdf.IRI(p.iri())
	case p.isLiteral():
		return p.literal()
	case p.is("<<("):
		p.open("<<(")
		t := rdf.Triple{Subject: rdf.IRI(p.iri()), Predicate: p.predicate(), Object: p.constant("an IRI or a literal")}
		p.close(")>>")
		return rdf.TripleTerm(t)
	}
	p.expected(expected)
	return rdf.Term{}
}
