package main

import (
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/spf13/pflag"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/server"
)

// listenFlags say where and how a server takes connections.
type listenFlags struct {
	address, port, certificate, key string
	hosts                           []string
}

func (f *listenFlags) add(flags *pflag.FlagSet) {
	flags.StringVar(&f.address, "listen", "127.0.0.1:8080", "listen at `HOST:PORT`; port 0 picks a free one")
	flags.StringVar(&f.port, "port", "", "listen at `PORT` instead of the port of --listen")
	flags.StringVar(&f.certificate, "tls-cert", "", "serve HTTPS with the PEM certificate chain in `FILE`")
	flags.StringVar(&f.key, "tls-key", "", "read the certificate's PEM key from `FILE`")
	flags.StringArrayVar(&f.hosts, "allow-host", nil, "on loopback, also answer requests for the host `NAME`, as a proxy sends them (repeatable)")
}

// site is a running HTTP server.
type site struct {
	*http.Server
	flags       *listenFlags
	address     string
	certificate atomic.Pointer[tls.Certificate]
	failed      chan error
}

func (f *listenFlags) start(handler http.Handler, options server.Options) (*site, error) {
	s := &site{flags: f, failed: make(chan error, 1), Server: &http.Server{
		Handler: handler, ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, IdleTimeout: 2 * time.Minute,
		// A query in the address is URL-encoded, with up to three bytes for one.
		MaxHeaderBytes: int(3*options.MaxQuerySize + 64<<10),
		ErrorLog:       slog.NewLogLogger(options.Logger.Handler(), slog.LevelWarn),
	}}
	if err := s.loadCertificate(); err != nil {
		return nil, err
	}
	listener, err := f.listen()
	if err != nil {
		return nil, err
	}
	loopback, secure := listener.Addr().(*net.TCPAddr).IP.IsLoopback(), f.certificate != ""
	switch {
	case options.Token != "" && !loopback && !secure:
		options.Logger.Warn("without --tls-cert the token crosses the network as plain text")
	case options.Token == "" && !loopback:
		options.Logger.Warn("without --token-env everyone who can reach this address can query the members")
	case options.Token == "" && !secure:
		s.Handler = f.onlyKnownHosts(handler)
	}
	s.address = "http://" + listener.Addr().String()
	serve := s.Serve
	if secure {
		s.address = "https://" + listener.Addr().String()
		s.TLSConfig = &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return s.certificate.Load(), nil }}
		serve = func(listener net.Listener) error { return s.ServeTLS(listener, "", "") }
	}
	go func() { s.failed <- serve(listener) }()
	return s, nil
}

func (f *listenFlags) listen() (net.Listener, error) {
	host, port, err := net.SplitHostPort(f.address)
	if f.port != "" {
		if port = f.port; err != nil {
			host, err = f.address, nil
		}
	}
	if err != nil {
		return nil, diag.Errorf("--listen %q is not of the form HOST:PORT, such as 127.0.0.1:8080", f.address)
	}
	if _, err := net.LookupPort("tcp", port); err != nil {
		return nil, diag.Errorf("%q is not a port", port)
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --port or --listen", err)
	}
	return listener, nil
}

func (s *site) loadCertificate() error {
	if (s.flags.certificate == "") != (s.flags.key == "") {
		return diag.Errorf("--tls-cert and --tls-key go together")
	}
	if s.flags.certificate == "" {
		return nil
	}
	certificate, err := tls.LoadX509KeyPair(s.flags.certificate, s.flags.key)
	if err != nil {
		return diag.Errorf("cannot use --tls-cert and --tls-key: %v", err)
	}
	s.certificate.Store(&certificate)
	return nil
}

// onlyKnownHosts keeps out a web page that has pointed its own name at this machine (DNS rebinding).
func (f *listenFlags) onlyKnownHosts(next http.Handler) http.Handler {
	own, _, _ := net.SplitHostPort(f.address)
	known := append([]string{"", "localhost", own}, f.hosts...)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := (&url.URL{Host: r.Host}).Hostname()
		if _, err := netip.ParseAddr(name); err != nil && !slices.ContainsFunc(known, func(k string) bool { return strings.EqualFold(k, name) }) {
			http.Error(w, fmt.Sprintf("this server does not answer for the host %q; start it with --allow-host for that name", name), http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}
