// Package spans exports runs and their attempts as OpenTelemetry spans, once they have ended.
package spans

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
	"go.uber.org/zap"
	"golang.org/x/time/rate"

	"github.com/jetjob/jetjob/scheduler/internal/engine"
	"github.com/jetjob/jetjob/subjects/job"
)

const (
	// maxQueued is how many spans may wait for a slow collector. Further ones are dropped.
	maxQueued = 1 << 16
	// stopGrace is how long a scheduler that is stopping waits for the collector.
	stopGrace = 2 * time.Second
)

// Config says where spans go.
type Config struct {
	Exporter      sdk.SpanExporter
	Ratio         job.TraceRatio
	Node, Version string
	Log           *zap.Logger
}

// Emitter is an engine.Observer. Nothing waits for its collector.
type Emitter struct {
	config   Config
	queue    chan *job.Run
	queued   atomic.Int64 // spans
	overflow rate.Sometimes
}

// New makes an Emitter. It starts nothing.
func New(config Config) *Emitter {
	return &Emitter{config: config, queue: make(chan *job.Run, maxQueued), overflow: rate.Sometimes{Interval: time.Minute}}
}

// Lead has nothing to do: spans that are queued outlast a term.
func (*Emitter) Lead(context.Context, *engine.Engine) {}

// Committed queues the sampled runs that have ended.
func (e *Emitter) Committed(c engine.Commit) {
	for _, run := range c.Facts.Ended {
		if span, _ := e.config.Ratio.SpanOf(run.Traceparent, run.JobUID, run.ID); !span.Sampled {
			continue
		}
		if e.queued.Load()+spansOf(run) > maxQueued {
			e.overflow.Do(func() {
				e.config.Log.Warn("dropping spans, which come faster than the collector takes them: lower the trace ratio")
			})
			continue
		}
		e.queued.Add(spansOf(run))
		e.queue <- bare(run)
	}
}

func spansOf(run *job.Run) int64 { return int64(1 + len(run.Attempts)) }

// bare copies a run without what can be large.
func bare(shared *job.Run) *job.Run {
	run := *shared
	run.Params, run.Input, run.Inherited, run.Attempts = nil, nil, nil, slices.Clone(run.Attempts)
	for i := range run.Attempts {
		run.Attempts[i].Error, run.Attempts[i].Output = "", nil
	}
	return &run
}

// Run exports until ctx ends, and then for at most stopGrace.
func (e *Emitter) Run(ctx context.Context) error {
	// The environment comes last, so that OTEL_SERVICE_NAME wins. A malformed variable is left out.
	service, _ := resource.New(ctx, resource.WithTelemetrySDK(), resource.WithAttributes(
		attribute.String("service.name", "jetjob-scheduler"), attribute.String("service.version", e.config.Version),
		attribute.String("service.instance.id", e.config.Node),
	), resource.WithFromEnv())
	grace, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(stopGrace, giveUp) })()
	exporter := &loggingExporter{SpanExporter: e.config.Exporter, life: grace, log: e.config.Log, seldom: rate.Sometimes{Interval: time.Minute}}
	provider := sdk.NewTracerProvider(
		sdk.WithBatcher(exporter, sdk.WithBlocking()), sdk.WithResource(service), sdk.WithIDGenerator(givenIDs{}), sdk.WithSampler(sdk.AlwaysSample()),
	)
	defer provider.Shutdown(context.WithoutCancel(ctx)) //nolint:errcheck // the exporter has logged its failures
	tracer := provider.Tracer("github.com/jetjob/jetjob/scheduler")
	for ctx.Err() == nil || len(e.queue) > 0 && grace.Err() == nil {
		select {
		case run := <-e.queue:
			e.emit(tracer, run)
			e.queued.Add(-spansOf(run))
		case <-ctx.Done():
		}
	}
	return nil
}

// loggingExporter reports failures in the scheduler's log, and gives up at once when life has ended.
type loggingExporter struct {
	sdk.SpanExporter
	life   context.Context
	log    *zap.Logger
	seldom rate.Sometimes
}

func (l *loggingExporter) ExportSpans(ctx context.Context, spans []sdk.ReadOnlySpan) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(l.life, cancel)()
	if err := l.SpanExporter.ExportSpans(ctx, spans); err != nil {
		l.seldom.Do(func() { l.log.Warn("cannot export spans, and drops them", zap.Error(err)) })
	}
	return nil
}

// Shutdown leaves the exporter open for its owner, who may start the scheduler again.
func (*loggingExporter) Shutdown(context.Context) error { return nil }

// givenIDs gives a span the ids that its context holds.
type givenIDs struct{}

type idsKey struct{}

func (givenIDs) NewIDs(ctx context.Context) (trace.TraceID, trace.SpanID) {
	span := ctx.Value(idsKey{}).(job.Span)
	return span.Trace, span.ID
}

func (g givenIDs) NewSpanID(ctx context.Context, _ trace.TraceID) trace.SpanID {
	_, id := g.NewIDs(ctx)
	return id
}
