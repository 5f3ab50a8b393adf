package journal

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Past these counts the journal keeps totals only, so that it cannot grow with the size of a query's answer.
const (
	maxWarnings = 100
	maxRequests = 10_000
)

// Request is one attempt to reach a member. No field holds a secret.
type Request struct {
	Member string
	// Summary is a short description, such as "GET /countries/SE".
	Summary string
	// The request waited for the member's limits from Queued to Started.
	Queued, Started, Ended time.Time
	// Status is the HTTP status, or 0.
	Status int
	// Bytes is the size of the response.
	Bytes int64
	// Retry is set on every attempt but the first.
	Retry bool
	// Failure is why the attempt failed, or "".
	Failure string
}

// Totals sums up the requests to one member.
type Totals struct {
	Requests, Retries, Failures, Bytes int64
	Busy, Queued                       time.Duration
	// CacheHits and Shared count the replies that were reused.
	CacheHits, Shared int64
}

// Journal is safe for concurrent use. The zero Journal is ready to use.
type Journal struct {
	// Fresh asks that requests reach the member, and not the cache or the same request of another caller.
	Fresh bool

	mu       sync.Mutex
	warnings []string
	repeats  map[string]int
	unlisted int
	doubts   []doubt
	partial  bool
	requests []Request
	totals   map[string]Totals
	scratch  sync.Map
	// lifetime, unless nil, ends with the query.
	lifetime context.Context
}

type contextKey struct{}

// With returns a context that carries j.
func With(ctx context.Context, j *Journal) context.Context {
	return context.WithValue(ctx, contextKey{}, j)
}

// From returns the context's journal, or nil.
func From(ctx context.Context) *Journal {
	j, _ := ctx.Value(contextKey{}).(*Journal)
	return j
}

// WantsFresh reports whether the context has a journal with Fresh set.
func WantsFresh(ctx context.Context) bool {
	j := From(ctx)
	return j != nil && j.Fresh
}

// Warn records a warning. Equal warnings are counted and listed once.
func (j *Journal) Warn(format string, args ...any) {
	if j == nil {
		return
	}
	text := fmt.Sprintf(format, args...)
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.repeats[text] == 0 {
		if len(j.warnings) == maxWarnings {
			j.unlisted++
			return
		}
		j.warnings = append(j.warnings, text)
	}
	if j.repeats == nil {
		j.repeats = map[string]int{}
	}
	j.repeats[text]++
}

// WarnOnce records a warning in the context's journal, unless that has had one about the same subject.
func WarnOnce(ctx context.Context, subject any, format string, args ...any) {
	if !PerQuery[atomic.Bool](ctx, warnedKey{subject}).Swap(true) {
		From(ctx).Warn(format, args...)
	}
}

type warnedKey struct{ subject any }

// WarnUnless records a warning that is dropped if settled is set by the time that the warnings are read.
func (j *Journal) WarnUnless(settled *atomic.Bool, format string, args ...any) {
	if j == nil {
		return
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if !slices.ContainsFunc(j.doubts, func(d doubt) bool { return d.settled == settled }) {
		j.doubts = append(j.doubts, doubt{fmt.Sprintf(format, args...), settled})
	}
}

type doubt struct {
	text    string
	settled *atomic.Bool
}

// WarnPartial records a warning that makes the answer partial.
func (j *Journal) WarnPartial(format string, args ...any) {
	if j == nil {
		return
	}
	j.Warn(format, args...)
	j.mu.Lock()
	defer j.mu.Unlock()
	j.partial = true
}

type observerKey struct{}

// Observe returns a context under which observe is told of every request, with the context that it was made under.
// So are the observers that ctx has already.
func Observe(ctx context.Context, observe func(context.Context, Request)) context.Context {
	if outer, ok := ctx.Value(observerKey{}).(func(context.Context, Request)); ok {
		inner := observe
		observe = func(ctx context.Context, request Request) {
			outer(ctx, request)
			inner(ctx, request)
		}
	}
	return context.WithValue(ctx, observerKey{}, observe)
}

// Record notes a finished request in the context's journal.
func Record(ctx context.Context, request Request) {
	if observe, ok := ctx.Value(observerKey{}).(func(context.Context, Request)); ok {
		observe(ctx, request)
	}
	j := From(ctx)
	if j == nil {
		return
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if len(j.requests) < maxRequests {
		j.requests = append(j.requests, request)
	}
	totals := j.totals[request.Member]
	totals.Requests++
	totals.Bytes += request.Bytes
	totals.Busy += request.Ended.Sub(request.Started)
	totals.Queued += request.Started.Sub(request.Queued)
	if request.Retry {
		totals.Retries++
	}
	if request.Failure != "" {
		totals.Failures++
	}
	if j.totals == nil {
		j.totals = map[string]Totals{}
	}
	j.totals[request.Member] = totals
}

// Reuse is a way to get a reply without a transfer of one's own.
type Reuse int

// The ways of reuse.
const (
	Cached Reuse = iota // from the cache
	Shared              // from the same request of another caller
)

// RecordReuse counts a reused reply in the context's journal.
func RecordReuse(ctx context.Context, member string, how Reuse) {
	j := From(ctx)
	if j == nil {
		return
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	totals := j.totals[member]
	if how == Cached {
		totals.CacheHits++
	} else {
		totals.Shared++
	}
	if j.totals == nil {
		j.totals = map[string]Totals{}
	}
	j.totals[member] = totals
}

// Warnings returns the warnings so far, in order of first occurrence.
func (j *Journal) Warnings() []string {
	j.mu.Lock()
	defer j.mu.Unlock()
	warnings := slices.Clone(j.warnings)
	for i, text := range warnings {
		if count := j.repeats[text]; count > 1 {
			warnings[i] = fmt.Sprintf("%s (%d times)", text, count)
		}
	}
	for _, d := range j.doubts {
		if !d.settled.Load() {
			warnings = append(warnings, d.text)
		}
	}
	if j.unlisted > 0 {
		warnings = append(warnings, fmt.Sprintf("%d more warnings are not listed", j.unlisted))
	}
	return warnings
}

// Partial reports whether something was left out of the answer.
func (j *Journal) Partial() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.partial
}

// Requests returns the first requests, in the order in which they ended, and the totals of all by member.
func (j *Journal) Requests() ([]Request, map[string]Totals) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.requests), maps.Clone(j.totals)
}

// PerQuery returns the *T that the context's query keeps under key, which starts as a zero T.
// Outside a query every call returns a new one.
func PerQuery[T any](ctx context.Context, key any) *T {
	j := From(ctx)
	if j == nil {
		return new(T)
	}
	value, _ := j.scratch.LoadOrStore(key, new(T))
	return value.(*T)
}

// EndsWith names a context that ends with the query. It comes before the query's work.
func (j *Journal) EndsWith(ctx context.Context) { j.lifetime = ctx }

// AtEnd has a function called once the context's query has ended. It reports false if there is no such query.
func AtEnd(ctx context.Context, f func()) bool {
	j := From(ctx)
	if j == nil || j.lifetime == nil {
		return false
	}
	context.AfterFunc(j.lifetime, f)
	return true
}
