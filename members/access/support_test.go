package access

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/journal"
)

const inMemory = "http://member.test"

// onFakeClock returns a client whose connections are pipes to the handler, since sockets stop synctest's clock.
func onFakeClock(t *testing.T, settings federation.Access, handler http.HandlerFunc) *Client {
	c := New("member", settings, inMemory)
	connect(t, c, handler)
	return c
}

func connect(t *testing.T, c *Client, handler http.HandlerFunc) {
	listener := &pipeListener{connections: make(chan net.Conn)}
	server := &http.Server{Handler: handler}
	go server.Serve(listener) //nolint:errcheck // it ends with Close
	c.dial = func(context.Context, string, string) (net.Conn, error) {
		near, far := net.Pipe()
		listener.connections <- far
		return near, nil
	}
	t.Cleanup(func() { c.Close(); server.Close() })
}

type pipeListener struct {
	connections chan net.Conn
	once        sync.Once
}

func (l *pipeListener) Addr() net.Addr { return &net.TCPAddr{} }
func (l *pipeListener) Close() error   { l.once.Do(func() { close(l.connections) }); return nil }

func (l *pipeListener) Accept() (net.Conn, error) {
	if connection, ok := <-l.connections; ok {
		return connection, nil
	}
	return nil, net.ErrClosed
}

func serve(t testing.TB, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func onLoopback(t testing.TB, settings federation.Access, handler http.HandlerFunc) (*Client, string) {
	address := serve(t, handler)
	settings.BackoffStart = time.Millisecond
	c := New("member", settings, address)
	t.Cleanup(func() { c.Close() })
	return c, address
}

func newQuery(t *testing.T) (context.Context, *journal.Journal) {
	j := new(journal.Journal)
	return journal.With(t.Context(), j), j
}

func fetch(ctx context.Context, c *Client, request Request) (string, error) {
	response, err := c.Do(ctx, request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	return string(content), err
}

func mustGet(ctx context.Context, t testing.TB, c *Client, address string) string {
	t.Helper()
	content, err := fetch(ctx, c, Request{URL: address})
	if err != nil {
		t.Error(err)
	}
	return content
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

func say(w io.Writer, text string) { io.WriteString(w, text) } //nolint:errcheck // the client's side is what is checked

func flush(w http.ResponseWriter) { w.(http.Flusher).Flush() }

// starts returns when each attempt started, counted from the first.
func starts(j *journal.Journal) (times []time.Duration) {
	requests, _ := j.Requests()
	for _, request := range requests {
		times = append(times, request.Started.Sub(requests[0].Started))
	}
	return times
}
