package sparql

import (
	"fmt"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/fedquery/fedquery/internal/lexical"
	"github.com/fedquery/fedquery/rdf"
)

// ExplicitString is a datatype that has a literal printed with ^^xsd:string. Stores from before RDF 1.1 tell
// that from a plain string. It is no IRI, so it is not [Printable] and never comes from a query.
const ExplicitString = "explicit " + rdf.XSDString

// explicitTag starts the datatype that WithTag gives. Like ExplicitString, it is no IRI.
const explicitTag = "explicit @"

// WithTag returns a stand-in for a language-tagged string, which is printed with its tag spelled as given. It is only
// for printing: it is not [Printable], and equals no real term.
func WithTag(t rdf.Term, spelling string) rdf.Term {
	if !Printable(t) || t.Direction() != "" || t.Language() == "" || !lexical.IsLanguageTag(spelling) {
		return t
	}
	return rdf.Literal(t.Value(), explicitTag+spelling)
}

// Writable reports whether a pattern can hold a term. Beyond what is [Printable], that is the zero Term, any variable
// and a relative IRI, which is the user's own and is passed on as it was written.
func Writable(t rdf.Term) bool {
	if t.IsIRI() {
		return isWritableIRI(t.Value())
	}
	return t.IsZero() || t.IsVariable() || Printable(t)
}

// Printable reports whether a term can be written into a query so that the reader gets the same term.
// It is false for a blank node, a relative IRI, an IRI with a character such as a space or ">", a malformed language
// tag, text that is not UTF-8, a triple term that holds any of these or is not a legal triple, and the zero Term.
func Printable(t rdf.Term) bool {
	switch t.Kind() {
	case rdf.KindIRI:
		return lexical.IsValidIRI(t.Value())
	case rdf.KindLiteral:
		return isWritableLiteral(t) && lexical.IsAbsoluteIRI(t.Datatype())
	case rdf.KindVariable:
		return isVariableName(t.Value())
	case rdf.KindTriple:
		parts := t.Triple()
		return isName(parts.Subject) && isName(parts.Predicate) &&
			Printable(parts.Subject) && Printable(parts.Predicate) && Printable(parts.Object)
	}
	return false
}

func isName(t rdf.Term) bool { return t.IsIRI() || t.IsVariable() }

// isWritableIRI allows a relative IRI, which a query without a base passes on as it was written.
func isWritableIRI(text string) bool {
	return !lexical.HasNonIRIChar(text) && utf8.ValidString(text)
}

func isWritableLiteral(t rdf.Term) bool {
	if !utf8.ValidString(t.Value()) {
		return false
	}
	if language := t.Language(); language != "" {
		direction := t.Direction()
		return lexical.IsLanguageTag(language) && (direction == "" || direction == "ltr" || direction == "rtl")
	}
	return t.Datatype() == rdf.XSDString || isWritableIRI(t.Datatype())
}

func hasExplicitTag(t rdf.Term) bool {
	tag, ok := strings.CutPrefix(t.Datatype(), explicitTag)
	return ok && lexical.IsLanguageTag(tag) && utf8.ValidString(t.Value())
}

func (p *printer) term(t rdf.Term) {
	switch kind := t.Kind(); {
	case kind == rdf.KindIRI:
		p.iri(t.Value())
	case kind == rdf.KindVariable:
		p.variable(t.Value())
	case kind == rdf.KindLiteral && t.Datatype() == ExplicitString && utf8.ValidString(t.Value()):
		p.quoted(t.Value())
		p.write("^^<", rdf.XSDString, ">")
	case kind == rdf.KindLiteral && hasExplicitTag(t):
		p.quoted(t.Value())
		p.write("@", t.Datatype()[len(explicitTag):])
	case kind == rdf.KindLiteral && isWritableLiteral(t):
		p.literal(t)
	case kind == rdf.KindTriple:
		p.tripleTerm(t.Triple(), p.term)
	default:
		p.standIn(t)
	}
}

// standIn writes an IRI that matches nothing. Escapes would not do: a server that decodes \u003E before it parses
// sees the IRI end there, and percent-encoding makes another IRI, which the data may hold.
func (p *printer) standIn(t rdf.Term) {
	p.write("<urn:fedquery:unprintable:", url.QueryEscape(t.String()), ">")
}

// name writes a term where only an IRI or a variable may stand.
func (p *printer) name(t rdf.Term) {
	if isName(t) {
		p.term(t)
	} else {
		p.standIn(t)
	}
}

func (p *printer) predicate(t rdf.Term) {
	if t == rdf.IRI(rdf.RDFType) {
		p.write("a")
	} else {
		p.name(t)
	}
}

// triple writes the subject and the object with part.
func (p *printer) triple(t rdf.Triple, part func(rdf.Term)) {
	part(t.Subject)
	p.write(" ")
	p.predicate(t.Predicate)
	p.write(" ")
	part(t.Object)
}

func (p *printer) tripleTerm(t rdf.Triple, part func(rdf.Term)) {
	p.write("<<( ")
	p.triple(t, part)
	p.write(" )>>")
}

func (p *printer) iri(text string) {
	if !isWritableIRI(text) {
		p.standIn(rdf.IRI(text))
	} else if name, ok := lexical.Abbreviate(text, p.prefixes); ok {
		p.used[name[:strings.IndexByte(name, ':')]] = true
		p.write(name)
	} else {
		p.write("<", text, ">")
	}
}

func (p *printer) variable(name string) {
	switch {
	case p.blanks[name]:
		p.write("_:", name[1:])
	case isVariableName(name):
		p.write("?", name)
	default:
		p.out = fmt.Appendf(p.out, "?_x%x", name)
	}
}

func (p *printer) label(blank rdf.Term) {
	l := lexer{text: "_:" + blank.Value()}
	if t := l.next(); t.kind == tokenBlank && t.text == blank.Value() && utf8.ValidString(t.text) {
		p.write(l.text)
	} else {
		p.out = blank.Append(p.out)
	}
}

func (p *printer) literal(t rdf.Term) {
	if lexical.IsBare(t.Value(), t.Datatype()) {
		p.write(t.Value())
		return
	}
	p.quoted(t.Value())
	switch {
	case t.Direction() != "":
		p.write("@", t.Language(), "--", t.Direction())
	case t.Language() != "":
		p.write("@", t.Language())
	case t.Datatype() != rdf.XSDString:
		p.write("^^")
		p.iri(t.Datatype())
	}
}

// quoted writes a string that reads the same whether a server decodes \u escapes before parsing, as SPARQL 1.1 says,
// or inside strings, as SPARQL 1.2 does. So quotes and backslashes never take that form, and a "u" after a backslash
// always does: left alone, it would seem to start an escape.
func (p *printer) quoted(text string) {
	const escaped, letters = "\b\t\n\f\r\"\\", `btnfr"\`
	p.write(`"`)
	start := 0
	for i := range len(text) {
		c := text[i]
		if c >= ' ' && c != '"' && c != '\\' && (c != 'u' && c != 'U' || i == 0 || text[i-1] != '\\') {
			continue
		}
		p.write(text[start:i])
		start = i + 1
		if at := strings.IndexByte(escaped, c); at >= 0 {
			p.out = append(p.out, '\\', letters[at])
		} else {
			p.out = fmt.Appendf(p.out, `\U%08X`, c)
		}
	}
	p.write(text[start:], `"`)
}
