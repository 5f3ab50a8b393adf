package yarrrml

import (
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/fedquery/fedquery/internal/diag"
)

// maxNodes bounds a document with its aliases written out, and the triples that it gives.
const maxNodes = 1_000_000

// node is a text, a list or a map of YAML, without aliases. The nil node is a value that is missing or null.
type node struct {
	kind yaml.Kind
	text string
	// keys and items are a map's keys and values. A list has only items.
	keys, items []*node
	position    diag.Position
}

func (n *node) isText() bool { return n != nil && n.kind == yaml.ScalarNode }
func (n *node) isList() bool { return n != nil && n.kind == yaml.SequenceNode }
func (n *node) isMap() bool  { return n != nil && n.kind == yaml.MappingNode }

// all returns the items of a list. Wherever YARRRML takes a list, one item may stand in its place.
func (n *node) all() []*node {
	switch {
	case n == nil:
		return nil
	case n.isList():
		return n.items
	}
	return []*node{n}
}

// withText, withItems and withKey return new nodes at the place of n.
func (n *node) withText(text string) *node {
	return &node{kind: yaml.ScalarNode, text: text, position: n.position}
}

func (n *node) withItems(items ...*node) *node {
	return &node{kind: yaml.SequenceNode, items: items, position: n.position}
}

func (n *node) withKey(key string, value *node) *node {
	return &node{kind: yaml.MappingNode, keys: append(slices.Clone(n.keys), n.withText(key)),
		items: append(slices.Clone(n.items[:len(n.keys)]), value), position: n.position}
}

// parseYAML reads a file of one document. Any error is a *diag.Error.
func parseYAML(file string, text string) (*node, error) {
	decoder := yaml.NewDecoder(strings.NewReader(hideQuestionMarks(text)))
	var root *yaml.Node
	for {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, nil
		case errors.Is(err, io.EOF):
			return (&resolver{file: file}).resolve(root, 0)
		case err != nil:
			return nil, syntaxFault(file, err)
		case document.Content[0].Tag == "!!null":
		case root != nil:
			return nil, diag.At(diag.Position{File: file, Line: document.Line}, "a second YAML document; keep one")
		default:
			root = document.Content[0]
		}
	}
}

// hiddenMark is a noncharacter, so no text has it.
const hiddenMark = "\uFDD0"

// hideQuestionMarks lets [ex:page, http://example.org/?id=$(id)] pass, which YAML allows and the library does not.
// A question mark that means something to YAML has space after it.
func hideQuestionMarks(text string) string {
	return strings.NewReplacer("? ", "? ", "?\n", "?\n", "?\r", "?\r", "?", hiddenMark).Replace(text)
}

// syntaxFault takes the line from the library's message, which has no column.
func syntaxFault(file string, err error) error {
	position, message := diag.Position{File: file}, strings.TrimPrefix(err.Error(), "yaml: ")
	if rest, ok := strings.CutPrefix(message, "line "); ok {
		number, cause, _ := strings.Cut(rest, ": ")
		position.Line, _ = strconv.Atoi(number)
		message = cause
	}
	// For these, it counts lines from 0 and gives that of the enclosing list or map.
	if strings.HasPrefix(message, "did not find expected ','") || message == "did not find expected key" ||
		message == "did not find expected '-' indicator" {
		position.Line++
		message = "from here on, " + message
	}
	return diag.At(position, "this is not YAML: %s; indent with spaces, and put quotes around a value that has "+
		"brackets, a comma, or a colon and a space", message)
}

// resolver writes out aliases and merge keys.
type resolver struct {
	file  string
	nodes int
}

func (r *resolver) resolve(y *yaml.Node, depth int) (*node, error) {
	n := &node{kind: y.Kind, text: strings.ReplaceAll(y.Value, hiddenMark, "?"),
		position: diag.Position{File: r.file, Line: y.Line, Column: y.Column}}
	r.nodes++
	switch {
	case depth > diag.MaxNesting:
		return nil, diag.At(n.position, "this is nested deeper than the limit of %d, or holds itself", diag.MaxNesting)
	case r.nodes > maxNodes:
		return nil, diag.At(n.position, "with its aliases written out, the file has more than %d values", maxNodes)
	case y.Kind == yaml.AliasNode:
		return r.resolve(y.Alias, depth+1)
	}
	var merged []*node
	for i, child := range y.Content {
		item, err := r.resolve(child, depth+1)
		switch {
		case err != nil:
			return nil, err
		case !n.isMap():
			n.items = append(n.items, item)
		case i%2 == 0 && child.Tag != "!!merge":
			item.text = strings.TrimSpace(item.text) // YAML itself keeps a no-break space.
			n.keys = append(n.keys, item)
		case i%2 == 0:
		case y.Content[i-1].Tag == "!!merge":
			merged = append(merged, item.all()...)
		case child.Tag == "!!null":
			n.items = append(n.items, nil)
		default:
			n.items = append(n.items, item)
		}
	}
	n.merge(merged)
	return n, nil
}

// merge adds those keys of other maps that n lacks.
func (n *node) merge(others []*node) {
	if len(others) == 0 {
		return
	}
	has := map[string]bool{}
	for _, key := range n.keys {
		has[key.text] = true
	}
	for _, other := range others {
		for i, key := range other.keys {
			if !has[key.text] {
				has[key.text] = true
				n.keys, n.items = append(n.keys, key), append(n.items, other.items[i])
			}
		}
	}
}
