package results

import (
	"fmt"
	"unicode/utf8"

	"github.com/fedquery/fedquery/rdf"
)

const (
	xmlNamespace = "http://www.w3.org/2005/sparql-results#"
	itsNamespace = "http://www.w3.org/2005/11/its"
	xmlStart     = `<?xml version="1.0" encoding="UTF-8"?>` + "\n" + `<sparql xmlns="` + xmlNamespace + `">` + "\n"
)

// tripleParts are the names that JSON and XML give to the terms of a triple.
var tripleParts = [...]string{"subject", "predicate", "object"}

// xmlEncoder writes a row on each line.
type xmlEncoder struct {
	names [][]byte // escaped
	err   error    // the first text that XML cannot hold
}

func newXMLEncoder(vars []string) *xmlEncoder {
	e := &xmlEncoder{}
	for _, name := range vars {
		e.names = append(e.names, e.text(nil, name))
	}
	return e
}

func (e *xmlEncoder) head(b []byte) []byte {
	b = append(b, xmlStart+"<head>"...)
	for _, name := range e.names {
		b = fmt.Appendf(b, `<variable name="%s"/>`, name)
	}
	return append(b, "</head>\n<results>\n"...)
}

func (e *xmlEncoder) row(b []byte, terms []rdf.Term) ([]byte, error) {
	b = append(b, "<result>"...)
	for i, term := range terms {
		if !term.IsZero() {
			b = append(append(append(b, `<binding name="`...), e.names[i]...), `">`...)
			b = append(e.term(b, term), "</binding>"...)
		}
	}
	return append(b, "</result>\n"...), e.err
}

func (*xmlEncoder) tail(b []byte) []byte { return append(b, "</results>\n</sparql>\n"...) }

func (e *xmlEncoder) term(b []byte, term rdf.Term) []byte {
	switch term.Kind() {
	case rdf.KindIRI:
		return append(e.text(append(b, "<uri>"...), term.Value()), "</uri>"...)
	case rdf.KindBlank:
		return append(appendLabel(append(b, "<bnode>"...), term), "</bnode>"...)
	case rdf.KindLiteral:
		b = append(b, "<literal"...)
		if language := term.Language(); language != "" {
			b = append(e.text(append(b, ` xml:lang="`...), language), '"')
			if direction := term.Direction(); direction != "" {
				// The namespace is declared here because the head is written before any row is known.
				b = append(b, ` xmlns:its="`+itsNamespace+`" its:version="2.0" its:dir="`...)
				b = append(e.text(b, direction), '"')
			}
		} else if datatype := term.Datatype(); datatype != rdf.XSDString {
			b = append(e.text(append(b, ` datatype="`...), datatype), '"')
		}
		return append(e.text(append(b, '>'), term.Value()), "</literal>"...)
	case rdf.KindTriple:
		b = append(b, "<triple>"...)
		for i, part := range term.Triple().Terms() {
			b = e.term(append(append(append(b, '<'), tripleParts[i]...), '>'), part)
			b = append(append(append(b, "</"...), tripleParts[i]...), '>')
		}
		return append(b, "</triple>"...)
	}
	e.err = notAValue(term)
	return b
}

// text appends text that is fit for both content and attributes.
func (e *xmlEncoder) text(b []byte, text string) []byte {
	start := 0
	for i := 0; i < len(text); {
		r, size := rune(text[i]), 1
		if r > '>' && r < utf8.RuneSelf {
			i++
			continue
		}
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRuneInString(text[i:])
		}
		escape := xmlEscape(r)
		if escape != "" {
			b = append(append(b, text[start:i]...), escape...)
			start = i + size
		} else if r < ' ' || r == 0xFFFE || r == 0xFFFF {
			e.err = fmt.Errorf("XML cannot hold the character %U of %.60q; choose another result format", r, text)
		}
		i += size
	}
	return append(b, text[start:]...)
}

func xmlEscape(r rune) string {
	switch r {
	case '&':
		return "&amp;"
	case '<':
		return "&lt;"
	case '>':
		return "&gt;"
	case '"':
		return "&quot;"
	case '\t':
		return "&#9;"
	case '\n':
		return "&#10;"
	case '\r':
		return "&#13;"
	case utf8.RuneError:
		return string(utf8.RuneError)
	}
	return ""
}
