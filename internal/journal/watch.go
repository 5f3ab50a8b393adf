package journal

import (
	"context"
	"sync"
)

// Watch follows requests while they run, for someone who is looking on. Unlike a Journal it exists before its query
// does, so it also has the requests of a query that is never planned. It is safe for concurrent use, and its zero
// value is ready.
type Watch struct {
	mu       sync.Mutex
	requests []Watched
	changed  []int
	isListed map[int]bool
	steps    map[any]int
	shown    []int
}

// Watched is a request as far as it has come. Started and Ended are zero until then.
type Watched struct {
	Request
	// ID counts the watch's requests from 0.
	ID int
	// Step is the number of the plan's step that made the request, or 0 for a probe.
	Step int
	Cargo
	// Parameters are those of the request's address, as "name=value".
	Parameters []string
	// Shared marks the wait for the same request of another caller.
	Shared bool
}

// Cargo is what a step hands to a member: the keys of a join, or the arguments of a call.
type Cargo struct {
	Keys int
	// Sample has the first keys, each with a term for each of Names.
	Names  []string
	Sample [][]string
}

type (
	watchKey struct{}
	stepKey  struct{}
)

type watchedStep struct {
	number int
	cargo  Cargo
}

// WithWatch returns a context whose requests w follows.
func WithWatch(ctx context.Context, w *Watch) context.Context {
	return context.WithValue(ctx, watchKey{}, w)
}

func watchOf(ctx context.Context) *Watch {
	w, _ := ctx.Value(watchKey{}).(*Watch)
	return w
}

// IsWatched reports whether someone follows which step makes each request.
func IsWatched(ctx context.Context) bool { return watchOf(ctx) != nil }

// ForStep returns a context whose requests belong to a node of the plan. It calls cargo only under a watch.
func ForStep(ctx context.Context, node any, cargo func() Cargo) context.Context {
	w := watchOf(ctx)
	if w == nil {
		return ctx
	}
	step := watchedStep{cargo: cargo()}
	w.mu.Lock()
	defer w.mu.Unlock()
	step.number = w.number(node)
	return context.WithValue(ctx, stepKey{}, step)
}

func (w *Watch) number(node any) int {
	if w.steps == nil {
		w.steps = map[any]int{}
	}
	if w.steps[node] == 0 {
		w.steps[node] = len(w.steps) + 1
	}
	return w.steps[node]
}

// ShowStep tells the context's watch which node the next step of a displayed plan stands for.
func ShowStep(ctx context.Context, node any) {
	if w := watchOf(ctx); w != nil {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.shown = append(w.shown, w.number(node))
	}
}

// ShownSteps returns the numbers of the steps that have been displayed since its last call, in their order.
func (w *Watch) ShownSteps() (numbers []int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	numbers, w.shown = w.shown, nil
	return numbers
}

// Follow adds a request to the context's watch, and returns the function that reports its progress. It calls describe
// only under a watch.
func Follow(ctx context.Context, describe func() Watched) (update func(Request)) {
	w := watchOf(ctx)
	if w == nil {
		return func(Request) {}
	}
	request := describe()
	step, _ := ctx.Value(stepKey{}).(watchedStep)
	w.mu.Lock()
	defer w.mu.Unlock()
	id := len(w.requests)
	if id == maxRequests {
		return func(Request) {}
	}
	request.ID, request.Step, request.Cargo = id, step.number, step.cargo
	w.requests = append(w.requests, request)
	w.touch(id)
	return func(progress Request) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.requests[id].Request = progress
		w.touch(id)
	}
}

func (w *Watch) touch(id int) {
	if w.isListed == nil {
		w.isListed = map[int]bool{}
	}
	if !w.isListed[id] {
		w.isListed[id], w.changed = true, append(w.changed, id)
	}
}

// Changes returns the requests that have begun or moved on since its last call.
func (w *Watch) Changes() []Watched {
	w.mu.Lock()
	defer w.mu.Unlock()
	changes := make([]Watched, len(w.changed))
	for i, id := range w.changed {
		changes[i] = w.requests[id]
	}
	w.changed, w.isListed = nil, nil
	return changes
}

// QueuedOnly reports whether there have been requests, and none has got past its member's limits.
func (w *Watch) QueuedOnly() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, request := range w.requests {
		if !request.Started.IsZero() {
			return false
		}
	}
	return len(w.requests) > 0
}

// Shorten cuts a text that has more than so many characters, and marks the cut.
func Shorten(text string, characters int) string {
	for i := range text {
		if characters--; characters < 0 {
			return text[:i] + "…"
		}
	}
	return text
}
