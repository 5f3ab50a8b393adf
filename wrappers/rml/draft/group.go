package draft

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/fedquery/fedquery/wrappers/rml/sources"
)

// group is contents that are alike, and so are the rows of one table.
type group struct {
	contents []*content
	// shape is their merge.
	shape *Shape
}

// groups puts together the contents that have the same format and fields. Since JSON and XML leave out what a record
// lacks, files of theirs also go together if their names differ only in numbers.
func (s *Survey) groups() (groups []*group) {
	byKey := map[string]*group{}
	numbers := regexp.MustCompile(`=[^/]*/|[0-9]+`)
	for _, c := range s.contents {
		kind := fmt.Sprintf("%q %q %q %t ", c.format, c.sheet, c.root, c.shape.Elements != nil)
		values, lists := (&Shape{Fields: []Field{{"", cmp.Or(c.shape.Elements, c.shape)}}}).Flatten(JSONPath)
		var fields []string
		for _, part := range slices.Concat(values, lists) {
			fields = append(fields, part.Steps)
		}
		slices.Sort(fields)
		keys := []string{kind + fmt.Sprintf("%q", fields)}
		if c.format == JSON || c.format == XML {
			keys = append(keys, kind+numbers.ReplaceAllString(c.Name, "*"))
		}
		g := cmp.Or(byKey[keys[len(keys)-1]], byKey[keys[0]])
		if g == nil {
			g = &group{shape: &Shape{}}
			groups = append(groups, g)
		}
		g.contents = append(g.contents, c)
		g.shape.merge(c.shape)
		for _, key := range keys {
			byKey[key] = cmp.Or(byKey[key], g)
		}
	}
	return groups
}

// name returns what the names of a group's files have in common, or else their folder's name.
func (g *group) name() string {
	first := g.contents[0]
	if !first.alone {
		return first.sheet
	}
	stem, folder := []rune(first.stem()), path.Dir(first.Name)
	for _, c := range g.contents[1:] {
		for !strings.HasPrefix(c.stem(), string(stem)) {
			stem = stem[:len(stem)-1]
			// Only whole words count: "Austria" and "Australia" have none in common.
			for len(stem) > 0 && unicode.IsLetter(stem[len(stem)-1]) && unicode.IsLetter([]rune(first.stem())[len(stem)]) {
				stem = stem[:len(stem)-1]
			}
		}
		for folder != "." && !strings.HasPrefix(c.Name, folder+"/") {
			folder = path.Dir(folder)
		}
	}
	word := strings.TrimRightFunc(string(stem), func(r rune) bool { return !unicode.IsLetter(r) })
	isPart := word == "" || word == "data" || word == "part" || strings.HasPrefix(word, "part-")
	switch {
	case folder == "." || !isPart && len(g.contents) == 1:
		return string(stem)
	case !isPart:
		return word
	}
	for strings.Contains(path.Base(folder), "=") && path.Dir(folder) != "." {
		folder = path.Dir(folder)
	}
	return path.Base(folder)
}

// paths returns the fewest paths that name a group's files and none of the others: a pattern, or else each file's own.
func (g *group) paths(others []File) (paths []string) {
	for _, c := range g.contents {
		paths = append(paths, c.Path)
	}
	pattern := paths[0]
	for _, next := range paths[1:] {
		pattern = generalize(pattern, next)
	}
	if pattern == "" || slices.ContainsFunc(others, func(f File) bool { return sources.MatchesEnd(pattern, f.Path) }) {
		return paths
	}
	return []string{pattern}
}

// generalize returns a pattern that matches two paths or patterns of one depth, and "" for others.
func generalize(a, b string) string {
	steps, others := strings.Split(a, "/"), strings.Split(b, "/")
	if a == "" || len(steps) != len(others) {
		return ""
	}
	for i, step := range steps {
		if step == others[i] {
			continue
		}
		start, _, _ := strings.Cut(step, "*")
		end := step[strings.LastIndex(step, "*")+1:]
		// The pattern keeps whole words, so that it also fits files that are added later.
		for !strings.HasPrefix(others[i], start) {
			start = start[:strings.LastIndexAny(start[:len(start)-1], "=_-")+1]
		}
		start = start[:strings.IndexAny(start+"0", "0123456789")]
		if end = end[strings.Index(end+".", "."):]; !strings.HasSuffix(others[i][len(start):], end) ||
			len(start+end) > len(step) {
			end = ""
		}
		steps[i] = start + "*" + end
	}
	return strings.Join(steps, "/")
}
