package draft

import (
	"slices"
	"strings"

	"github.com/fedquery/fedquery/rdf"
)

// maxFields bounds the fields of one shape. An object with more has data for keys.
const maxFields = 2000

// Shape is the merge of all the values at one place in some data. The zero Shape has seen none.
type Shape struct {
	// Fields are those of a record, in the order in which they were met.
	Fields []Field
	// Elements is set for a list.
	Elements *Shape
	// Declared is the type that a schema gives the values. Without it, the type follows from those that were added.
	Declared *Type
	// A schema may also give the values a name, a format, and a list of those that are allowed.
	Title, Format string
	Enum          []string

	byName map[string]*Shape
	texts  texts
	kinds  kinds
}

// Field is a named part of a record. The name of an XML attribute starts with "@", and an element's text is ".".
type Field struct {
	Name string
	*Shape
}

// kinds is a set of the kinds of value that a source tells apart by itself.
type kinds uint8

const (
	textKind kinds = 1 << iota
	integerKind
	decimalKind
	doubleKind
	booleanKind
	// crowdedKind is a record with more than maxFields.
	crowdedKind

	numberKinds = integerKind | decimalKind | doubleKind
)

// Field returns the shape of a field, which it adds if it is new.
func (s *Shape) Field(name string) *Shape {
	field := s.byName[name]
	if field != nil {
		return field
	}
	if len(s.Fields) == maxFields {
		s.kinds |= crowdedKind
		return &Shape{}
	}
	if s.byName == nil {
		s.byName = map[string]*Shape{}
	}
	field = &Shape{}
	s.byName[name], s.Fields = field, append(s.Fields, Field{name, field})
	return field
}

// Lookup returns the shape that some field names lead to, or nil.
func (s *Shape) Lookup(names ...string) *Shape {
	for _, name := range names {
		if s = s.byName[name]; s == nil {
			break
		}
	}
	return s
}

// List returns the shape of the elements, and so makes s a list.
func (s *Shape) List() *Shape {
	if s.Elements == nil {
		s.Elements = &Shape{}
	}
	return s.Elements
}

func (s *Shape) merge(other *Shape) {
	s.kinds |= other.kinds
	s.texts.merge(other.texts)
	if s.Declared == nil {
		s.Declared = other.Declared
	} else if other.Declared != nil && *other.Declared != *s.Declared {
		s.Declared = &Type{}
	}
	for _, field := range other.Fields {
		s.Field(field.Name).merge(field.Shape)
	}
	if other.Elements != nil {
		s.List().merge(other.Elements)
	}
}

// HasValue reports whether there is a single value at this place, and not only records or lists.
func (s *Shape) HasValue() bool { return s.kinds != 0 || s.Declared != nil }

// IsValue reports whether there is nothing but single values at this place.
func (s *Shape) IsValue() bool { return s.HasValue() && !s.isIrregular() }

// IsEmpty reports whether there has been nothing but nulls at this place.
func (s *Shape) IsEmpty() bool { return !s.HasValue() && len(s.Fields) == 0 && s.Elements == nil }

// IsInteger reports whether all the values that were added are integers.
func (s *Shape) IsInteger() bool { return s.kinds == integerKind }

// Example returns the first text that was added and is no number or date, or "".
func (s *Shape) Example() string { return s.texts.firstOther }

// IsRecords reports whether the shape is a list of records and nothing else.
func (s *Shape) IsRecords() bool {
	return s.Elements != nil && len(s.Elements.Fields) > 0 && !s.isIrregular() && !s.Elements.isIrregular()
}

// isIrregular reports whether no one reference fits all the values.
func (s *Shape) isIrregular() bool {
	sorts := 0
	for _, is := range []bool{s.HasValue(), len(s.Fields) > 0, s.Elements != nil} {
		if is {
			sorts++
		}
	}
	return sorts > 1 || s.kinds&crowdedKind != 0
}

// Type returns the type of the single values at this place.
func (s *Shape) Type() Type {
	switch {
	case s.Declared != nil:
		return *s.Declared
	case s.kinds == textKind:
		return s.texts.typeOf()
	case s.kinds == booleanKind:
		return Type{Datatype: rdf.XSDBoolean}
	case s.kinds == 0 || s.kinds&^numberKinds != 0:
		return Type{}
	case s.kinds&doubleKind != 0:
		return Type{Datatype: rdf.XSDDouble}
	case s.kinds&decimalKind != 0:
		return Type{Datatype: rdf.XSDDecimal}
	}
	return Type{Datatype: rdf.XSDInteger}
}

// Part is a value of a record, or a list of records in it, at any depth.
type Part struct {
	// Names are those of the fields that lead to it.
	Names []string
	// Steps is the way to it, for [Syntax.Reference]. Many says that it may select several values.
	Steps string
	Many  bool
	// Shape is that of one value or record.
	Shape *Shape
	Type  Type
}

func (p Part) name() string { return Name(strings.Join(p.Names, " ")) }

// Flatten returns the values of a record, among them those of the records in its fields, and its lists of records.
func (s *Shape) Flatten(syntax Syntax) (values, lists []Part) {
	var walk func(record *Shape, above Part)
	walk = func(record *Shape, above Part) {
		for _, field := range record.Fields {
			part := Part{Names: append(slices.Clip(above.Names), field.Name), Shape: field.Shape}
			part.Steps = syntax.Field(above.Steps, field.Name)
			switch elements := field.Elements; {
			case field.IsRecords():
				part.Steps, part.Shape, part.Many = syntax.each(part.Steps), elements, true
				lists = append(lists, part)
				continue
			case field.isIrregular():
				part.Type.Datatype = rdf.XSDString
			case elements != nil && (elements.Elements != nil || elements.isIrregular()):
				part.Type.Datatype = rdf.RDFNamespace + "JSON"
			case elements != nil:
				part.Steps, part.Shape, part.Many, part.Type = syntax.each(part.Steps), elements, true, elements.Type()
			case len(field.Fields) > 0:
				walk(field.Shape, part)
				continue
			default:
				part.Type = field.Type()
			}
			if part.Shape.HasValue() || part.Type.Datatype != "" || syntax == columns {
				values = append(values, part)
			}
		}
	}
	walk(s, Part{})
	return values, lists
}
