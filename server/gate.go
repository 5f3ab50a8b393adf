package server

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
)

const (
	// A class of queries gets another place while it holds fewer than share times the free ones. So it fills at most
	// three quarters of what the other classes leave, and clients of a slow member do not keep the rest waiting.
	share = 3
	// maxClassified is the size up to which a query is parsed before it has a place. Longer ones form one class.
	maxClassified = 64 << 10
)

// gate admits a limited number of queries at once, those of one class in their order of arrival.
type gate struct {
	maxRunning, maxWaiting int

	mu      sync.Mutex
	running int
	byClass map[string]int
	waiting []*waiter
}

type waiter struct {
	class    string
	admitted chan struct{}
}

func newGate(maxRunning, maxWaiting int) *gate {
	return &gate{maxRunning: maxRunning, maxWaiting: maxWaiting, byClass: map[string]int{}}
}

// classOf is the same for queries that are likely to wait for the same members: it lists the services that a query
// names, and the predicates of its patterns outside SERVICE.
func classOf(text string, prefixes map[string]string) string {
	if len(text) > maxClassified {
		return "long"
	}
	// The base only has to let relative IRIs parse.
	query, err := sparql.Parse(text, sparql.Options{Prefixes: prefixes, Base: "http://localhost/"})
	if err != nil || query.Pattern == nil {
		return ""
	}
	names := appendSources(nil, query.Pattern)
	slices.Sort(names)
	return strings.Join(slices.Compact(names), " ")
}

func appendSources(names []string, op algebra.Op) []string {
	switch op := op.(type) {
	case *algebra.Service:
		return append(names, op.Name.Value())
	case *algebra.BGP:
		for _, pattern := range op.Patterns {
			if pattern.Predicate.IsIRI() {
				names = append(names, pattern.Predicate.Value())
			}
		}
	}
	for _, input := range algebra.Inputs(op) {
		names = appendSources(names, input)
	}
	return names
}

// enter waits for a place. Unless it fails, leave must follow.
func (g *gate) enter(ctx context.Context, class string) error {
	w, err := g.takeOrQueue(class)
	if w == nil {
		return err
	}
	select {
	case <-w.admitted:
		return nil
	case <-ctx.Done():
	}
	if !g.withdraw(w) {
		g.leave(class)
	}
	return errNoTurn
}

func (g *gate) takeOrQueue(class string) (*waiter, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.take(class) {
		return nil, nil
	}
	if len(g.waiting) >= g.maxWaiting {
		return nil, refuse(http.StatusServiceUnavailable,
			"the server is busy: %d queries are running and %d waiting; try again later", g.running, len(g.waiting))
	}
	w := &waiter{class, make(chan struct{})}
	g.waiting = append(g.waiting, w)
	return w, nil
}

// withdraw reports false if the waiter has been admitted meanwhile.
func (g *gate) withdraw(w *waiter) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	i := slices.Index(g.waiting, w)
	if i >= 0 {
		g.waiting = slices.Delete(g.waiting, i, i+1)
	}
	return i >= 0
}

func (g *gate) take(class string) bool {
	if g.byClass[class] >= share*(g.maxRunning-g.running) {
		return false
	}
	g.running++
	g.byClass[class]++
	return true
}

func (g *gate) leave(class string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.running--
	g.byClass[class]--
	if g.byClass[class] == 0 {
		delete(g.byClass, class)
	}
	g.waiting = slices.DeleteFunc(g.waiting, func(w *waiter) bool {
		admitted := g.take(w.class)
		if admitted {
			close(w.admitted)
		}
		return admitted
	})
}

func (g *gate) counts() (running, waiting int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.running, len(g.waiting)
}

func (g *gate) full() bool {
	_, waiting := g.counts()
	return waiting >= g.maxWaiting
}
