package graphql

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

// Introspection asks for what a view needs of a schema, in terms that every edition of GraphQL has.
const Introspection = `{ __schema { queryType { name } types { kind name
  fields(includeDeprecated: true) { name type { ...type } args { name defaultValue type { ...type } } }
  inputFields { name defaultValue type { ...type } }
  interfaces { name } possibleTypes { name } enumValues(includeDeprecated: true) { name } } } }
fragment type on __Type { kind name ofType { kind name ofType { kind name ofType { kind name ofType { kind name
  ofType { kind name ofType { kind name ofType { kind name } } } } } } } }`

// name is a GraphQL name. Names become query text and IRIs, so a reply may hold nothing else in their place.
type name string

func (n *name) UnmarshalText(text []byte) error {
	const allowed = "_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	if *n = name(text); strings.Trim(string(text), allowed) != "" {
		return fmt.Errorf("%q is not a GraphQL name", text)
	}
	return nil
}

type typeReference struct {
	Kind   string
	Name   name
	OfType *typeReference
}

func (r *typeReference) ast() *ast.Type {
	switch {
	case r == nil:
		return &ast.Type{}
	case r.Kind == "LIST":
		return &ast.Type{Elem: r.OfType.ast()}
	case r.Kind == "NON_NULL":
		t := r.OfType.ast()
		t.NonNull = true
		return t
	}
	return &ast.Type{NamedType: string(r.Name)}
}

// inputValue is an argument, or a field of an input object.
type inputValue struct {
	Name         name
	DefaultValue *string
	Type         *typeReference
}

// preset parses the default. Some servers write one that is no GraphQL value, which is then kept as a string.
func (v inputValue) preset() *ast.Value {
	if v.DefaultValue == nil {
		return nil
	}
	const maxTokens = 1000
	query, err := parser.ParseQueryWithTokenLimit(&ast.Source{Input: "{f(a: " + *v.DefaultValue + ")}"}, maxTokens)
	if err != nil {
		return &ast.Value{Kind: ast.StringValue, Raw: *v.DefaultValue}
	}
	return query.Operations[0].SelectionSet[0].(*ast.Field).Arguments[0].Value
}

type introspectedType struct {
	Kind   ast.DefinitionKind
	Name   name
	Fields []struct {
		Name name
		Type *typeReference
		Args []inputValue
	}
	InputFields                           []inputValue
	Interfaces, PossibleTypes, EnumValues []struct{ Name name }
}

// ParseIntrospection reads the data of the reply to [Introspection].
func ParseIntrospection(data []byte) (*Schema, error) {
	var reply struct {
		Schema *struct {
			QueryType struct{ Name name }
			Types     []introspectedType
		} `json:"__schema"`
	}
	if err := json.Unmarshal(data, &reply); err != nil {
		return nil, err
	}
	if reply.Schema == nil {
		return nil, errors.New("the reply has no __schema")
	}
	s := newSchema()
	s.query = string(reply.Schema.QueryType.Name)
	for _, t := range reply.Schema.Types {
		if !strings.HasPrefix(string(t.Name), "__") {
			d, err := t.definition()
			if err != nil {
				return nil, err
			}
			s.add(d)
		}
	}
	if fault := s.check(); fault != nil {
		return nil, errors.New(fault.Message)
	}
	return s, nil
}

func (t introspectedType) definition() (*ast.Definition, error) {
	d := &ast.Definition{Kind: t.Kind, Name: string(t.Name)}
	for _, f := range t.Fields {
		field := &ast.FieldDefinition{Name: string(f.Name), Type: f.Type.ast()}
		for _, a := range inOrder(f.Args) {
			argument := &ast.ArgumentDefinition{Name: string(a.Name), Type: a.Type.ast(), DefaultValue: a.preset()}
			field.Arguments = append(field.Arguments, argument)
			if !isNamed(argument.Type) {
				return nil, fmt.Errorf("an argument of %s.%s has no type", t.Name, f.Name)
			}
		}
		d.Fields = append(d.Fields, field)
		if !isNamed(field.Type) {
			return nil, fmt.Errorf("%s.%s has no type", t.Name, f.Name)
		}
	}
	for _, f := range inOrder(t.InputFields) {
		field := &ast.FieldDefinition{Name: string(f.Name), Type: f.Type.ast(), DefaultValue: f.preset()}
		if !isNamed(field.Type) {
			return nil, fmt.Errorf("%s.%s has no type", t.Name, f.Name)
		}
		d.Fields = append(d.Fields, field)
	}
	for _, i := range t.Interfaces {
		d.Interfaces = append(d.Interfaces, string(i.Name))
	}
	for _, member := range t.PossibleTypes {
		d.Types = append(d.Types, string(member.Name))
	}
	for _, value := range t.EnumValues {
		d.EnumValues = append(d.EnumValues, &ast.EnumValueDefinition{Name: string(value.Name)})
	}
	return d, nil
}

// inOrder sorts by name. Some servers list inputs in another order each time, and requests must not change with that.
func inOrder(inputs []inputValue) []inputValue {
	slices.SortFunc(inputs, func(a, b inputValue) int { return strings.Compare(string(a.Name), string(b.Name)) })
	return inputs
}

func isNamed(t *ast.Type) bool { return t.NamedType != "" || t.Elem != nil && isNamed(t.Elem) }
