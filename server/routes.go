package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/rs/cors"

	"github.com/fedquery/fedquery/internal/diag"
)

func (s *Server) newRoutes() (http.Handler, error) {
	crossOrigin, err := allowOrigins(s.options.Origins)
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	for route, handle := range map[string]http.HandlerFunc{"/sparql": s.sparql, "/query-inspect": s.inspect} {
		handler := crossOrigin(s.visited(route, handle))
		mux.Handle(route, handler)
		mux.Handle(route+"/{$}", handler)
	}
	if s.options.Queries != "" {
		handler := crossOrigin(s.visited("/queries", http.HandlerFunc(s.storedQuery)))
		mux.Handle("/queries", handler)
		mux.Handle("/queries/{name...}", handler)
	}
	if s.options.MCP {
		mux.Handle("/mcp", s.visited("/mcp", http.NewCrossOriginProtection().Handler(http.HandlerFunc(s.mcp))))
	}
	s.mountWorkbench(mux)
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	mux.HandleFunc("GET /readyz", s.ready)
	mux.HandleFunc("GET /metrics", s.metrics)
	return mux, nil
}

func allowOrigins(origins []string) (func(http.Handler) http.Handler, error) {
	if len(origins) == 0 {
		return func(next http.Handler) http.Handler { return next }, nil
	}
	var allowed []string
	for _, origin := range origins {
		origin = strings.TrimSuffix(origin, "/")
		if address, err := url.Parse(origin); origin != "*" && (err != nil || address.Host == "" || address.Path != "") {
			return nil, diag.Errorf("%q is not a web origin such as https://example.org, or * for all", origin)
		}
		allowed = append(allowed, origin)
	}
	return cors.New(cors.Options{
		AllowedOrigins: allowed, AllowedHeaders: []string{"*"}, MaxAge: 600,
		ExposedHeaders: []string{partialHeader, warningHeader, "Retry-After"},
	}).Handler, nil
}

// ready does not ask the members: replicas share them, so one that is down would take every replica out of service.
func (s *Server) ready(w http.ResponseWriter, r *http.Request) {
	g, err := s.use()
	if err != nil {
		fail(w, r, err)
		return
	}
	g.users.Done()
	if s.gate.full() {
		fail(w, r, refuse(http.StatusServiceUnavailable, "the queue of waiting queries is full"))
		return
	}
	_, _ = io.WriteString(w, "ok\n")
}

func (s *Server) metrics(w http.ResponseWriter, r *http.Request) {
	if err := s.authorize(r); err != nil {
		fail(w, r, err)
		return
	}
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	s.meters.write(w)
}

func (s *Server) authorize(r *http.Request) error {
	if s.options.Token == "" {
		return nil
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	// Comparing hashes hides the token's length too.
	given, wanted := sha256.Sum256([]byte(strings.TrimSpace(token))), sha256.Sum256([]byte(s.options.Token))
	if !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare(given[:], wanted[:]) != 1 {
		return refuse(http.StatusUnauthorized, "the token is missing or wrong; send the header Authorization: Bearer TOKEN")
	}
	return nil
}
