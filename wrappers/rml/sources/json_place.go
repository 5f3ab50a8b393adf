package sources

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/theory/jsonpath/spec"
)

// Place is the reference to where a JSON item is: the number of its value at the top of the file, and a JSON Pointer.
const Place = "fq:place"

// compileReference takes a ^ for each object to go up by.
func (j JSON) compileReference(expression string) (Path, error) {
	rest := strings.TrimLeft(expression, "^")
	up := len(expression) - len(rest)
	if up > 0 && !strings.HasPrefix(rest, ".") && !strings.HasPrefix(rest, "[") {
		up, rest = 0, expression // a key that starts so
	}
	isPlace := rest == Place || up > 0 && rest == "."+Place
	if isPlace {
		rest = ""
	}
	compiled, err := j.Compile(rest)
	if err != nil {
		return nil, err
	}
	path := compiled.(*jsonPath)
	if path.up, path.isPlace = up, isPlace; up > 0 {
		path.written = strings.TrimPrefix(rest, ".")
	}
	return path, nil
}

// usesPlaces reports whether a scan over JSON needs what is around its items, and so each top value as a whole.
func (s Scan) usesPlaces() bool {
	for i, reference := range s.References {
		if path := reference.(*jsonPath); s.Needed[i] && (path.up > 0 || path.isPlace) {
			return true
		}
	}
	return false
}

// place is a value together with the way to it. The top has no outer.
type place struct {
	value any
	outer *place
	step  spec.NormalSelector
}

// iteratePlaces visits the same items as the iterator gives without places, in the same order.
func (s *jsonScan) iteratePlaces(root any) error {
	places := []*place{{value: root}}
	for _, segment := range s.iterator.query.Query().Segments() {
		var selected []*place
		for _, p := range places {
			selected = p.appendSegment(selected, segment, root)
		}
		places = selected
	}
	if len(places) == 1 && s.SpreadArrays && s.iterator.onlyKeys {
		if _, isArray := places[0].value.([]any); isArray {
			places = places[0].appendSelected(nil, spec.Wildcard(), root)
		}
	}
	for _, s.place = range places {
		if err := s.visit(s.place.value); err != nil {
			return err
		}
	}
	return nil
}

func (p *place) appendSegment(selected []*place, segment *spec.Segment, root any) []*place {
	for _, selector := range segment.Selectors() {
		selected = p.appendSelected(selected, selector, root)
	}
	if segment.IsDescendant() {
		for _, child := range p.appendSelected(nil, spec.Wildcard(), root) {
			selected = child.appendSegment(selected, segment, root)
		}
	}
	return selected
}

func (p *place) appendSelected(selected []*place, selector spec.Selector, root any) []*place {
	nodes := selector.SelectLocated(p.value, root, nil)
	if _, isObject := p.value.(map[string]any); isObject {
		slices.SortFunc(nodes, func(a, b *spec.LocatedNode) int {
			return cmp.Compare(a.Path[0].(spec.Name), b.Path[0].(spec.Name))
		})
	}
	for _, node := range nodes {
		selected = append(selected, &place{node.Node, p, node.Path[0]})
	}
	return selected
}

// holder returns the nearest object around a place, or nil.
func (p *place) holder() *place {
	for ; p.outer != nil; p = p.outer {
		if _, isKey := p.step.(spec.Name); isKey {
			return p.outer
		}
	}
	return nil
}

func (s *jsonScan) selectAround(values []Value, path *jsonPath) []Value {
	p := s.place
	for range path.up {
		if p = p.holder(); p == nil {
			return values
		}
	}
	if !path.isPlace {
		return s.selectValues(values, path, p.value)
	}
	var steps spec.NormalizedPath
	for ; p.outer != nil; p = p.outer {
		steps = append(steps, p.step)
	}
	slices.Reverse(steps)
	return append(values, Value{Text: strconv.Itoa(s.top) + steps.Pointer()})
}
