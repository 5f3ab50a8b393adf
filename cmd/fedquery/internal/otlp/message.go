package otlp

import (
	"strconv"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	sdk "go.opentelemetry.io/otel/sdk/trace"
)

type object = map[string]any

// statusError differs from the API's number for it.
const statusError = 2

// messageOf returns an ExportTraceServiceRequest for the spans of one tracer. It covers what the server records: no
// events, links or lists.
func messageOf(spans []sdk.ReadOnlySpan) object {
	encoded := make([]object, len(spans))
	for i, span := range spans {
		encoded[i] = object{
			"traceId": span.SpanContext().TraceID().String(), "spanId": span.SpanContext().SpanID().String(),
			"name": span.Name(), "kind": int(span.SpanKind()), "attributes": attributesOf(span.Attributes()),
			"startTimeUnixNano": strconv.FormatInt(span.StartTime().UnixNano(), 10),
			"endTimeUnixNano":   strconv.FormatInt(span.EndTime().UnixNano(), 10),
		}
		if span.Parent().HasSpanID() {
			encoded[i]["parentSpanId"] = span.Parent().SpanID().String()
		}
		if span.Status().Code == codes.Error {
			encoded[i]["status"] = object{"code": statusError, "message": span.Status().Description}
		}
	}
	return object{"resourceSpans": []object{{
		"resource":   object{"attributes": attributesOf(spans[0].Resource().Attributes())},
		"scopeSpans": []object{{"scope": object{"name": spans[0].InstrumentationScope().Name}, "spans": encoded}},
	}}}
}

func attributesOf(attributes []attribute.KeyValue) []object {
	encoded := make([]object, len(attributes))
	for i, a := range attributes {
		var value object
		switch a.Value.Type() {
		case attribute.BOOL:
			value = object{"boolValue": a.Value.AsBool()}
		case attribute.INT64:
			value = object{"intValue": strconv.FormatInt(a.Value.AsInt64(), 10)}
		case attribute.FLOAT64:
			value = object{"doubleValue": a.Value.AsFloat64()}
		default:
			value = object{"stringValue": a.Value.AsString()}
		}
		encoded[i] = object{"key": string(a.Key), "value": value}
	}
	return encoded
}
