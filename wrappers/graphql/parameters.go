package graphql

import (
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

// parameter is an argument of a field, or a field of an input object in one.
type parameter struct {
	// path is the argument's name, followed by those of the fields on the way.
	path []string
	// name is the last of them in plain spelling.
	name   string
	ofType *ast.Type
	of     *ast.Definition
	// within is the input object that has it, or nil for an argument.
	within *parameter
	// preset is its default, unless that is null: its own, or its part of the input object's.
	preset *ast.Value
	// required is set if it needs a value wherever its field or input object is used.
	required bool
	// start, unless nil, would be the number of the first page. isPageNumber is set if the description says so.
	start        *int
	isPageNumber bool
}

func (p *parameter) String() string { return strings.Join(p.path, ".") }

// plain drops what differs between the naming styles of APIs.
func plain(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// mentions reports whether a name has one of some words in it.
func mentions(name, words string) bool {
	return slices.ContainsFunc(strings.Fields(words), func(word string) bool { return strings.Contains(name, word) })
}

// isNumber includes custom scalars such as PositiveInt.
func (p *parameter) isNumber() bool {
	return p.isScalar() && mentions(plain(p.of.Name), "int float long number")
}

func (p *parameter) isScalar() bool {
	return p.ofType.Elem == nil && p.of.Kind == ast.Scalar && p.of.Name != "Boolean"
}

// isForPaging reports whether an input object's name or type says that it is about paging.
func (p *parameter) isForPaging() bool {
	return p != nil && mentions(p.name+" "+plain(p.of.Name), "pagin page slice")
}

// parametersOf lists a field's arguments, each followed by the fields of its input object. It goes deeper only where
// paging or a default can be, since filters nest without end.
func (v *View) parametersOf(f *field) (all []*parameter) {
	const maxDepth = 4
	var add func(within *parameter, name string, ofType *ast.Type, own *ast.Value)
	add = func(within *parameter, name string, ofType *ast.Type, own *ast.Value) {
		p := &parameter{
			path: []string{name}, name: plain(name), ofType: ofType, of: v.schema.byName[ofType.Name()], within: within,
			preset: own, required: ofType.NonNull && own == nil,
		}
		if within != nil {
			p.path = append(slices.Clip(within.path), name)
			if within.preset != nil && within.preset.Children.ForName(name) != nil {
				p.preset = within.preset.Children.ForName(name)
			}
		}
		if p.preset != nil && p.preset.Kind == ast.NullValue {
			p.preset = nil
		}
		if p.preset != nil && (p.preset.Raw == "0" || p.preset.Raw == "1") {
			p.start = new(int(p.preset.Raw[0] - '0'))
		}
		for _, a := range v.config.Arguments {
			if a.Start != nil && a.Name == f.String()+"."+p.String() {
				p.start, p.isPageNumber = a.Start, true
			}
		}
		all = append(all, p)
		opens := within == nil || p.preset != nil || p.isForPaging()
		if opens && p.of.Kind == ast.InputObject && ofType.Elem == nil && len(p.path) < maxDepth {
			for _, inner := range p.of.Fields {
				add(p, inner.Name, inner.Type, inner.DefaultValue)
			}
		}
	}
	for _, a := range f.arguments {
		add(nil, a.Name, a.Type, a.DefaultValue)
	}
	return all
}

// isFieldOf reports whether a type has a field with the parameter's name, which the parameter then filters by.
func (p *parameter) isFieldOf(element *ast.Definition) bool {
	return slices.ContainsFunc(element.Fields, func(f *ast.FieldDefinition) bool { return plain(f.Name) == p.name })
}
