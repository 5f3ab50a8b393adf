package webapi

import (
	"context"
	"fmt"
	"net/http"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/members/internal/paging"
	"github.com/fedquery/fedquery/rdf"
)

func (w *walk) warnPartial(ctx context.Context, gap string) {
	if w.input.gap != nil {
		w.input.gap(w.client.Redact(gap))
		return
	}
	journal.From(ctx).WarnPartial("%s %s", w.client.Member(), w.client.Redact(gap))
}

// isPending reports whether a reply only says that the data is being prepared. For a write that is a success.
func (w *walk) isPending(reply *Reply) bool {
	return reply.Status == http.StatusAccepted && !w.maps202 && !w.template.writes
}

// pending ends a call whose data is not ready. Only a caller who wants replies unmapped gets this one.
func (w *walk) pending(ctx context.Context, reply *Reply, visit func(*Reply) error) error {
	w.warnPartial(ctx, `replied 202 Accepted, so its data is not ready; to wait for it, add `+
		`fq:retry [ fq:status "202" ; fq:attempts 10 ]; if that reply is the data, add `+
		`fq:onStatus [ fq:status "202" ; fq:action fq:MapBody ]`)
	if w.input.raw {
		reply.Partial = true
		return visit(reply)
	}
	return nil
}

// inspect looks at the body only if that has been read.
func (w *walk) inspect(reply *Reply) paging.Findings {
	if reply.findings == nil {
		findings := w.inspector.Inspect(reply.page())
		reply.findings = &findings
	}
	return *reply.findings
}

// gapAfter says why data is missing from this page on, or returns "".
func (w *walk) gapAfter(ctx context.Context, reply *Reply, next step) (gap string, err error) {
	if w.pagination.Kind == federation.FirstPage || w.template.writes || reply.isEmpty() && w.page > 1 {
		return "", nil
	}
	switch {
	case !w.input.raw:
		_, err = reply.Bytes()
	case w.inspector.Reads(reply.page()):
		err = reply.peek()
	}
	if err != nil {
		return "", err
	}
	found := w.inspect(reply)
	if w.page == 1 {
		w.first = found
	}
	switch {
	case w.page > 1 && found.LacksItems(w.first, w.pagination.counts()):
		return "gave a later page without the list that its first page has, so the rest are missing; " +
			"it may be an error with status 200, which fedquery fetch shows", nil
	case found.Omitted != "":
		return fmt.Sprintf("left items out, as %s shows; ask for less in one call, or for an inner list by itself",
			found.Omitted), nil
	case !next.last || next.gap != "":
		return next.gap, nil
	case !w.pagination.turns() && found.More.Kind != paging.None:
		return fmt.Sprintf("has more pages than were read, as %s shows; to read them, add %s; "+
			"if the first page is all that is wanted, add fq:pagination [ a fq:FirstPage ]",
			found.More.Place, found.More.Line()), nil
	}
	return w.earlyEnd(ctx, reply, next, found)
}

// earlyEnd says why the page at which the described pagination ends is not the last, or returns "".
func (w *walk) earlyEnd(ctx context.Context, reply *Reply, next step, found paging.Findings) (gap string, err error) {
	reference, more := w.pagination.Reference, found.More
	// Pagination that has turned a page knows the end better than a total or a cursor that it does not use.
	if more.Kind == paging.Flag || more.Kind != paging.None && w.page == 1 && !next.blank {
		cause := "its fq:pagination finds no next one"
		if next.unmatched {
			cause = fmt.Sprintf("the fq:reference %q selects nothing", reference)
		}
		return fmt.Sprintf("has more pages than were read, as %s shows, but %s; try %s", more.Place, cause, more.Line()), nil
	}
	if w.page > 1 || !next.unmatched {
		return "", nil
	}
	if !w.pagination.counts() {
		if meant := found.Meant(reference); meant != "" {
			return fmt.Sprintf("may have more pages than were read: the fq:reference %q selects nothing; "+
				"if the next page is in %q, make that the reference", reference, meant), nil
		}
		return "", nil
	}
	if w.input.raw && w.mapping == nil {
		return "", nil
	}
	if blank, err := w.mapsToNothing(ctx, reply); err != nil || blank {
		return "", err
	}
	return fmt.Sprintf("may have more pages than were read: the fq:reference %q selects no items in a first page "+
		"that has data; check it", reference), nil
}

func (m *Member) mapsToNothing(ctx context.Context, reply *Reply) (nothing bool, err error) {
	nothing = true
	err = m.graph(journal.With(ctx, nil), reply, nil, func(rdf.Quad) error { nothing = false; return nil })
	return nothing, err
}
