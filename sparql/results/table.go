package results

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/fedquery/fedquery/internal/lexical"
	"github.com/fedquery/fedquery/rdf"
)

const (
	// A table's column widths come from the rows up to either of these limits.
	measuredRows  = 1000
	measuredBytes = 4 << 20
	// widestColumn keeps one long cell from padding every row. Longer cells are written whole, out of line.
	widestColumn = 120
)

// tableEncoder writes aligned columns for people.
type tableEncoder struct {
	prefixes map[string]string
	widths   []int
	// held has the header and the first rows, until the widths are settled. Then it is nil.
	held      [][][]byte
	heldBytes int
	cells     [][]byte
}

func newTableEncoder(vars []string, prefixes map[string]string) *tableEncoder {
	e := &tableEncoder{prefixes: prefixes, widths: make([]int, len(vars)), cells: make([][]byte, len(vars))}
	for i, name := range vars {
		e.cells[i] = []byte(name)
	}
	e.hold()
	return e
}

func (*tableEncoder) head(b []byte) []byte { return b }

func (e *tableEncoder) row(b []byte, terms []rdf.Term) ([]byte, error) {
	for i, term := range terms {
		e.cells[i] = escapeControls(e.term(e.cells[i][:0], term))
	}
	if e.held == nil {
		return e.line(b, e.cells), nil
	}
	e.hold()
	if len(e.held) > measuredRows || e.heldBytes > measuredBytes {
		b = e.release(b)
	}
	return b, nil
}

func (e *tableEncoder) tail(b []byte) []byte { return e.release(b) }

func (e *tableEncoder) hold() {
	for i, cell := range e.cells {
		e.widths[i] = max(e.widths[i], min(displayWidth(cell), widestColumn))
		e.heldBytes += len(cell)
	}
	e.held = append(e.held, e.cells)
	e.cells = make([][]byte, len(e.cells))
}

func (e *tableEncoder) release(b []byte) []byte {
	for i, cells := range e.held {
		b = e.line(b, cells)
		if i == 0 {
			rules := make([]string, len(e.widths))
			for column, width := range e.widths {
				rules[column] = strings.Repeat("-", width)
			}
			b = append(b, strings.Join(rules, "-+-")+"\n"...)
		}
	}
	e.held = nil
	return b
}

func (e *tableEncoder) line(b []byte, cells [][]byte) []byte {
	if len(cells) == 0 {
		return append(b, "()\n"...)
	}
	for i, cell := range cells {
		b = append(b, cell...)
		if i < len(cells)-1 {
			for range e.widths[i] - displayWidth(cell) {
				b = append(b, ' ')
			}
			b = append(b, " | "...)
		}
	}
	return append(bytes.TrimRight(b, " "), '\n')
}

func (e *tableEncoder) term(b []byte, term rdf.Term) []byte {
	switch {
	case term.IsZero():
		return b
	case term.IsIRI():
		if name, ok := lexical.Abbreviate(term.Value(), e.prefixes); ok {
			return append(b, name...)
		}
	case term.IsTriple():
		b = append(b, "<<( "...)
		for _, part := range term.Triple().Terms() {
			b = append(e.term(b, part), ' ')
		}
		return append(b, ")>>"...)
	case lexical.IsBare(term.Value(), term.Datatype()):
		return append(b, term.Value()...)
	case term.IsLiteral() && term.Language() == "" && term.Datatype() != rdf.XSDString:
		return e.term(append(rdf.String(term.Value()).Append(b), "^^"...), rdf.IRI(term.Datatype()))
	}
	return term.Append(b)
}

// escapeControls spells out the characters that would steer a terminal or reorder a line.
func escapeControls(cell []byte) []byte {
	steers := func(r rune) bool {
		return unicode.IsControl(r) || r == utf8.RuneError ||
			r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
	}
	if !bytes.ContainsFunc(cell, steers) {
		return cell
	}
	var escaped []byte
	for _, r := range string(cell) {
		if steers(r) {
			escaped = fmt.Appendf(escaped, `\u%04X`, r)
		} else {
			escaped = utf8.AppendRune(escaped, r)
		}
	}
	return escaped
}

// displayWidth returns how many columns of a terminal the text takes.
func displayWidth(text []byte) (columns int) {
	for _, r := range string(text) {
		switch {
		case r < utf8.RuneSelf:
			columns++
		case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		case width.LookupRune(r).Kind() == width.EastAsianWide, width.LookupRune(r).Kind() == width.EastAsianFullwidth:
			columns += 2
		default:
			columns++
		}
	}
	return columns
}
