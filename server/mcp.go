package server

import (
	"context"
	"net/http"
	"runtime/debug"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sync/semaphore"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/internal/agent"
)

// mcp answers one message of the Model Context Protocol. It keeps no sessions, so any replica can take any message.
func (s *Server) mcp(w http.ResponseWriter, r *http.Request) {
	// The calls of a batch share a visit, so they take turns, and none outlasts it.
	turn := semaphore.NewWeighted(1)
	defer func() { _ = turn.Acquire(context.Background(), 1) }()
	v := visitOf(r)
	host := agent.Host{
		Engine: v.engine, Version: "unknown",
		Limit: func(_ context.Context, call func(context.Context) error) error {
			if turn.Acquire(r.Context(), 1) != nil {
				return context.Cause(r.Context())
			}
			defer turn.Release(1)
			if err := call(r.Context()); err != nil {
				v.failure = causeOf(r.Context(), err)
				return v.failure
			}
			return nil
		},
		Query: func(_ context.Context, text string) (*fedquery.Result, func(), error) { return s.admit(r, text) },
	}
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		host.Version = build.Main.Version
	}
	for _, example := range s.options.Examples {
		host.Examples = append(host.Examples, agent.Example(example))
	}
	for _, query := range v.queries {
		host.Examples = append(host.Examples, agent.Example{Title: query.Title, Query: query.Text})
	}
	// The SDK stays a little longer than the call, to tell the client of a time limit.
	ctx, cancel := context.WithCancel(context.WithoutCancel(r.Context()))
	defer cancel()
	defer context.AfterFunc(r.Context(), func() { time.AfterFunc(writeGrace, cancel) })()
	tools := func(*http.Request) *mcp.Server { return agent.NewServer(host) }
	mcp.NewStreamableHTTPHandler(tools, &mcp.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true,
		// The command checks host names for all routes, with the exceptions that its user has made.
		DisableLocalhostProtection: true,
		// JSON takes up to six bytes for one.
		MaxRequestBodyBytes: 6*s.options.MaxQuerySize + 64<<10,
	}).ServeHTTP(w, r.WithContext(ctx))
}
