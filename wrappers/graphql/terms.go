package graphql

import (
	"encoding/json"
	"fmt"
	"math"
	"net/url"
	"strconv"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/expr/xsd"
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
	if declared := v.config.Scalars[f.of.Name]; declared != "" {
		return declared
	}
	if name := usualScalars[plain(f.of.Name)]; name != "" && v.config.TypedScalars && f.of.Kind == ast.Scalar {
		return rdf.XSDNamespace + name
	}
	return rdf.XSDString
}

// usualScalars maps the names that servers give to custom scalars, in plain spelling, to XSD's.
var usualScalars = map[string]string{
	"datetime": "dateTime", "datetimeiso": "dateTime", "iso8601datetime": "dateTime", "awsdatetime": "dateTime",
	"timestamptz": "dateTime", "instant": "dateTime", "offsetdatetime": "dateTime", "localdatetime": "dateTime",
	"date": "date", "localdate": "date", "iso8601date": "date", "awsdate": "date", "localtime": "time",
	"decimal": "decimal", "bigdecimal": "decimal", "numeric": "decimal", "float8": "double",
	"bigint": "integer", "long": "integer", "smallint": "integer",
}

func xsdName(datatype string) string { return strings.TrimPrefix(datatype, rdf.XSDNamespace) }

// isOrdered reports whether the server and SPARQL can be taken to order a field's values alike.
func (v *View) isOrdered(f *field) bool {
	name := xsdName(v.datatype(f))
	return xsd.KindOf(name) != xsd.NoNumber || name == "dateTime" || name == "date"
}

// literal returns the term for a field's value. A decimal that JSON has with an exponent is written out.
func (v *View) literal(f *field, value any) rdf.Term {
	text, datatype := lexical(value), v.datatype(f)
	if datatype == rdf.XSDDecimal && strings.ContainsAny(text, "eE") {
		if number := xsd.ParseNumber(text, "double"); number.Valid() && !math.IsInf(number.Float64(), 0) {
			text = strconv.FormatFloat(number.Float64(), 'f', -1, 64)
		}
	}
	return rdf.Literal(text, datatype)
}

// comparedAs returns the text with which the server compares a field as SPARQL compares it with a constant.
func (v *View) comparedAs(constant rdf.Term, f *field) (text string, ok bool) {
	datatype := v.datatype(f)
	kind := xsd.KindOf(xsdName(datatype))
	if kind == xsd.NoNumber {
		return constant.Value(), constant.Datatype() == datatype
	}
	number := xsd.ParseNumber(constant.Value(), xsdName(constant.Datatype()))
	switch {
	case !number.Valid() || number.Kind() == xsd.Float || number.Kind() == xsd.Double && kind != xsd.Double:
		return "", false
	case number.Kind() == xsd.Double:
		return strconv.FormatFloat(number.Float64(), 'g', -1, 64), true
	}
	return number.Plain(), kind != xsd.Integer || !strings.Contains(number.Plain(), ".")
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
	value, ok = scalarValue(v.schema.byName[in.Type.Name()], text)
	if in.Type.Elem != nil {
		return []any{value}, ok
	}
	return value, ok
}

func scalarValue(of *ast.Definition, text string) (value any, ok bool) {
	switch {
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
