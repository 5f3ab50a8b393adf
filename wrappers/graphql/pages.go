package graphql

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/fedquery/fedquery/rdf"
)

// page is a position in a paged list. The zero page is the first.
type page struct {
	after          string
	offset, number int
	// size, unless 0, is the page size with which it was read.
	size int
	// most, unless 0, is all that it needs to have.
	most int
	// earlier has a mark for each page before it, to catch a list that goes round in circles.
	earlier map[pageMark]bool
}

func (p page) String() string { return fmt.Sprintf("%q %d %d %d", p.after, p.offset, p.number, p.size) }

// sizeUnder returns how many elements to ask for, where a page usually has so many.
func (p page) sizeUnder(usual int) int { return cmp.Or(p.size, min(cmp.Or(p.most, usual), usual)) }

type pageMark struct {
	owner   rdf.Term
	content [sha256.Size]byte
}

// maxPages ends a list that never does.
const maxPages = 10_000

// pageRead is a field's reply, the values in it, and a connection's cursor.
type pageRead struct {
	reply  any
	values []any
	cursor string
}

// turnPage asks for the page that follows one of a field of the object at a place, unless that was the last.
// container is that object's reply.
func (r *run) turnPage(at *place, picked *pick, container map[string]any, read pageRead) error {
	// A wrapped list is paged by the arguments of the field that gave the object.
	paged, wrapped := picked.call, at != nil && at.call.field.items == picked.field.name
	if wrapped {
		paged = at.call
		read.cursor, _ = container[paged.field.nextCursor].(string)
	} else if paged.field.items != "" {
		return nil
	}
	next, more := paged.nextPage(read)
	if !more {
		return nil
	}
	if err := next.checkProgress(at, paged.field, picked, read.values); err != nil {
		return err
	}
	following := &pick{&call{picked.field, picked.arguments, next}, picked.sub}
	if at == nil {
		r.next = append(r.next, &task{pick: following})
		return nil
	}
	purpose := fmt.Sprintf("%s %p %v", picked.field.name, picked.sub, next)
	again := &shape{of: at.of, picks: []*pick{following}}
	if !wrapped {
		return r.view.askAgain(&r.due, at, purpose, again)
	}
	turned := *at
	turned.call = &call{paged.field, paged.arguments, next}
	if at.parent != nil || r.answered[at.term] {
		return r.view.askAgain(&r.due, &turned, purpose, again)
	}
	// No solution has the wrapper, so the items so far can be matched first.
	var later taskSet
	err := r.view.askAgain(&later, &turned, purpose, again)
	r.next = append(r.next, later.take()...)
	return err
}

// nextPage returns the position after a page. A short page proves nothing unless its size was the server's choice,
// since the server may have a lower limit than it was asked for.
func (c *call) nextPage(read pageRead) (next page, more bool) {
	count := len(read.values)
	if list, isList := read.reply.([]any); isList && c.field.offset != nil {
		count = len(list)
	}
	next = page{after: read.cursor, offset: c.page.offset + count, number: c.page.number + 1, earlier: c.page.earlier}
	if c.field.cursor != nil {
		return next, read.cursor != ""
	}
	return next, c.field.isPaged() && count >= max(c.field.cap, 1)
}

// checkProgress fails if the pages of a field do not end. The values are those of picked on the page before p.
func (p *page) checkProgress(at *place, paged *field, picked *pick, values []any) error {
	f, content := picked.field, p.after
	if paged.cursor == nil {
		// Pages without a cursor can be alike by chance, unless their objects have keys.
		content = fmt.Sprint(p.offset)
		unkeyed := func(t *objectType) bool { return t.key == nil || picked.sub.shapeOf(t) == nil }
		if !f.isLeaf() && !slices.ContainsFunc(f.targets, unkeyed) {
			content = lexical(values)
		}
	}
	mark := pageMark{content: sha256.Sum256([]byte(content))}
	if at != nil {
		mark.owner = at.term
	}
	if p.earlier == nil {
		p.earlier = map[pageMark]bool{}
	}
	if p.number > maxPages {
		return fmt.Errorf("%v has more than %d pages; raise fq:pageSize, or bind more of the pattern", paged, maxPages)
	}
	// Where pages count from 1, the one with that number repeats the one that was asked for with none.
	if p.earlier[mark] && (!paged.startIsUnknown() || p.number != 2) {
		return fmt.Errorf("the pages of %v repeat: the server seems to ignore the position that it is given", paged)
	}
	p.earlier[mark] = true
	return nil
}

// warnIfShort makes the answer partial if the server may have left out some of a call's values.
func (r *run) warnIfShort(c *call, values []any) {
	const remedy = "add fq:completeField %[1]q to the mapping configuration"
	f := c.field
	if f.cappedBy != nil && (len(values) >= max(f.cap, 1) || !f.list) {
		r.warnOnce(true, fmt.Sprintf("%v may have been cut short: it has the argument %v, and the schema shows no way "+
			"to the rest; if it gives everything, "+remedy, f, f.cappedBy))
	}
	for _, p := range f.defaults {
		if !slices.ContainsFunc(c.arguments, func(a argument) bool { return a.Name == p.String() }) {
			r.warnOnce(true, fmt.Sprintf("%v may have left values out: its argument %v is %v by default; "+
				"if that is all that is wanted, "+remedy, f, p, p.preset))
		}
	}
}
