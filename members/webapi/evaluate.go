package webapi

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/budget"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/internal/panics"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/rml/unfold"
)

// evaluation is the state of one Evaluate.
type evaluation struct {
	*Items
	*matcher
	oneByOne bool
	// made holds the calls that have been begun.
	made sync.Map
}

// Evaluate implements [members.Evaluator]. Parameters only narrow what is fetched: each page is mapped, and the
// patterns and keys are matched against its triples.
func (it *Items) Evaluate(ctx context.Context, request members.Request, out members.Sink) error {
	star, ok := unfold.StarOf(request.Pattern)
	if !ok {
		return errNotAccepted
	}
	if len(request.KeyVars) == 0 {
		request.Keys = [][]rdf.Term{nil}
	}
	e := &evaluation{Items: it, matcher: newMatcher(ctx, star, request, out), oneByOne: request.Wanted > 0}
	defer e.memory.Close()
	defer it.warnOfUnmatched(ctx, star)
	keys, err := e.recall(ctx, request)
	if err != nil || len(keys) == 0 {
		return err
	}
	way := it.choose(star, func(r *route) [][]want {
		byKey := make([][]want, len(keys))
		for i, key := range keys {
			byKey[i] = r.wantsOfKey(star, request.KeyVars, key)
		}
		return byKey
	})
	if way.unreached > 0 {
		if err := e.missOut(ctx, request.KeyVars); err != nil {
			return err
		}
	}
	if way.listing != nil && e.listingIsCheaper(ctx, way, len(keys)) {
		way.route, way.calls = it.route, []want{way.listing}
	}
	calls, ctx := errgroup.WithContext(ctx)
	calls.SetLimit(it.client.Limit())
	for _, call := range way.calls {
		calls.Go(panics.Guard(func() error { return e.read(ctx, way.route, call) }))
	}
	return calls.Wait()
}

// warnOfUnmatched passes on the doubts about the references that a star reads. Pages are mapped whole, and a few
// items may well lack a field that the query does not ask for.
func (it *Items) warnOfUnmatched(ctx context.Context, star *unfold.Star) {
	for _, r := range it.routes {
		for matched, message := range r.store(ctx).unmatched.Range {
			matched, message := matched.(*atomic.Bool), message.(string)
			if !matched.Load() && (!strings.HasPrefix(message, "the reference ") || r.readsQuoted(star, message)) {
				journal.From(ctx).WarnUnless(matched, "%s: %s", r.client.Member(), r.client.Redact(message))
			}
		}
	}
}

// readsQuoted reports whether a star reads the reference that a message starts with.
func (r *route) readsQuoted(star *unfold.Star, message string) bool {
	for _, reading := range slices.Concat(r.stars.Branches(star, members.Request{})...) {
		for _, rule := range slices.Concat(reading.Rules...) {
			for _, reference := range rule.References() {
				if strings.HasPrefix(message, fmt.Sprintf("the reference %q", reference)) {
					return true
				}
			}
		}
	}
	return false
}

// recall answers the keys whose subjects an earlier page had, and returns the others.
func (e *evaluation) recall(ctx context.Context, request members.Request) (open [][]rdf.Term, err error) {
	column := slices.Index(request.KeyVars, e.star.Subject.Value())
	if e.star.Subject.IsVariable() && column < 0 {
		return request.Keys, ctx.Err()
	}
	open = request.Keys
	for _, r := range e.routes {
		if r != e.route && !r.covers(e.star) || !r.recalls(e.star) {
			continue
		}
		seen := r.store(ctx)
		open = slices.DeleteFunc(slices.Clone(open), func(key []rdf.Term) bool {
			subject := e.star.Subject
			if subject.IsVariable() {
				subject = key[column]
			}
			page := seen.pageOf(subject)
			if page != nil && err == nil {
				err = e.match(ctx, page, subject)
			}
			return page != nil
		})
	}
	if err == nil && len(open) < len(request.Keys) {
		err = e.endResponse()
	}
	if err != nil {
		return nil, err
	}
	return open, ctx.Err()
}

// missOut deals with keys for which no call can be made.
func (e *evaluation) missOut(ctx context.Context, keyVars []string) error {
	if e.mayRecall(e.star, keyVars) && e.route.store(ctx).isFull() {
		return budget.From(ctx).Exceeded()
	}
	var required []string
	for _, f := range e.route.filters {
		if f.parameter.Required {
			required = append(required, f.Parameter)
		}
	}
	journal.From(ctx).WarnPartial("%s was not asked for some values of %v, since nothing gives its required "+
		"parameters %q a value that can be sent; bind them in the pattern", e.client.Member(), e.star.Subject, required)
	return nil
}

