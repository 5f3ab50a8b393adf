package openapi

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	yaml "github.com/pb33f/go-yaml"
	"github.com/pb33f/libopenapi/datamodel/high/base"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/rml/draft"
)

// Schemas refer to each other without end, so a shape is cut: after this many records within each other, and below
// the second once this many schemas have been read.
const maxDepth, maxSchemas = 4, 2000

// variants are the schemas that describe one value: those that it names, and all that they combine.
type variants struct {
	all []*base.Schema
	// title is the name of the first that has one, and references are all the $ref on the way.
	title      string
	references []string
	// missing is a $ref that cannot be followed.
	missing string
	// expandable says that the value is the key of such a record, unless the request asks for the record itself.
	expandable bool
}

func variantsOf(proxies ...*base.SchemaProxy) (v variants) {
	for _, proxy := range proxies {
		v.add(proxy)
	}
	return v
}

func (v *variants) add(proxy *base.SchemaProxy) {
	if proxy == nil || len(v.all) > maxSchemas {
		return
	}
	if reference := proxy.GetReference(); reference != "" {
		if slices.Contains(v.references, reference) {
			return
		}
		v.references, v.title = append(v.references, reference), cmp.Or(v.title, path.Base(reference))
		if !strings.HasPrefix(reference, "#") {
			v.missing = reference
			return
		}
	}
	schema := proxy.Schema()
	if schema == nil {
		v.missing = cmp.Or(proxy.GetReference(), "a part")
		return
	}
	v.all = append(v.all, schema)
	v.expandable = v.expandable || schema.Extensions != nil && schema.Extensions.GetOrZero("x-expansionResources") != nil
	// A record that extends another is not of that one's class, so only its own name counts.
	title, extends := v.title, len(schema.AllOf) > 1 || len(schema.AllOf) == 1 && schema.Properties != nil
	for _, part := range schema.AllOf {
		v.add(part)
	}
	if extends {
		v.title = title
	}
	for _, part := range slices.Concat(schema.AnyOf, schema.OneOf) {
		v.add(part)
	}
}

type field struct {
	name    string
	schemas []*base.SchemaProxy
}

func fieldsOf(schemas []*base.Schema) (fields []field) {
	at := map[string]int{}
	for _, schema := range schemas {
		for name, proxy := range schema.Properties.FromOldest() {
			if _, known := at[name]; !known {
				at[name], fields = len(fields), append(fields, field{name: name})
			}
			fields[at[name]].schemas = append(fields[at[name]].schemas, proxy)
		}
	}
	return fields
}

func itemsOf(schemas []*base.Schema) (items []*base.SchemaProxy, isList bool) {
	for _, schema := range schemas {
		if schema.Items != nil && schema.Items.IsA() {
			items = append(items, schema.Items.A)
		}
		isList = isList || slices.Contains(schema.Type, "array")
	}
	return items, isList || items != nil
}

// datatypesOf returns those of the single values that schemas allow, with "" for text.
func datatypesOf(schemas []*base.Schema) (datatypes []string) {
	for _, schema := range schemas {
		format := schema.Format
		// This is how Pydantic describes a Decimal.
		if strings.HasPrefix(schema.Pattern, `^(?!^[-+.]*$)[+-]?0*`) {
			format = "decimal"
		}
		for _, name := range schema.Type {
			isSingle := name == "string" || name == "integer" || name == "number" || name == "boolean"
			if datatype := datatypeOf(name, format); isSingle && !slices.Contains(datatypes, datatype) {
				datatypes = append(datatypes, datatype)
			}
		}
	}
	return datatypes
}

func datatypeOf(name, format string) string {
	switch {
	case name == "integer", name == "string" && (format == "int64" || format == "uint64"):
		return rdf.XSDInteger
	case name == "number" && (format == "float" || format == "double"):
		return rdf.XSDDouble
	case name == "number", name == "string" && format == "decimal":
		return rdf.XSDDecimal
	case name == "boolean":
		return rdf.XSDBoolean
	case name == "string" && (format == "date" || format == "time"):
		return rdf.XSDNamespace + format
	case name == "string" && format == "date-time":
		return rdf.XSDNamespace + "dateTime"
	}
	return ""
}

func shapeOf(proxy *base.SchemaProxy) (*draft.Shape, error) {
	shape, r := &draft.Shape{}, shaper{}
	r.fill(shape, variantsOf(proxy), position{})
	switch {
	case r.missing != "":
		return nil, fmt.Errorf("its reply needs %.200q, which is not in the document; bundle it into one file", r.missing)
	case len(shape.Fields) == 0 && shape.Elements == nil:
		return nil, errNoReply
	}
	return shape, nil
}

type shaper struct {
	schemas int
	// missing is a $ref without which the reply or its items are unknown.
	missing string
}

