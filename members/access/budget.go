package access

import (
	"context"
	"sync"
	"time"
)

// budget decides when a request may start. The members of one access profile share a budget.
type budget struct {
	slots     *slots
	perSecond float64
	warmUp    time.Duration
	pause     time.Duration
	// turnstile lets requests wait for the rate one at a time, in order of arrival.
	turnstile chan struct{}

	mu sync.Mutex
	// heldUntil is the end of the member's last Retry-After.
	heldUntil time.Time
	// next is the earliest start that the rate and the pause allow.
	next      time.Time
	warmSince time.Time
}

func newBudget(limit int, perSecond float64, warmUp, pause time.Duration) *budget {
	return &budget{slots: newSlots(limit), perSecond: perSecond, warmUp: warmUp, pause: pause, turnstile: make(chan struct{}, 1)}
}

// acquire waits until a request may start. Unless it fails, release must follow.
func (b *budget) acquire(ctx context.Context) error {
	for {
		if err := sleep(ctx, b.held()); err != nil {
			return err
		}
		if err := b.slots.acquire(ctx); err != nil {
			return err
		}
		if err := b.pace(ctx); err != nil {
			b.slots.release()
			return err
		}
		if b.held() <= 0 {
			return nil
		}
		b.slots.release()
	}
}

func (b *budget) release() {
	if b.pause > 0 {
		b.mu.Lock()
		b.next = later(b.next, time.Now().Add(b.pause))
		b.mu.Unlock()
	}
	b.slots.release()
}

// hold keeps every request back: a member that says "come back later" means all of them.
func (b *budget) hold(wait time.Duration) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.heldUntil = later(b.heldUntil, time.Now().Add(wait))
}

func (b *budget) held() time.Duration {
	b.mu.Lock()
	defer b.mu.Unlock()
	return time.Until(b.heldUntil)
}

// pace spaces requests evenly, with no bursts. It runs inside a slot, so that queries share the rate as fairly as
// the slots, and so that requests which had queued for slots cannot start in a bunch.
func (b *budget) pace(ctx context.Context) error {
	if b.perSecond == 0 && b.pause == 0 {
		return nil
	}
	select {
	case b.turnstile <- struct{}{}:
		defer func() { <-b.turnstile }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	b.mu.Lock()
	wait := time.Until(b.next)
	b.mu.Unlock()
	if err := sleep(ctx, wait); err != nil || b.perSecond == 0 {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	now := time.Now()
	b.next = now.Add(time.Duration(float64(time.Second) / b.rate(now)))
	return nil
}

// rate climbs from a third of the limit to all of it over the warm-up, and starts again after as long a rest.
func (b *budget) rate(now time.Time) float64 {
	if b.warmUp == 0 {
		return b.perSecond
	}
	if now.Sub(b.next) >= b.warmUp {
		b.warmSince = now
	}
	warmth := min(float64(now.Sub(b.warmSince))/float64(b.warmUp), 1)
	return b.perSecond * (1 + 2*warmth) / 3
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
