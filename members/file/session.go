package file

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"github.com/fedquery/fedquery/members/access"
)

// session is the connections to an FTP or SFTP server. Their libraries take no context, so a step that is cancelled
// or meets the read timeout is ended by closing them. The next step connects again.
type session struct {
	client *access.Client
	// connect logs in. transient tells the errors of the protocol after which another attempt may succeed.
	connect   func() error
	transient func(error) bool
	connected bool
	// step is the context of the step under way, for the connections that it opens.
	step context.Context

	mu       sync.Mutex
	conns    map[net.Conn]bool
	watchdog *time.Timer
	// broken is set when a connection fails to read or write.
	broken bool
}

// do runs a step under the member's limits and retries. The step returns how many bytes it has fetched.
func (s *session) do(ctx context.Context, summary string, step func() (int64, error)) error {
	return s.client.Run(ctx, summary, func(ctx context.Context) (size int64, err error) {
		connecting, patience := s.client.Timeouts()
		ctx, cancel := context.WithCancelCause(ctx)
		defer cancel(nil)
		if s.connected {
			connecting = 0
		}
		watchdog := time.AfterFunc(connecting+patience, func() {
			cancel(fmt.Errorf("%w: the server sent nothing for %v; raise fq:readTimeout if it needs longer", access.ErrTimeout, patience))
		})
		defer watchdog.Stop()
		s.mu.Lock()
		s.watchdog, s.broken = watchdog, false
		s.mu.Unlock()
		s.step = ctx
		defer context.AfterFunc(ctx, s.hangUp)()

		size, err = s.connectAnd(step)
		return size, s.settle(ctx, err)
	})
}

// errGarbled stands for a panic of the FTP library, which has one for a reply that is cut short, such as `257 "`.
var errGarbled = errors.New("the server's reply cannot be read")

func (s *session) connectAnd(step func() (int64, error)) (size int64, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w (%v)", errGarbled, cause)
		}
	}()
	if !s.connected {
		if err := s.connect(); err != nil {
			return 0, err
		}
		s.connected = true
	}
	return step()
}

// settle says what a step's error means, and ends a session that is of no more use.
func (s *session) settle(ctx context.Context, err error) error {
	s.mu.Lock()
	broken := s.broken
	s.watchdog = nil
	s.mu.Unlock()
	switch {
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case err == nil:
		return nil
	case broken || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, errGarbled) || s.transient(err):
		err = access.Transient(fmt.Errorf("the transfer broke off: %s", err.Error()))
	case s.connected:
		return err
	}
	s.close()
	return err
}

func (s *session) dial(network, address string) (net.Conn, error) {
	ctx := s.step
	limit, _ := s.client.Timeouts()
	conn, err := (&net.Dialer{Timeout: limit}).DialContext(ctx, network, address)
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		if failure.Timeout() {
			return nil, fmt.Errorf("%w: no connection to %s within %v; check the address, or raise fq:connectTimeout", access.ErrTimeout, address, limit)
		}
		return nil, access.Transient(fmt.Errorf("cannot connect to %s: %w; check the address, and that the server is running", address, failure.Err))
	} else if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if ctx.Err() != nil {
		return nil, errors.Join(ctx.Err(), conn.Close())
	}
	if s.conns == nil {
		s.conns = map[net.Conn]bool{}
	}
	s.conns[conn] = true
	return watchedConn{conn, s}, nil
}

func (s *session) hangUp() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for conn := range s.conns {
		_ = conn.Close()
	}
	clear(s.conns)
}

func (s *session) close() {
	s.hangUp()
	s.connected = false
}

// watchedConn keeps the watchdog quiet for as long as bytes arrive.
type watchedConn struct {
	net.Conn
	s *session
}

func (c watchedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.note(err)
	return n, err
}

func (c watchedConn) Write(p []byte) (int, error) {
	n, err := c.Conn.Write(p)
	c.note(err)
	return n, err
}

func (c watchedConn) note(err error) {
	c.s.mu.Lock()
	defer c.s.mu.Unlock()
	if _, patience := c.s.client.Timeouts(); c.s.watchdog != nil {
		c.s.watchdog.Reset(patience)
	}
	c.s.broken = c.s.broken || err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, net.ErrClosed)
}

func (c watchedConn) Close() error {
	c.s.mu.Lock()
	delete(c.s.conns, c.Conn)
	c.s.mu.Unlock()
	return c.Conn.Close()
}

// credentialsFor returns the member's credentials if the location is at its own origin.
func (m *Member) credentialsFor(ctx context.Context, place location) (access.Credentials, error) {
	if !m.client.IsHome(&place.URL) {
		return access.Credentials{}, nil
	}
	return m.client.Credentials(ctx)
}
