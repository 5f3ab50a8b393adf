package otlp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/panics"
)

// FromEnvironment returns the provider that the standard OTEL_ variables describe, or nil if they name no collector.
// onError hears of spans that could not be sent.
func FromEnvironment(version string, onError func(error)) (*sdk.TracerProvider, error) {
	address := os.Getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
	if base := os.Getenv("OTEL_EXPORTER_OTLP_ENDPOINT"); address == "" && base != "" {
		address = strings.TrimSuffix(base, "/") + "/v1/traces"
	}
	if address == "" || strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true") || os.Getenv("OTEL_TRACES_EXPORTER") == "none" {
		return nil, nil
	}
	if parsed, err := url.Parse(address); err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || setting("PROTOCOL") == "grpc" {
		return nil, diag.Errorf("traces are sent over HTTP: OTEL_EXPORTER_OTLP_ENDPOINT must be an address such as http://localhost:4318, " +
			"and OTEL_EXPORTER_OTLP_PROTOCOL must not be grpc")
	}
	e := &exporter{address: address, header: http.Header{"Content-Type": {"application/json"}}, onError: onError}
	for entry := range strings.FieldsFuncSeq(setting("HEADERS"), func(r rune) bool { return r == ',' }) {
		name, encoded, ok := strings.Cut(entry, "=")
		value, err := url.PathUnescape(encoded)
		if !ok || err != nil {
			return nil, diag.Errorf("OTEL_EXPORTER_OTLP_HEADERS must have the form name=value,name=value, with URL-encoded values")
		}
		e.header.Set(strings.TrimSpace(name), strings.TrimSpace(value))
	}
	service, err := resource.New(context.Background(), resource.WithTelemetrySDK(),
		resource.WithAttributes(attribute.String("service.name", "fedquery"), attribute.String("service.version", version)), resource.WithFromEnv())
	if err != nil {
		return nil, diag.Errorf("OTEL_RESOURCE_ATTRIBUTES: %v", err)
	}
	return sdk.NewTracerProvider(sdk.WithBatcher(e), sdk.WithResource(service)), nil
}

func setting(name string) string {
	return cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_"+name), os.Getenv("OTEL_EXPORTER_OTLP_"+name))
}

type exporter struct {
	address string
	header  http.Header
	onError func(error)
}

// ExportSpans returns no error, because the SDK would print it outside the program's log.
func (e *exporter) ExportSpans(ctx context.Context, spans []sdk.ReadOnlySpan) error {
	if len(spans) == 0 {
		return nil
	}
	if err := panics.Call(func() error { return e.send(ctx, spans) }); err != nil {
		e.onError(err)
	}
	return nil
}

func (e *exporter) send(ctx context.Context, spans []sdk.ReadOnlySpan) error {
	body, err := json.Marshal(messageOf(spans))
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.address, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = e.header
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	reply, _ := io.ReadAll(io.LimitReader(response.Body, 500))
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("the collector answered %s: %s", response.Status, reply)
	}
	return nil
}

func (e *exporter) Shutdown(context.Context) error { return nil }
