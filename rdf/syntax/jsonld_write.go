package syntax

import (
	"errors"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/fedquery/fedquery/rdf"
)

// maxKeys bounds what is remembered of a node object. A subject with more properties goes on in another.
const maxKeys = 100

// jsonEncoder writes expanded JSON-LD, which needs no context and so cannot mistake an IRI for a prefixed name.
type jsonEncoder struct {
	keys []string // of the node object that is open; a key must not come twice
}

func (*jsonEncoder) begin(b []byte) []byte { return append(b, '[') }

func (e *jsonEncoder) statement(b []byte, last, quad rdf.Quad) ([]byte, error) {
	if quad.Object.IsTriple() {
		return nil, errors.New("it has no triple terms; use Turtle, TriG, N-Triples or N-Quads")
	}
	key := quad.Predicate.Value()
	if key == rdf.RDFType && isNode(quad.Object) {
		key = "@type"
	}
	sameNode := quad.Subject == last.Subject && quad.Graph == last.Graph
	if sameNode && key == e.keys[len(e.keys)-1] {
		return appendJSONObject(append(b, ", "...), key, quad.Object), nil
	}
	if sameNode && len(e.keys) < maxKeys && !slices.Contains(e.keys, key) {
		b = append(b, ']')
	} else {
		b = e.startNode(b, last, quad)
	}
	e.keys = append(e.keys, key)
	b = append(appendJSONString(append(b, ",\n    "...), key), ": ["...)
	return appendJSONObject(b, key, quad.Object), nil
}

func (e *jsonEncoder) startNode(b []byte, last, quad rdf.Quad) []byte {
	e.keys = e.keys[:0]
	if !last.Subject.IsZero() {
		b = append(b, "]}"...)
		if quad.Graph != last.Graph && !last.Graph.IsZero() {
			b = append(b, "]}"...)
		}
		b = append(b, ',')
	}
	if quad.Graph != last.Graph && !quad.Graph.IsZero() {
		b = append(appendJSONID(append(b, "\n  {\"@id\": "...), quad.Graph), `, "@graph": [`...)
	}
	return appendJSONID(append(b, "\n  {\"@id\": "...), quad.Subject)
}

func (*jsonEncoder) end(b []byte, last rdf.Quad) []byte {
	if !last.Subject.IsZero() {
		b = append(b, "]}"...)
	}
	if !last.Graph.IsZero() {
		b = append(b, "]}"...)
	}
	return append(b, "\n]\n"...)
}

func appendJSONObject(b []byte, key string, object rdf.Term) []byte {
	if key == "@type" {
		return appendJSONID(b, object)
	}
	if isNode(object) {
		return append(appendJSONID(append(b, `{"@id": `...), object), '}')
	}
	b = appendJSONString(append(b, `{"@value": `...), object.Value())
	if object.Language() != "" {
		b = appendJSONString(append(b, `, "@language": `...), object.Language())
	} else if object.Datatype() != rdf.XSDString {
		b = appendJSONString(append(b, `, "@type": `...), object.Datatype())
	}
	if object.Direction() != "" {
		b = appendJSONString(append(b, `, "@direction": `...), object.Direction())
	}
	return append(b, '}')
}

func appendJSONID(b []byte, node rdf.Term) []byte {
	if node.IsBlank() {
		return appendJSONString(b, node.String())
	}
	return appendJSONString(b, node.Value())
}

func appendJSONString(b []byte, text string) []byte {
	b, _ = jsontext.AppendQuote(b, text) // It fails only on text that is not UTF-8, which Writer has refused.
	return b
}
