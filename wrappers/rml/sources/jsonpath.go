package sources

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/theory/jsonpath"
	"github.com/theory/jsonpath/spec"
)

// jsonPath is a JSONPath query, with short cuts for the usual shapes.
type jsonPath struct {
	written string
	query   *jsonpath.Path
	// keys are the member names that the query starts with. They are all of it if onlyKeys is set,
	// and all but a last [*] if elements is.
	keys               []string
	onlyKeys, elements bool
	// A reference starts from the object that is up levels above the item. With isPlace it stands for where that is.
	up      int
	isPlace bool
}

// Compile takes RFC 9535 JSONPath, and the looser spelling of older RML processors and HeFQUIN.
func (JSON) Compile(expression string) (Path, error) {
	query, err := parseJSONPath(expression)
	if err != nil {
		readAs := ""
		if standard, ok := standardise(expression); ok {
			query, err = parseJSONPath(standard)
			readAs = " of " + standard
		}
		if err != nil {
			return nil, fmt.Errorf("%q is not valid JSONPath: %s%s", expression, strings.TrimPrefix(err.Error(), "jsonpath: "), readAs)
		}
	}
	path := &jsonPath{written: expression, query: query}
	rest := query.Query().Segments()
	for ; len(rest) > 0; rest = rest[1:] {
		name, ok := onlySelector(rest[0]).(spec.Name)
		if !ok {
			break
		}
		path.keys = append(path.keys, string(name))
	}
	path.onlyKeys = len(rest) == 0
	if len(rest) == 1 {
		_, path.elements = onlySelector(rest[0]).(spec.WildcardSelector)
	}
	return path, nil
}

func onlySelector(segment *spec.Segment) spec.Selector {
	if segment.IsDescendant() || len(segment.Selectors()) != 1 {
		return nil
	}
	return segment.Selectors()[0]
}

// standardise supplies a missing "$" and quotes the keys between dots, which may then hold spaces and dashes.
func standardise(path string) (string, bool) {
	switch {
	case path == "", path == "$", path == "@":
		return "$", true
	case len(path) > 1 && strings.IndexByte("$@", path[0]) >= 0 && strings.IndexByte(".[", path[1]) >= 0:
		path = path[1:]
	case path[0] != '[' && path[0] != '.':
		path = "." + path
	}
	standard := "$"
	for path != "" {
		if path[0] == '[' {
			end := closingBracket(path)
			standard, path = standard+path[:end], path[end:]
			continue
		}
		if path[0] != '.' {
			return "", false
		}
		if strings.HasPrefix(path, "..") {
			standard, path = standard+"..", path[1:]
		}
		end := 1 + strings.IndexAny(path[1:]+".", ".[")
		key := path[1:end]
		path = path[end:]
		switch {
		case key == "" && strings.HasPrefix(path, "["):
		case key == "", strings.Contains(key, "]"), strings.HasSuffix(key, "()"):
			return "", false
		case key == "*":
			standard += "[*]"
		default:
			quoted, _ := json.Marshal(key)
			standard += "[" + string(quoted) + "]"
		}
	}
	return standard, true
}

// closingBracket returns the index after the bracket that closes the one at the start, or else the text's length.
func closingBracket(text string) int {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"', '\'':
			i += closingQuote(text[i:]) - 1
		case '[':
			depth++
		case ']':
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}

// closingQuote is closingBracket for the quote at the start.
func closingQuote(text string) int {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case text[0]:
			return i + 1
		}
	}
	return len(text)
}

// follow returns what the leading keys lead to, or nil.
func (p *jsonPath) follow(node any) any {
	for _, key := range p.keys {
		object, _ := node.(map[string]any)
		node = object[key]
	}
	return node
}

// items returns an iterator's nodes.
func (p *jsonPath) items(root any) []any {
	node := p.follow(root)
	if p.onlyKeys {
		return []any{node}
	}
	if array, ok := node.([]any); ok && p.elements {
		return array
	}
	return p.nodes(root)
}

// nodes returns what the query selects. The library would visit an object's members in another order each time.
func (p *jsonPath) nodes(root any) []any {
	nodes := []any{root}
	for _, segment := range p.query.Query().Segments() {
		var selected []any
		for _, node := range nodes {
			selected = appendSegment(selected, segment, node, root)
		}
		nodes = selected
	}
	return nodes
}

func appendSegment(selected []any, segment *spec.Segment, node, root any) []any {
	for _, selector := range segment.Selectors() {
		switch selector.(type) {
		case spec.WildcardSelector, *spec.FilterSelector:
			selected = append(selected, selector.Select(children(node), root)...)
		default:
			selected = append(selected, selector.Select(node, root)...)
		}
	}
	if segment.IsDescendant() {
		for _, child := range children(node) {
			selected = appendSegment(selected, segment, child, root)
		}
	}
	return selected
}

// children returns an array's elements, or an object's values in the order of their keys.
func children(node any) []any {
	values, _ := node.([]any)
	object, _ := node.(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(object)) {
		values = append(values, object[key])
	}
	return values
}
