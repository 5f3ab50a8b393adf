package graphql

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

// Argument is what a description says of an argument of Query, or of a field of an input object in one.
type Argument struct {
	// Name is a path such as "Query.orders.where.total.gte".
	Name string
	// Filters is the field of the elements that it selects by, or a path to one such as "owner.login".
	Filters string
	// Comparison is "<", "<=", ">" or ">=", with the field on its left, or "" for equality.
	Comparison string
	// MaxValues is the most elements of a list of values.
	MaxValues int
	// Sorts is the field by which the values Ascending and Descending order the elements. One of them may be nil.
	Sorts                 string
	Ascending, Descending any
	// Start, unless nil, makes it a page number, and is that of the first page.
	Start *int
}

const defaultMaxValues = 100

// input is an argument, or a field of an input object in one, to which a pattern can give a value.
type input struct {
	// Name has the names on the way to it, with dots between them.
	Name string
	Type *ast.Type
	// It is compared with a field of the elements or, after the links in via, of an object that they lead to.
	via        []*field
	field      *field
	comparison string
	required   bool
	// maxValues is 0 unless it takes a list of values.
	maxValues int
	// declared is set if the description names it.
	declared bool
}

// isNamesake reports whether the input is an argument with the name of the elements' own field.
func (in input) isNamesake() bool {
	return in.via == nil && in.Name == in.field.name && in.maxValues == 0
}

// operators has the usual names of comparisons, in plain spelling. "in" takes a list.
var operators = map[string]string{
	"eq": "", "equals": "", "equalto": "", "exact": "", "in": "", "oneof": "",
	"gt": ">", "greaterthan": ">", "gte": ">=", "ge": ">=", "greaterthanorequalto": ">=",
	"lt": "<", "lessthan": "<", "lte": "<=", "le": "<=", "lessthanorequalto": "<=",
}

// suffixes are those of them that may follow the name of a field, as in total_gte. ids is a list too.
var suffixes = []string{"", "in", "s", "eq", "gt", "gte", "lt", "lte"}

// furtherInputs returns the inputs of a field of Query for a type, other than its namesakes: those that the
// description declares, and those whose names follow a common convention.
func (v *View) furtherInputs(f *field, t *objectType) (inputs []input) {
	if t.key == nil { // Its objects are known by their places, which a filter would change.
		return nil
	}
	for _, a := range v.config.Arguments {
		if name, own := strings.CutPrefix(a.Name, f.String()+"."); own && a.Filters != "" {
			if in, err := v.declaredInput(f, t, name, a); err == nil {
				inputs = append(inputs, in)
			}
		}
	}
	add := func(in input) {
		isDeclared := func(other input) bool { return other.declared && other.Name == in.Name }
		if !in.isNamesake() && !slices.ContainsFunc(inputs, isDeclared) {
			inputs = append(inputs, in)
		}
	}
	for _, a := range f.arguments {
		switch {
		case hasDefault(a.DefaultValue): // A value would replace the default, and so change what the list has.
		case slices.Contains([]string{"where", "filter", "filters", "condition", "by"}, plain(a.Name)):
			v.inputsOfFilter(a.Name, a.Type, t, nil, add)
		case !f.fills(a.Name):
			v.inputsOfLeaf(a.Name, a.Name, a.Type, t, nil, add)
		}
	}
	return inputs
}

func hasDefault(value *ast.Value) bool { return value != nil && value.Kind != ast.NullValue }

// optionalFields returns the fields of an input object, if any of them can be sent alone.
func (v *View) optionalFields(of *ast.Type) ast.FieldList {
	d := v.schema.byName[of.Name()]
	if d.Kind != ast.InputObject || of.Elem != nil || slices.ContainsFunc(d.Fields, func(f *ast.FieldDefinition) bool {
		return f.Type.NonNull || hasDefault(f.DefaultValue)
	}) {
		return nil
	}
	return d.Fields
}

// inputsOfFilter reads an input object whose fields are named after those of a type, as in where: {total: {gte: 5}}.
func (v *View) inputsOfFilter(path string, of *ast.Type, t *objectType, via []*field, add func(input)) {
	for _, d := range v.optionalFields(of) {
		inner := path + "." + d.Name
		v.inputsOfLeaf(inner, d.Name, d.Type, t, via, add)
		if link := t.link(d.Name); link != nil && via == nil {
			v.inputsOfFilter(inner, d.Type, link.targets[0], []*field{link}, add)
		}
		links, own := t.resolve(plain(d.Name))
		for _, operator := range v.optionalFields(d.Type) {
			name := plain(operator.Name)
			if comparison, known := operators[name]; known && own != nil &&
				(operator.Type.Elem != nil) == (name == "in" || name == "oneof") {
				v.addInput(input{
					Name: inner + "." + operator.Name, Type: operator.Type, via: slices.Concat(via, links), field: own,
					comparison: comparison,
				}, add)
			}
		}
	}
}

// inputsOfLeaf reads a name such as status, status_in, ids, customerId or total_gte.
func (v *View) inputsOfLeaf(path, name string, of *ast.Type, t *objectType, via []*field, add func(input)) {
	for _, suffix := range suffixes {
		stem, ends := strings.CutSuffix(plain(name), suffix)
		takesList := suffix == "in" || suffix == "s"
		if links, own := t.resolve(stem); ends && own != nil && (suffix == "" || takesList == (of.Elem != nil)) {
			// A Float or a date with no operator is more likely a bound than a value to be equal to.
			if suffix != "" || own == own.owner.key || own.isDiscrete() {
				links = slices.Concat(via, links)
				v.addInput(input{Name: path, Type: of, via: links, field: own, comparison: operators[suffix]}, add)
			}
			return
		}
	}
}

