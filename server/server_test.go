package server_test

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"strings"
	"testing"

	"go.opentelemetry.io/otel/codes"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/server"
)

func TestReload(t *testing.T) {
	d := newDoor()
	old := watch(t, "m", 1, d.before(numbers(2, "old")))
	s := start(t, over(old.Member), server.Options{})
	running := s.later(lookup)
	<-d.arrived

	next := over(member(t, "m", numbers(2, "new")))
	next.Prefixes = map[string]string{"": ex}
	if err := s.Reload(next); err != nil {
		t.Fatal(err)
	}
	s.csv(lookup).is(t, 200, "new1")
	s.csv("ASK { SERVICE :m { SERVICE :other {} } }").is(t, 400, "fq:passService")
	close(d.opened)
	(<-running).is(t, 200, "old1")
	await(t, "the old engine to close", func() bool { return old.connections.Load() == 0 })

	if s.Reload(fedquery.Options{Descriptions: []string{file(t, "bad.ttl", "nonsense")}}) == nil {
		t.Error("a bad file was accepted")
	}
	s.csv(lookup).is(t, 200, "new1")
	s.awaitMetric(`fedquery_reloads_total{outcome="success"} 1`)
	s.awaitMetric(`fedquery_reloads_total{outcome="failure"} 1`)
}

func TestShutdown(t *testing.T) {
	for _, patient := range []bool{true, false} {
		d := newDoor()
		s := start(t, over(member(t, "m", d.before(numbers(2, "v")))), server.Options{})
		running := s.later(lookup)
		<-d.arrived
		ctx, losePatience := context.WithCancel(t.Context())
		defer losePatience()
		ended := make(chan error, 1)
		go func() { ended <- s.Shutdown(ctx) }()
		await(t, "/readyz to fail", func() bool { return s.get("/readyz").status == 503 })
		s.ask("ASK {}").is(t, 503, "shutting down")
		if s.Reload(fedquery.Options{}) == nil || len(ended) > 0 {
			t.Error("the server is not draining")
		}
		if patient {
			close(d.opened)
			(<-running).is(t, 200, "v1")
		} else {
			losePatience()
			(<-running).is(t, 503, "shutting down")
		}
		if err := <-ended; !errors.Is(err, ctx.Err()) {
			t.Errorf("Shutdown returns %v", err)
		}
	}
}

func TestMetrics(t *testing.T) {
	unlisted := member(t, "unlisted", numbers(2, "u"))
	engine := over(member(t, "m", numbers(2, "v")), member(t, "broken", status(500)))
	engine.AllowUnlisted = true
	s := start(t, engine, server.Options{})
	s.ask(lookup).is(t, 200, "v1")
	s.ask("ASK { SERVICE :broken { ?s ?p ?o } }").is(t, 502, "")
	s.ask("ASK { SERVICE <"+unlisted.Address+"> { ?s ?p ?o } }").is(t, 200, "true")
	for line := range strings.Lines(`fedquery_member_requests_total{member=":m"} 1
fedquery_member_errors_total{member=":m"} 0
fedquery_member_request_duration_seconds_bucket{member=":m",le="+Inf"} 1
fedquery_member_queue_duration_seconds_count{member=":m"} 1
fedquery_member_errors_total{member=":broken"} 4
fedquery_member_retries_total{member=":broken"} 3
fedquery_member_requests_total{member="unlisted"} 1
fedquery_http_requests_total{route="/sparql",status="200"} 2
fedquery_http_requests_total{route="/sparql",status="502"} 1
fedquery_http_request_duration_seconds_count{route="/sparql"} 3`) {
		s.awaitMetric(strings.ReplaceAll(strings.TrimSpace(line), `":`, `"`+ex))
	}
}

func TestTracesAndLogs(t *testing.T) {
	const traceID, parentID = "0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"
	recorder := tracetest.NewSpanRecorder()
	var log strings.Builder
	s := start(t, over(member(t, "m", numbers(2, "v")), member(t, "broken", status(403))), server.Options{
		Tracing: sdk.NewTracerProvider(sdk.WithSpanProcessor(recorder)), Logger: slog.New(slog.NewJSONHandler(&log, nil)), Token: "secret",
	})
	s.ask("SELECT * { SERVICE :m { :n1 :value ?v } OPTIONAL { SERVICE SILENT :broken { ?s ?p ?v } } }",
		"Authorization", "Bearer secret", "Traceparent", "00-"+traceID+"-"+parentID+"-01").is(t, 200, "v1")
	if err := s.Shutdown(t.Context()); err != nil {
		t.Fatal(err)
	}

	spans := recorder.Ended()
	root, requests := spans[len(spans)-1], spans[:len(spans)-1]
	if root.Name() != "GET /sparql" || root.SpanContext().TraceID().String() != traceID || root.Parent().SpanID().String() != parentID {
		t.Errorf("the last span is %s in %v", root.Name(), root.Parent())
	}
	outcomes := map[string]codes.Code{}
	for _, span := range requests {
		if outcomes[span.Name()] = span.Status().Code; !span.Parent().Equal(root.SpanContext()) {
			t.Errorf("the span %s has another parent", span.Name())
		}
	}
	if len(outcomes) != 2 || outcomes[ex+"m"] != codes.Unset || outcomes[ex+"broken"] != codes.Error {
		t.Errorf("the spans are %v", outcomes)
	}

	var record struct {
		Route, Query           string
		TraceID                string `json:"trace_id"`
		Status, Rows, Requests int
	}
	if err := json.Unmarshal([]byte(log.String()), &record); err != nil || record.Route != "/sparql" || record.Status != 200 || record.Rows != 1 ||
		record.Requests != len(requests) || record.TraceID != traceID || record.Query != "" || strings.Contains(log.String(), "secret") {
		t.Error(err, log.String())
	}
}
