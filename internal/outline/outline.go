package outline

import "github.com/fedquery/fedquery/rdf"

// Outline lists the kinds of triple that a view can have.
type Outline struct {
	Shapes []*Shape
	// Open is set if the data decides on some of the predicates or classes, so that there may be more.
	Open bool
}

// Shape describes one kind of subject, such as the rows of a table.
type Shape struct {
	// Prefix is what their IRIs start with, if that is known.
	Prefix string
	// Count is an estimate of their number, or 0.
	Count      int64
	Properties []Property
}

// Property is a predicate, with as much as is known of its objects.
type Property struct {
	Predicate string
	// Constant, unless zero, is an object that every subject has. A class is the Constant of rdf:type.
	Constant rdf.Term
	Datatype string
	// Prefix is what the objects' IRIs start with, and Classes are those that they can have.
	Prefix  string
	Classes []string
}

// Classes returns the classes that every subject of the shape has.
func (s *Shape) Classes() (classes []string) {
	for _, p := range s.Properties {
		if p.Predicate == rdf.RDFType && p.Constant.IsIRI() {
			classes = append(classes, p.Constant.Value())
		}
	}
	return classes
}
