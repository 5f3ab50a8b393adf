package main

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// A network stands between engines and members. It delays each request, and counts requests and the bytes that pass
// both ways. Opening a connection costs nothing extra.
type network struct {
	latency         atomic.Int64
	requests, bytes atomic.Int64
	open            atomic.Int64
	// deadline, if set, is when the members start to refuse requests.
	deadline atomic.Pointer[time.Time]
	upstream *http.Transport
	buffers  bufferPool
}

// serverConnections stays under the number of threads that Virtuoso has, however many members it holds.
const serverConnections = 32

func newNetwork() *network {
	return &network{upstream: &http.Transport{
		DisableCompression: true, IdleConnTimeout: 5 * time.Second,
		MaxConnsPerHost: serverConnections, MaxIdleConnsPerHost: serverConnections,
	}}
}

// front starts a proxy for each member, until ctx ends.
func (n *network) front(ctx context.Context, members []member) ([]member, error) {
	members = slices.Clone(members)
	for i, m := range members {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		server := &http.Server{Handler: n.proxy(m)}
		context.AfterFunc(ctx, func() { _ = server.Close() })
		go func() { _ = server.Serve(countingListener{listener, &n.bytes, &pacer{rate: m.bandwidth}}) }()
		members[i].proxy = listener.Addr().String()
	}
	return members, nil
}

func (n *network) proxy(m member) http.Handler {
	forward := &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			// The Host header stays, so that the links in a member's reply lead back through the proxy.
			r.Out.URL.Scheme, r.Out.URL.Host = "http", m.host
			if m.graph != "" {
				r.Out.URL.RawQuery = strings.TrimPrefix(r.Out.URL.RawQuery+"&default-graph-uri="+url.QueryEscape(m.graph), "&")
			}
		},
		Transport:  n.upstream,
		BufferPool: &n.buffers,
		// Engines abandon requests as a matter of course.
		ErrorLog: log.New(io.Discard, "", 0),
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if deadline := n.deadline.Load(); deadline != nil && time.Now().After(*deadline) {
			http.Error(w, "the time limit has passed", http.StatusForbidden)
			return
		}
		n.requests.Add(1)
		n.open.Add(1)
		defer n.open.Add(-1)
		time.Sleep(time.Duration(n.latency.Load() * max(m.distance, 1)))
		// A member may reply before the transport is done with the request's body, which must then stay open.
		_ = http.NewResponseController(w).EnableFullDuplex()
		forward.ServeHTTP(w, r)
	})
}

// settle waits a while for the requests that a run has left behind, so that they do not burden the next.
func (n *network) settle() {
	for start := time.Now(); n.open.Load() > 0 && time.Since(start) < 2*time.Second; {
		time.Sleep(time.Millisecond)
	}
}

type bufferPool struct{ pool sync.Pool }

func (b *bufferPool) Get() []byte {
	if buffer, ok := b.pool.Get().(*[]byte); ok {
		return *buffer
	}
	return make([]byte, 32<<10)
}

func (b *bufferPool) Put(buffer []byte) { b.pool.Put(&buffer) }

type countingListener struct {
	net.Listener
	bytes *atomic.Int64
	link  *pacer
}

func (l countingListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return countingConn{conn, l.bytes, l.link}, nil
}

type countingConn struct {
	net.Conn
	bytes *atomic.Int64
	link  *pacer
}

func (c countingConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.bytes.Add(int64(n))
	c.link.carry(n)
	return n, err
}

func (c countingConn) Write(p []byte) (int, error) {
	c.bytes.Add(int64(len(p)))
	c.link.carry(len(p))
	return c.Conn.Write(p)
}

// A pacer is the link to one member, which all its connections share in both directions.
type pacer struct {
	// rate is in bytes a second, or 0 for no limit.
	rate int64
	mu   sync.Mutex
	free time.Time
}

// carry waits for as long as the link takes to pass some bytes, after those before them.
func (p *pacer) carry(bytes int) {
	if p.rate > 0 {
		time.Sleep(time.Until(p.reserve(time.Now(), bytes)))
	}
}

func (p *pacer) reserve(now time.Time, bytes int) (passed time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.free.Before(now) {
		p.free = now
	}
	p.free = p.free.Add(time.Duration(bytes) * time.Second / time.Duration(p.rate))
	return p.free
}
