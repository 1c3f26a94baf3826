package scheduler

import (
	"context"

	sdk "go.opentelemetry.io/otel/sdk/trace"

	"github.com/jetjob/jetjob/scheduler/internal/engine"
	"github.com/jetjob/jetjob/scheduler/internal/metrics"
	"github.com/jetjob/jetjob/scheduler/internal/spans"
	"github.com/jetjob/jetjob/subjects/job"
)

// TraceConfig turns the export of spans on. Callers' trace contexts reach handlers without it too.
type TraceConfig struct {
	// Exporter stays the caller's to shut down.
	Exporter sdk.SpanExporter
	// Ratio is the share, from 0 to 1, that is sampled of the runs that no caller's trace covers.
	Ratio float64
}

func (c TraceConfig) ratio() job.TraceRatio {
	if c.Exporter == nil {
		return 0
	}
	return job.TraceRatio(min(c.Ratio, 1))
}

// monitors tell the outside what a scheduler commits.
type monitors struct {
	meter *metrics.Meter
	spans *spans.Emitter // nil with no exporter
}

func (p *parts) newMonitors() (m monitors) {
	config := p.config
	m.meter = metrics.New(metrics.Config{JS: p.bus.js, History: p.history, Version: config.Version, DiskFree: p.guard.Free})
	if config.Traces.Exporter != nil {
		m.spans = spans.New(spans.Config{Exporter: config.Traces.Exporter, Ratio: config.Traces.ratio(), Node: p.name, Version: config.Version, Log: config.Log})
	}
	return m
}

func (m monitors) observers() []engine.Observer {
	if m.spans == nil {
		return []engine.Observer{m.meter}
	}
	return []engine.Observer{m.meter, m.spans}
}

func (m monitors) run(ctx context.Context) error {
	if m.spans == nil {
		return nil
	}
	return m.spans.Run(ctx)
}
