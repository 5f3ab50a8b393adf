package graphql

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/fedquery/fedquery/rdf"
)

// DefaultPageSize is the PageSize of the zero [Config].
const DefaultPageSize = 100

// Config is an fd:GraphQLToRDFConfiguration. The zero Config gives HeFQUIN's view.
type Config struct {
	ClassPrefix, PropertyPrefix string
	// InstancePrefix, unless empty, makes IRIs of the objects that have an id.
	InstancePrefix string
	// Schema, unless nil, stands in for introspection.
	Schema *Schema
	// Complete lists fields, such as "Query.people", that give every object which matches their arguments.
	Complete []string
	// PageSize is how many elements of a paged list one request asks for.
	PageSize int
	// PlainIntegers makes Int values xsd:integer, and not xsd:int.
	PlainIntegers bool
	// TypedScalars gives datatypes to the custom scalars with common names, such as DateTime and Decimal.
	TypedScalars bool
	// Scalars maps the names of custom scalars to the IRIs of their datatypes.
	Scalars map[string]string
	// Arguments say what the schema's names do not.
	Arguments []Argument
}

func (c Config) withDefaults() Config {
	c.ClassPrefix = cmp.Or(c.ClassPrefix, "http://example.org/c/")
	c.PropertyPrefix = cmp.Or(c.PropertyPrefix, "http://example.org/p/")
	c.PageSize = cmp.Or(c.PageSize, DefaultPageSize)
	return c
}

// MayMatch returns false if the prefixes alone rule out every match of a triple pattern.
func (c Config) MayMatch(pattern rdf.Triple) bool {
	c = c.withDefaults()
	under := func(term rdf.Term, prefix string) bool {
		return isOpen(term) || term.IsIRI() && prefix != "" && strings.HasPrefix(term.Value(), prefix)
	}
	if !pattern.Subject.IsBlank() && !under(pattern.Subject, c.InstancePrefix) {
		return false
	}
	if pattern.Predicate == rdf.IRI(rdf.RDFType) {
		return under(pattern.Object, c.ClassPrefix)
	}
	return under(pattern.Predicate, c.PropertyPrefix)
}

// isOpen reports whether a term of a pattern matches anything.
func isOpen(term rdf.Term) bool { return term.IsVariable() || term.IsZero() }

// View is the RDF view of a schema. It is safe for concurrent use.
type View struct {
	config Config
	schema *Schema
	query  *objectType
	// types are the object types apart from query, in the order of the schema.
	types   []*objectType
	byName  map[string]*objectType
	entries []*entry
}

// objectType is a concrete type, which every object has exactly one of.
type objectType struct {
	name string
	// classes are its own and those of its interfaces and unions.
	classes []rdf.Term
	fields  []*field
	// key is the field that identifies an object. Without one, an object is known by the place where it stands.
	key *field
	reachability
}

// field is a field of a concrete type. A Relay connection counts as the list of its nodes.
type field struct {
	name  string
	owner *objectType
	// predicates are its own and those of the interfaces that declare it.
	predicates []rdf.Term
	arguments  ast.ArgumentDefinitionList
	// of is the type of its values. If they are objects, targets are the concrete types that they can have.
	of      *ast.Definition
	targets []*objectType
	list    bool
	// vouched is set if the description says that the field is complete.
	vouched bool
	// nonNull is set if it always has a value.
	nonNull bool
	paging
	// defaults are the parameters that narrow its list unless they are given.
	defaults []*parameter
	// variants, unless nil, are values for one of those which together leave nothing out.
	variants []argument
}

func (f *field) String() string { return f.owner.name + "." + f.name }

func (f *field) isLeaf() bool { return f.of.IsLeafType() }

// required returns the arguments that need a value, apart from those of paging.
func (f *field) required() (arguments ast.ArgumentDefinitionList) {
	for _, a := range f.arguments {
		if a.Type.NonNull && a.DefaultValue == nil && !f.fills(a.Name) {
			arguments = append(arguments, a)
		}
	}
	return arguments
}

