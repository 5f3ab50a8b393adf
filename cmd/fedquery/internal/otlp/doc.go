// Package otlp sends traces to an OpenTelemetry collector, as JSON over HTTP. OpenTelemetry's own exporter for HTTP
// links gRPC and protobuf, which every command would pay for when it starts.
package otlp
