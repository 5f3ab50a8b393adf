package tpf

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/internal/limits"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/syntax"
)

// acceptHeader prefers the formats that keep controls in a graph of their own.
const acceptHeader = "application/trig, application/n-quads;q=0.9, text/turtle;q=0.6, application/n-triples;q=0.5, " +
	"application/ld+json;q=0.3, application/rdf+xml;q=0.2"

// maxStatements bounds a page, which is held in memory. Its size alone would not: Turtle can state much in few bytes.
const maxStatements = 1_000_000

// firstPage returns the first page of a fragment. A probe is not retried.
func (m *Member) firstPage(ctx context.Context, s *selector, probe bool) (*page, error) {
	f, err := m.searchForm(ctx, s, probe)
	if err != nil {
		return nil, err
	}
	address, err := f.address(s, m.takesBindings())
	if err != nil {
		return nil, err
	}
	return m.sharedPage(ctx, address, probe, probe)
}

// pendingPage is a page that is on its way, or has arrived.
type pendingPage struct {
	done chan struct{}
	page *page
	err  error
}

// firstPages are a query's first pages of one member, by address.
type firstPages struct{ sync.Map }

// sharedPage is fetch, with one request for all callers that want the page at the same time. With keep, the page stays
// for the rest of the query. A failure is not shared, since it may come from the first caller's deadline.
func (m *Member) sharedPage(ctx context.Context, address string, probe, keep bool) (*page, error) {
	pages := journal.PerQuery[firstPages](ctx, m)
	for {
		mine := &pendingPage{done: make(chan struct{})}
		stored, taken := pages.LoadOrStore(address, mine)
		if !taken {
			defer close(mine.done)
			mine.page, mine.err = m.fetchFirst(ctx, address, probe)
			if mine.err != nil || !keep {
				pages.Delete(address)
			}
			return mine.page, mine.err
		}
		select {
		case <-stored.(*pendingPage).done:
			if other := stored.(*pendingPage); other.err == nil {
				return other.page, nil
			}
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// fetchFirst is fetch for the first page of a fragment, which is cached only with all the others.
func (m *Member) fetchFirst(ctx context.Context, address string, probe bool) (*page, error) {
	series := access.NewPages()
	first, err := m.fetch(series.First(ctx), address, probe)
	if err != nil {
		return nil, err
	}
	first.series = series
	if first.next == "" {
		series.Keep()
	}
	return first, nil
}

// fetch reads a whole page. It waits for all of it, so that a reply that breaks off is asked for again.
func (m *Member) fetch(ctx context.Context, address string, probe bool) (*page, error) {
	response, err := m.client.Do(ctx, access.Request{
		URL: address, Header: http.Header{"Accept": {acceptHeader}}, NoRetry: probe, Await: int64(limits.Document),
	})
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	p, err := readPage(response, address)
	return p, m.client.RedactError(err)
}

func readPage(response *access.Response, requested string) (*page, error) {
	mediaType := response.Header.Get("Content-Type")
	format, ok := syntax.FormatOfMediaType(mediaType)
	if !ok {
		return nil, fmt.Errorf("it replied with the type %q, not with RDF; "+
			"check that the address is that of a Triple Pattern Fragments server", mediaType)
	}
	var quads []rdf.Quad
	options := syntax.Options{Base: response.URL.String(), Lenient: true, MaxSize: limits.Document}
	err := syntax.Read(response.Body, format, options, func(quad rdf.Quad) error {
		quads = append(quads, quad)
		if len(quads) > maxStatements {
			return fmt.Errorf("the page has more than the limit of %d statements", maxStatements)
		}
		return nil
	})
	if fault, ok := errors.AsType[*diag.Error](err); ok {
		return nil, fmt.Errorf("its reply is not valid %s: line %d: %s", format, fault.Line, fault.Message)
	} else if err != nil {
		return nil, fmt.Errorf("cannot read its reply: %w", err)
	}
	p, err := newPage(quads, requested, response.URL)
	if err == nil {
		response.Keep()
	}
	return p, err
}