// position says what is around a value: how many records and lists, and how many of the records have an id.
type position struct {
	records, lists, identified int
	references                 []string
}

func (r *shaper) fill(shape *draft.Shape, v variants, at position) {
	r.schemas += len(v.all)
	fields, datatypes := fieldsOf(v.all), datatypesOf(v.all)
	items, isList := itemsOf(v.all)
	shape.Title, shape.Enum = v.title, enumOf(v.all)
	for _, schema := range v.all {
		shape.Format = cmp.Or(shape.Format, schema.Format)
	}
	if v.missing != "" && len(v.all) == 0 && (at.records == 0 || at.records == 1 && at.lists > 0 && at.identified == 0) {
		r.missing = v.missing
	}
	isObject := slices.ContainsFunc(v.all, func(s *base.Schema) bool { return slices.Contains(s.Type, "object") })
	switch {
	case len(datatypes) == 1:
		shape.Declared = &draft.Type{Datatype: datatypes[0]}
	case len(datatypes) > 0:
		shape.Declared = &draft.Type{}
	case len(fields) > 0 || isList:
	case isObject || v.missing != "":
		shape.Declared = &draft.Type{Datatype: rdf.RDFNamespace + "JSON"}
		if !isObject {
			shape.Declared.Datatype = rdf.XSDString // It takes a value of any kind.
		}
	default:
		shape.Declared = &draft.Type{}
	}
	if v.expandable && len(datatypes) > 0 {
		return
	}
	if len(datatypes) > 0 && len(fields) == 0 {
		shape.Title = ""
	}
	if isList && at.lists < maxDepth {
		within := at
		within.lists++
		r.fill(shape.List(), variantsOf(items...), within)
	}
	r.fillFields(shape, fields, v, at)
}

// fillFields gives a record that another one embeds only its own values, and one that embeds itself only its id.
func (r *shaper) fillFields(shape *draft.Shape, fields []field, v variants, at position) {
	if at.records == maxDepth || at.identified > 1 || at.records > 1 && r.schemas > maxSchemas {
		return
	}
	isAgain := len(v.references) > 0 && slices.Contains(at.references, v.references[0])
	at.records, at.references = at.records+1, append(slices.Clip(at.references), v.references...)
	if slices.ContainsFunc(fields, func(f field) bool { return f.name == "id" }) {
		at.identified++
	}
	for _, f := range fields {
		if isAgain && f.name != "id" {
			continue
		}
		own := variantsOf(f.schemas...)
		if !slices.ContainsFunc(own.all, func(s *base.Schema) bool { return valueOr(s.WriteOnly) }) {
			r.fill(shape.Field(f.name), own, at)
		}
	}
}

func enumOf(schemas []*base.Schema) (values []string) {
	for _, schema := range schemas {
		values = append(values, textsOf(append(slices.Clip(schema.Enum), schema.Const))...)
	}
	return values
}

// described returns the parameter with what its schemas say. It is no method, so that the library stays out of the
// exported types: each importer would compile its generics again.
func described(p Parameter, schemas []*base.Schema) Parameter {
	for _, schema := range schemas {
		p.Default, p.Description = cmp.Or(p.Default, textOf(schema.Default)), cmp.Or(p.Description, schema.Description)
		p.MaxItems = cmp.Or(p.MaxItems, int(valueOr(schema.MaxItems)))
		p.Maximum = cmp.Or(p.Maximum, int(min(valueOr(schema.Maximum), 1e9)))
		if bound := schema.ExclusiveMaximum; bound != nil && (bound.IsB() || bound.A) {
			p.Maximum = max(cmp.Or(int(min(bound.B, 1e9)), p.Maximum)-1, 0)
		}
		if bound := schema.ExclusiveMinimum; bound != nil && (bound.IsB() || bound.A) {
			p.Minimum = strconv.Itoa(int(cmp.Or(bound.B, valueOr(schema.Minimum))) + 1)
		} else if schema.Minimum != nil {
			p.Minimum = strconv.Itoa(int(*schema.Minimum))
		}
	}
	if items, isList := itemsOf(schemas); isList {
		p.List, schemas = true, variantsOf(items...).all
	}
	// A number that may also be written as text is a number.
	if datatypes := datatypesOf(schemas); len(datatypes) > 0 {
		p.Datatype = slices.Max(datatypes)
	}
	p.Enum = enumOf(schemas)
	return p
}

// textOf returns a value, or the values of a list with commas between them. Null has no text.
func textOf(node *yaml.Node) string {
	switch {
	case node == nil || node.Tag == "!!null":
		return ""
	case node.Kind == yaml.SequenceNode:
		return strings.Join(textsOf(node.Content), ",")
	}
	return node.Value
}

func textsOf(nodes []*yaml.Node) (texts []string) {
	for _, node := range nodes {
		if text := textOf(node); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}
