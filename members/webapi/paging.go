package webapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/members/internal/paging"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/rml/sources"
)

const defaultMaxPages = 10_000

// pagination is a member's pagination, with its references compiled.
type pagination struct {
	federation.Pagination
	reference, total, totalPages reference
}

// position says which page to ask for: by its address, or by the value of the paging parameter.
type position struct {
	address *url.URL
	value   rdf.Term
	// count is the value of an offset or a page number.
	count int
}

// step is what a page says of the one after it.
type step struct {
	position
	// last is set if there is none. blank is set if this page has no items either.
	last, blank bool
	// fault is why the next page cannot be had. It is no error until that page is wanted.
	fault error
	// unmatched is set if the page is the last because the reference selects nothing in it.
	unmatched bool
	// gap, unless empty, says why data is missing although this page is the last.
	gap string
}

func newPagination(settings federation.Pagination) (p pagination, err error) {
	p = pagination{Pagination: settings}
	p.MaxPages = cmp.Or(max(p.MaxPages, 0), defaultMaxPages)
	switch takesValue := p.Kind == federation.Cursor || p.counts(); {
	case !p.turns() || p.Kind == federation.LinkHeader || p.Kind == federation.HydraNext:
		return p, nil
	case !takesValue && p.Kind != federation.NextURL:
		return p, fmt.Errorf("there is no pagination of the kind %q", p.Kind)
	case takesValue && p.Parameter == "", p.Reference == "" && p.Kind != federation.PageNumber:
		return p, fmt.Errorf("its %s pagination lacks a Parameter or a Reference", p.Kind)
	}
	var faults [3]error
	p.reference, faults[0] = compileReference(p.Reference)
	p.total, faults[1] = compileReference(p.Total)
	p.totalPages, faults[2] = compileReference(p.TotalPages)
	return p, errors.Join(faults[:]...)
}

// turns reports whether pages after the first are read.
func (p pagination) turns() bool { return p.Kind != "" && p.Kind != federation.FirstPage }

// counts reports whether pages are found by counting.
func (p pagination) counts() bool {
	return p.Kind == federation.Offset || p.Kind == federation.PageNumber
}

func (p pagination) first() position {
	if p.counts() {
		return numbered(p.Start)
	}
	return position{}
}

// turn finds the page after a reply.
func (w *walk) turn(ctx context.Context, reply *Reply) (step, error) {
	switch w.pagination.Kind {
	case "", federation.FirstPage:
		return step{last: true}, nil
	case federation.LinkHeader:
		if next, found := paging.NextLink(reply.URL, reply.Header); found {
			return w.follow(reply, next), nil
		}
		return step{last: true}, nil
	case federation.HydraNext:
		return w.followHydra(reply)
	case federation.Offset, federation.PageNumber:
		return w.count(ctx, reply)
	}
	values, err := w.pagination.reference.in(reply)
	values = slices.Compact(values)
	switch {
	case err != nil:
		return step{}, err
	case len(values) > 1 || len(values) == 1 && (values[0].Kind == sources.Map || values[0].Kind == sources.List):
		return step{}, fmt.Errorf("the pagination's fq:reference %q selects more than one value; make it select the next page alone", w.pagination.Reference)
	case len(values) == 0 || strings.TrimSpace(values[0].Text) == "" || values[0] == sources.Value{Text: "false", Kind: sources.Boolean}:
		return step{last: true, unmatched: len(values) == 0}, nil
	case w.pagination.Kind == federation.NextURL:
		return w.follow(reply, values[0].Text), nil
	}
	cursor := rdf.String(values[0].Text)
	if values[0].Kind == sources.Integer {
		cursor = rdf.Literal(values[0].Text, rdf.XSDInteger)
	}
	if !w.repeats(cursor.Value()) {
		return step{position: position{value: cursor}}, nil
	}
	// Some servers end with a page that has the cursor they were sent. Dropbox says that it is the last; Solr's is empty.
	if w.inspect(reply).Last {
		return step{last: true}, nil
	}
	if blank, err := w.mapsToNothing(ctx, reply); err != nil || blank && cursor == w.at.value {
		return step{last: true}, err
	}
	return step{fault: fmt.Errorf("its pages run in a loop: a cursor came twice; check that %q is the parameter that it reads", w.pagination.Parameter)}, nil
}

func (w *walk) followHydra(reply *Reply) (step, error) {
	if _, err := reply.Bytes(); err != nil {
		return step{}, err
	}
	switch addresses := paging.HydraNext(reply.page()); len(addresses) {
	case 0:
		return step{last: true}, nil
	case 1:
		return w.follow(reply, addresses[0]), nil
	}
	return step{fault: errors.New("its page has several hydra:next links; page with fq:LinkHeader, fq:Offset or fq:PageNumber")}, nil
}
