package graphql

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/fedquery/fedquery/rdf"
)

func (v *View) datatype(f *field) string {
	switch f.of.Name {
	case "Int":
		if v.config.PlainIntegers {
			return rdf.XSDInteger
		}
		return rdf.XSDNamespace + "int"
	case "Float":
		return rdf.XSDDouble
	case "Boolean":
		return rdf.XSDBoolean
	}
	return rdf.XSDString
}

// lexical returns the text of a JSON value. A custom scalar may be any JSON, which then stays JSON.
func lexical(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	if number, ok := value.(json.Number); ok {
		return number.String()
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // What was decoded can be encoded.
	return strings.TrimSuffix(text.String(), "\n")
}

// argumentValue returns what to send for an argument, or false if the argument cannot have that value.
func (v *View) argumentValue(in input, text string) (value any, ok bool) {
	switch of := v.schema.byName[in.Type.NamedType]; {
	case of.Name == "Int":
		number, err := strconv.ParseInt(text, 10, 32)
		return number, err == nil
	case of.Name == "Float":
		number, err := strconv.ParseFloat(text, 64)
		return number, err == nil && json.Valid([]byte(text))
	case of.Name == "Boolean":
		return text == "true", text == "true" || text == "false"
	case of.Kind == ast.Enum:
		return text, of.EnumValues.ForName(text) != nil
	}
	return text, true
}

// keyedTerm returns the term of the object with a key: Type/key, as an IRI or as a blank node's label.
func (v *View) keyedTerm(t *objectType, key string) rdf.Term {
	local := t.name + "/" + url.PathEscape(key)
	if v.config.InstancePrefix == "" {
		return rdf.Blank(local)
	}
	return rdf.IRI(v.config.InstancePrefix + local)
}

// placedTerm returns the blank node of an object without a key. Its label is the same in every reply.
func placedTerm(t *objectType, parent rdf.Term, c *call, index int) rdf.Term {
	return rdf.Blank(fmt.Sprintf("%s@%s/%s/%d", t.name, parent.Value(), c.name(), index))
}

// identify returns the type of the object that a term stands for, or nil, and its key if it has one.
func (v *View) identify(term rdf.Term) (t *objectType, key string, keyed bool) {
	local := term.Value()
	if term.IsIRI() {
		local = strings.TrimPrefix(local, v.config.InstancePrefix)
	}
	end := strings.IndexAny(local, "/@")
	if end < 0 {
		return nil, "", false
	}
	if t = v.byName[local[:end]]; t != nil && term.IsBlank() && local[end] == '@' {
		return t, "", false
	}
	key, err := url.PathUnescape(local[end+1:])
	if t == nil || t.key == nil || err != nil || v.keyedTerm(t, key) != term {
		return nil, "", false
	}
	return t, key, true
}
