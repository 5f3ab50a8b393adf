package results

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/rdf"
)

// xmlReader keeps its first error, after which every loop ends and every read gives nothing.
// It knows elements and attributes by their local names.
type xmlReader struct {
	*document
	tokens *xml.Decoder
	err    error
}

func readXML(in io.Reader, d *document) error {
	r := &xmlReader{document: d, tokens: xml.NewDecoder(in)}
	r.tokens.CharsetReader = charset.NewReaderLabel
	if root, ok := r.child(); ok && root.Name.Local != "sparql" {
		r.unexpected(root)
	}
	r.top()
	if r.err == nil {
		if extra, ok := r.child(); ok {
			r.unexpected(extra)
		} else if errors.Is(r.err, io.EOF) {
			return nil
		}
	}
	var syntax *xml.SyntaxError
	if errors.Is(r.err, io.EOF) || errors.As(r.err, &syntax) && strings.HasPrefix(syntax.Msg, "unexpected EOF") {
		return errCutShort
	}
	return r.err
}

func (r *xmlReader) top() {
	hasRows := false
	for section := range r.children {
		switch section.Name.Local {
		case "head":
			for entry := range r.children {
				if entry.Name.Local == "variable" {
					r.head = append(r.head, attribute(entry, "name"))
				}
				r.text()
			}
		case "results":
			hasRows = true
			for result := range r.children {
				r.readRow(result)
			}
		case "boolean":
			value, err := parseBoolean(strings.TrimSpace(r.text()))
			r.isBoolean, r.boolean = true, value
			r.fail(err)
		default:
			r.unexpected(section)
		}
	}
	if !hasRows && !r.isBoolean {
		r.fail(errNoAnswer)
	}
}

func (r *xmlReader) readRow(result xml.StartElement) {
	if result.Name.Local != "result" {
		r.unexpected(result)
	}
	for binding := range r.children {
		name := attribute(binding, "name")
		if binding.Name.Local != "binding" || name == "" {
			r.unexpected(binding)
		}
		if term, column := r.onlyTerm(0), r.column([]byte(name)); column >= 0 {
			r.row[column] = term
		}
	}
	if r.err == nil {
		r.err = r.endRow()
	}
}

// onlyTerm reads the rest of an element that holds one term.
func (r *xmlReader) onlyTerm(depth int) (term rdf.Term) {
	for element := range r.children {
		if !term.IsZero() {
			r.unexpected(element)
		}
		term = r.term(element, depth)
	}
	return term
}

func (r *xmlReader) term(element xml.StartElement, depth int) (term rdf.Term) {
	var err error
	switch element.Name.Local {
	case "uri":
		term = rdf.IRI(r.text())
	case "bnode":
		term = rdf.Blank(r.text())
	case "literal":
		spelling := Spelling{Datatype: attribute(element, "datatype"), Language: attribute(element, "lang")}
		term, err = r.literal(r.text(), spelling, attribute(element, "dir"))
	case "unbound": // Drafts of the format had this, and some servers still write it.
		r.text()
	case "triple":
		if depth >= diag.MaxNesting {
			r.fail(errTooDeep)
		}
		var parts [3]rdf.Term
		for part := range r.children {
			if i := slices.Index(tripleParts[:], part.Name.Local); i >= 0 {
				parts[i] = r.onlyTerm(depth + 1)
			} else {
				r.unexpected(part)
			}
		}
		term, err = tripleTerm(parts)
	default:
		r.unexpected(element)
	}
	r.fail(err)
	return term
}

// children yields the elements inside the open one. The loop's body must read each to its end.
func (r *xmlReader) children(yield func(xml.StartElement) bool) {
	for {
		if element, ok := r.child(); !ok || !yield(element) {
			return
		}
	}
}

// child reads the next element's start, or the open element's end.
func (r *xmlReader) child() (xml.StartElement, bool) {
	for r.err == nil {
		switch token := r.token().(type) {
		case xml.StartElement:
			return token, true
		case xml.EndElement:
			return xml.StartElement{}, false
		case xml.CharData:
			if text := bytes.TrimSpace(token); len(text) > 0 {
				r.fail(fmt.Errorf("line %d: the text %.200q is no part of a result", r.line(), text))
			}
		}
	}
	return xml.StartElement{}, false
}

// text reads the rest of an element that holds only text.
func (r *xmlReader) text() string {
	var text strings.Builder
	for r.err == nil {
		switch token := r.token().(type) {
		case xml.StartElement:
			r.unexpected(token)
		case xml.EndElement:
			return text.String()
		case xml.CharData:
			text.Write(token)
		}
	}
	return ""
}

func (r *xmlReader) token() (token xml.Token) {
	token, r.err = r.tokens.Token()
	return token
}

func (r *xmlReader) line() int {
	line, _ := r.tokens.InputPos()
	return line
}

func (r *xmlReader) unexpected(element xml.StartElement) {
	r.fail(fmt.Errorf("line %d: a result has no such <%.40s> element", r.line(), element.Name.Local))
}

func (r *xmlReader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name && a.Name.Space != "xmlns" {
			return a.Value
		}
	}
	return ""
}
