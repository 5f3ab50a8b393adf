package graphql

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

// narrowingDefaults returns the parameters whose defaults may keep elements out of a field's list. That is any whose
// name does not show otherwise, since a list that is silently short is worse than a warning too many.
func narrowingDefaults(f *field, parameters []*parameter, element *ast.Definition) (narrowing []*parameter) {
	if f.vouched {
		return nil
	}
	for _, p := range parameters {
		if p.preset != nil && p.applies(f, element) && p.narrows(element) {
			narrowing = append(narrowing, p)
		}
	}
	return narrowing
}

// applies reports whether a default is in force. One in an input object that is left out should not be, but if it
// names a field of the elements it shows what the server does when it is given no filter.
func (p *parameter) applies(f *field, element *ast.Definition) bool {
	return p.within == nil || p.within.preset != nil || f.fills(p.path[0]) || p.isFieldOf(element)
}

func (p *parameter) narrows(element *ast.Definition) bool {
	const (
		paging = sizeNames + " " + looseSizeNames + " " + offsetNames + " " + numberNames + " start"
		// These change the order of the elements, or the form of their values.
		ordering = "sort order direction revers ascending descending"
		form     = "locale language format currency timezone unit precision casesensitiv"
		short    = "asc desc dir lang"
	)
	isAmong := func(names string) bool { return slices.Contains(strings.Fields(names), p.name) }
	switch value := p.preset; {
	case value.Kind == ast.ObjectValue && p.of.Kind == ast.InputObject && p.ofType.Elem == nil:
		return false // Its fields speak for themselves.
	case value.Kind == ast.ListValue && len(value.Children) == 0, value.Kind == ast.StringValue && value.Raw == "":
		return false
	case p.within != nil && mentions(p.within.name, ordering), isAmong(paging):
		return false
	case p.isFieldOf(element):
		return true
	case mentions(p.name, ordering) && !mentions(p.name, "status state type"), mentions(p.name, form), isAmong(short):
		return false
	case value.Kind == ast.EnumValue:
		return plain(value.Raw) != "all" && plain(value.Raw) != "any"
	case value.Kind == ast.BooleanValue && mentions(p.name, "only exclude hide"):
		return value.Raw == "true"
	case value.Kind == ast.BooleanValue && (mentions(p.name, "include show with") || p.name == "all"):
		return value.Raw == "false"
	case value.Kind == ast.ListValue && p.of.Kind == ast.Enum:
		return len(value.Children) < len(p.of.EnumValues)
	}
	return true
}

// findVariants finds a way around a default of a list of Query. If every object has one of a few values in the field
// that the argument filters by, the list is asked for with each of them.
func (v *View) findVariants(f *field) {
	const maxVariants = 32
	if !f.list || len(f.targets) != 1 || f.targets[0].key == nil {
		return
	}
	for _, p := range f.defaults {
		name, target := p.path[0], f.targets[0]
		own := target.scalar(name)
		if own == nil && p.ofType.Elem != nil { // states: [State!] = [OPEN]
			own = cmp.Or(target.scalar(strings.TrimSuffix(name, "s")), target.scalar(strings.TrimSuffix(name, "es")))
		}
		if p.within != nil || own == nil || !own.nonNull || own.of != p.of {
			continue
		}
		var values []any
		for _, value := range p.of.EnumValues {
			values = append(values, value.Name)
		}
		if p.of.Name == "Boolean" {
			values = []any{false, true}
		}
		if len(values) > 0 && p.ofType.Elem != nil {
			values = []any{values}
		}
		if len(values) == 0 || len(values) > maxVariants {
			continue
		}
		for _, value := range values {
			in := input{Name: name, Type: p.ofType, field: own}
			f.variants = append(f.variants, argument{in, value, lexical(value)})
		}
		return
	}
}

// varies reports whether the field's variants give an argument its values.
func (f *field) varies(name string) bool { return len(f.variants) > 0 && f.variants[0].Name == name }

// variants returns the calls that together give all that a call is meant to.
func (c *call) variants() (calls []*call) {
	f := c.field
	if len(f.variants) == 0 || slices.ContainsFunc(c.arguments, func(a argument) bool { return f.varies(a.Name) }) {
		return []*call{c}
	}
	for _, variant := range f.variants {
		calls = append(calls, &call{field: f, arguments: append(slices.Clip(c.arguments), variant)})
	}
	return calls
}
