package access

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

// limiter decides when a request may start. The members of one access profile share a limiter, and so do a member's
// clients before and after a reload.
type limiter struct {
	slots *slots
	// pacing lets requests wait for the rate one at a time, in order of arrival.
	pacing *semaphore.Weighted

	mu   sync.Mutex
	rate rate
	// heldUntil is the end of the last wait that the member asked for.
	heldUntil time.Time
	// next is the earliest start that the rate and the pause allow.
	next      time.Time
	warmSince time.Time
}

// rate is how a member's requests are spaced. The zero rate does not space them.
type rate struct {
	perSecond     float64
	warmUp, pause time.Duration
}

func newLimiter(p *policy) *limiter {
	return &limiter{slots: newSlots(p.limit), pacing: semaphore.NewWeighted(1), rate: p.rate}
}

// adjust changes the limits. Requests in flight count against the new ones.
func (l *limiter) adjust(p *policy) {
	l.slots.resize(p.limit)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.rate != p.rate {
		l.rate, l.next = p.rate, time.Time{}
	}
}

// acquire waits until a request may start. Unless it fails, release must follow.
// Shared, unless nil, is the same limits for all replicas together.
func (l *limiter) acquire(ctx context.Context, shared SharedLimiter) (release func(), err error) {
	for {
		if err := sleep(ctx, l.held()); err != nil {
			return nil, err
		}
		free, err := l.takeSlot(ctx, shared)
		if err != nil {
			return nil, err
		}
		if err := l.pace(ctx, shared); err != nil {
			free()
			return nil, err
		}
		if l.held() <= 0 {
			return func() { l.startPause(); free() }, nil
		}
		free()
	}
}

// takeSlot takes the process's own slot first, so that its limit holds whatever becomes of Redis.
func (l *limiter) takeSlot(ctx context.Context, shared SharedLimiter) (free func(), err error) {
	if err := l.slots.acquire(ctx); err != nil {
		return nil, err
	}
	if shared == nil {
		return l.slots.release, nil
	}
	freeShared, err := shared.Acquire(ctx)
	if err != nil {
		l.slots.release()
		return nil, err
	}
	return func() { freeShared(); l.slots.release() }, nil
}

func (l *limiter) startPause() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.rate.pause > 0 {
		l.next = later(l.next, time.Now().Add(l.rate.pause))
	}
}

// hold keeps every request back: a member that says "come back later" means all of them.
func (l *limiter) hold(wait time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.heldUntil = later(l.heldUntil, time.Now().Add(wait))
}

func (l *limiter) held() time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	return time.Until(l.heldUntil)
}

// pace spaces requests evenly, with no bursts. It runs inside a slot, so that queries share the rate as fairly as
// the slots, and so that requests which had queued for slots cannot start in a bunch.
func (l *limiter) pace(ctx context.Context, shared SharedLimiter) error {
	l.mu.Lock()
	unspaced := l.rate.perSecond == 0 && l.rate.pause == 0
	l.mu.Unlock()
	if unspaced {
		return nil
	}
	if l.pacing.Acquire(ctx, 1) != nil {
		return context.Cause(ctx)
	}
	defer l.pacing.Release(1)
	l.mu.Lock()
	wait := time.Until(l.next)
	l.mu.Unlock()
	if err := sleep(ctx, wait); err != nil {
		return err
	}
	interval := l.interval()
	if shared != nil {
		if err := shared.Pace(ctx, interval); err != nil {
			return err
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.next = time.Now().Add(interval)
	return nil
}

// interval returns the time from a start now to the next one.
func (l *limiter) interval() time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.rate.perSecond == 0 {
		return 0
	}
	return time.Duration(float64(time.Second) / l.currentRate(time.Now()))
}

// currentRate climbs from a third of the limit to all of it over the warm-up, and starts again after as long a rest.
func (l *limiter) currentRate(now time.Time) float64 {
	if l.rate.warmUp == 0 {
		return l.rate.perSecond
	}
	if now.Sub(l.next) >= l.rate.warmUp {
		l.warmSince = now
	}
	warmth := min(float64(now.Sub(l.warmSince))/float64(l.rate.warmUp), 1)
	return l.rate.perSecond * (1 + 2*warmth) / 3
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// sleep waits, and reports a context that has ended even if there is nothing to wait for.
func sleep(ctx context.Context, wait time.Duration) error {
	if wait > 0 {
		select {
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}
