package graphql

import (
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

// entry is a field of Query, as a way to the objects of one type.
type entry struct {
	*field
	target *objectType
	// inputs are the arguments that a pattern can give a value, since the type has a field of the same name.
	inputs []input
	// complete is set if the entry gives every object of the type that has the values of its arguments.
	complete bool
	// narrowedBy names the inputs whose defaults keep a list from being complete.
	narrowedBy []string
}

type input struct {
	*ast.ArgumentDefinition
	field    *field
	required bool
}

func (e *entry) needsInput() bool {
	return slices.ContainsFunc(e.inputs, func(in input) bool { return in.required })
}

// reachability says how the objects of a type can be got.
type reachability struct {
	entries []*entry
	// listing gives all of them, and lookup the one with a key. Both may be nil.
	listing, lookup *entry
	// incoming are the fields of other types that lead here.
	incoming []*field
	// free is set if some of them are reached without any argument, and inView if some are reached at all.
	free, inView bool
	// behind, unless nil, is an entry that needs arguments and may lead to objects which nothing else leads to.
	behind *entry
}

// listsAll reports whether a list's name, such as allCountries, promises all objects of its type. topCountries does not.
func listsAll(f *field) bool {
	kind := plain(f.of.Name)
	plurals := []string{
		kind, kind + "s", kind + "es", strings.TrimSuffix(kind, "y") + "ies",
		strings.Replace(kind, "person", "people", 1), strings.Replace(kind, "child", "children", 1),
	}
	return f.list && namedAfter(f, plurals, []string{"", "all", "get", "getall", "list", "query"}, "", "list", "connection", "collection")
}

// findsOne reports whether a field's name, such as countryByCode, promises the object whose own value the argument
// is. authorOfBook(id:) does not.
func findsOne(f *field, argument string) bool {
	return !f.list && (f.vouched || namedAfter(f, []string{plain(f.of.Name)}, []string{"", "get", "find"}, "", "by"+plain(argument), "bypk"))
}

func namedAfter(f *field, stems, prefixes []string, suffixes ...string) bool {
	name := plain(f.name)
	for _, prefix := range prefixes {
		for _, suffix := range suffixes {
			rest, hasPrefix := strings.CutPrefix(name, prefix)
			if stem, hasSuffix := strings.CutSuffix(rest, suffix); hasPrefix && hasSuffix && slices.Contains(stems, stem) {
				return true
			}
		}
	}
	return false
}

// fits reports whether the values of a field can be given to an argument.
func fits(f *field, a *ast.ArgumentDefinition) bool {
	identifies := func(name string) bool { return name == "ID" || name == "String" || name == "Int" }
	have, want := f.of.Name, a.Type.NamedType
	return have == want || (have == "ID" || want == "ID") && identifies(have) && identifies(want)
}

// entriesOf returns the ways in which a field of Query can be used for a type.
func (v *View) entriesOf(f *field, t *objectType) (entries []*entry) {
	var required, optional []input
	var narrowedBy []string
	for _, a := range f.arguments {
		own := t.scalar(a.Name)
		switch usable := own != nil && fits(own, a) && !f.fills(a.Name); {
		case slices.Contains(f.required(), a):
			if !usable {
				return nil
			}
			required = append(required, input{a, own, true})
		case usable:
			// A list with a default such as region: "Europe" is not all there is.
			if a.DefaultValue != nil && a.DefaultValue.Kind != ast.NullValue && !f.varies(a.Name) {
				narrowedBy = append(narrowedBy, a.Name)
			}
			// An optional Float or date is more likely a bound than a value to be equal to.
			if own == t.key || own.of.Kind == ast.Enum || slices.Contains([]string{"ID", "String", "Boolean", "Int"}, own.of.Name) {
				optional = append(optional, input{a, own, false})
			}
		}
	}
	if f.list {
		if t.key == nil { // Its objects are known by their places, which a filter would change.
			optional = nil
		}
		return []*entry{{f, t, append(required, optional...), f.vouched || listsAll(f) && narrowedBy == nil, narrowedBy}}
	}
	single := func(inputs []input) *entry {
		unique := len(inputs) == 1 && (inputs[0].field == t.key || inputs[0].field.of.Name == "ID")
		return &entry{f, t, inputs, len(inputs) > 0 && (f.vouched || t.key == nil) || unique && findsOne(f, inputs[0].Name), nil}
	}
	// film(id: ID, slug: String) wants one of its arguments, though it requires none.
	if len(required) == 0 && len(optional) > 0 && narrowedBy == nil {
		for _, in := range optional {
			in.required = true
			entries = append(entries, single([]input{in}))
		}
		return entries
	}
	return []*entry{single(required)}
}

func (v *View) findEntries() {
	for _, f := range v.query.fields {
		for _, t := range f.targets {
			v.entries = append(v.entries, v.entriesOf(f, t)...)
		}
	}
	for _, e := range v.entries {
		if !e.needsInput() {
			spread(e.target, func(t *objectType) bool { return mark(&t.free) })
		}
	}
	// An object without a key that was got both with and without arguments would count as two.
	v.entries = slices.DeleteFunc(v.entries, func(e *entry) bool { return e.needsInput() && e.target.key == nil && e.target.free })
	for _, e := range v.entries {
		e.target.add(e)
		spread(e.target, func(t *objectType) bool { return mark(&t.inView) })
	}
	for _, e := range v.entries {
		if e.needsInput() {
			spread(e.target, func(t *objectType) bool {
				if t.listing != nil || t.behind != nil {
					return false
				}
				t.behind = e
				return true
			})
		}
	}
	for _, t := range v.types {
		for _, f := range t.fields {
			for _, target := range f.targets {
				target.incoming = append(target.incoming, f)
			}
		}
	}
}

func (t *objectType) add(e *entry) {
	if t.entries = append(t.entries, e); !e.complete || t.key == nil {
		return
	}
	if e.list && !e.needsInput() && (t.listing == nil || e.effort() < t.listing.effort()) {
		t.listing = e
	}
	if !e.list && len(e.inputs) == 1 && e.inputs[0].field == t.key && (t.lookup == nil || e.of.Name == t.name) {
		t.lookup = e
	}
}

// effort ranks a list that comes at once before one that is paged, and that before one that may be cut short.
func (f *field) effort() int {
	switch {
	case f.mayBeShort():
		return 2
	case f.isPaged():
		return 1
	}
	return 0
}

// mayBeShort reports whether a list can lack values when it is given no arguments.
func (f *field) mayBeShort() bool {
	return f.cappedBy != nil || slices.ContainsFunc(f.defaults, func(p *parameter) bool { return !f.varies(p.String()) })
}

// spread visits a type and those that it leads to, as far as visit returns true.
func spread(t *objectType, visit func(*objectType) bool) {
	if visit(t) {
		for _, f := range t.fields {
			for _, target := range f.targets {
				spread(target, visit)
			}
		}
	}
}

// mark sets a flag, and reports whether that changed it.
func mark(flag *bool) bool {
	was := *flag
	*flag = true
	return !was
}
