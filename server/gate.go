package server

import (
	"context"
	"net/http"
	"sync/atomic"
)

// gate admits a limited number of queries at once, in their order of arrival.
type gate struct {
	running    chan struct{}
	waiting    atomic.Int64
	maxWaiting int64
}

func newGate(maxRunning, maxWaiting int) *gate {
	return &gate{running: make(chan struct{}, maxRunning), maxWaiting: int64(maxWaiting)}
}

// enter waits for a turn. Unless it fails, leave must follow.
func (g *gate) enter(ctx context.Context) error {
	select {
	case g.running <- struct{}{}:
		return nil
	default:
	}
	defer g.waiting.Add(-1)
	if g.waiting.Add(1) > g.maxWaiting {
		return refuse(http.StatusServiceUnavailable, "the server is busy: %d queries are running and %d waiting; try again later",
			cap(g.running), g.maxWaiting)
	}
	select {
	case g.running <- struct{}{}:
		return nil
	case <-ctx.Done():
		return errNoTurn
	}
}

func (g *gate) leave() { <-g.running }

func (g *gate) full() bool { return g.waiting.Load() >= g.maxWaiting }
