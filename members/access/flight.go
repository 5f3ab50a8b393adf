package access

import (
	"context"
	"io"
	"sync"

	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/internal/panics"
	"github.com/fedquery/fedquery/internal/spool"
)

// flights are a client's requests that others can still join. That ends when the reply can be read.
type flights struct {
	mu    sync.Mutex
	byKey map[flightKey]*flight
}

// flightKey adds to a request's digest what changes how it is sent, and not what it asks.
type flightKey struct {
	request string
	noRetry bool
	await   int64
}

// flight is one request for all who ask the same. It belongs to none of them, and ends when the last one leaves.
type flight struct {
	key    flightKey
	cancel context.CancelCauseFunc
	// waiters is guarded by flights.mu.
	waiters int
	// The fields below are set when arrived is closed.
	arrived  chan struct{}
	response *Response
	err      error
	// tape is the body if there are several waiters, who each read it at their own pace.
	tape *spool.Tape
	// ended is closed when nothing more is written to the tape.
	ended chan struct{}
}

// share is send, with one request for all callers who make the same one at the same time.
func (c *Client) share(ctx context.Context, call call) (*Response, error) {
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	f, joined := c.flights.join(ctx, call)
	waited := func(*Response, error) {}
	if joined {
		waited = call.followShared(ctx)
	}
	select {
	case <-f.arrived:
		waited(f.response, f.err)
	case <-ctx.Done():
		waited(nil, nil)
		c.flights.leave(f, context.Cause(ctx))
		return nil, context.Cause(ctx)
	}
	if joined {
		journal.RecordReuse(ctx, c.member, journal.Shared)
	}
	if f.err != nil {
		c.flights.leave(f, errAbandoned)
		return nil, f.err
	}
	response, content := *f.response, f.response.Body
	if f.tape != nil {
		response.Header, content = response.Header.Clone(), f.tape.Reader()
	}
	leave := sync.OnceFunc(func() {
		content.Close()
		c.flights.leave(f, errAbandoned)
	})
	stop := context.AfterFunc(ctx, leave)
	response.Body = &body{contextReader{ctx, content}, func() {
		stop()
		leave()
		if joined && response.echoed.Load() {
			c.warnOfEcho(ctx)
		}
	}}
	return &response, nil
}

func (s *flights) join(ctx context.Context, call call) (f *flight, joined bool) {
	key := flightKey{call.digest(), call.NoRetry, call.Await}
	s.mu.Lock()
	defer s.mu.Unlock()
	f, joined = s.byKey[key]
	if !joined {
		f = &flight{key: key, arrived: make(chan struct{}), ended: make(chan struct{})}
		ctx, f.cancel = context.WithCancelCause(context.WithoutCancel(ctx))
		s.byKey[key] = f
		go s.run(ctx, f, call)
	}
	f.waiters++
	return f, joined
}

func (s *flights) run(ctx context.Context, f *flight, call call) {
	defer close(f.ended)
	f.err = panics.Call(func() (err error) {
		f.response, err = call.send(ctx)
		return err
	})
	s.mu.Lock()
	s.remove(f)
	if f.err == nil && f.waiters > 1 {
		f.tape = spool.NewTape()
	}
	s.mu.Unlock()
	close(f.arrived)
	if f.tape != nil {
		f.tape.Finish(drain(f.tape, f.response.Body))
	}
}

func (s *flights) remove(f *flight) {
	if s.byKey[f.key] == f {
		delete(s.byKey, f.key)
	}
}

// leave, for the last waiter, ends the request and waits until it has given back its slot.
func (s *flights) leave(f *flight, cause error) {
	s.mu.Lock()
	f.waiters--
	last := f.waiters == 0
	if last {
		s.remove(f)
	}
	s.mu.Unlock()
	if !last {
		return
	}
	f.cancel(cause)
	<-f.arrived
	if f.err == nil {
		f.response.Body.Close()
	}
	if f.tape != nil {
		f.tape.Close()
	}
	<-f.ended
}

// contextReader reports why a waiter's context ended, in place of what that did to its reader.
type contextReader struct {
	ctx context.Context
	io.Reader
}

func (r contextReader) Read(into []byte) (int, error) {
	n, err := r.Reader.Read(into)
	if err != nil && err != io.EOF && r.ctx.Err() != nil { //nolint:errorlint // only a bare EOF is a clean end
		err = context.Cause(r.ctx)
	}
	return n, err
}
