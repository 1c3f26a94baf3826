// Package workerprom measures a worker for Prometheus. A worker that does not import it links
// nothing of Prometheus.
package workerprom

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/worker"
)

// Names beyond maxHandlers, which only a handler named "*" can bring about, share the label "*".
const maxHandlers = 200

var statuses = [...]job.Status{job.Succeeded, job.Failed, job.TimedOut, job.Cancelled}

// Instrument registers a worker's metrics, and makes the middleware that feeds them the outermost.
// Call it on a Config that is otherwise complete. Workers of different apps may share a registry.
func Instrument(config *worker.Config, registry prometheus.Registerer) error {
	app := prometheus.Labels{"app": config.App}
	opts := func(name, help string) prometheus.Opts {
		return prometheus.Opts{Name: "jetjob_worker_" + name, Help: help, ConstLabels: app}
	}
	slots := prometheus.NewGauge(prometheus.GaugeOpts(opts("slots", "How many attempts may run at once.")))
	slots.Set(float64(cmp.Or(config.Slots, worker.DefaultSlots)))
	m := &meter{
		running:  prometheus.NewGauge(prometheus.GaugeOpts(opts("attempts_running", "Attempts under way."))),
		attempts: prometheus.NewCounterVec(prometheus.CounterOpts(opts("attempts_total", "Attempts that have ended.")), []string{"handler", "status"}),
		duration: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "jetjob_worker_attempt_duration_seconds", Help: "How long handlers took.", ConstLabels: app,
			Buckets: []float64{.01, .1, 1, 5, 15, 60, 300, 900, 3600, 21600},
		}, []string{"handler"}),
	}
	if err := errors.Join(registry.Register(slots), registry.Register(m.running), registry.Register(m.attempts), registry.Register(m.duration)); err != nil {
		return err
	}
	config.Middleware = slices.Concat([]worker.Middleware{m.wrap}, config.Middleware)
	return nil
}

type meter struct {
	running  prometheus.Gauge
	attempts *prometheus.CounterVec
	duration *prometheus.HistogramVec

	handlers sync.Map // of *series, by name
	adding   sync.Mutex
	count    int
}

type series struct {
	attempts [len(statuses)]prometheus.Counter
	duration prometheus.Observer
}

func (m *meter) wrap(next worker.Next) worker.Next {
	return func(ctx context.Context, run *worker.Info) error {
		s, started, status := m.seriesOf(run.Handler), time.Now(), job.Failed // which a panic leaves
		m.running.Inc()
		defer func() {
			m.running.Dec()
			s.duration.Observe(time.Since(started).Seconds())
			s.attempts[slices.Index(statuses[:], status)].Inc()
		}()
		err := next(ctx, run)
		status = statusOf(ctx, err)
		return err
	}
}

func statusOf(ctx context.Context, err error) job.Status {
	switch cause := context.Cause(ctx); {
	case cause == nil && err == nil:
		return job.Succeeded
	case cause == nil, errors.Is(cause, worker.ErrShutdown):
		return job.Failed
	case errors.Is(cause, worker.ErrTimeout):
		return job.TimedOut
	default:
		return job.Cancelled
	}
}

func (m *meter) seriesOf(handler string) *series {
	if known, ok := m.handlers.Load(handler); ok {
		return known.(*series)
	}
	m.adding.Lock()
	defer m.adding.Unlock()
	if m.count >= maxHandlers {
		handler = "*"
	}
	if known, ok := m.handlers.Load(handler); ok {
		return known.(*series)
	}
	s := &series{duration: m.duration.WithLabelValues(handler)}
	for i, status := range statuses {
		s.attempts[i] = m.attempts.WithLabelValues(handler, string(status))
	}
	m.handlers.Store(handler, s)
	m.count++
	return s
}
