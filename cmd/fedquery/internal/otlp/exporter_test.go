package otlp

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"go.opentelemetry.io/otel/attribute"
)

func TestExportFollowsTheEnvironment(t *testing.T) {
	requests := make(chan string, 1)
	collector := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests <- r.URL.Path + " " + r.Header.Get("Authorization") + " " + string(body)
		http.Error(w, "over quota", http.StatusTooManyRequests)
	}))
	defer collector.Close()
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.URL+"/base/")
	t.Setenv("OTEL_EXPORTER_OTLP_HEADERS", "a=b, Authorization=Basic%20YQ==")
	t.Setenv("OTEL_SERVICE_NAME", "atlas")
	var lost error
	provider, err := FromEnvironment("v1", func(err error) { lost = err })
	if err != nil {
		t.Fatal(err)
	}
	_, span := provider.Tracer("test").Start(t.Context(), "work")
	span.SetAttributes(attribute.Int("rows", 3))
	span.End()
	if err := provider.Shutdown(t.Context()); err != nil || lost == nil || !strings.Contains(lost.Error(), "over quota") {
		t.Fatal(err, lost)
	}
	got := <-requests
	for _, part := range []string{
		"/base/v1/traces Basic YQ== {", `{"key":"service.name","value":{"stringValue":"atlas"}}`, `{"key":"rows","value":{"intValue":"3"}}`,
		`"traceId":"` + span.SpanContext().TraceID().String() + `"`,
	} {
		if !strings.Contains(got, part) {
			t.Errorf("%s lacks %s", got, part)
		}
	}

	t.Setenv("OTEL_SDK_DISABLED", "true")
	if provider, err := FromEnvironment("v1", nil); provider != nil || err != nil {
		t.Error(provider, err)
	}
}
