package webapi

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/rml/sources"
)

// This file turns the pages that are found by counting: offsets and page numbers.

// tally is what a call has counted so far.
type tally struct {
	items int
	// stride is by how much the last page moved the position.
	stride int
	// uneven is set once a position was guessed wrongly.
	uneven bool
}

func numbered(count int) position {
	return position{value: rdf.Literal(strconv.Itoa(count), rdf.XSDInteger), count: count}
}

// count goes on until a page is empty or is known to be the last. A short page proves nothing without fq:pageSize,
// because servers cap the size that is asked for.
func (w *walk) count(ctx context.Context, reply *Reply) (step, error) {
	var items []sources.Value
	var blank bool
	var err error
	if w.pagination.Reference == "" {
		blank, err = w.mapsToNothing(ctx, reply)
	} else {
		items, err = w.pagination.reference.in(reply)
		blank = len(items) == 0
	}
	if err != nil {
		return step{}, err
	}
	w.tally.items += len(items)
	missing, err := w.missing(reply, len(items))
	if err != nil {
		return step{}, err
	}
	if blank {
		end := step{last: true, blank: true, unmatched: w.pagination.Reference != ""}
		if missing.stated && missing.pages > 0 && w.pagination.Start <= 1 {
			end.gap = fmt.Sprintf("gave an empty page before it had given all that %s counts; it may limit how far "+
				"its pages go, so ask for less in one call", missing.place)
		}
		return end, nil
	}
	// The items say more than the whole page, which may have the time in it. Those of XML lack their attributes.
	content := string(reply.content)
	if _, isJSON := w.pagination.reference.format.(sources.JSON); isJSON && items != nil {
		content = fmt.Sprint(items)
	}
	if w.repeats(content) {
		return step{}, fmt.Errorf("its pages run in a loop: this one repeats an earlier one; check that %q is the "+
			"parameter that it reads", w.pagination.Parameter)
	}
	if missing.stated && missing.pages == 0 || !missing.stated && w.endsHere(reply, len(items)) {
		return step{last: true}, nil
	}
	if w.tally.stride = 1; w.pagination.Kind == federation.Offset {
		w.tally.stride = len(items)
	}
	return step{position: numbered(w.at.count + w.tally.stride)}, nil
}

// endsHere reports whether a page with items is the last, by its flag or by being short.
func (w *walk) endsHere(reply *Reply, items int) bool {
	found := w.inspect(reply)
	return found.Last || items < w.pagination.PageSize && !found.SaysMore()
}

// remainder is how many pages follow the one at hand.
type remainder struct {
	pages int
	// stated is set if the description says where the total stands. One that is known by its name alone may be an
	// estimate or something else, so it only says how many pages to ask for at once.
	stated bool
	place  string
}

// missing reads the totals of a page that has so many items, and notes the result in w.ahead.
func (w *walk) missing(reply *Reply, items int) (r remainder, err error) {
	p := w.pagination
	total, pages := w.inspect(reply).Totals()
	for _, stated := range []struct {
		written string
		place   reference
		into    *int
	}{{p.TotalPages, p.totalPages, &pages}, {p.Total, p.total, &total}} {
		if stated.written == "" {
			continue
		}
		values, err := stated.place.in(reply)
		if err != nil {
			return r, err
		}
		if len(values) != 1 {
			continue
		}
		if number, err := strconv.Atoi(strings.TrimSpace(values[0].Text)); err == nil && number >= 0 {
			total, pages = 0, 0
			*stated.into, r.stated, r.place = number, true, stated.written
			// A total that is less than what has been read is none.
			r.stated = total >= w.tally.items || pages >= w.page || items == 0
		}
	}
	switch {
	case pages > 0 && items == 0 && w.page == 1:
	case pages > 0:
		r.pages = max(pages-w.page, 0)
	case total > w.tally.items:
		r.pages = (total - w.tally.items + max(items, 1) - 1) / max(items, 1)
	}
	w.ahead = r.pages
	return r, nil
}

// window returns the positions of the pages to ask for side by side. All but the first are guesses.
func (w *walk) window() []position {
	positions := []position{w.at}
	if !w.pagination.counts() || w.tally.uneven || w.input.oneByOne || w.input.enough != nil || w.template.writes {
		return positions
	}
	for i := 1; i < min(w.ahead, w.client.Limit(), w.pagination.MaxPages-w.page+1); i++ {
		positions = append(positions, numbered(w.at.count+i*w.tally.stride))
	}
	return positions
}

// pagesAfter guesses how many pages follow a reply, or returns 0.
func (w *walk) pagesAfter(reply *Reply) int {
	if w.pagination.counts() {
		return w.ahead
	}
	found := w.inspect(reply)
	total, pages := found.Totals()
	if size := w.first.Items(); pages == 0 && size > 0 {
		pages = (total + size - 1) / size
	}
	return max(pages-w.page, 0)
}
