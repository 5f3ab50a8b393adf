package webapi

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/budget"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/limits"
	"github.com/fedquery/fedquery/internal/panics"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/members/internal/paging"
	"github.com/fedquery/fedquery/rdf"
)

// walk makes the requests of one call, and gives each reply to visit until the pages end, or suffice.
func (m *Member) walk(ctx context.Context, input Input, visit func(*Reply) error) error {
	for w := m.begin(input); ; {
		if more, err := w.advance(ctx, visit); err != nil || !more {
			return err
		}
	}
}

func (m *Member) begin(input Input) *walk {
	return &walk{Member: m, input: input, page: 1, at: m.pagination.first(), pages: access.NewPages()}
}

// advance reads the next page, or the next few side by side, and gives them to visit in order.
func (w *walk) advance(ctx context.Context, visit func(*Reply) error) (more bool, err error) {
	positions := w.window()
	pages := make([]fetched, len(positions))
	defer func() {
		for _, page := range pages {
			if page.response != nil {
				page.response.Body.Close()
			}
		}
	}()
	var requests errgroup.Group
	for i, at := range positions {
		requests.Go(panics.Guard(func() error {
			pages[i] = w.fetch(ctx, at)
			return nil
		}))
	}
	if err := requests.Wait(); err != nil {
		return false, err
	}
	for i, page := range pages {
		if positions[i].count != w.at.count {
			w.tally.uneven = true
			break
		}
		more, err := w.step(ctx, page, visit)
		if err != nil && w.page > 1 {
			return false, fmt.Errorf("on page %d: %w", w.page, err)
		}
		if err != nil || !more {
			return false, err
		}
		if w.page == w.pagination.MaxPages {
			return false, fmt.Errorf("a call goes on past the limit of %d pages; ask for larger pages, or raise "+
				"fq:maxPages", w.page)
		}
		w.page++
	}
	return true, nil
}

// walk is the state of one call.
type walk struct {
	*Member
	input Input
	page  int
	at    position
	pages *access.Pages
	// origin is the address that answered for the first page.
	origin *url.URL
	// first is what the first page says of the others.
	first paging.Findings
	// seen holds what must not come again: addresses, cursors, or the contents of pages.
	seen map[[sha256.Size]byte]bool
	// ahead is how many pages are thought to follow, or 0 if nothing says.
	ahead int
	tally tally
}

// fetched is the outcome of the request for a page.
type fetched struct {
	request  access.Request
	response *access.Response
	err      error
}

// fetch asks for a page. It changes nothing of the walk.
func (w *walk) fetch(ctx context.Context, at position) fetched {
	request, err := w.request(w.input, at)
	if unsendable, ok := errors.AsType[unsendableError](err); ok && w.page > 1 {
		return fetched{err: fmt.Errorf("cannot send the member's cursor back: %w", unsendable.error)}
	} else if err != nil {
		return fetched{err: err}
	}
	request.Await, request.StayHome = int64(limits.Document), w.page > 1 && w.client.IsHome(w.origin)
	request.Classify = w.errorSigns.classify
	place := w.pages.Later
	if w.page == 1 {
		place = w.pages.First
	}
	response, err := w.client.Do(place(ctx), request)
	return fetched{request, response, err}
}

func (w *walk) step(ctx context.Context, page fetched, visit func(*Reply) error) (more bool, err error) {
	request, response := page.request, page.response
	if page.err != nil {
		return false, w.failed(request, page.err)
	}
	reply := &Reply{Request: request, Page: w.page, Status: response.Status, Header: response.Header, URL: response.URL, body: response.Body}
	reply.memory = budget.From(ctx).Open()
	defer reply.memory.Close()
	if w.page == 1 {
		w.origin = response.URL
	}
	if w.isPending(reply) {
		return false, w.pending(ctx, reply, visit)
	}
	if err := w.errorSigns.check(reply); err != nil {
		return false, err
	}
	next, err := w.turn(ctx, reply)
	if err != nil && w.input.raw && reply.content != nil {
		next = step{fault: err}
	} else if err != nil {
		return false, err
	}
	gap, err := w.gapAfter(ctx, reply, next)
	if err != nil {
		return false, err
	}
	pastTheEnd := next.blank && w.page > 1
	if !pastTheEnd {
		reply.More, reply.Partial = !next.last && next.fault == nil, gap != ""
		if err := visit(reply); err != nil {
			return false, err
		}
	}
	// A later page with a gap may be a passing error, which must not be cached.
	sound := gap == "" || w.page == 1
	if sound && (pastTheEnd || reply.parsed) {
		response.Keep()
	}
	if sound && next.last {
		w.pages.Keep()
	}
	if next.last && gap == "" || w.input.enough != nil && w.input.enough() {
		return false, nil
	}
	if gap != "" {
		w.warnPartial(ctx, gap)
	}
	w.at = next.position
	return !next.last, next.fault
}

