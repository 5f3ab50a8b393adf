package sources

import (
	"maps"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/internal/limits"
	"github.com/fedquery/fedquery/internal/xpath"
	"github.com/fedquery/fedquery/rdf/syntax"
)

// xmlOutline holds the local names of a document's elements and attributes, the latter after an @.
type xmlOutline struct {
	root string
	// names says for each name whether it is that of an element with others in it.
	names map[string]bool
}

// Outline implements [Outliner].
func (XML) Outline(document Document) (Outline, error) {
	tree, err := syntax.ReadXML(limits.MappedFile.Reader(document.Reader, "the document"), document.Encoding)
	if err != nil {
		return nil, err
	}
	outline := &xmlOutline{root: tree.Outermost().Local, names: map[string]bool{}}
	for name := range tree.Names() {
		outline.names[withoutPrefix(name)] = false
	}
	parents, _ := XML{}.Compile("//*[*]")
	name, _ := XML{}.Compile("local-name()")
	return outline, scanXML(tree, Scan{Iterator: parents, References: []Path{name}, Needed: []bool{true},
		Visit: func(row *Row) error {
			outline.names[row.Values[0][0].Text] = true
			return nil
		}})
}

func withoutPrefix(name string) string {
	prefix, local, found := strings.Cut(name, ":")
	switch {
	case !found:
		return name
	case strings.HasPrefix(prefix, "@"):
		return "@" + local
	}
	return local
}

func (o *xmlOutline) Fit(iterator, reference Path) Fit {
	expression := iterator.(*xpath.Expression)
	if reference != nil {
		expression = reference.(*xpath.Expression)
	}
	previous := ""
	for _, name := range expression.Names() {
		name = withoutPrefix(name)
		if _, found := o.names[name]; found {
			previous = name
			continue
		}
		if previous == "" && strings.HasPrefix(expression.String(), "//") {
			previous = o.root
		}
		if reference == nil && previous != "" && !o.names[previous] {
			return Fit{} // It may be an empty list.
		}
		if strings.HasPrefix(name, "@") {
			return lacking("attribute", name, slices.Collect(maps.Keys(o.names)))
		}
		return lacking("element", name, slices.Collect(maps.Keys(o.names)))
	}
	// A predicate, a function or a wildcard may rightly select nothing.
	if strings.ContainsAny(expression.String(), "[(*") {
		return Fit{Fits: true}
	}
	return Fit{Cause: "the document has these names, but at other places or in another namespace"}
}
