package access

import (
	"context"
	"sync"
	"time"

	"github.com/fedquery/fedquery/members/access/replicas"
)

// budget decides when a request may start. The members of one access profile share a budget.
type budget struct {
	slots     *slots
	perSecond float64
	warmUp    time.Duration
	pause     time.Duration
	// turnstile lets requests wait for the rate one at a time, in order of arrival.
	turnstile chan struct{}
	// shared, unless nil, is the same limits for all replicas together.
	shared *replicas.Budget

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
func (b *budget) acquire(ctx context.Context) (release func(), err error) {
	for {
		if err := sleep(ctx, b.held()); err != nil {
			return nil, err
		}
		free, err := b.takeSlot(ctx)
		if err != nil {
			return nil, err
		}
		if err := b.pace(ctx); err != nil {
			free()
			return nil, err
		}
		if b.held() <= 0 {
			return func() { b.startPause(); free() }, nil
		}
		free()
	}
}

// takeSlot takes the process's own slot first, so that its limit holds whatever becomes of Redis.
func (b *budget) takeSlot(ctx context.Context) (free func(), err error) {
	if err := b.slots.acquire(ctx); err != nil {
		return nil, err
	}
	if b.shared == nil {
		return b.slots.release, nil
	}
	freeShared, err := b.shared.Acquire(ctx)
	if err != nil {
		b.slots.release()
		return nil, err
	}
	return func() { freeShared(); b.slots.release() }, nil
}

func (b *budget) startPause() {
	if b.pause > 0 {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.next = later(b.next, time.Now().Add(b.pause))
	}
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
	if err := sleep(ctx, wait); err != nil {
		return err
	}
	interval := b.interval()
	if b.shared != nil {
		if err := b.shared.Pace(ctx, interval); err != nil {
			return err
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.next = time.Now().Add(interval)
	return nil
}

// interval returns the time from a start now to the next one.
func (b *budget) interval() time.Duration {
	if b.perSecond == 0 {
		return 0
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	return time.Duration(float64(time.Second) / b.rate(time.Now()))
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
