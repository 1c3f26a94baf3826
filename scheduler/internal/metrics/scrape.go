package metrics

import (
	"context"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/engine"
	"github.com/jetjob/jetjob/scheduler/internal/streams"
	"github.com/jetjob/jetjob/subjects/job"
)

// scrapeTimeout is well within Prometheus's own. What has not answered by then is left out.
const scrapeTimeout = 3 * time.Second

// Sight is what a caller may see.
type Sight struct {
	App func(name string) bool
	// Whole allows what belongs to no one app.
	Whole bool
}

// Scrape describes the scheduler as it is now. It answers without a leader or a store too.
// What is true of the installation rather than of a node comes from the leader alone.
func (m *Meter) Scrape(ctx context.Context, e *engine.Engine, sight Sight) prometheus.Gatherer {
	ctx, cancel := context.WithTimeout(ctx, scrapeTimeout)
	defer cancel()
	health := e.Health()
	var apps []job.AppInfo
	if health.Leader != "" {
		apps, _ = engine.Apps.Do(ctx, e, struct{}{}) // the series ready tells of a failure
	}
	s := m.counted(apps, health.Leading, sight)
	s.gauge(buildInfo, 1, m.config.Version, health.Node)
	s.gauge(leader, truth(health.Leading))
	s.gauge(ready, truth(health.Ready))
	registry := prometheus.NewRegistry()
	if sight.Whole {
		m.addNode(s, health)
		if health.Leading && health.Ready {
			s.addReplicas(e.Replicas(ctx))
			m.addStreams(ctx, s)
		}
		registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	}
	registry.MustRegister(s)
	return registry
}

// counted holds the lock only to copy the counts.
func (m *Meter) counted(apps []job.AppInfo, leading bool, sight Sight) *scrape {
	m.mu.Lock()
	for i := range apps {
		m.app(apps[i].Name) // a counter that starts above zero has no first increase
	}
	whole, byApp, byJob := m.whole, make(map[string]appCounts, len(m.apps)), make([]jobCounts, 0, len(m.jobs))
	for name, counts := range m.apps {
		byApp[name] = *counts
	}
	for _, counts := range m.jobs {
		byJob = append(byJob, *counts)
	}
	m.mu.Unlock()

	s := &scrape{leading: leading}
	for name, counts := range byApp {
		if sight.App(name) {
			s.addApp(name, &counts)
		}
	}
	for i := range byJob {
		if leading && sight.App(byJob[i].App) {
			s.addJob(&byJob[i])
		}
	}
	for i := range apps {
		if leading && sight.App(apps[i].Name) {
			s.addLoad(&apps[i])
		}
	}
	if sight.Whole {
		s.addWhole(&whole)
	}
	return s
}

// scrape is a collector of fixed series.
type scrape struct {
	leading bool
	metrics []prometheus.Metric
}

func (*scrape) Describe(chan<- *prometheus.Desc) {}

func (s *scrape) Collect(out chan<- prometheus.Metric) {
	for _, metric := range s.metrics {
		out <- metric
	}
}

func (s *scrape) gauge(desc *prometheus.Desc, value float64, labels ...string) {
	s.metrics = append(s.metrics, prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...))
}

func (s *scrape) counter(desc *prometheus.Desc, value uint64, labels ...string) {
	s.metrics = append(s.metrics, prometheus.MustNewConstMetric(desc, prometheus.CounterValue, float64(value), labels...))
}

func truth(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

func (s *scrape) addApp(name string, a *appCounts) {
	for i, status := range ends {
		s.counter(runs, a.runs[i], name, string(status))
	}
	s.counter(retries, a.retries, name)
	if s.leading || a.wait != (histogram{}) {
		s.metrics = append(s.metrics, a.wait.metric(wait, &waitBounds, name), a.duration.metric(duration, &durationBounds, name))
	}
	if s.leading && a.lastSuccess != 0 {
		s.gauge(lastSuccess, millis(a.lastSuccess).Seconds(), name)
	}
}

func (s *scrape) addJob(j *jobCounts) {
	for i, status := range ends {
		s.counter(jobRuns, j.runs[i], j.App, j.Name, string(status))
	}
	if j.lastSuccess != 0 {
		s.gauge(jobLastSuccess, millis(j.lastSuccess).Seconds(), j.App, j.Name)
		s.gauge(jobLastDuration, j.lastDuration.Seconds(), j.App, j.Name)
	}
}

func (s *scrape) addLoad(app *job.AppInfo) {
	s.gauge(jobs, float64(app.Jobs), app.Name)
	s.gauge(waiting, float64(app.Waiting), app.Name)
	s.gauge(running, float64(app.Running), app.Name)
	s.gauge(workers, float64(app.LiveWorkers), app.Name)
	s.gauge(slots, float64(app.Slots), app.Name)
}

func (s *scrape) addWhole(w *whole) {
	s.metrics = append(s.metrics, w.fireLag.metric(fireLag, &lagBounds), w.commits.metric(commits, &commitBounds))
	s.counter(misses, w.missed, string(job.Missed))
	s.counter(misses, w.skipped, string(job.Skipped))
	s.counter(terms, w.terms)
	if s.leading {
		s.gauge(unmetered, float64(w.unmetered))
	}
}

func (m *Meter) addNode(s *scrape, health engine.Health) {
	s.gauge(position, float64(health.Position))
	s.counter(discarded, uint64(health.Discarded))
	s.gauge(indexBytes, float64(m.config.History.Usage().IndexBytes))
	if free, known := m.config.DiskFree(); known {
		s.gauge(diskFree, float64(free))
	}
}

// addReplicas takes no copies for one, which is current since the leader is ready.
func (s *scrape) addReplicas(copies []api.Replica) {
	behind := len(slices.DeleteFunc(slices.Clone(copies), func(r api.Replica) bool { return r.State == "leader" || r.State == "current" }))
	s.gauge(replicas, float64(max(len(copies), 1)-behind), "current")
	s.gauge(replicas, float64(behind), "behind")
}

func (m *Meter) addStreams(ctx context.Context, s *scrape) {
	ours := streams.Names()
	for info := range m.config.JS.ListStreams(ctx).Info() {
		if slices.Contains(ours, info.Config.Name) {
			s.gauge(streamBytes, float64(info.State.Bytes), info.Config.Name)
		}
	}
}
