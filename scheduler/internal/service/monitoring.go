package service

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"
	"go.opentelemetry.io/otel/trace"

	"github.com/jetjob/jetjob/scheduler/internal/metrics"
	"github.com/jetjob/jetjob/subjects/job"
)

// Metrics has the series of the apps that the caller may view. Those of the whole installation
// need that role in every app.
func (s *Service) Metrics(ctx context.Context, who Principal) prometheus.Gatherer {
	return s.cfg.Meter.Scrape(ctx, s.cfg.Engine, metrics.Sight{
		App: func(name string) bool { return who.has(view, name) }, Whole: who.has(view, allApps),
	})
}

// traceparent names the caller's span, if the face has put one into the context.
func traceparent(ctx context.Context) string {
	span := trace.SpanContextFromContext(ctx)
	if !span.IsValid() {
		return ""
	}
	return job.Span{Trace: span.TraceID(), ID: span.SpanID(), Sampled: span.IsSampled()}.String()
}
