package xpath

import (
	"iter"
	"strings"
)

// Name is the name of an element or an attribute, or in Local the target of a processing instruction.
type Name struct{ Prefix, Local, Namespace string }

// String returns the name as the document writes it.
func (n Name) String() string {
	if n.Prefix == "" {
		return n.Local
	}
	return n.Prefix + ":" + n.Local
}

// Node is a node's number in document order.
type Node int32

// Root is the node above the outermost element.
const Root Node = 0

const noNode Node = -1

type kind uint8

const (
	anyKind kind = iota
	rootKind
	elementKind
	attributeKind
	textKind
	commentKind
	instructionKind
)

type node struct {
	text     string
	name     int32 // an index of Document.names
	parent   Node
	previous Node // the sibling before it
	end      Node // the first node after its descendants
	kind     kind
}

// Document is a tree in XPath's data model. It is not safe for concurrent use.
type Document struct {
	nodes []node // in document order, so an element's attributes come right after it
	names []Name
	// latest holds the last result of each path that starts above its context node.
	latest map[*path]selection
}

func (d *Document) name(n Node) Name { return d.names[d.nodes[n].name] }

// Outermost returns the name of the first element.
func (d *Document) Outermost() Name {
	for _, n := range d.nodes {
		if n.kind == elementKind {
			return d.names[n.name]
		}
	}
	return Name{}
}

// Text returns a node's string-value.
func (d *Document) Text(n Node) string {
	if kind := d.nodes[n].kind; kind != elementKind && kind != rootKind {
		return d.nodes[n].text
	}
	var few [4]string
	parts := few[:0]
	for i := n + 1; i < d.nodes[n].end; i++ {
		if d.nodes[i].kind == textKind {
			parts = append(parts, d.nodes[i].text)
		}
	}
	return strings.Join(parts, "")
}

// Names returns each distinct name of an element, and of an attribute with "@" before it.
func (d *Document) Names() iter.Seq[string] {
	return func(yield func(string) bool) {
		seen := map[node]bool{}
		for _, n := range d.nodes {
			key := node{name: n.name, kind: n.kind}
			if n.kind != elementKind && n.kind != attributeKind || seen[key] {
				continue
			}
			seen[key] = true
			name := d.names[n.name].String()
			if n.kind == attributeKind {
				name = "@" + name
			}
			if !yield(name) {
				return
			}
		}
	}
}

// Parts returns a node's attributes and then its children, each with its name as in Names. Text has the name "".
func (d *Document) Parts(of Node) iter.Seq2[string, Node] {
	return func(yield func(string, Node) bool) {
		for n := of + 1; n < d.nodes[of].end; n = d.nodes[n].end {
			name, kind := d.name(n).String(), d.nodes[n].kind
			if kind == attributeKind {
				name = "@" + name
			}
			if kind != commentKind && kind != instructionKind && !yield(name, n) {
				return
			}
		}
	}
}

// Builder makes a Document from its parts, which come in document order.
type Builder struct {
	document Document
	indexes  map[Name]int32
	open     Node   // the element, or the root, that takes the next child
	last     Node   // its latest child
	text     []byte // adjacent pieces of text, which make one node
}

// NewBuilder returns the Builder of an empty document.
func NewBuilder() *Builder {
	root := node{kind: rootKind, parent: noNode, previous: noNode}
	return &Builder{
		document: Document{nodes: []node{root}, names: []Name{{}}, latest: map[*path]selection{}},
		indexes:  map[Name]int32{{}: 0},
		last:     noNode,
	}
}

// Start opens an element.
func (b *Builder) Start(name Name) {
	b.flush()
	b.add(elementKind, name, "")
	b.open, b.last = b.last, noNode
}

// Attribute adds an attribute to the element that has just been opened.
func (b *Builder) Attribute(name Name, value string) {
	b.add(attributeKind, name, value)
	b.last = noNode // An attribute is no sibling.
}

// End closes the open element.
func (b *Builder) End() {
	b.flush()
	element := &b.document.nodes[b.open]
	element.end = Node(len(b.document.nodes))
	b.open, b.last = element.parent, b.open
}

// Text adds character data. There is none outside the outermost element.
func (b *Builder) Text(text []byte) {
	if b.open != Root {
		b.text = append(b.text, text...)
	}
}

// Comment adds a comment.
func (b *Builder) Comment(text string) {
	b.flush()
	b.add(commentKind, Name{}, text)
}

// Instruction adds a processing instruction.
func (b *Builder) Instruction(target, text string) {
	b.flush()
	b.add(instructionKind, Name{Local: target}, text)
}

// Document ends the building. Every element must have been closed.
func (b *Builder) Document() *Document {
	b.End()
	return &b.document
}

func (b *Builder) flush() {
	if len(b.text) > 0 {
		b.add(textKind, Name{}, string(b.text))
		b.text = b.text[:0]
	}
}

func (b *Builder) add(kind kind, name Name, text string) {
	d := &b.document
	index, known := b.indexes[name]
	if !known {
		index = int32(len(d.names))
		b.indexes[name], d.names = index, append(d.names, name)
	}
	n := Node(len(d.nodes))
	d.nodes = append(d.nodes, node{text: text, name: index, parent: b.open, previous: b.last, end: n + 1, kind: kind})
	b.last = n
}
