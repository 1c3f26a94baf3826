// Package job defines jobs, their policies and their runs, as users write and read them.
// It knows nothing of NATS or HTTP.
package job

import (
	"encoding/json"
	"time"
)

// Spec is a job's definition. Only App, Name and one action are required.
// A Spec that has been handed to the scheduler is never changed again, so it may be shared.
type Spec struct {
	App  string `json:"app"`
	Name string `json:"name" doc:"Letters, digits, - and _."`

	Title   string   `json:"title,omitempty" doc:"Free text."`
	Owner   string   `json:"owner,omitempty"`
	Tags    []string `json:"tags,omitempty"`
	Runbook string   `json:"runbook,omitempty" doc:"What to do when the job fails: text or a link."`

	// XXLJobID means nothing to the scheduler, which passes it on to workers.
	XXLJobID int `json:"xxl_job_id,omitempty" doc:"The number by which XXL-JOB executors know the job."`

	Schedule *Schedule `json:"schedule,omitempty" doc:"Left out, the job runs by hand or as a child."`
	After    *After    `json:"after,omitempty"`

	Handler string          `json:"handler,omitempty" doc:"A handler that the app's workers offer."`
	Script  *Script         `json:"script,omitempty"`
	Command []string        `json:"command,omitempty" doc:"A program and its arguments. No shell reads them."`
	HTTP    *HTTPCall       `json:"http,omitempty"`
	Params  json.RawMessage `json:"params,omitempty" doc:"Any JSON value."`
	// Secrets are resolved on the worker, so their values are never stored. Each is a valid
	// environment variable name. Only scripts, commands and HTTP calls have them.
	Secrets []string `json:"secrets,omitempty" doc:"Names of secrets that the worker resolves."`

	Labels  map[string]string `json:"labels,omitempty" doc:"Only workers with all of these labels get a run."`
	Workers []string          `json:"workers,omitempty" doc:"Only workers of these names get a run. The order is that of the first, last and failover routes."`
	Route   Route             `json:"route,omitempty"`
	// Shards cannot be combined with the broadcast route.
	Shards   int `json:"shards,omitempty" doc:"Splits each run into this many shards."`
	Priority int `json:"priority,omitempty" doc:"Within an app, waiting runs of a higher priority start first."`

	Overlap Overlap `json:"overlap,omitempty"`
	// MaxRunning is valid only with OverlapAllow.
	MaxRunning int     `json:"max_running,omitempty" doc:"With overlap allow, the most runs at a time."`
	Misfire    Misfire `json:"misfire,omitempty"`
	// MisfireWindow is valid only with MisfireAll. Zero means DefaultMisfireWindow.
	MisfireWindow Duration `json:"misfire_window,omitempty" doc:"With misfire all, how far back to catch up. Default 24h."`
	StartDeadline Duration `json:"start_deadline,omitempty" doc:"A run that has not started this long after it was due is missed."`

	Timeout            Duration `json:"timeout,omitempty" doc:"The longest that one attempt may run."`
	Retry              *Retry   `json:"retry,omitempty"`
	PauseAfterFailures int      `json:"pause_after_failures,omitempty" doc:"Pauses the job after this many failed runs in a row."`

	Alerts *Alerts `json:"alerts,omitempty" doc:"Left out, the app's."`

	// Paused is a request about state, not part of the definition: stored specs never carry it.
	Paused *bool `json:"paused,omitempty" doc:"Left out, a new job is active and an existing one stays as it is."`
	// Initial is such a request too.
	Initial *Initial `json:"initial,omitempty" doc:"Counts only when the job is created."`
}

// Ref names the job.
func (s *Spec) Ref() Ref { return Ref{App: s.App, Name: s.Name} }

// Schedule says when a job fires. Exactly one of Cron, Every, FixedDelay and At is set.
type Schedule struct {
	Cron       string    `json:"cron,omitempty"`
	Every      Duration  `json:"every,omitempty" doc:"A fixed rate."`
	FixedDelay Duration  `json:"fixed_delay,omitempty" doc:"The time from the end of one scheduled run to the next."`
	At         time.Time `json:"at,omitzero" doc:"Fires once."`

	Zone   string    `json:"zone,omitempty" doc:"An IANA time zone. Default UTC."`
	Start  time.Time `json:"start,omitzero" doc:"No fire before this time."`
	End    time.Time `json:"end,omitzero" doc:"No fire after this time."`
	Jitter Duration  `json:"jitter,omitempty" doc:"Holds each fire back by up to this long. Its scheduled time stays."`

	Calendar   string     `json:"calendar,omitempty" doc:"A calendar's name. The job fires only on its working days and hours."`
	OnExcluded OnExcluded `json:"on_excluded,omitempty" doc:"What becomes of a fire on an excluded day: skip (the default), or move to the next or previous working day."`
	WorkingDay int        `json:"working_day,omitempty" doc:"Fires only on this working day of the month: 1 is the first, and -1 the last."`
}

// Retry says how a failed, timed-out or lost attempt is repeated.
type Retry struct {
	Count int `json:"count,omitempty" doc:"Attempts after the first."`
	// Delay doubles with each retry, up to MaxDelay, and jitter adds up to a tenth.
	Delay Duration `json:"delay,omitempty" doc:"The wait before the first retry. It doubles each time. Default: none."`
	// MaxDelay is at least Delay. Zero means DefaultMaxRetryDelay, or Delay if that is longer.
	MaxDelay Duration `json:"max_delay,omitempty" doc:"The longest wait between attempts. Default 1h."`
	OnLost   *bool    `json:"on_lost,omitempty" doc:"Whether to repeat an attempt that may have run. Default true."`
}

// AppSpec holds the settings that all jobs of an app share.
type AppSpec struct {
	Name       string   `json:"name"`
	Title      string   `json:"title,omitempty"`
	Workers    []string `json:"workers,omitempty" doc:"Only workers of these names get a run, unless the job or the trigger names others."`
	MaxRunning int      `json:"max_running,omitempty" doc:"The most attempts at a time, over all jobs."`
	Alerts     *Alerts  `json:"alerts,omitempty" doc:"The defaults of the app's jobs."`
	Revision   int      `json:"revision,omitempty" doc:"Rises with each change. In an update, the revision that the app must be at."`

	// These mean nothing to the core.
	XXLJobID   int    `json:"xxl_job_id,omitempty" doc:"The number by which programs that call XXL-JOB know the app."`
	XXLJobName string `json:"xxl_job_name,omitempty" doc:"The app's name in XXL-JOB, if it differs."`
}

// Revision is one version of a job's definition.
type Revision struct {
	// UID tells the job apart from an earlier one of the same name. It is never reused.
	UID    int64     `json:"uid"`
	Number int       `json:"revision"`
	Spec   *Spec     `json:"spec"`
	Author string    `json:"author,omitempty"`
	Note   string    `json:"note,omitempty"`
	At     time.Time `json:"saved_at"`
}
