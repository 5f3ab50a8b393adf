package rdf

import (
	"fmt"
	"strings"

	"github.com/fedquery/fedquery/internal/lexical"
)

// String returns the term as canonical N-Triples writes it. A variable is "?name" and the zero Term is "UNDEF".
func (t Term) String() string { return string(t.Append(nil)) }

// String returns the triple's terms, separated by spaces.
func (t Triple) String() string { return string(t.appendTo(nil)) }

// String returns the quad's terms, separated by spaces.
func (q Quad) String() string {
	if q.Graph.IsZero() {
		return q.Triple.String()
	}
	return q.Triple.String() + " " + q.Graph.String()
}

// Append appends the text of [Term.String] to b.
func (t Term) Append(b []byte) []byte {
	switch t.Kind() {
	case KindIRI:
		return appendIRI(b, t.value)
	case KindBlank:
		return appendLabel(append(b, "_:"...), t.value)
	case KindLiteral:
		return t.appendLiteral(b)
	case KindTriple:
		return append(t.Triple().appendTo(append(b, "<<( "...)), " )>>"...)
	case KindVariable:
		return append(append(b, '?'), t.value...)
	default:
		return append(b, "UNDEF"...)
	}
}

func (t Triple) appendTo(b []byte) []byte {
	b = append(t.Subject.Append(b), ' ')
	b = append(t.Predicate.Append(b), ' ')
	return t.Object.Append(b)
}

func (t Term) appendLiteral(b []byte) []byte {
	b = appendQuoted(b, t.value)
	switch c := t.details(); {
	case c.direction != "":
		return append(b, "@"+c.language+"--"+c.direction...)
	case c.language != "":
		return append(append(b, '@'), c.language...)
	case c.datatype != XSDString:
		return appendIRI(append(b, "^^"...), c.datatype)
	}
	return b
}

func appendIRI(b []byte, text string) []byte {
	b = append(b, '<')
	start := 0
	for i := range len(text) {
		if lexical.IsNonIRIByte(text[i]) {
			b = fmt.Appendf(append(b, text[start:i]...), `\u%04X`, text[i])
			start = i + 1
		}
	}
	return append(append(b, text[start:]...), '>')
}

// appendLabel escapes all but ASCII letters, digits and "_", so that different labels stay different.
func appendLabel(b []byte, label string) []byte {
	if label == "" {
		return append(b, "_-"...)
	}
	for i := range len(label) {
		switch c := label[i]; {
		case c == '_', '0' <= c && c <= '9', 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z':
			b = append(b, c)
		default:
			b = fmt.Appendf(b, "_-%02X", c)
		}
	}
	return b
}

func appendQuoted(b []byte, text string) []byte {
	const escaped, letters = "\b\t\n\f\r\"\\", `btnfr"\`
	b = append(b, '"')
	start := 0
	for i, r := range text {
		if r >= ' ' && r != '"' && r != '\\' && r != 0x7F && r != 0xFFFE && r != 0xFFFF {
			continue
		}
		b = append(b, text[start:i]...)
		start = i + len(string(r))
		if at := strings.IndexRune(escaped, r); at >= 0 {
			b = append(b, '\\', letters[at])
		} else {
			b = fmt.Appendf(b, `\u%04X`, r)
		}
	}
	return append(append(b, text[start:]...), '"')
}
