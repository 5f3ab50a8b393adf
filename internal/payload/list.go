package payload

import (
	"encoding/json"
	"strings"

	"github.com/fedquery/fedquery/rdf"
)

// listType is no IRI, so that no query can write such a literal.
const listType = "list of values"

// List returns the term for several values of one parameter. It is a list to an address template, an array as a value
// of JSON, and elsewhere the values with commas between them.
func List(values []rdf.Term) rdf.Term {
	elements := make([]string, len(values))
	for i, value := range values {
		var err error
		if elements[i], err = escapeJSON(value, false); err != nil {
			elements[i] = quote(value.Value())
		}
	}
	return rdf.Literal("["+strings.Join(elements, ",")+"]", listType)
}

func isList(term rdf.Term) bool { return term.IsLiteral() && term.Datatype() == listType }

// elementsOf returns the texts of a list's values.
func elementsOf(list rdf.Term) []string {
	var elements []json.RawMessage
	_ = json.Unmarshal([]byte(list.Value()), &elements) // List wrote it.
	texts := make([]string, len(elements))
	for i, element := range elements {
		if json.Unmarshal(element, &texts[i]) != nil {
			texts[i] = string(element)
		}
	}
	return texts
}

// Text returns a term's text or, for a list, its values with commas between them.
func Text(term rdf.Term) string {
	if isList(term) {
		return strings.Join(elementsOf(term), ",")
	}
	return term.Value()
}
