package main

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"sync/atomic"
	"time"

	"github.com/fedquery/fedquery/testbed"
)

// A network stands between engines and members. It delays each request, and counts requests and the bytes that pass
// both ways. Opening a connection costs nothing extra, and bandwidth is not limited.
type network struct {
	latency         atomic.Int64
	requests, bytes atomic.Int64
}

// front starts a proxy for each member, until ctx ends.
func (n *network) front(ctx context.Context, members testbed.Hosts) (testbed.Hosts, error) {
	proxies := testbed.Hosts{}
	for member, host := range members {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		server := &http.Server{Handler: n.proxy(host)}
		context.AfterFunc(ctx, func() { _ = server.Close() })
		go func() { _ = server.Serve(countingListener{listener, &n.bytes}) }()
		proxies[member] = listener.Addr().String()
	}
	return proxies, nil
}

func (n *network) proxy(host string) http.Handler {
	forward := &httputil.ReverseProxy{
		// The Host header stays, so that the links in a member's reply lead back through the proxy.
		Rewrite:   func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host = "http", host },
		Transport: &http.Transport{DisableCompression: true, MaxIdleConnsPerHost: 32, IdleConnTimeout: 2 * time.Second},
		// Engines abandon requests as a matter of course.
		ErrorLog: log.New(io.Discard, "", 0),
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		n.requests.Add(1)
		time.Sleep(time.Duration(n.latency.Load()))
		// A member may reply before the transport is done with the request's body, which must then stay open.
		_ = http.NewResponseController(w).EnableFullDuplex()
		forward.ServeHTTP(w, r)
	})
}

type countingListener struct {
	net.Listener
	bytes *atomic.Int64
}

func (l countingListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return countingConn{conn, l.bytes}, nil
}

type countingConn struct {
	net.Conn
	bytes *atomic.Int64
}

func (c countingConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.bytes.Add(int64(n))
	return n, err
}

func (c countingConn) Write(p []byte) (int, error) {
	c.bytes.Add(int64(len(p)))
	return c.Conn.Write(p)
}
