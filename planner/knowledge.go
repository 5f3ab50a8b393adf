package planner

import (
	"context"
	"sync"
	"time"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/summary"
)

const (
	// An estimate only steers plans, so it may be old. A failed probe is soon tried again.
	estimateLifetime = 10 * time.Minute
	// Evidence leaves members out, so a member that gains triples of a new kind goes unnoticed for this long.
	evidenceLifetime = time.Minute
	failureLifetime  = 30 * time.Second
	maxRemembered    = 50_000
)

// Knowledge holds what probes have shown, for all queries of an engine. The zero Knowledge is ready to use.
type Knowledge struct {
	estimates memo[members.Estimate]
	evidence  memo[evidence]
	families  memo[*summary.Terms]
	versions  memo[string]
}

// memo remembers the outcomes of probes, and lets callers share one that is under way.
type memo[T any] struct {
	mu      sync.Mutex
	entries map[string]*outcome[T]
}

type outcome[T any] struct {
	done chan struct{}
	// The other fields are set before done is closed.
	value   T
	known   bool
	expires time.Time
}

func (o *outcome[T]) finished() bool {
	select {
	case <-o.done:
		return true
	default:
		return false
	}
}

// peek returns a remembered value, without waiting.
func (m *memo[T]) peek(key string) (value T, known bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if o := m.entries[key]; o != nil && o.finished() && time.Now().Before(o.expires) {
		return o.value, o.known
	}
	return value, false
}

func (m *memo[T]) store(key string, o *outcome[T]) {
	if m.entries == nil || len(m.entries) >= maxRemembered {
		m.entries = map[string]*outcome[T]{}
	}
	m.entries[key] = o
}

func (m *memo[T]) put(key string, lifetime time.Duration, value T) {
	o := &outcome[T]{done: make(chan struct{}), value: value, known: true, expires: time.Now().Add(lifetime)}
	close(o.done)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.store(key, o)
}

// get returns the remembered value, or probes for it. A failure means "unknown".
func (m *memo[T]) get(ctx context.Context, key string, lifetime time.Duration, probe func() (T, error)) (value T, known bool) {
	m.mu.Lock()
	o := m.entries[key]
	mine := o == nil || o.finished() && !time.Now().Before(o.expires)
	if mine {
		o = &outcome[T]{done: make(chan struct{})}
		m.store(key, o)
	}
	m.mu.Unlock()
	if mine {
		result, err := probe()
		if err == nil {
			o.value, o.known, o.expires = result, true, time.Now().Add(lifetime)
		} else if ctx.Err() == nil {
			o.expires = time.Now().Add(failureLifetime)
		}
		close(o.done)
	}
	select {
	case <-o.done:
		return o.value, o.known
	case <-ctx.Done():
		return value, false
	}
}
