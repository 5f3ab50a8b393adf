package draft

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/fedquery/fedquery/internal/limits"
	"github.com/fedquery/fedquery/internal/xpath"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/syntax"
)

// element is the merge of the XML elements at one place.
type element struct {
	// parts has a field for each attribute and child, and "." for the text. Children are filled in last.
	parts    Shape
	children map[string]*element
	repeated bool
	// parent is the last node that had such an element.
	parent xpath.Node
}

// ReadXML returns the shape and the name of a document's outermost element.
func ReadXML(input io.Reader) (shape *Shape, name string, err error) {
	tree, err := syntax.ReadXML(limits.MappedFile.Reader(input, "the document"), "")
	if err != nil {
		return nil, "", err
	}
	if strings.EqualFold(tree.Outermost().Local, "html") {
		return nil, "", errors.New("it is a web page, where data was expected")
	}
	var top element
	name, shapes := tree.Outermost().String(), 0
	if top.add(tree, xpath.Root, 0, &shapes); shapes > maxShapes {
		return nil, "", errIrregular
	}
	outermost := top.children[name]
	// A list of one record must look like a list of several.
	if len(outermost.children) == 1 {
		for _, only := range outermost.children {
			only.repeated = only.repeated || len(only.children) > 0 || len(only.parts.Fields) > 1
		}
	}
	return outermost.record(), name, nil
}

func (e *element) add(tree *xpath.Document, node xpath.Node, depth int, shapes *int) {
	hasText, hasChild := false, false
	for name, part := range tree.Parts(node) {
		switch {
		case name == "":
			hasText = hasText || strings.TrimSpace(tree.Text(part)) != ""
		case strings.HasPrefix(name, "@xsi:"):
		case name[0] == '@':
			e.parts.Field(name).addPlainText(tree.Text(part))
		case depth == maxDepth:
			hasText = true
		case *shapes <= maxShapes:
			hasChild = true
			child := e.children[name]
			if child == nil {
				if e.children == nil {
					e.children = map[string]*element{}
				}
				child = &element{parent: -1}
				e.children[name] = child
				e.parts.Field(name)
				*shapes++
			}
			child.repeated, child.parent = child.repeated || child.parent == node, node
			child.add(tree, part, depth+1, shapes)
		}
	}
	if hasText {
		e.parts.Field(".").addPlainText(tree.Text(node))
	} else if hasChild {
		// Should other elements here have text, this one's is that of its children, and fits no datatype.
		e.parts.texts.ruledOut = ^readings(0)
	}
}

// addPlainText adds text that has no type of its own.
func (s *Shape) addPlainText(text string) {
	s.kinds |= textKind
	s.texts.addText(text, number|date|truth)
}

// record returns the element's shape as a record.
func (e *element) record() *Shape {
	if text := e.parts.Lookup("."); text != nil && e.parts.texts.ruledOut != 0 {
		text.Declared = &Type{}
	}
	for name, child := range e.children {
		shape := child.record()
		if text := shape.Lookup("."); text != nil && len(shape.Fields) == 1 {
			shape = text
		}
		if child.repeated {
			shape = &Shape{Elements: shape}
		}
		*e.parts.Field(name) = *shape
	}
	return &e.parts
}

// isRDFXML reports whether a document starts as valid RDF/XML does, or is plainly meant to.
func isRDFXML(input io.Reader) bool {
	const triplesToSee = 100
	start, _ := io.ReadAll(io.LimitReader(input, 64<<10))
	enough, seen := errors.New("enough"), 0
	err := syntax.Read(io.MultiReader(bytes.NewReader(start), input), syntax.RDFXML, syntax.Options{Base: "file:///"},
		func(rdf.Quad) error {
			if seen++; seen == triplesToSee {
				return enough
			}
			return nil
		})
	return err == nil || errors.Is(err, enough) || bytes.Contains(start, []byte("<rdf:RDF"))
}
