package graphql

import (
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/expr"
)

// First asks for the first solutions in the order of a variable.
type First struct {
	Var        string
	Descending bool
	Limit      int64
	// WithTies also asks for all that have the same value as the last of them, since further keys sort those.
	WithTies bool
}

// ordering is how a plan has the server sort its root.
type ordering struct {
	First
	by argument
}

// Sorted returns the plan that has the server sort its listing and stops after the first solutions, or nil. Only
// numbers and dates qualify: servers sort text by their own rules.
func (p *Plan) Sorted(first First) *Plan {
	if len(p.routes) != 1 || len(p.keyVars) > 0 {
		return nil
	}
	r := p.routes[0]
	if r.way == byCrawl && r.target.listing != nil {
		r.entry, r.way = r.target.listing, byFilter
	}
	if r.way != byFilter || r.entry.variants != nil || r.target.key == nil {
		return nil
	}
	for _, f := range r.target.fields {
		isKey := func(e edge) bool {
			return slices.Contains(f.predicates, e.Predicate) && e.Object == rdf.Variable(first.Var)
		}
		if f.list || !p.view.isOrdered(f) || !slices.ContainsFunc(p.root.star, isKey) {
			continue
		}
		if by, ok := p.view.sortArgument(r.entry.field, f, first.Descending); ok {
			sorted := *p
			sorted.routes, sorted.ordering = []route{r}, &ordering{first, by}
			return &sorted
		}
	}
	return nil
}

// sortArgument returns the argument that sorts a list by a field of its elements. It knows what the description
// declares, orderBy: {total: DESC} and orderBy: TOTAL_DESC.
func (v *View) sortArgument(list, by *field, descending bool) (argument, bool) {
	direction := map[bool]string{false: "asc", true: "desc"}[descending]
	with := func(name string, of *ast.Type, value any) (argument, bool) {
		if _, isList := value.([]any); of.Elem != nil && !isList {
			value = []any{value}
		}
		return argument{input{Name: name, Type: of, field: by}, value, lexical(value)}, true
	}
	for _, a := range v.config.Arguments {
		name, own := strings.CutPrefix(a.Name, list.String()+".")
		value := map[bool]any{false: a.Ascending, true: a.Descending}[descending]
		if own && a.Sorts == by.name && value != nil && v.typeAt(list, name) != nil {
			return with(name, v.typeAt(list, name), value)
		}
	}
	for _, a := range list.arguments {
		if !slices.Contains([]string{"orderby", "order", "sort", "sortby"}, plain(a.Name)) {
			continue
		}
		if value := v.enumValue(a.Type.Name(), plain(by.name)+direction); value != "" {
			return with(a.Name, a.Type, value)
		}
		if d := v.optionalFields(ast.NamedType(a.Type.Name(), nil)).ForName(by.name); d != nil {
			if value := v.enumValue(d.Type.NamedType, direction); value != "" {
				return with(a.Name, a.Type, map[string]any{by.name: value})
			}
		}
	}
	return argument{}, false
}

// enumValue returns the value of an enum that has a plain spelling, or "".
func (v *View) enumValue(enum, spelling string) string {
	if d := v.schema.byName[enum]; d != nil {
		for _, value := range d.EnumValues {
			if plain(value.Name) == spelling {
				return value.Name
			}
		}
	}
	return ""
}

// leaders watches the solutions of a sorted listing, to tell when the first ones have all come.
type leaders struct {
	*ordering
	count int64
	last  expr.SortKey
	// past is set once a value has followed that of the last wanted solution. disordered is set if the server has not
	// sorted as it was asked to.
	past, disordered bool
}

func (l *leaders) note(value rdf.Term) {
	key := expr.KeyOf(value)
	if l.count > 0 {
		order := expr.CompareKeys(&l.last, &key)
		l.disordered = l.disordered || order != 0 && order > 0 != l.Descending
		l.past = l.past || order != 0 && l.count >= l.Limit
	}
	l.count, l.last = l.count+1, key
}

// haveCome needs a second value even for one row, since only that shows that the server sorts.
func (l *leaders) haveCome() bool {
	return !l.disordered && l.count >= max(l.Limit, 2) && (l.past || !l.WithTies)
}

// afterSortedPage ends the run if it has the first solutions. Offsets in an order with ties may skip objects, so where
// such pages would follow, it starts again without the order. Objects that it has answered are not answered again.
func (r *run) afterSortedPage() error {
	switch {
	case r.leaders == nil || len(r.next) == 0:
	case r.leaders.haveCome():
		r.next = nil
	case r.routes[0].entry.cursor == nil:
		r.leaders = nil
		return r.start()
	}
	return nil
}
