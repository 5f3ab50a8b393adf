package sources

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// xmlOutline holds the local names of a document's elements and attributes, the latter after an @.
type xmlOutline struct {
	// children holds the names below each element. The root's name is "".
	children map[string]map[string]bool
	size     int
}

// Outline implements [Outliner].
func (x XML) Outline(document Document) (Outline, error) {
	outline := &xmlOutline{children: map[string]map[string]bool{}}
	var scans []Scan
	for _, mark := range []string{"", "@"} {
		var paths []Path
		for _, expression := range []string{"//" + mark + "*", "local-name(..)", "local-name(.)"} {
			path, err := x.Compile(expression)
			if err != nil {
				return nil, err
			}
			paths = append(paths, path)
		}
		scans = append(scans, Scan{Iterator: paths[0], References: paths[1:], Needed: []bool{true, true},
			Visit: func(row *Row) error {
				outline.add(firstText(row.Values[0]), mark+firstText(row.Values[1]))
				return nil
			}})
	}
	if x.Read(document, scans) != nil {
		outline.size = maxOutline // The document has been read before, so it is a web page that was asked for.
	}
	return outline, nil
}

// xpathText returns a compiled expression as it was written.
func xpathText(path Path) string { return fmt.Sprint(path) }

func firstText(values []Value) string {
	if len(values) == 0 {
		return ""
	}
	return values[0].Text
}

func (o *xmlOutline) add(parent, name string) {
	if o.size == maxOutline || o.children[parent][name] {
		return
	}
	if o.children[parent] == nil {
		o.children[parent] = map[string]bool{}
	}
	o.children[parent][name] = true
	o.size++
}

var (
	xpathPredicate = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\[(?:[^\[\]'"]|'[^']*'|"[^"]*")*\]`)
	})
	xpathName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(@?)(?:[\pL_][\pL\pN_.-]*:)?([\pL_][\pL\pN_.-]*)$`)
	})
)

// Fit judges the names in a location path. It says nothing of other expressions.
func (o *xmlOutline) Fit(iterator, reference Path) Fit {
	if o.size == maxOutline {
		return Fit{}
	}
	path, own := xpathText(iterator), xpathText(iterator)
	if reference != nil {
		own = xpathText(reference)
		path += "/" + own
	}
	if strings.HasPrefix(own, "/") {
		path = own
	}
	for xpathPredicate().MatchString(path) {
		path = xpathPredicate().ReplaceAllString(path, "")
	}
	if strings.ContainsAny(path, `|'", `) {
		return Fit{}
	}
	// The parent is unknown after a step such as * or .., and between the slashes of //.
	parent, known, allNames := "", true, true
	for step := range strings.SplitSeq(strings.TrimPrefix(path, "/"), "/") {
		parts := xpathName().FindStringSubmatch(step)
		if parts == nil {
			known, allNames = known && step == ".", allNames && (step == "" || step == ".")
			continue
		}
		name, names := parts[1]+parts[2], o.names(parent, known)
		if !slices.Contains(names, name) {
			return o.lacks(name, names, reference == nil, !known)
		}
		parent, known = name, true
	}
	if allNames && reference == nil && !strings.Contains(own, "[") {
		return Fit{Cause: "the document has these names, but in another namespace or at other places"}
	}
	return Fit{Fits: true}
}

// lacks takes a parent without elements for an empty list, if the name is the iterator's.
func (o *xmlOutline) lacks(name string, names []string, inIterator, anywhere bool) Fit {
	elements := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name[0] == '@' })
	// After //, the names are those of the whole document, whose only element may be the list.
	onlyRoot := len(elements) == 1 && o.children[""][elements[0]] && anywhere
	if inIterator && (len(elements) == 0 || onlyRoot) {
		return Fit{}
	}
	if name[0] == '@' {
		return lacking("attribute", name, names)
	}
	return lacking("element", name, names)
}

// names returns the names below a parent, or all names if that is not known.
func (o *xmlOutline) names(parent string, known bool) (names []string) {
	if known {
		return slices.Collect(maps.Keys(o.children[parent]))
	}
	for _, children := range o.children {
		names = slices.AppendSeq(names, maps.Keys(children))
	}
	return names
}
