package job

import (
	"cmp"
	"slices"
	"time"
)

// MaxParents bounds After.Jobs.
const MaxParents = 100

// After makes a job a step that follows others, which may belong to any app.
type After struct {
	// Jobs are written APP/JOB. Normalize reads a bare name as a job of the same app.
	Jobs []string `json:"jobs" doc:"The parents, as APP/JOB."`
	Wait Wait     `json:"wait,omitempty" doc:"Whether all of the parents must end that way, or any. Default all."`
	On   On       `json:"on,omitempty" doc:"How they must end: success (the default), failure or either."`

	Match Match  `json:"match,omitempty" doc:"Joins parents on separate schedules by the day or the hour of their scheduled times. Left out, they must be of one flow."`
	Zone  string `json:"zone,omitempty" doc:"The time zone of that day or hour. Default UTC."`
	// Within is valid only with Match. Zero means the length of the period.
	Within Duration `json:"within,omitempty" doc:"How long after the day or hour a missing parent is waited for. Default: one more day or hour."`

	// FanOut needs exactly one parent, on success, and leaves no room for Shards or the broadcast route.
	FanOut bool `json:"fan_out,omitempty" doc:"Runs one shard for each item of the list that the parent returned."`
}

// Wait says how many parents a step needs. The zero value means WaitAll.
type Wait string

// On says how a parent must end. The zero value means OnSuccess.
type On string

// Match says which runs of the parents belong together. The zero value means MatchFlow.
type Match string

// The choices of After.
const (
	WaitAll Wait = "all"
	WaitAny Wait = "any"

	OnSuccess On = "success"
	OnFailure On = "failure"
	OnEither  On = "either"

	MatchFlow Match = "flow"
	MatchDay  Match = "day"
	MatchHour Match = "hour"
)

// The choices of After, the default first.
var (
	Waits   = []Wait{WaitAll, WaitAny}
	Ons     = []On{OnSuccess, OnFailure, OnEither}
	Matches = []Match{MatchFlow, MatchDay, MatchHour}
)

// Accepts reports whether a parent that ended so lets the step run. A skip or a cancel never does.
func (on On) Accepts(parent Status) bool {
	return parent == Succeeded && on != OnFailure || parent.Failure() && (on == OnFailure || on == OnEither)
}

// ByPeriod reports whether the step joins its parents by day or hour, and so starts a flow of its own.
func (a *After) ByPeriod() bool { return a.Match == MatchDay || a.Match == MatchHour }

// Parent is a run that a step followed.
type Parent struct {
	Job    string `json:"job" doc:"APP/JOB."`
	Run    int64  `json:"run"`
	Status Status `json:"status"`
}

// Mark says who declared a run to have succeeded, and why.
type Mark struct {
	By     string    `json:"by"`
	Reason string    `json:"reason"`
	At     time.Time `json:"at"`
	Was    Status    `json:"was"`
}

// FlowID names the run's flow, by the run at its root.
func (r *Run) FlowID() int64 { return cmp.Or(r.Flow, r.ID) }

// Unmet reports whether the run is a step that was skipped because of how its parents ended.
func (r *Run) Unmet() bool {
	return r.Status == Skipped && r.Reason != nil && (r.Reason.Code == ReasonParent || r.Reason.Code == ReasonParentAbsent)
}

// Flow is the runs that descend from one root run.
type Flow struct {
	ID     int64  `json:"id"`
	Status Status `json:"status"`
	// Steps holds the latest run of each job, by id.
	Steps []*Run `json:"steps"`
	// Earlier holds the runs that a resume has replaced.
	Earlier []*Run `json:"earlier,omitempty"`
}

// flowGravity orders the statuses of steps. A flow has the gravest of its own.
var flowGravity = []Status{Succeeded, Skipped, Missed, Cancelled, Failed, Waiting, Running}

// FlowOf gathers the runs of one flow, of which there is at least one. A step whose condition was not
// met does not count, and one that handles a failure does not undo it.
func FlowOf(runs []*Run) Flow {
	runs = slices.SortedFunc(slices.Values(runs), func(a, b *Run) int { return cmp.Compare(a.ID, b.ID) })
	latest := map[int64]*Run{}
	for _, r := range runs {
		latest[r.JobUID] = r
	}
	flow, worst := Flow{ID: runs[0].FlowID()}, -1
	for _, r := range runs {
		if latest[r.JobUID] != r {
			flow.Earlier = append(flow.Earlier, r)
			continue
		}
		flow.Steps = append(flow.Steps, r)
		if r.Status.Failure() {
			worst = max(worst, slices.Index(flowGravity, Failed))
		} else if !r.Unmet() {
			worst = max(worst, slices.Index(flowGravity, r.Status))
		}
	}
	if flow.Status = Skipped; worst >= 0 {
		flow.Status = flowGravity[worst]
	}
	return flow
}
