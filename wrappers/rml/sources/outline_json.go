package sources

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/theory/jsonpath/spec"
)

// shape is the merge of the JSON values at one place, where all the elements of an array are at the same place.
type shape struct {
	keys map[string]*shape
	// elements is nil unless an array here has one.
	elements      *shape
	array, scalar bool
	// holder is the nearest object around it.
	holder *shape
}

// maxOutline is the most keys that an outline holds.
const maxOutline = 10_000

type jsonOutline struct {
	JSON
	root shape
	// size counts the keys. Past maxOutline it is not known which others there are.
	size int
}

// Outline implements [Outliner].
func (j JSON) Outline(document Document) (Outline, error) {
	outline := &jsonOutline{JSON: j}
	tokens := jsontext.NewDecoder(document.text(), jsontext.AllowDuplicateNames(true))
	for {
		if err := outline.add(tokens, &outline.root); errors.Is(err, io.EOF) {
			return outline, nil
		} else if err != nil {
			return nil, err
		}
	}
}

// add merges the next value into a shape.
func (o *jsonOutline) add(tokens *jsontext.Decoder, s *shape) error {
	token, err := tokens.ReadToken()
	if err != nil {
		return err
	}
	switch token.Kind() {
	case '{':
		return eachKey(tokens, func(key string) error {
			if s.keys[key] == nil && o.size == maxOutline {
				return tokens.SkipValue()
			}
			return o.add(tokens, o.child(s, key))
		})
	case '[':
		s.array = true
		for tokens.PeekKind() != ']' {
			if s.elements == nil {
				s.elements = &shape{holder: s.holder}
			}
			if err := o.add(tokens, s.elements); err != nil {
				return err
			}
		}
		_, err = tokens.ReadToken()
	case 'n':
	default:
		s.scalar = true
	}
	return err
}

func (o *jsonOutline) child(s *shape, key string) *shape {
	if s.keys == nil {
		s.keys = map[string]*shape{}
	}
	if s.keys[key] == nil {
		s.keys[key] = &shape{holder: s}
		o.size++
	}
	return s.keys[key]
}

func (o *jsonOutline) Fit(iterator, reference Path) Fit {
	if o.size == maxOutline {
		return Fit{}
	}
	items, fit := walk([]*shape{&o.root}, iterator.(*jsonPath))
	if reference == nil {
		return fit
	}
	path := reference.(*jsonPath)
	var rows []*shape
	for _, item := range items {
		if item.elements != nil && o.SpreadArrays && iterator.(*jsonPath).onlyKeys {
			item = item.elements
		}
		for up := 0; up < path.up && item != nil; up++ {
			item = item.holder
		}
		if item == nil {
			return Fit{Cause: "it has more ^ than there are objects around the item"}
		}
		if item.keys[path.written] != nil {
			return Fit{Fits: true}
		}
		// Reading has warned of an iterator that stops short of the elements.
		if item.elements == nil || len(path.keys) == 0 || path.up > 0 {
			rows = append(rows, item)
		}
	}
	_, fit = walk(rows, path)
	return fit
}

// walk follows a path through shapes. It takes a filter or an index to select every element.
func walk(shapes []*shape, path *jsonPath) ([]*shape, Fit) {
	segments := path.query.Query().Segments()
	for i, segment := range segments {
		from := shapes
		if segment.IsDescendant() {
			from = withDescendants(from)
		}
		shapes = nil
		for _, s := range from {
			for _, selector := range segment.Selectors() {
				shapes = append(shapes, s.selected(selector)...)
			}
		}
		if len(shapes) == 0 {
			return nil, deadEnd(from, segment, i == len(segments)-1)
		}
	}
	return shapes, Fit{Fits: true}
}

func (s *shape) selected(selector spec.Selector) []*shape {
	switch selector := selector.(type) {
	case spec.Name:
		if child := s.keys[string(selector)]; child != nil {
			return []*shape{child}
		}
		return nil
	case spec.Index, spec.SliceSelector:
		return (&shape{elements: s.elements}).children()
	}
	return s.children()
}

func (s *shape) children() []*shape {
	children := slices.Collect(maps.Values(s.keys))
	if s.elements != nil {
		children = append(children, s.elements)
	}
	return children
}

func withDescendants(shapes []*shape) (all []*shape) {
	seen := map[*shape]bool{}
	for queue := slices.Clone(shapes); len(queue) > 0; queue = queue[1:] {
		if s := queue[0]; !seen[s] {
			seen[s] = true
			all, queue = append(all, s), append(queue, s.children()...)
		}
	}
	return all
}

// deadEnd says why a segment selects nothing in some shapes. Nulls and empty arrays on the way leave that open.
func deadEnd(from []*shape, segment *spec.Segment, last bool) Fit {
	var all shape
	var keys []string
	for _, s := range from {
		keys = slices.AppendSeq(keys, maps.Keys(s.keys))
		all.array, all.scalar = all.array || s.array, all.scalar || s.scalar
		if s.elements != nil {
			all.elements = s.elements
		}
	}
	name, isName := segment.Selectors()[0].(spec.Name)
	switch {
	case isName && len(keys) > 0:
		return lacking("key", string(name), keys)
	case isName && all.elements != nil:
		return Fit{Cause: fmt.Sprintf("%q is looked for in an array; put [*] before it", string(name))}
	case isName && all.scalar:
		return Fit{Cause: fmt.Sprintf("%q is looked for in a value that is no object", string(name))}
	case isName:
		return Fit{}
	case all.array:
		return Fit{Fits: last}
	case all.scalar, len(keys) > 0:
		return Fit{Cause: fmt.Sprintf("%s is applied to a value that is no array", segment)}
	}
	return Fit{}
}