// listingIsCheaper reports whether one listing takes fewer requests than the calls. To find out it may read the
// listing's first pages: one, and one more for every eight calls of the query. It keeps them for when it is needed.
func (e *evaluation) listingIsCheaper(ctx context.Context, way itinerary, keys int) bool {
	const (
		callsPerPage = 8
		// A listing has at least the keys' items, on pages of perhaps this size. It must be able to save a few calls.
		usualPage, worthTrying = 100, 3
	)
	seen := e.route.store(ctx)
	calls := way.route.store(ctx).unmade(way.calls)
	pages := 0
	if spent := seen.spend(calls - keys/usualPage); spent > worthTrying && calls > 0 {
		pages = 1 + spent/callsPerPage
	}
	for listing := e.route.open(ctx, way.listing, true); ; {
		switch at := listing.progress(ctx); {
		case at.err != nil || at.gap != "" || seen.isFull():
			return false
		case at.done || 0 < at.ahead && at.ahead < calls:
			return true
		case at.pages >= pages || at.ahead > 0:
			return false
		}
		if _, _, err := listing.next(ctx); err != nil {
			return false
		}
	}
}

// read makes a call, and matches its pages.
func (e *evaluation) read(ctx context.Context, r *route, call want) error {
	if _, again := e.made.LoadOrStore(fmt.Sprintf("%p %q", r, call), true); again {
		return nil
	}
	for pages := r.open(ctx, call, e.oneByOne); ; {
		some, at, err := pages.next(ctx)
		for i := 0; err == nil && i < len(some); i++ {
			if err = e.match(ctx, some[i], rdf.Term{}); err == nil {
				err = e.endResponse()
			}
		}
		if pages.release(); err != nil {
			return err
		}
		if len(some) > 0 || !at.done {
			continue
		}
		if at.gap != "" {
			journal.From(ctx).WarnPartial("%s %s", r.client.Member(), at.gap)
		}
		if at.err == nil {
			r.store(ctx).answered.Store(true)
			return nil
		}
		return e.retry(ctx, r, call, at)
	}
}

// retry deals with a failed call. The engine chose its parameters, so a refusal of them must not decide the answer.
func (e *evaluation) retry(ctx context.Context, r *route, call want, at progress) error {
	refusal, refused := errors.AsType[*access.StatusError](at.err)
	if !refused {
		refusal = &access.StatusError{}
	}
	_, unsendable := errors.AsType[unsendableError](at.err)
	invalid := unsendable || refusal.Action == "" &&
		(refusal.Status == http.StatusBadRequest || refusal.Status == http.StatusUnprocessableEntity)
	aboutOneValue := refusal.Action != "" && refusal.Action != federation.Fail || slices.Contains([]int{
		http.StatusNotFound, http.StatusGone, http.StatusRequestEntityTooLarge, http.StatusRequestURITooLong,
		http.StatusRequestHeaderFieldsTooLarge,
	}, refusal.Status)
	batch := slices.IndexFunc(call, func(values []string) bool { return len(values) > 1 })
	required := slices.Clone(call)
	for i, f := range r.filters {
		if !f.parameter.Required {
			required[i] = nil
		}
	}
	switch {
	case at.pages > 0:
	case invalid && !slices.EqualFunc(call, required, slices.Equal) && !r.firstPageOnly():
		journal.WarnOnce(ctx, r, "%s did not take the values of a filter, and was read without it: %v",
			r.client.Member(), r.client.RedactError(at.err))
		return e.read(ctx, r, required)
	case batch >= 0 && (invalid || aboutOneValue):
		for half := range slices.Chunk(call[batch], (len(call[batch])+1)/2) {
			smaller := slices.Clone(call)
			smaller[batch] = half
			if err := e.read(ctx, r, smaller); err != nil {
				return err
			}
		}
		return nil
	}
	return r.conclude(ctx, call, at.err)
}

// conclude returns nil for a failure that only means that a call has no solutions.
func (r *route) conclude(ctx context.Context, call want, failure error) error {
	arguments, log := r.arguments(call), journal.From(ctx)
	refusal, refused := errors.AsType[*access.StatusError](failure)
	if refused && refusal.Action == "" && len(arguments) == 0 {
		failure = errors.Join(refusal) // A listing that is not found has the wrong address.
	}
	switch err := r.settle(ctx, arguments, failure); {
	case errors.Is(err, members.ErrNotFound):
		log.WarnUnless(&r.store(ctx).answered, "member <%s>: every call found nothing; check its address",
			r.client.Member())
	case errors.Is(err, members.ErrSkipped), refused && refusal.Action == federation.KeepRow:
		log.WarnPartial("member <%s>: a call failed and was skipped, so rows may be missing", r.client.Member())
	default:
		return err
	}
	return nil
}

func (m *Member) firstPageOnly() bool { return m.pagination.Kind == federation.FirstPage }
