package results

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/fedquery/fedquery/rdf"
)

// jsonEncoder writes a row on each line.
type jsonEncoder struct {
	names   [][]byte // quoted
	started bool
}

func newJSONEncoder(vars []string) *jsonEncoder {
	e := &jsonEncoder{}
	for _, name := range vars {
		e.names = append(e.names, appendJSONString(nil, name))
	}
	return e
}

func (e *jsonEncoder) head(b []byte) []byte {
	b = append(b, `{"head":{"vars":[`...)
	for i, name := range e.names {
		if i > 0 {
			b = append(b, ',')
		}
		b = append(b, name...)
	}
	return append(b, `]},"results":{"bindings":[`...)
}

func (e *jsonEncoder) row(b []byte, terms []rdf.Term) (_ []byte, err error) {
	if e.started {
		b = append(b, ',')
	}
	e.started = true
	b = append(b, "\n{"...)
	start := len(b)
	for i, term := range terms {
		if term.IsZero() {
			continue
		}
		if len(b) > start {
			b = append(b, ',')
		}
		if b, err = appendJSONTerm(append(append(b, e.names[i]...), ':'), term); err != nil {
			return b, err
		}
	}
	return append(b, '}'), nil
}

func (*jsonEncoder) tail(b []byte) []byte { return append(b, "\n]}}\n"...) }

func appendJSONTerm(b []byte, term rdf.Term) (_ []byte, err error) {
	switch term.Kind() {
	case rdf.KindIRI:
		b = appendJSONString(append(b, `{"type":"uri","value":`...), term.Value())
	case rdf.KindBlank:
		b = append(appendLabel(append(b, `{"type":"bnode","value":"`...), term), '"')
	case rdf.KindLiteral:
		b = appendJSONString(append(b, `{"type":"literal","value":`...), term.Value())
		if language := term.Language(); language != "" {
			b = appendJSONString(append(b, `,"xml:lang":`...), language)
			if direction := term.Direction(); direction != "" {
				b = appendJSONString(append(b, `,"its:dir":`...), direction)
			}
		} else if datatype := term.Datatype(); datatype != rdf.XSDString {
			b = appendJSONString(append(b, `,"datatype":`...), datatype)
		}
	case rdf.KindTriple:
		openings := [...]string{`{"type":"triple","value":{"subject":`, `,"predicate":`, `,"object":`}
		for i, part := range term.Triple().Terms() {
			if b, err = appendJSONTerm(append(b, openings[i]...), part); err != nil {
				return b, err
			}
		}
		b = append(b, '}')
	default:
		return b, notAValue(term)
	}
	return append(b, '}'), nil
}

func appendJSONString(b []byte, text string) []byte {
	b, _ = jsontext.AppendQuote(b, text) // The only error is for invalid UTF-8, which has become U+FFFD.
	return b
}
