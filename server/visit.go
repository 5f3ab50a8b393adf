package server

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/internal/panics"
)

// writeGrace is the time left to tell a client that its query was stopped. One that does not read is cut off then.
const writeGrace = time.Second

// visit is one request that uses the engine, and what is known of it for logs, metrics and traces.
type visit struct {
	http.ResponseWriter
	*generation
	route string
	began time.Time

	query   string
	result  *fedquery.Result
	status  int
	bytes   int64
	failure error
	aborted bool
}

type visitKey struct{}

// visitOf returns the request's visit, or nil on a route that does not use the engine.
func visitOf(r *http.Request) *visit {
	v, _ := r.Context().Value(visitKey{}).(*visit)
	return v
}

func (v *visit) WriteHeader(status int) {
	v.status = cmp.Or(v.status, status)
	v.ResponseWriter.WriteHeader(status)
}

func (v *visit) Write(data []byte) (int, error) {
	n, err := v.ResponseWriter.Write(data)
	v.bytes += int64(n)
	return n, err
}

// Unwrap is for [http.ResponseController].
func (v *visit) Unwrap() http.ResponseWriter { return v.ResponseWriter }

// visited runs a handler behind the token and under the time limit, with an engine that stays open, and reports on it.
func (s *Server) visited(route string, handler http.Handler) http.Handler {
	late := refuse(http.StatusGatewayTimeout, "there was no complete answer within the server's time limit of %v", s.options.Timeout)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v := &visit{ResponseWriter: w, route: route, began: time.Now()}
		ctx, cancel := context.WithCancelCause(s.startSpan(r, route))
		defer cancel(nil)
		ctx, endTimer := context.WithTimeoutCause(ctx, s.options.Timeout, late)
		defer endTimer()
		ctx = journal.Observe(ctx, func(ctx context.Context, request journal.Request) {
			s.meters.requested(v.generation, request)
			s.traceRequest(ctx, request)
		})
		r = r.WithContext(context.WithValue(ctx, visitKey{}, v))

		err := s.authorize(r)
		if err == nil {
			v.generation, err = s.use()
		}
		if err != nil {
			fail(v, r, err)
			s.report(r, v)
			return
		}
		defer v.users.Done()
		defer s.report(r, v)
		defer whenDone(s.stopped, func() { cancel(errDraining) })()
		defer whenDone(ctx, func() {
			// A writer that has no deadlines is left to the application's own server.
			connection, deadline := http.NewResponseController(w), time.Now().Add(writeGrace)
			_, _ = connection.SetReadDeadline(deadline), connection.SetWriteDeadline(deadline)
		})()
		v.serve(handler, r)
	})
}

// serve turns a handler's panic into status 500 or, once the answer has begun, into a broken response.
func (v *visit) serve(handler http.Handler, r *http.Request) {
	caught, panicked := errors.AsType[*panics.Error](panics.Call(func() error {
		handler.ServeHTTP(v, r)
		return nil
	}))
	switch {
	case !panicked:
	case caught.Value == http.ErrAbortHandler: //nolint:errorlint // It is never wrapped.
		panic(http.ErrAbortHandler)
	case v.status == 0 && v.bytes == 0:
		fail(v, r, caught)
	default:
		v.failure, v.aborted = caught, true
		panic(http.ErrAbortHandler)
	}
}

// whenDone is [context.AfterFunc] with a stop function that waits for a call which has begun.
func whenDone(ctx context.Context, act func()) (stop func()) {
	acted := make(chan struct{})
	prevent := context.AfterFunc(ctx, func() {
		defer close(acted)
		_ = panics.Call(func() error { act(); return nil }) // The request has ended anyway.
	})
	return func() {
		if !prevent() {
			<-acted
		}
	}
}

// admit waits for the query's turn and plans it. Unless it fails, done must follow.
func (s *Server) admit(r *http.Request, text string, options ...fedquery.QueryOption) (result *fedquery.Result, done func(), err error) {
	if int64(len(text)) > s.options.MaxQuerySize {
		return nil, nil, s.tooLarge()
	}
	v := visitOf(r)
	v.query = text
	class := classOf(text, v.prefixes)
	if err := s.gate.enter(r.Context(), class); err != nil {
		return nil, nil, err
	}
	defer func() {
		if result == nil {
			s.gate.leave(class)
		}
	}()
	if s.options.AllowPartial {
		options = append(options, fedquery.WithPartialAnswers())
	}
	if result, err = v.engine.Query(r.Context(), text, options...); err != nil {
		return nil, nil, err
	}
	v.result = result
	return result, func() {
		result.Close()
		s.gate.leave(class)
	}, nil
}

func (s *Server) report(r *http.Request, v *visit) {
	v.status = cmp.Or(v.status, http.StatusOK)
	elapsed := time.Since(v.began)
	s.meters.visited(v, elapsed)
	traceID := endSpan(r.Context(), v)

	level, logger := slog.LevelInfo, s.options.Logger
	switch {
	case v.status >= http.StatusInternalServerError || v.aborted:
		level = slog.LevelWarn
	case v.query == "" && v.failure == nil:
		level = slog.LevelDebug
	}
	if !logger.Enabled(r.Context(), level) {
		return
	}
	fields := []any{"method", r.Method, "route", v.route, "client", r.RemoteAddr, "status", v.status, "seconds", elapsed.Seconds(), "bytes", v.bytes}
	if v.result != nil {
		stats, requests := v.result.Stats(), int64(0)
		for _, member := range stats.Members {
			requests += member.Requests
		}
		fields = append(fields, "rows", stats.Rows, "requests", requests)
		if v.result.Partial() {
			fields = append(fields, "partial", true)
		}
		if warnings := v.result.Warnings(); len(warnings) > 0 {
			fields = append(fields, "warnings", warnings[:min(len(warnings), maxWarnings)])
		}
	}
	if v.failure != nil {
		fields = append(fields, "error", v.failure.Error(), "aborted", v.aborted)
	}
	if caught, ok := errors.AsType[*panics.Error](v.failure); ok {
		fields = append(fields, "stack", string(caught.Stack))
	}
	if traceID != "" {
		fields = append(fields, "trace_id", traceID)
	}
	if logger.Enabled(r.Context(), slog.LevelDebug) {
		fields = append(fields, "query", v.query)
	}
	logger.Log(r.Context(), level, "request", fields...)
}