func (t *objectType) field(name string) *field {
	if i := slices.IndexFunc(t.fields, func(f *field) bool { return f.name == name }); i >= 0 {
		return t.fields[i]
	}
	return nil
}

// scalar returns the field of that name if it has a single scalar or enum value.
func (t *objectType) scalar(name string) *field {
	if f := t.field(name); f != nil && f.isLeaf() && !f.list {
		return f
	}
	return nil
}

// NewView returns the view of a schema.
func NewView(schema *Schema, config Config) *View {
	v := &View{config: config.withDefaults(), schema: schema, byName: map[string]*objectType{}}
	v.query = &objectType{name: schema.query}
	for _, d := range schema.definitions {
		if d.Kind == ast.Object && d.Name != schema.query {
			v.byName[d.Name] = &objectType{name: d.Name}
			v.types = append(v.types, v.byName[d.Name])
		}
	}
	// possible holds the concrete types of each type, and supertypes the reverse.
	possible, supertypes := map[string][]*objectType{}, map[string][]string{}
	for _, t := range v.types {
		supertypes[t.name] = append([]string{t.name}, schema.byName[t.name].Interfaces...)
	}
	for _, d := range schema.definitions {
		for _, member := range d.Types {
			if !slices.Contains(supertypes[member], d.Name) {
				supertypes[member] = append(supertypes[member], d.Name)
			}
		}
	}
	for _, t := range v.types {
		for _, name := range supertypes[t.name] {
			possible[name], t.classes = append(possible[name], t), append(t.classes, rdf.IRI(v.config.ClassPrefix+name))
		}
	}
	for _, t := range v.types {
		v.addFields(t, supertypes[t.name], possible)
	}
	v.addFields(v.query, nil, possible)
	for _, t := range v.types {
		t.key = v.keyOf(t)
	}
	for _, f := range v.query.fields {
		v.findVariants(f)
	}
	v.findEntries()
	return v
}

func (v *View) addFields(t *objectType, supertypes []string, possible map[string][]*objectType) {
	for _, d := range v.schema.byName[t.name].Fields {
		f := &field{name: d.Name, owner: t, arguments: d.Arguments, of: v.schema.byName[d.Type.Name()], list: d.Type.Elem != nil}
		f.vouched, f.nonNull = slices.Contains(v.config.Complete, f.String()), d.Type.NonNull
		v.findPaging(f)
		f.targets = possible[f.of.Name]
		for _, name := range supertypes {
			if v.schema.byName[name].Fields.ForName(f.name) != nil {
				f.predicates = append(f.predicates, rdf.IRI(v.config.PropertyPrefix+f.name+"_of_"+name))
			}
		}
		// A property has no place for arguments, so only Query may have fields that require some.
		if (f.isLeaf() || len(f.targets) > 0) && (t == v.query || len(f.required()) == 0) {
			t.fields = append(t.fields, f)
		}
	}
}

// keyOf returns the field id or, failing that, the ID by which Query looks an object up, as in country(code: ID!).
func (v *View) keyOf(t *objectType) *field {
	if id := t.scalar("id"); id != nil {
		return id
	}
	for _, f := range v.query.fields {
		if required := f.required(); f.of.Name == t.name && !f.list && len(required) == 1 && findsOne(f, required[0].Name) {
			if key := t.scalar(required[0].Name); key != nil && key.of.Name == "ID" {
				return key
			}
		}
	}
	return nil
}

// Properties returns the IRIs of all properties.
func (v *View) Properties() (iris []string) {
	for _, t := range v.types {
		for _, f := range t.fields {
			for _, predicate := range f.predicates {
				iris = append(iris, predicate.Value())
			}
		}
	}
	return iris
}

// MayMatch returns false if the schema rules out every match of a triple pattern.
func (v *View) MayMatch(pattern rdf.Triple) bool {
	root := &node{term: pattern.Subject, star: []edge{{pattern, &node{term: pattern.Object}}}}
	v.inferTypes(root)
	return len(root.types) > 0
}
