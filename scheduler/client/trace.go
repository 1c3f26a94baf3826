package client

import (
	"context"

	"go.opentelemetry.io/otel/propagation"
)

// WithTraceparent puts the runs that are triggered with the context into a W3C trace, and ignores
// a malformed one. A context that has an OpenTelemetry span needs no such call.
func WithTraceparent(ctx context.Context, traceparent string) context.Context {
	return propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{"traceparent": traceparent})
}