// failed says what a status means on this page. It returns nil if it marks the end of the pages.
func (w *walk) failed(request access.Request, err error) error {
	refusal, ok := errors.AsType[*access.StatusError](err)
	if !ok {
		return err
	}
	gone := refusal.Action == "" && (refusal.Status == http.StatusNotFound || refusal.Status == http.StatusGone)
	switch {
	case gone && w.page == 1 && len(w.parameters) > 0 && !request.Write:
		w.keepRefusal(err)
		return fmt.Errorf("%w: %w", members.ErrNotFound, err)
	case gone && w.page > 1 && w.pagination.counts():
		return fmt.Errorf(`replied %d; if that is how it marks the end, add fq:onStatus [ fq:status "%[1]d" ; fq:action fq:NoResults ]`, refusal.Status)
	case refusal.Action == federation.NoResults && w.page > 1 && w.pagination.counts():
		w.keepRefusal(err)
		return nil
	case refusal.Action == federation.NoResults && w.page > 1:
		return fmt.Errorf("replied %d for a page that it had pointed to, so the rest are missing; try again", refusal.Status)
	case refusal.Action == federation.NoResults:
		w.keepRefusal(err)
	}
	return err
}

// keepRefusal caches a call that a refusal has brought to its proper end.
func (w *walk) keepRefusal(err error) {
	access.KeepRefusal(err)
	w.pages.Keep()
}

// request builds the request for the page at a position.
func (m *Member) request(input Input, at position) (access.Request, error) {
	for _, parameter := range m.parameters {
		if parameter.Required && input.Arguments[parameter.Name].IsZero() {
			return access.Request{}, diag.Errorf("the required parameter %q has no value", parameter.Name)
		}
	}
	values, name := input.Arguments, m.pagination.Parameter
	if !at.value.IsZero() {
		values = map[string]rdf.Term{}
		maps.Copy(values, input.Arguments)
		values[name] = at.value
	}
	request, address, err := m.template.request(values)
	switch {
	case err != nil:
		return request, err
	case !m.client.IsHome(address):
		return request, unsendableError{errors.New("the values would lead away from the member's origin")}
	case at.address != nil:
		address = at.address
	case !at.value.IsZero() && !m.template.uses(name):
		setQueryParameter(address, name, at.value.Value())
	}
	if request.URL = address.String(); input.Body != nil {
		request.Body = input.Body
		request.Header.Set("Content-Type", cmp.Or(m.template.contentType, input.ContentType, "application/octet-stream"))
	}
	return request, nil
}

// follow returns the step to an address that a reply gives.
func (w *walk) follow(reply *Reply, reference string) step {
	next, err := reply.URL.Parse(strings.TrimSpace(reference))
	if err != nil {
		return step{fault: fmt.Errorf("its next page, %q, is not an address; check fq:pagination", reference)}
	}
	// A server behind a proxy often does not know that it is reached over TLS.
	if next.Scheme == "http" && w.origin.Scheme == "https" && next.Host == w.origin.Host {
		next.Scheme = "https"
	}
	if !w.client.IsHome(next) && !access.SameOrigin(next, w.origin) {
		return step{fault: fmt.Errorf("its next page is at %s://%s, and pagination never leaves the member's origin; "+
			"correct the member's address, or page with fq:Cursor, fq:Offset or fq:PageNumber", next.Scheme, next.Host)}
	}
	w.repeats(reply.URL.String())
	if w.repeats(next.String()) {
		return step{fault: fmt.Errorf("its pages run in a loop: page %d leads back to an earlier one; check fq:pagination", w.page)}
	}
	return step{position: position{address: next}}
}

func (w *walk) repeats(text string) bool {
	if w.seen == nil {
		w.seen = map[[sha256.Size]byte]bool{}
	}
	sum := sha256.Sum256([]byte(text))
	repeated := w.seen[sum]
	w.seen[sum] = true
	return repeated
}
