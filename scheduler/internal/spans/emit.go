package spans

import (
	"context"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"github.com/jetjob/jetjob/subjects/job"
)

// emit makes a span of the run, from its making to its end, and one below it for each attempt.
func (e *Emitter) emit(tracer trace.Tracer, run *job.Run) {
	ctx, name := context.Background(), run.Ref().String()
	if parent, ok := job.ParseSpan(run.Traceparent); ok {
		ctx = trace.ContextWithRemoteSpanContext(ctx, trace.NewSpanContext(trace.SpanContextConfig{
			TraceID: parent.Trace, SpanID: parent.ID, TraceFlags: trace.FlagsSampled,
		}))
	}
	ids, _ := e.config.Ratio.SpanOf(run.Traceparent, run.JobUID, run.ID)
	about := trace.WithAttributes(attribute.String("jetjob.app", run.App), attribute.String("jetjob.job", run.Job), attribute.Int64("jetjob.run", run.ID))
	ctx, whole := tracer.Start(context.WithValue(ctx, idsKey{}, ids), "run "+name, about, trace.WithTimestamp(run.CreatedAt), trace.WithAttributes(
		attribute.String("jetjob.cause", string(run.Cause)), attribute.String("jetjob.scheduled_at", run.ScheduledAt.Format(time.RFC3339Nano)),
	))
	if run.Reason != nil {
		whole.SetAttributes(attribute.String("jetjob.reason", string(run.Reason.Code)))
	}
	for i := range run.Attempts {
		a := &run.Attempts[i]
		_, attempt := tracer.Start(context.WithValue(ctx, idsKey{}, ids.Child(a.ID)), "attempt "+name, about, trace.WithTimestamp(a.StartedAt), trace.WithAttributes(
			attribute.Int("jetjob.shard", a.Shard), attribute.Int("jetjob.attempt", a.Number), attribute.String("jetjob.worker", a.Worker),
		))
		end(attempt, a.Status, a.StartedAt, a.EndedAt)
	}
	end(whole, run.Status, run.CreatedAt, run.EndedAt)
}

// end gives no error's text, which is for those who may view the app.
func end(span trace.Span, status job.Status, started, ended time.Time) {
	span.SetAttributes(attribute.String("jetjob.status", string(status)))
	if status.Failure() {
		span.SetStatus(codes.Error, string(status))
	}
	if ended.Before(started) { // by a worker's clock
		ended = started
	}
	span.End(trace.WithTimestamp(ended))
}
