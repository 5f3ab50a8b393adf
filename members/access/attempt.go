package access

import (
	"context"
	"errors"
	"time"

	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/internal/panics"
)

// attempt is one try at a request. It holds a slot from begin to end.
type attempt struct {
	client  *Client
	ctx     context.Context
	record  journal.Request
	release func()
	update  func(journal.Request)
}

// begin waits until the limiter lets an attempt start. Unless it fails, end must follow. Parameters may be nil.
func (c *Client) begin(ctx context.Context, summary string, retry bool, parameters func() []string) (*attempt, error) {
	record := journal.Request{Member: c.member, Summary: summary, Retry: retry, Queued: time.Now()}
	update := journal.Follow(ctx, func() journal.Watched {
		if parameters == nil {
			return journal.Watched{Request: record}
		}
		return journal.Watched{Request: record, Parameters: parameters()}
	})
	defer func() { update(record) }()
	release, err := c.limiter.acquire(ctx, c.shared)
	if err != nil {
		record.Ended = time.Now()
		return nil, err
	}
	// A request that has begun keeps its retries.
	if err := c.breaker.check(); err != nil && !retry {
		release()
		record.Ended = time.Now()
		return nil, err
	}
	record.Started = time.Now()
	return &attempt{c, ctx, record, release, update}, nil
}

// end frees the slot and records the attempt, once. One that the caller gave up on is no failure of the member's.
func (a *attempt) end(err error) {
	if !a.record.Ended.IsZero() {
		return
	}
	a.record.Ended = time.Now()
	a.release()
	if err != nil && !errors.Is(err, errAbandoned) && !givenUp(a.ctx) {
		a.record.Failure = a.client.Redact(err.Error())
	}
	a.update(a.record)
	journal.Record(a.ctx, a.record)
}

// givenUp reports whether a context has ended by other means than a deadline. A shared request gets its last
// caller's deadline as the cause of a cancellation.
func givenUp(ctx context.Context) bool {
	return errors.Is(ctx.Err(), context.Canceled) && !errors.Is(context.Cause(ctx), context.DeadlineExceeded)
}

// Run is Do for a protocol other than HTTP. It calls try under the member's limits, again after a back-off for as
// long as it returns a [Transient] error and retries are left, and records each call with the bytes that it reports.
// Try holds a slot, so it must not wait for the consumer of its rows.
func (c *Client) Run(ctx context.Context, summary string, try func(context.Context) (bytes int64, err error)) (err error) {
	done, err := c.breaker.admit(ctx)
	if err != nil {
		return err
	}
	defer func() { done(verdict(ctx, err)) }()
	retries := retrier{policy: &c.policy}
	for {
		a, err := c.begin(ctx, summary, retries.made > 0, nil)
		if err != nil {
			return err
		}
		err = panics.Call(func() (err error) {
			a.record.Bytes, err = try(ctx)
			return err
		})
		a.end(err)
		if err == nil {
			return nil
		}
		wait, again := retries.afterFailure(err)
		if !again {
			return c.RedactError(retries.giveUp(err))
		}
		if err := sleep(ctx, wait); err != nil {
			return err
		}
	}
}
