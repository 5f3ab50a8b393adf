package access

import (
	"context"
	"time"
)

// Replicas keeps limits for several processes together.
//
// It is an interface so that the Redis driver's types stay out of this package. The compiler would instantiate their
// generics again in every package that imports it, which takes seconds each.
type Replicas interface {
	// Limiter returns the limits that go by a name. The pause is that between the end of one request and the next.
	Limiter(name string, limit int, pause time.Duration) SharedLimiter
	Close() error
}

// SharedLimiter is the parallel and rate limits of one member, for all processes together.
type SharedLimiter interface {
	// Acquire waits for a slot. Unless it fails, release must follow.
	Acquire(ctx context.Context) (release func(), err error)
	// Pace waits until a request may start, and keeps the next one back for the interval after that.
	Pace(ctx context.Context, interval time.Duration) error
}
