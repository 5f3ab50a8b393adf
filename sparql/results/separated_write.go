package results

import (
	"bytes"
	"strings"

	"github.com/fedquery/fedquery/internal/lexical"
	"github.com/fedquery/fedquery/rdf"
)

type csvEncoder struct {
	vars []string
	cell []byte
}

func (e *csvEncoder) head(b []byte) []byte {
	return append(b, strings.Join(e.vars, ",")+"\r\n"...)
}

func (e *csvEncoder) row(b []byte, terms []rdf.Term) ([]byte, error) {
	for i, term := range terms {
		if i > 0 {
			b = append(b, ',')
		}
		e.cell = appendCSVTerm(e.cell[:0], term)
		// Many readers skip empty lines, so a row's only cell is quoted when it is empty.
		if !bytes.ContainsAny(e.cell, "\",\r\n") && (len(e.cell) > 0 || len(terms) > 1) {
			b = append(b, e.cell...)
			continue
		}
		b = append(b, '"')
		for _, c := range e.cell {
			if b = append(b, c); c == '"' {
				b = append(b, c)
			}
		}
		b = append(b, '"')
	}
	return append(b, "\r\n"...), nil
}

func (*csvEncoder) tail(b []byte) []byte { return b }

func appendCSVTerm(b []byte, term rdf.Term) []byte {
	switch {
	case term.IsBlank():
		return term.Append(b)
	case term.IsTriple():
		b = append(b, "<<( "...)
		for _, part := range term.Triple().Terms() {
			if part.IsLiteral() {
				b = rdf.String(part.Value()).Append(b)
			} else {
				b = appendCSVTerm(b, part)
			}
			b = append(b, ' ')
		}
		return append(b, ")>>"...)
	}
	return append(b, term.Value()...)
}

type tsvEncoder struct{ vars []string }

func (e tsvEncoder) head(b []byte) []byte {
	for i, name := range e.vars {
		if i > 0 {
			b = append(b, '\t')
		}
		b = rdf.Variable(name).Append(b)
	}
	return append(b, '\n')
}

func (tsvEncoder) row(b []byte, terms []rdf.Term) ([]byte, error) {
	for i, term := range terms {
		if i > 0 {
			b = append(b, '\t')
		}
		if lexical.IsBare(term.Value(), term.Datatype()) {
			b = append(b, term.Value()...)
		} else if !term.IsZero() {
			b = term.Append(b)
		}
	}
	return append(b, '\n'), nil
}

func (tsvEncoder) tail(b []byte) []byte { return b }
