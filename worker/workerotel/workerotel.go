// Package workerotel puts handlers into their runs' OpenTelemetry traces. A worker that does not
// import it links nothing of OpenTelemetry.
package workerotel

import (
	"context"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/jetjob/jetjob/worker"
)

const header = "traceparent"

// Middleware gives each handler a span in its context, below that of its attempt. If the run is
// not traced the span begins a trace, as the provider's sampler sees fit.
func Middleware(provider trace.TracerProvider) worker.Middleware {
	tracer := provider.Tracer("github.com/jetjob/jetjob/worker/workerotel")
	return func(next worker.Next) worker.Next {
		return func(ctx context.Context, run *worker.Info) (err error) {
			carrier := propagation.MapCarrier{header: run.Traceparent}
			// A span that was current when the worker started is no attempt's parent.
			ctx = propagation.TraceContext{}.Extract(trace.ContextWithSpanContext(ctx, trace.SpanContext{}), carrier)
			ctx, span := tracer.Start(ctx, "handle "+run.Handler, trace.WithSpanKind(trace.SpanKindConsumer), trace.WithAttributes(
				attribute.String("jetjob.app", run.App), attribute.String("jetjob.job", run.Job), attribute.Int64("jetjob.run", run.ID),
				attribute.Int("jetjob.shard", run.Shard.Index), attribute.Int("jetjob.attempt", run.Attempt),
			))
			propagation.TraceContext{}.Inject(ctx, carrier)
			run.Traceparent = carrier[header]

			returned := false
			defer func() {
				switch {
				case !returned:
					span.SetStatus(codes.Error, "the handler did not return")
				case err != nil:
					span.SetStatus(codes.Error, err.Error())
				case ctx.Err() != nil:
					span.SetStatus(codes.Error, context.Cause(ctx).Error())
				}
				span.End()
			}()
			err = next(ctx, run)
			returned = true
			return err
		}
	}
}
