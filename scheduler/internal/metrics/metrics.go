// Package metrics counts what a scheduler commits, and describes it to Prometheus.
//
// Only the node that made a commit counts it, so a sum over a cluster counts each run once. The
// counts are plain numbers under one lock, taken once for a commit; series are made at a scrape.
package metrics

import (
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/jetjob/jetjob/scheduler/internal/engine"
	"github.com/jetjob/jetjob/scheduler/internal/history"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// Config is what a Meter reads from.
type Config struct {
	JS      jetstream.JetStream
	History *history.Store
	Version string
	// DiskFree gives the bytes that are free under the embedded NATS, if there is one.
	DiskFree func() (bytes int64, known bool)
}

// Meter is an engine.Observer. It is safe for concurrent use.
type Meter struct {
	config Config
	// retagged wakes Lead when the set of jobs that have series of their own may have changed.
	retagged chan struct{}

	mu   sync.Mutex
	apps map[string]*appCounts
	jobs map[int64]*jobCounts // by uid
	whole
}

// whole is what belongs to no one app.
type whole struct {
	fireLag, commits histogram
	missed, skipped  uint64
	terms            uint64
	unmetered        int
}

// ends lists the final statuses, the most common first.
var ends = [...]job.Status{job.Succeeded, job.Failed, job.TimedOut, job.Cancelled, job.Lost, job.Skipped, job.Missed}

type outcomes struct {
	runs        [len(ends)]uint64
	lastSuccess int64 // in Unix milliseconds
}

type appCounts struct {
	outcomes
	retries        uint64
	wait, duration histogram
}

type jobCounts struct {
	job.Ref
	outcomes
	lastDuration time.Duration // of the last success
}

// New makes a Meter. It starts nothing.
func New(config Config) *Meter {
	return &Meter{config: config, retagged: make(chan struct{}, 1), apps: map[string]*appCounts{}}
}

// Committed counts a commit.
func (m *Meter) Committed(c engine.Commit) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.commits.add(&commitBounds, c.Took, 1)
	for _, entry := range c.Entries {
		for i := range entry.Records {
			m.countDueTimes(&entry.Records[i])
		}
	}
	var app *appCounts
	for i, run := range c.Facts.Ended {
		if i == 0 || run.App != c.Facts.Ended[i-1].App {
			app = m.app(run.App)
		}
		app.count(run)
		if j := m.jobs[run.JobUID]; j != nil {
			j.noteSuccess(run)
			j.countEnd(run)
		}
	}
	for _, run := range c.Facts.Amended {
		m.noteSuccess(run)
	}
	m.mindTags(&c.Facts)
}

func (m *Meter) countDueTimes(rec *subjects.Record) {
	if fired := rec.Fired; fired != nil {
		m.fireLag.add(&lagBounds, (rec.At - fired.Due).Duration(), uint64(len(fired.Jobs)))
	}
	for i := range rec.Passed {
		if pass := &rec.Passed[i]; pass.Status == job.Missed {
			m.missed += uint64(pass.Count)
		} else {
			m.skipped += uint64(pass.Count)
		}
	}
}

func (m *Meter) app(name string) *appCounts {
	app := m.apps[name]
	if app == nil {
		app = &appCounts{}
		m.apps[name] = app
	}
	return app
}

func (a *appCounts) count(run *job.Run) {
	a.countEnd(run)
	a.noteSuccess(run)
	if len(run.Attempts) == 0 {
		return
	}
	started := run.StartedAt.UnixMilli()
	a.wait.add(&waitBounds, millis(started-max(run.ScheduledAt.UnixMilli(), run.CreatedAt.UnixMilli())), 1)
	if run.Status != job.Lost { // nobody knows when that ended
		a.duration.add(&durationBounds, millis(run.EndedAt.UnixMilli()-started), 1)
	}
	for i := range run.Attempts {
		if run.Attempts[i].Number > 1 {
			a.retries++
		}
	}
}

func millis(n int64) time.Duration { return subjects.Millis(n).Duration() }

func (o *outcomes) countEnd(run *job.Run) {
	n := uint64(1)
	if run.Gap != nil {
		n = uint64(run.Gap.Count)
	}
	o.runs[slices.Index(ends[:], run.Status)] += n
}

// noteSuccess reports whether the run is the newest success.
func (o *outcomes) noteSuccess(run *job.Run) bool {
	if run.Status != job.Succeeded {
		return false
	}
	ended := run.EndedAt.UnixMilli()
	o.lastSuccess = max(o.lastSuccess, ended)
	return ended == o.lastSuccess
}

func (j *jobCounts) noteSuccess(run *job.Run) {
	if j.outcomes.noteSuccess(run) && !run.StartedAt.IsZero() {
		j.lastDuration = run.EndedAt.Sub(run.StartedAt)
	}
}

// noteSuccess takes a run that is not to be counted, because it has been before. It needs the lock.
func (m *Meter) noteSuccess(run *job.Run) {
	m.app(run.App).noteSuccess(run)
	if j := m.jobs[run.JobUID]; j != nil {
		j.noteSuccess(run)
	}
}
