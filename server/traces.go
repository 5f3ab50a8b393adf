package server

import (
	"context"
	"net/http"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/fedquery/fedquery/internal/journal"
)

// startSpan starts the span of a client's request, inside the client's trace if it names one.
func (s *Server) startSpan(r *http.Request, route string) context.Context {
	ctx := r.Context()
	if !trace.SpanContextFromContext(ctx).IsValid() {
		ctx = propagation.TraceContext{}.Extract(ctx, propagation.HeaderCarrier(r.Header))
	}
	ctx, _ = s.tracer.Start(ctx, r.Method+" "+route, trace.WithSpanKind(trace.SpanKindServer),
		trace.WithAttributes(attribute.String("http.request.method", r.Method), attribute.String("http.route", route)))
	return ctx
}

// endSpan ends the span of a client's request, and returns the id of its trace, or "".
func endSpan(ctx context.Context, v *visit) string {
	span := trace.SpanFromContext(ctx)
	defer span.End()
	span.SetAttributes(attribute.Int("http.response.status_code", v.status))
	if v.result != nil && span.IsRecording() {
		span.SetAttributes(attribute.Int64("fedquery.rows", v.result.Stats().Rows), attribute.Bool("fedquery.partial", v.result.Partial()))
	}
	if v.failure != nil && (v.aborted || v.status >= http.StatusInternalServerError) {
		span.SetStatus(codes.Error, v.failure.Error())
	}
	if !span.SpanContext().HasTraceID() {
		return ""
	}
	return span.SpanContext().TraceID().String()
}

// traceRequest adds the span of a finished request to a member. It includes the wait for the member's limits.
func (s *Server) traceRequest(ctx context.Context, request journal.Request) {
	if !trace.SpanFromContext(ctx).IsRecording() {
		return
	}
	_, span := s.tracer.Start(ctx, request.Member, trace.WithSpanKind(trace.SpanKindClient), trace.WithTimestamp(request.Queued),
		trace.WithAttributes(
			attribute.String("fedquery.member", request.Member), attribute.String("fedquery.request", request.Summary),
			attribute.Float64("fedquery.queue_seconds", request.Started.Sub(request.Queued).Seconds()),
			attribute.Int64("fedquery.response_bytes", request.Bytes), attribute.Bool("fedquery.retry", request.Retry)))
	if request.Status != 0 {
		span.SetAttributes(attribute.Int("http.response.status_code", request.Status))
	}
	if request.Failure != "" {
		span.SetStatus(codes.Error, request.Failure)
	}
	span.End(trace.WithTimestamp(request.Ended))
}
