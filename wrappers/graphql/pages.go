package graphql

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/fedquery/fedquery/rdf"
)

// page is a position in a paged list. The zero page is the first.
type page struct {
	after          string
	offset, number int
	// earlier has a mark for each page before it, to catch a list that goes round in circles.
	earlier map[pageMark]bool
}

type pageMark struct {
	owner   rdf.Term
	content [sha256.Size]byte
}

// maxPages ends a list that never does.
const maxPages = 10_000

// turnPage asks for the page that follows the given values, of a field of the object at a place.
func (r *run) turnPage(at *place, picked *pick, next page, values []any) error {
	f, content := picked.field, next.after
	if f.offsetArgument != "" {
		// Pages by offset have no cursor. They can be alike by chance, unless their objects have keys.
		content = fmt.Sprint(next.offset)
		if !f.isLeaf() && !slices.ContainsFunc(f.targets, func(t *objectType) bool { return t.key == nil || picked.sub.shapeOf(t) == nil }) {
			content = lexical(values)
		}
	}
	mark := pageMark{content: sha256.Sum256([]byte(content))}
	if at != nil {
		mark.owner = at.term
	}
	if next.earlier = picked.page.earlier; next.earlier == nil {
		next.earlier = map[pageMark]bool{}
	}
	if next.number = picked.page.number + 1; next.number > maxPages {
		return fmt.Errorf("%v has more than %d pages; raise fq:pageSize, or bind more of the pattern", f, maxPages)
	}
	if next.earlier[mark] {
		return fmt.Errorf("the pages of %v repeat: the server seems to ignore the position that it is given", f)
	}
	next.earlier[mark] = true
	following := &pick{&call{f, picked.arguments, next}, picked.sub}
	if at == nil {
		r.next = append(r.next, &task{pick: following})
		return nil
	}
	purpose := fmt.Sprintf("%s %p %q %d", f.name, picked.sub, next.after, next.offset)
	return r.view.askAgain(&r.due, at, purpose, &shape{of: at.of, picks: []*pick{following}})
}
