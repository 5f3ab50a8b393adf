package access

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/sony/gobreaker/v2"

	"github.com/fedquery/fedquery/federation"
)

const (
	// failuresToOpen is how many requests in a row must have failed, each after all its retries.
	failuresToOpen = 5
	// openTime is how long requests are refused before one is let through as a trial.
	openTime = 5 * time.Second
)

// errNoVerdict is the outcome of a request that says nothing about the member's health.
var errNoVerdict = errors.New("no verdict")

// breaker fails requests at once while their member is down, which spares callers the timeouts, and the member the
// retries. The nil breaker lets everything through.
type breaker struct {
	circuit *gobreaker.TwoStepCircuitBreaker[struct{}]

	mu          sync.Mutex
	lastFailure string
	// settled is closed, and replaced, when a request ends.
	settled chan struct{}
}

func newBreaker() *breaker {
	return &breaker{settled: make(chan struct{}), circuit: gobreaker.NewTwoStepCircuitBreaker[struct{}](gobreaker.Settings{
		Timeout:     openTime,
		ReadyToTrip: func(counts gobreaker.Counts) bool { return counts.ConsecutiveFailures >= failuresToOpen },
		IsExcluded:  func(err error) bool { return errors.Is(err, errNoVerdict) },
	})}
}

// admit lets a request start. Unless it fails, done must follow, with the request's [verdict].
// During a trial the others wait for its outcome, since to refuse them would fail the first query after a recovery.
func (b *breaker) admit(ctx context.Context) (done func(error), err error) {
	if b == nil {
		return func(error) {}, nil
	}
	for {
		b.mu.Lock()
		report, err := b.circuit.Allow()
		settled := b.settled
		b.mu.Unlock()
		if err == nil {
			return func(outcome error) { b.settle(report, outcome) }, nil
		}
		if errors.Is(err, gobreaker.ErrOpenState) {
			return nil, b.refusal()
		}
		select {
		case <-settled:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

func (b *breaker) settle(report func(error), outcome error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if outcome != nil && !errors.Is(outcome, errNoVerdict) {
		b.lastFailure = outcome.Error()
	}
	report(outcome)
	close(b.settled)
	b.settled = make(chan struct{})
}

// check refuses a request that was admitted, but has been queued while the circuit opened.
func (b *breaker) check() error {
	if b != nil && b.circuit.State() == gobreaker.StateOpen {
		return b.refusal()
	}
	return nil
}

// refusal does not wrap the last failure, whose status was that of another request.
func (b *breaker) refusal() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return fmt.Errorf("it is left alone for %v, since %d or more requests in a row have failed; the last: %s", openTime, failuresToOpen, b.lastFailure)
}

// verdict returns nil if a request's end shows that the member is up, and the error if it suggests that it is down.
// A refusal shows that it is up, and so does 500, which many endpoints give for one query that they dislike.
func verdict(ctx context.Context, err error) error {
	refusal, refused := errors.AsType[*StatusError](err)
	_, transient := errors.AsType[*transientError](err)
	_, unsent := errors.AsType[*unsentError](err)
	switch {
	case err == nil, refused && !refusal.showsOutage():
		return nil
	case ctx.Err() == nil && (refused || transient || unsent || errors.Is(err, ErrTimeout)):
		return err
	}
	return errNoVerdict
}

// showsOutage leaves out throttling, failures of one request, and statuses that the description has a use for.
func (e *StatusError) showsOutage() bool {
	return http.StatusBadGateway <= e.Status && e.Status <= http.StatusGatewayTimeout &&
		!e.class.Throttled && !e.class.Final && (e.Action == "" || e.Action == federation.Fail)
}
