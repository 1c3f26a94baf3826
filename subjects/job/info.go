package job

import (
	"encoding/json"
	"time"
)

// Info is a job as it stands: its definition, its operator's choices and what the scheduler sees.
type Info struct {
	App  string `json:"app"`
	Name string `json:"name"`
	Revision
	Declared bool `json:"declared,omitempty" doc:"Workers have declared it in their code."`
	Paused   bool `json:"paused"`
	// Pause says who paused the job, when and why.
	Pause *Pause `json:"pause,omitempty"`
	// When is the schedule in words.
	When     string    `json:"when,omitempty"`
	NextFire time.Time `json:"next_fire,omitzero"`
	Warning  string    `json:"warning,omitempty" doc:"Set if the job's calendar is about to run out, or has."`
	Waiting  int       `json:"waiting" doc:"Runs that have not started."`
	Running  int       `json:"running" doc:"Runs that have started and not ended."`

	Dependants []string `json:"dependants,omitempty" doc:"The jobs that run after it, as APP/JOB. Lists leave them out."`
}

// Pause is the note kept with a paused job.
type Pause struct {
	By   string    `json:"by"`
	Note string    `json:"note,omitempty"`
	At   time.Time `json:"at"`

	Holds []Hold `json:"holds,omitempty" doc:"The paused groups that keep it paused. Left out if the job itself was paused."`
}

// AppInfo is an app as it stands.
type AppInfo struct {
	AppSpec
	Jobs        int `json:"jobs"`
	LiveWorkers int `json:"live_workers"`
	Slots       int `json:"slots"`
	Waiting     int `json:"waiting" doc:"Runs that have not started."`
	Running     int `json:"running" doc:"Attempts under way."`
}

// WorkerState is how a worker stands.
type WorkerState string

// The states of a worker. Only a ready one gets work.
const (
	WorkerReady    WorkerState = "ready"
	WorkerDraining WorkerState = "draining"
	WorkerSilent   WorkerState = "silent" // it does not answer, and is not yet given up
)

// WorkerInfo is a worker process as the leader sees it.
type WorkerInfo struct {
	ID        string            `json:"id" doc:"Differs for each start of the process."`
	App       string            `json:"app"`
	Name      string            `json:"name"`
	State     WorkerState       `json:"state"`
	Handlers  []string          `json:"handlers"`
	Labels    map[string]string `json:"labels,omitempty"`
	Slots     int               `json:"slots"`
	Running   int               `json:"running"`
	Version   string            `json:"version,omitempty"`
	Host      string            `json:"host,omitempty"`
	StartedAt time.Time         `json:"started_at,omitzero"`
	HeardAt   time.Time         `json:"heard_at"`
}

// Trigger asks for one run of a job.
type Trigger struct {
	App    string          `json:"app"`
	Job    string          `json:"job"`
	Params json.RawMessage `json:"params,omitempty" doc:"Left out, the job's own."`
	// Key makes the trigger safe to repeat: for 24 hours, the same key on the same job gives the same run.
	Key      string    `json:"key,omitempty" doc:"An idempotency key."`
	At       time.Time `json:"at,omitzero" doc:"Holds the run until this time."`
	Delay    Duration  `json:"delay,omitempty" doc:"Holds the run for this long. Not together with at."`
	RouteKey string    `json:"route_key,omitempty" doc:"What the hash route hashes, in place of the job's name."`
	Workers  []string  `json:"workers,omitempty" doc:"Pins this run to workers of these names."`
}

// Change is what an apply did, or would do, to one job. That of an app's settings has no name.
type Change struct {
	App      string     `json:"app"`
	Name     string     `json:"name"`
	Calendar bool       `json:"calendar,omitempty" doc:"The name is a calendar's, and there is no app."`
	Kind     ChangeKind `json:"change"`
	Revision int        `json:"revision"`
}

// ChangeKind tells what happened to a job.
type ChangeKind string

// The kinds of change. A job whose definition changed is Updated, even if it was also paused or resumed.
const (
	Created   ChangeKind = "created"
	Updated   ChangeKind = "updated"
	Paused    ChangeKind = "paused"
	Resumed   ChangeKind = "resumed"
	Pruned    ChangeKind = "pruned"
	Unchanged ChangeKind = "unchanged"
)

// Receipt answers a Trigger.
type Receipt struct {
	Run int64 `json:"run"`
	// Repeat says that the trigger's key was known, and Run is the one that it made before.
	Repeat bool `json:"repeat,omitempty"`
}
