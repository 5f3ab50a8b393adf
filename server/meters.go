package server

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"github.com/fedquery/fedquery/internal/journal"
)

// buckets are the upper bounds, in seconds, of every histogram.
var buckets = []float64{.001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30, 60, 300}

// meters are a server's metrics for Prometheus. They outlive a reload.
type meters struct{ set *metrics.Set }

type memberMeters struct {
	requests, errors, retries, bytes *metrics.Counter
	duration, queue                  *metrics.PrometheusHistogram
}

func newMeters(g *gate) *meters {
	set := metrics.NewSet()
	set.NewGauge("fedquery_queries_running", func() float64 { running, _ := g.counts(); return float64(running) })
	set.NewGauge("fedquery_queries_waiting", func() float64 { _, waiting := g.counts(); return float64(waiting) })
	for _, name := range []string{"fedquery_answers_aborted_total", "fedquery_answers_partial_total", `fedquery_reloads_total{outcome="failure"}`} {
		set.NewCounter(name)
	}
	return &meters{set}
}

func (m *meters) member(name string) *memberMeters {
	label := `{member="` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(name) + `"}`
	return &memberMeters{
		requests: m.set.GetOrCreateCounter("fedquery_member_requests_total" + label),
		errors:   m.set.GetOrCreateCounter("fedquery_member_errors_total" + label),
		retries:  m.set.GetOrCreateCounter("fedquery_member_retries_total" + label),
		bytes:    m.set.GetOrCreateCounter("fedquery_member_response_bytes_total" + label),
		duration: m.set.GetOrCreatePrometheusHistogramExt("fedquery_member_request_duration_seconds"+label, buckets),
		queue:    m.set.GetOrCreatePrometheusHistogramExt("fedquery_member_queue_duration_seconds"+label, buckets),
	}
}

func (m *meters) requested(g *generation, request journal.Request) {
	member := g.members[request.Member]
	if member == nil {
		// Clients choose these addresses, so they share one label.
		member = m.member("unlisted")
	}
	member.requests.Inc()
	member.bytes.AddInt64(request.Bytes)
	member.duration.Update(request.Ended.Sub(request.Started).Seconds())
	member.queue.Update(request.Started.Sub(request.Queued).Seconds())
	if request.Retry {
		member.retries.Inc()
	}
	if request.Failure != "" {
		member.errors.Inc()
	}
}

func (m *meters) visited(v *visit, elapsed time.Duration) {
	m.set.GetOrCreateCounter(fmt.Sprintf(`fedquery_http_requests_total{route=%q,status="%d"}`, v.route, v.status)).Inc()
	m.set.GetOrCreatePrometheusHistogramExt(`fedquery_http_request_duration_seconds{route="`+v.route+`"}`, buckets).Update(elapsed.Seconds())
	if v.aborted {
		m.set.GetOrCreateCounter("fedquery_answers_aborted_total").Inc()
	}
	if v.result != nil && v.result.Partial() {
		m.set.GetOrCreateCounter("fedquery_answers_partial_total").Inc()
	}
}

func (m *meters) reloaded(outcome string) {
	m.set.GetOrCreateCounter(`fedquery_reloads_total{outcome="` + outcome + `"}`).Inc()
}

func (m *meters) write(w io.Writer) {
	m.set.WritePrometheus(w)
	metrics.WriteProcessMetrics(w)
}
