package replicas

import (
	"context"
	"crypto/rand"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/fedquery/fedquery/members/access"
)

const (
	// lease is how long a ticket outlives its last renewal, and so how long a killed process keeps its slots.
	lease = 5 * time.Second
	// horizon is how far ahead a start can be booked. Bookings that are given up can thus not add up to a long wait.
	horizon = time.Second
	// polling is how often a ticket near the head asks for its turn, in a process that gets no notices.
	polling = 10 * time.Millisecond
	// turns is the channel that names each ticket whose turn has come.
	turns = prefix + "turns"
)

// limiter is an [access.SharedLimiter].
//
// Each request takes a ticket in a queue, and those at its head hold the slots. All times are those of Redis's clock.
type limiter struct {
	redis *Redis
	// keys are the queue, the tickets' expiry times, and the earliest next start.
	keys  []string
	limit int
	pause time.Duration
}

// Limiter implements [access.Replicas].
func (r *Redis) Limiter(name string, limit int, pause time.Duration) access.SharedLimiter {
	key := prefix + "limit:{" + name + "}:"
	return &limiter{r, []string{key + "queue", key + "leases", key + "next"}, limit, pause}
}

// Acquire also returns once Redis is gone.
func (l *limiter) Acquire(ctx context.Context) (release func(), err error) {
	granted, released := make(chan struct{}), make(chan struct{})
	l.redis.start(func() { l.attend(granted, released) })
	select {
	case <-granted:
		l.redis.warnIfGone(ctx)
		return func() { close(released) }, nil
	case <-ctx.Done():
		close(released)
		return nil, context.Cause(ctx)
	}
}

// attend keeps a ticket alive until it is released. Each renewal also makes up for a notice that was lost, and puts
// the ticket back if Redis has lost it.
func (l *limiter) attend(granted chan struct{}, released <-chan struct{}) {
	r, ticket, grant := l.redis, rand.Text(), sync.OnceFunc(func() { close(granted) })
	defer grant()
	r.waiting.Store(ticket, grant)
	defer r.waiting.Delete(ticket)
	r.listen()
	defer r.run(leaveScript, l.keys, ticket, l.limit, l.pause.Microseconds(), turns)
	for {
		holding := false
		select {
		case <-granted:
			holding = true
		default:
		}
		place, ok := r.run(enterScript, l.keys, ticket, lease.Milliseconds(), holding)
		wait := heartbeat
		switch {
		case !ok || place < int64(l.limit):
			grant()
		case !holding && !r.subscribed.Load():
			// Those further back ask less often, since each round of slots takes its time.
			rounds := time.Duration(place / int64(l.limit))
			wait = min(rounds*polling, heartbeat)
		}
		select {
		case <-time.After(wait):
		case <-released:
			return
		case <-r.ctx.Done():
			return
		}
	}
}

// subscribe grants slots as other requests end. The driver subscribes again after a lost connection.
// Redis 7 gives a new user no channels; the subscription is then never confirmed, and tickets poll.
func (r *Redis) subscribe() {
	subscription := r.client.Subscribe(r.ctx)
	if err := subscription.Subscribe(r.ctx, turns); err != nil {
		r.lose(err)
	}
	r.start(func() {
		defer subscription.Close()
		for notices := subscription.ChannelWithSubscriptions(); ; {
			select {
			case notice, open := <-notices:
				if !open {
					return
				}
				r.subscribed.Store(true)
				if message, ok := notice.(*redis.Message); ok {
					r.grant(message.Payload)
				}
			case <-r.ctx.Done():
				return
			}
		}
	})
}

func (r *Redis) grant(ticket string) {
	if grant, ok := r.waiting.Load(ticket); ok {
		grant.(func())()
	}
}

func (l *limiter) Pace(ctx context.Context, interval time.Duration) error {
	for {
		microseconds, _ := l.redis.run(paceScript, l.keys, interval.Microseconds(), horizon.Microseconds()) // 0 if Redis is gone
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
