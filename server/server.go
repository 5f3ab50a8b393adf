package server

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/internal/catalog"
	"github.com/fedquery/fedquery/internal/diag"
)

// Options say how a Server treats its clients. The zero Options are ready to use.
type Options struct {
	// Token, unless empty, is the bearer token that clients must send.
	Token string
	// Origins are the web origins whose pages may query the server, such as "https://example.org", or "*" for all.
	Origins []string

	// MaxQuerySize is the most bytes of a query's text. The default is 1 MiB.
	MaxQuerySize int64
	// Timeout limits a query from its arrival to the last byte of its answer. The default is five minutes.
	Timeout time.Duration
	// MaxRunning queries run at once, by default 64, and MaxWaiting more wait for their turn, by default 1,000.
	// Queries of the same members take at most three quarters of the places that others leave. Each running query
	// may hold the engine's MaxMemory.
	MaxRunning, MaxWaiting int
	// AllowPartial delivers partial answers, marked by the header or trailer Fedquery-Partial. Otherwise they fail.
	AllowPartial bool

	// Examples are the queries that the workbench offers.
	Examples []Example
	// Queries, unless empty, is a folder whose .rq files are answered at /queries/NAME, and are examples too. Reload
	// reads it again.
	Queries string
	// MCP offers the Model Context Protocol at /mcp. The engine must then not have AllowUnlisted.
	MCP bool
	// Logger gets a record for each query. If it is nil, nothing is logged.
	Logger *slog.Logger
	// Tracing gets a span for each query and for each request to a member. If it is nil, nothing is traced.
	Tracing trace.TracerProvider
}

// Example is a query that the workbench offers.
type Example struct{ Title, Query string }

// Server answers HTTP requests over one federation. To mount it under a prefix, use [http.StripPrefix]. It aborts a
// failed answer by a panic with [http.ErrAbortHandler], which middleware must let through.
type Server struct {
	options Options
	routes  http.Handler
	gate    *gate
	meters  *meters
	tracer  trace.Tracer
	// stopped ends when Shutdown has run out of patience.
	stopped context.Context
	stop    context.CancelFunc

	mu       sync.Mutex
	current  *generation
	draining bool
	// engines counts the generations that are still open.
	engines sync.WaitGroup
}

// Open opens an engine and returns a server for it. Since queries come from others, the engine always has
// RestrictForwarding set.
func Open(federation fedquery.Options, options Options) (*Server, error) {
	if min(options.MaxQuerySize, int64(options.Timeout), int64(options.MaxRunning), int64(options.MaxWaiting)) < 0 {
		return nil, diag.Errorf("a server's limits must be positive")
	}
	options.MaxQuerySize = cmp.Or(options.MaxQuerySize, 1<<20)
	options.Timeout = cmp.Or(options.Timeout, 5*time.Minute)
	options.MaxRunning = cmp.Or(options.MaxRunning, 64)
	options.MaxWaiting = cmp.Or(options.MaxWaiting, 1000)
	options.Logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	if options.Tracing == nil {
		options.Tracing = noop.NewTracerProvider()
	}
	s := &Server{
		options: options, gate: newGate(options.MaxRunning, options.MaxWaiting),
		tracer: options.Tracing.Tracer("github.com/fedquery/fedquery/server"),
	}
	s.meters = newMeters(s.gate)
	var err error
	if s.routes, err = s.newRoutes(); err != nil {
		return nil, err
	}
	if s.current, err = s.openGeneration(federation); err != nil {
		return nil, err
	}
	s.engines.Add(1)
	s.stopped, s.stop = context.WithCancel(context.Background())
	return s, nil
}

// ServeHTTP answers a request.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.routes.ServeHTTP(w, r) }

// Reload opens a new engine for the queries to come. Those under way end on the old engine, which is then closed with
// its custom members. A described member's limits hold for both engines together. After an error
// the old engine stays in service.
func (s *Server) Reload(federation fedquery.Options) error {
	next, err := s.openGeneration(federation)
	if err != nil {
		s.meters.reloaded("failure")
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.draining {
		return errors.Join(errDraining, next.engine.Close())
	}
	catalog.Of(next.engine).Succeed(catalog.Of(s.current.engine))
	s.engines.Add(1)
	// Requests on the old engine may still turn to the current one, so it stays open as long as they last.
	next.users.Add(1)
	go func(old *generation) {
		defer next.users.Done()
		s.retire(old)
	}(s.current)
	s.current = next
	s.meters.reloaded("success")
	return nil
}

// Shutdown refuses new queries, waits for those under way, and closes the engine. If ctx ends first, it cancels them
// and returns the context's error.
func (s *Server) Shutdown(ctx context.Context) error {
	s.mu.Lock()
	if !s.draining {
		s.draining = true
		go s.retire(s.current)
	}
	s.mu.Unlock()
	keepPatience := context.AfterFunc(ctx, s.stop)
	s.engines.Wait()
	if !keepPatience() {
		return ctx.Err()
	}
	return nil
}