func (v *View) addInput(in input, add func(input)) {
	if in.Type.Elem != nil {
		in.maxValues = defaultMaxValues
	}
	if len(in.via) == 0 {
		in.via = nil
	}
	if fits(in.field, cmp.Or(in.Type.Elem, in.Type)) && (in.comparison == "" || v.isOrdered(in.field)) {
		add(in)
	}
}

// isDiscrete reports whether an argument with the field's name is likely to mean equality.
func (f *field) isDiscrete() bool {
	return f.of.Kind == ast.Enum || slices.Contains([]string{"ID", "String", "Boolean", "Int"}, f.of.Name)
}

// link returns the field of that name if it leads to one object of one type.
func (t *objectType) link(name string) *field {
	if f := t.field(name); f != nil && !f.list && len(f.targets) == 1 {
		return f
	}
	return nil
}

// resolve returns the scalar field with a name in plain spelling, or the key behind a link for one such as customerid.
func (t *objectType) resolve(name string) (via []*field, own *field) {
	for _, f := range t.fields {
		if plain(f.name) == name && t.scalar(f.name) != nil {
			return nil, f
		}
	}
	for _, f := range t.fields {
		if plain(f.name)+"id" == name && t.link(f.name) != nil && f.targets[0].scalar("id") != nil {
			return []*field{f}, f.targets[0].scalar("id")
		}
	}
	return nil, nil
}

// handleInput returns the input for a required argument that is named after a link, as in repository(owner:). It
// takes the one name by which such objects go, such as their login.
func (v *View) handleInput(a *ast.ArgumentDefinition, t *objectType) (in input, ok bool) {
	link := t.field(a.Name)
	if link == nil || link.list || len(link.targets) == 0 || t.key == nil {
		return in, false
	}
	handles := slices.DeleteFunc([]string{"login", "username", "handle", "slug"}, func(name string) bool {
		return link.of.Fields.ForName(name) == nil
	})
	if a.Type.NamedType == "ID" {
		handles = []string{"id"}
	}
	if len(handles) != 1 {
		return in, false
	}
	in = input{Name: a.Name, Type: a.Type, via: []*field{link}, field: link.targets[0].scalar(handles[0])}
	return in, in.field != nil && fits(in.field, a.Type)
}

// typeAt returns the type of an argument, or of a field of an input object in one, or nil.
func (v *View) typeAt(f *field, name string) (of *ast.Type) {
	path := strings.Split(name, ".")
	if a := f.arguments.ForName(path[0]); a != nil {
		of = a.Type
	}
	for _, step := range path[1:] {
		if of == nil || v.schema.byName[of.Name()].Fields.ForName(step) == nil {
			return nil
		}
		of = v.schema.byName[of.Name()].Fields.ForName(step).Type
	}
	return of
}

func (v *View) declaredInput(f *field, t *objectType, name string, a Argument) (in input, err error) {
	in = input{Name: name, Type: v.typeAt(f, name), comparison: a.Comparison, declared: true}
	if in.Type == nil || !v.schema.byName[in.Type.Name()].IsLeafType() {
		return in, fmt.Errorf("%v has no argument %s that takes a scalar or a list of them", f, name)
	}
	steps := strings.Split(a.Filters, ".")
	for _, step := range steps[:len(steps)-1] {
		link := t.field(step)
		if link == nil || len(link.targets) == 0 {
			return in, fmt.Errorf("%s has no field %s that leads to an object", t.name, step)
		}
		in.via, t = append(in.via, link), link.targets[0]
	}
	if in.field = t.field(steps[len(steps)-1]); in.field == nil || !in.field.isLeaf() {
		return in, fmt.Errorf("%s has no scalar field %s", t.name, steps[len(steps)-1])
	}
	if in.Type.Elem != nil {
		in.maxValues = cmp.Or(a.MaxValues, defaultMaxValues)
	}
	return in, nil
}

// Faults says which of the description's arguments do not fit the schema, and so have no effect.
func (v *View) Faults() (faults []string) {
	for _, a := range v.config.Arguments {
		if err := v.check(a); err != nil {
			faults = append(faults, fmt.Sprintf("the fq:argument %q has no effect: %v", a.Name, err))
		}
	}
	return faults
}

func (v *View) check(a Argument) (err error) {
	path := strings.SplitN(a.Name, ".", 3)
	owner := v.byName[path[0]]
	if path[0] == v.query.name || a.Start == nil {
		owner = v.query
	}
	if len(path) < 3 || owner == nil || owner.name != path[0] || owner.field(path[1]) == nil ||
		v.typeAt(owner.field(path[1]), path[2]) == nil {
		return fmt.Errorf("the schema has no such argument; write it like %q", v.query.name+".orders.where.total")
	}
	f := owner.field(path[1])
	for _, t := range f.elementTypes() {
		switch {
		case a.Start != nil:
			return nil
		case t.key == nil:
			err = fmt.Errorf("%s has no id", t.name)
		case a.Sorts != "" && (t.scalar(a.Sorts) == nil || !v.isOrdered(t.scalar(a.Sorts))):
			err = fmt.Errorf("%s has no field %s of numbers, or of dates under fq:typedScalars", t.name, a.Sorts)
		case a.Sorts != "":
			return nil
		default:
			if _, err = v.declaredInput(f, t, path[2], a); err == nil {
				return nil
			}
		}
	}
	return err
}

// elementTypes returns the types of the objects that a field gives, or of those in its wrapped list.
func (f *field) elementTypes() []*objectType {
	if items := f.wrappedList(); items != nil {
		return items.targets
	}
	return f.targets
}

func (f *field) wrappedList() *field {
	if f.items == "" || len(f.targets) != 1 {
		return nil
	}
	return f.targets[0].field(f.items)
}
