package replicas

import (
	"context"
	"crypto/rand"
	"sync"
	"time"
)

const (
	// lease is how long a ticket outlives its last renewal, and so how long a killed process keeps its slots.
	lease = 5 * time.Second
	// horizon is how far ahead a start can be booked. Bookings that are given up can thus not add up to a long wait.
	horizon = time.Second
	// turns is the channel that names each ticket whose turn has come.
	turns = prefix + "turns"
)

// Budget is the parallel and rate limits of one member, for all processes together.
//
// Each request takes a ticket in a queue, and those at its head hold the slots. All times are those of Redis's clock.
type Budget struct {
	redis *Redis
	// keys are the queue, the tickets' expiry times, and the earliest next start.
	keys  []string
	limit int
	pause time.Duration
}

// Budget returns the limits that go by a name. The pause is that between the end of one request and the next.
func (r *Redis) Budget(name string, limit int, pause time.Duration) *Budget {
	key := prefix + "limit:{" + name + "}:"
	return &Budget{r, []string{key + "queue", key + "leases", key + "next"}, limit, pause}
}

// Acquire waits for a slot, or until Redis is gone. Unless it fails, release must follow.
func (b *Budget) Acquire(ctx context.Context) (release func(), err error) {
	granted, released := make(chan struct{}), make(chan struct{})
	b.redis.background.Go(func() { b.attend(granted, released) })
	select {
	case <-granted:
		b.redis.warnIfGone(ctx)
		return func() { close(released) }, nil
	case <-ctx.Done():
		close(released)
		return nil, context.Cause(ctx)
	}
}

// attend keeps a ticket alive until it is released. Each renewal also makes up for a notice that was lost, and puts
// the ticket back if Redis has lost it.
func (b *Budget) attend(granted chan struct{}, released <-chan struct{}) {
	r, ticket, grant := b.redis, rand.Text(), sync.OnceFunc(func() { close(granted) })
	defer grant()
	r.waiting.Store(ticket, grant)
	defer r.waiting.Delete(ticket)
	r.listen()
	defer r.run(leaveScript, b.keys, ticket, b.limit, b.pause.Microseconds(), turns)
	for {
		holding := false
		select {
		case <-granted:
			holding = true
		default:
		}
		if place, ok := r.run(enterScript, b.keys, ticket, lease.Milliseconds(), holding); !ok || place < int64(b.limit) {
			grant()
		}
		select {
		case <-time.After(heartbeat):
		case <-released:
			return
		case <-r.ctx.Done():
			return
		}
	}
}

// subscribe grants slots as other requests end. The driver subscribes again after a lost connection.
func (r *Redis) subscribe() {
	subscription := r.client.Subscribe(r.ctx)
	if err := subscription.Subscribe(r.ctx, turns); err != nil {
		r.lose(err)
	}
	r.background.Go(func() {
		defer subscription.Close()
		for notices := subscription.Channel(); ; {
			select {
			case notice, open := <-notices:
				if !open {
					return
				}
				if grant, ok := r.waiting.Load(notice.Payload); ok {
					grant.(func())()
				}
			case <-r.ctx.Done():
				return
			}
		}
	})
}

// Pace waits until a request may start, and keeps the next one back for the interval after that.
func (b *Budget) Pace(ctx context.Context, interval time.Duration) error {
	for {
		microseconds, _ := b.redis.run(paceScript, b.keys, interval.Microseconds(), horizon.Microseconds()) // 0 if Redis is gone
		wait := time.Duration(microseconds) * time.Microsecond
		booked := wait <= horizon
		if !booked {
			wait -= horizon
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		if booked {
			return nil
		}
	}
}
