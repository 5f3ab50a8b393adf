package graphql

import (
	"errors"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/fedquery/fedquery/internal/diag"
)

// Schema holds the types of an API.
type Schema struct {
	query       string
	definitions ast.DefinitionList
	byName      map[string]*ast.Definition
}

func newSchema() *Schema {
	s := &Schema{query: "Query", byName: map[string]*ast.Definition{}}
	for _, name := range []string{"Int", "Float", "String", "Boolean", "ID"} {
		s.add(&ast.Definition{Kind: ast.Scalar, Name: name})
	}
	return s
}

// add defines a type, or extends it.
func (s *Schema) add(d *ast.Definition) {
	known := s.byName[d.Name]
	if known == nil {
		s.byName[d.Name], s.definitions = d, append(s.definitions, d)
		return
	}
	for _, f := range d.Fields {
		if known.Fields.ForName(f.Name) == nil {
			known.Fields = append(known.Fields, f)
		}
	}
	known.Interfaces, known.Types = append(known.Interfaces, d.Interfaces...), append(known.Types, d.Types...)
	known.EnumValues = append(known.EnumValues, d.EnumValues...)
}

// ParseSchema reads a schema in SDL. Directives need no definitions, since servers add their own. Its error is a
// *diag.Error.
func ParseSchema(file, text string) (*Schema, error) {
	document, err := parser.ParseSchema(&ast.Source{Name: file, Input: text})
	if fault, ok := errors.AsType[*gqlerror.Error](err); ok && len(fault.Locations) > 0 {
		at := diag.Position{File: file, Line: fault.Locations[0].Line, Column: fault.Locations[0].Column}
		return nil, diag.At(at, "this is not a GraphQL schema in SDL and UTF-8: %s", fault.Message)
	} else if err != nil {
		return nil, diag.At(diag.Position{File: file}, "%v", err)
	}
	s := newSchema()
	for _, d := range slices.Concat(document.Definitions, document.Extensions) {
		s.add(d)
	}
	for _, d := range slices.Concat(document.Schema, document.SchemaExtension) {
		for _, operation := range d.OperationTypes {
			if operation.Operation == ast.Query {
				s.query = operation.Type
			}
		}
	}
	if fault := s.check(); fault != nil {
		fault.File = file
		return nil, fault
	}
	return s, nil
}

// check makes sure that every type that is used is defined.
func (s *Schema) check() *diag.Error {
	if query := s.byName[s.query]; query == nil || query.Kind != ast.Object {
		return diag.Errorf("the schema has no type %s, from which queries start", s.query)
	}
	for _, d := range s.definitions {
		var used []*ast.Type
		for _, name := range slices.Concat(d.Interfaces, d.Types) {
			used = append(used, ast.NamedType(name, d.Position))
		}
		for _, f := range d.Fields {
			used = append(used, f.Type)
			for _, argument := range f.Arguments {
				used = append(used, argument.Type)
			}
		}
		for _, t := range used {
			if s.byName[t.Name()] != nil {
				continue
			}
			fault := diag.Errorf("%s uses the type %s, which the schema does not define", d.Name, t.Name())
			if t.Position != nil {
				fault.Line, fault.Column = t.Position.Line, t.Position.Column
			}
			return fault
		}
	}
	return nil
}

// HasField reports whether the schema has the field of a coordinate such as "Query.people".
func (s *Schema) HasField(coordinate string) bool {
	return slices.ContainsFunc(s.definitions, func(d *ast.Definition) bool {
		return slices.ContainsFunc(d.Fields, func(f *ast.FieldDefinition) bool { return d.Name+"."+f.Name == coordinate })
	})
}
