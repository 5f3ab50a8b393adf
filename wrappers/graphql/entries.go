package graphql

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

// entry is a field of Query, as a way to the objects of one type.
type entry struct {
	*field
	target *objectType
	// inputs are the arguments that a pattern can give a value.
	inputs []input
	// complete is set if the entry gives every object of the type that has the values of its arguments.
	complete bool
	// narrowedBy names the inputs whose defaults keep a list from being complete.
	narrowedBy []string
	// wrapped, unless nil, is the list in the field's value that has the objects.
	wrapped *field
}

// isMany reports whether the entry gives a list, which may be wrapped.
func (e *entry) isMany() bool { return e.list || e.wrapped != nil }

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
	kind := plain(cmp.Or(f.wrappedList(), f).of.Name)
	plurals := []string{
		kind, kind + "s", kind + "es", strings.TrimSuffix(kind, "y") + "ies",
		strings.Replace(kind, "person", "people", 1), strings.Replace(kind, "child", "children", 1),
	}
	suffixes := []string{"", "list", "connection", "collection"}
	if required := f.required(); len(required) == 1 && required[0].Type.Elem != nil {
		suffixes = append(suffixes, "by"+plain(required[0].Name))
	}
	return (f.list || f.wrappedList() != nil) &&
		namedAfter(f, plurals, []string{"", "all", "get", "getall", "list", "query"}, suffixes...)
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
func fits(f *field, argument *ast.Type) bool {
	identifies := func(name string) bool { return name == "ID" || name == "String" || name == "Int" }
	have, want := f.of.Name, argument.NamedType
	return have == want || (have == "ID" || want == "ID") && identifies(have) && identifies(want)
}

// inputsOf sorts the inputs of a field of Query for a type. It reports false if a pattern cannot give a required one.
func (v *View) inputsOf(f *field, t *objectType) (required, optional []input, narrowedBy []string, ok bool) {
	further := v.furtherInputs(f, t)
	for _, a := range f.arguments {
		in := input{Name: a.Name, Type: a.Type, field: t.scalar(a.Name)}
		usable := in.field != nil && fits(in.field, a.Type) && !f.fills(a.Name)
		at := slices.IndexFunc(further, func(other input) bool { return other.Name == a.Name })
		isInside := func(other input) bool { return strings.HasPrefix(other.Name, a.Name+".") }
		switch {
		case !slices.Contains(f.required(), a):
			// A list with a default such as region: "Europe" is not all there is.
			if usable && hasDefault(a.DefaultValue) && !f.varies(a.Name) {
				narrowedBy = append(narrowedBy, a.Name)
			}
			// An optional Float or date is more likely a bound than a value to be equal to.
			if usable && at < 0 && (in.field == t.key || in.field.isDiscrete()) {
				optional = append(optional, in)
			}
			continue
		case at >= 0:
			in, further = further[at], slices.Delete(slices.Clone(further), at, at+1)
		case !f.list && len(f.required()) == 1 && slices.ContainsFunc(further, isInside):
			continue // In product(where: Unique!), each field of the input object is a way of its own.
		case !usable:
			if in, usable = v.handleInput(a, t); !usable {
				return nil, nil, nil, false
			}
		}
		in.required = true
		required = append(required, in)
	}
	return required, append(optional, further...), narrowedBy, true
}

// entriesOf returns the ways in which a field of Query can be used for a type.
func (v *View) entriesOf(f *field, t *objectType) (entries []*entry) {
	required, optional, narrowedBy, ok := v.inputsOf(f, t)
	if !ok {
		return nil
	}
	if f.list {
		if t.key == nil { // Its objects are known by their places, which a filter would change.
			optional = nil
		}
		complete := f.vouched || listsAll(f) && narrowedBy == nil
		inputs := slices.Concat(required, optional)
		return []*entry{{field: f, target: t, inputs: inputs, complete: complete, narrowedBy: narrowedBy}}
	}
	single := func(inputs ...input) *entry {
		unique := len(inputs) > 1 ||
			len(inputs) == 1 && inputs[0].via == nil && (inputs[0].field == t.key || inputs[0].field.of.Name == "ID")
		complete := len(inputs) > 0 && (f.vouched || t.key == nil) || unique && findsOne(f, inputs[0].Name)
		return &entry{field: f, target: t, inputs: inputs, complete: complete}
	}
	// film(id: ID, slug: String) wants one of its arguments, though it requires none.
	for _, in := range optional {
		if in.required = true; len(required) == 0 && narrowedBy == nil && in.comparison == "" && in.maxValues == 0 &&
			(in.via == nil || in.declared) {
			entries = append(entries, single(in))
		}
	}
	needsNone := len(f.required()) == 0 && !slices.ContainsFunc(entries, (*entry).requiresNamesakesOnly)
	if len(required) > 0 || needsNone {
		entries = append(entries, single(required...))
	}
	return entries
}

func (e *entry) requiresNamesakesOnly() bool {
	return !slices.ContainsFunc(e.inputs, func(in input) bool { return in.required && !in.isNamesake() })
}

// addWrappedEntry lets patterns filter a list that stands in a wrapper. Without a filter it is crawled.
func (v *View) addWrappedEntry(f *field) {
	items := f.wrappedList()
	if items == nil || len(items.targets) != 1 || items.targets[0].key == nil || !f.vouched && !listsAll(f) ||
		len(f.required()) > 0 {
		return
	}
	t := items.targets[0]
	if _, optional, narrowedBy, _ := v.inputsOf(f, t); narrowedBy == nil {
		t.entries = append(t.entries, &entry{field: f, target: t, inputs: optional, complete: true, wrapped: items})
	}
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
				// What can be crawled stays so where only a convention or a declaration makes an entry of a field.
				if t.listing != nil || t.behind != nil || t.free && !e.requiresNamesakesOnly() {
					return false
				}
				t.behind = e
				return true
			})
		}
	}
	for _, f := range v.query.fields {
		v.addWrappedEntry(f)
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
	if !e.list && len(e.inputs) == 1 && e.inputs[0].field == t.key && e.inputs[0].via == nil &&
		(t.lookup == nil || e.of.Name == t.name) {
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
