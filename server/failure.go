package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/internal/panics"
	"github.com/fedquery/fedquery/members/access"
)

// statusClientLeft is nginx's status for logs and metrics. No client reads it.
const statusClientLeft = 499

// refusal is an error with a status of its own.
type refusal struct {
	status  int
	message string
}

func (r *refusal) Error() string { return r.message }

func refuse(status int, format string, args ...any) error {
	return &refusal{status, fmt.Sprintf(format, args...)}
}

var (
	errDraining   = refuse(http.StatusServiceUnavailable, "the server is shutting down")
	errNoTurn     = refuse(http.StatusServiceUnavailable, "the server is busy: the query was still waiting for its turn at the time limit")
	errClientLeft = refuse(statusClientLeft, "the client has left")
)

func (s *Server) tooLarge() error {
	return refuse(http.StatusRequestEntityTooLarge, "the query is longer than the server's limit of %d bytes", s.options.MaxQuerySize)
}

// notWhole is the failure of a query whose partial answer may not be delivered.
func notWhole(result *fedquery.Result) error {
	return refuse(http.StatusBadGateway, "the answer would be partial, which this server does not allow: %s", strings.Join(result.Warnings(), "; "))
}

// causeOf replaces the error of a query that was stopped by the reason for that.
func causeOf(ctx context.Context, err error) error {
	switch cause := context.Cause(ctx); {
	case cause == nil, errors.Is(err, errNoTurn) && errors.Is(ctx.Err(), context.DeadlineExceeded):
		return err
	case errors.Is(cause, context.Canceled):
		return errClientLeft
	default:
		return cause
	}
}

func statusOf(err error) int {
	if r, ok := errors.AsType[*refusal](err); ok {
		return r.status
	}
	// A member's error comes before InputError, which it wraps if the member's reply or description is at fault.
	_, ofMember := errors.AsType[*fedquery.MemberError](err)
	_, ofInput := errors.AsType[*fedquery.InputError](err)
	_, panicked := errors.AsType[*panics.Error](err)
	switch {
	case panicked:
		return http.StatusInternalServerError
	case errors.Is(err, fedquery.ErrMemory):
		return http.StatusRequestEntityTooLarge
	case errors.Is(err, access.ErrTimeout), errors.Is(err, context.DeadlineExceeded):
		return http.StatusGatewayTimeout
	case ofMember:
		return http.StatusBadGateway
	case ofInput:
		return http.StatusBadRequest
	}
	return http.StatusInternalServerError
}

// fail answers with the status for an error and its cause: as JSON to a client that accepts some JSON, else as text.
func fail(w http.ResponseWriter, r *http.Request, err error) {
	failAs(w, r, err, strings.Contains(r.Header.Get("Accept"), "json"))
}

func failAs(w http.ResponseWriter, r *http.Request, err error, asJSON bool) {
	err = causeOf(r.Context(), err)
	if v := visitOf(r); v != nil {
		v.failure = err
	}
	status, header := statusOf(err), w.Header()
	switch status {
	case http.StatusUnauthorized:
		header.Set("WWW-Authenticate", `Bearer realm="fedquery"`)
	case http.StatusMethodNotAllowed:
		header.Set("Allow", "GET, HEAD, POST")
	case http.StatusServiceUnavailable:
		header.Set("Retry-After", "1")
	}
	header.Set("Cache-Control", "no-store")
	if !asJSON {
		http.Error(w, err.Error(), status)
		return
	}
	body := struct {
		Error  string `json:"error"`
		Line   int    `json:"line,omitempty"`
		Column int    `json:"column,omitempty"`
	}{Error: err.Error()}
	if fault, ok := errors.AsType[*fedquery.InputError](err); ok && status == http.StatusBadRequest {
		body.Line, body.Column = fault.Line, fault.Column
	}
	writeJSON(w, status, "application/json", body)
}

func writeJSON(w http.ResponseWriter, status int, mediaType string, value any) {
	w.Header().Set("Content-Type", mediaType)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	// A write fails only if the client has left.
	_ = encoder.Encode(value)
}
