package core

import (
	"slices"
	"strings"

	"github.com/jetjob/jetjob/subjects/job"
)

const (
	maxReasonBytes  = 300
	maxReasonShards = 20
	maxReasonNames  = 20
)

// view is the run as users and history see it. Why it waits is for the Leader to add.
func (r *run) view() *job.Run {
	p := r.particular()
	v := &job.Run{
		ID: r.id, App: r.job.app.spec.Name, Job: r.job.definition.Name, JobUID: r.job.uid(),
		Status: r.status(), Cause: r.cause, By: r.by, Origin: p.Origin,
		ScheduledAt: r.scheduledAt.Time(), CreatedAt: r.createdAt.Time(),
		Params: r.params, Input: p.Input, RouteKey: p.RouteKey, Workers: p.Workers, Only: p.Only,
		Flow: p.Flow, Parents: p.Parents, FanOut: p.FanOut, Backfill: p.Backfill, Inherited: p.Inherited,
		Traceparent: p.Traceparent, Attempts: r.allAttempts(),
	}
	if r.total > 1 {
		v.Shards = r.total
	}
	if v.Params == nil && r.attempts > 0 {
		v.Params = r.jobParams
	}
	if r.gap != nil && r.gap.Count > 1 {
		v.Gap = r.gap
	}
	r.addTimes(v)
	if v.Status.Ended() && v.Status != job.Succeeded {
		v.Reason = r.whyNot(v.Status)
	}
	return v
}

func (r *run) allAttempts() []job.Attempt {
	if r.ended && len(r.shards) == 1 && r.attempts > 0 {
		return r.shards[0].attempts // the common case, without a copy
	}
	attempts := make([]job.Attempt, 0, r.attempts)
	for i := range r.shards {
		attempts = append(attempts, r.shards[i].attempts...)
	}
	return attempts
}

// addTimes takes the run's times from its workers' clocks, so that they stay true through an outage.
func (r *run) addTimes(v *job.Run) {
	var latest int64
	for i := range v.Attempts {
		a := &v.Attempts[i]
		if i == 0 || a.StartedAt.Before(v.StartedAt) {
			v.StartedAt = a.StartedAt
		}
		if r.ended && a.EndedAt.After(v.EndedAt) {
			v.EndedAt = a.EndedAt
		}
		if a.ID > latest {
			latest, v.Revision = a.ID, a.Revision
		}
	}
	if r.ended && v.EndedAt.IsZero() {
		v.EndedAt = r.endedAt.Time()
	}
}

// gravity orders the ends of shards. A run ends as the gravest of its own.
var gravity = []job.Status{job.Succeeded, job.Missed, job.Skipped, job.Cancelled, job.TimedOut, job.Failed, job.Lost}

func (r *run) status() job.Status {
	switch {
	case r.gap != nil:
		return r.halt.Status
	case r.running > 0:
		return job.Running
	case r.open > 0:
		return job.Waiting
	}
	worst := 0
	for i := range r.shards {
		worst = max(worst, slices.Index(gravity, r.shards[i].status))
	}
	// A cancelled run that finished anyway succeeded, and one that was lost may not have stopped.
	if status := gravity[worst]; !r.cancelled() || status == job.Succeeded || status == job.Lost {
		return status
	}
	return job.Cancelled
}

func (r *run) whyNot(status job.Status) *job.Reason {
	if r.halt != nil && r.halt.Status == status && (!status.Failure() || r.attempts == 0) {
		return r.halt.Reason
	}
	if r.cancelled() && r.halt.Reason.Code == job.ReasonInBackup {
		return r.halt.Reason
	}
	var reason *job.Reason
	var shards []int
	for i := range r.shards {
		sh := &r.shards[i]
		if sh.status == status && reason == nil {
			reason = sh.whyNot()
		}
		if sh.status != job.Succeeded && r.total > 1 && len(shards) < maxReasonShards {
			shards = append(shards, sh.index)
		}
	}
	reason.Shards = shards
	return reason
}

func (sh *shard) whyNot() *job.Reason {
	switch {
	case len(sh.attempts) == 0:
		return &job.Reason{Code: job.ReasonError, Text: "did not start"}
	case sh.status == job.Lost:
		return &job.Reason{Code: job.ReasonWorkerGone, Text: sh.last().Worker}
	case sh.status == job.TimedOut:
		return &job.Reason{Code: job.ReasonTimeout}
	case sh.cutOff:
		return &job.Reason{Code: job.ReasonShutdown}
	}
	line, _, _ := strings.Cut(strings.TrimSpace(sh.last().Error), "\n")
	if len(line) > maxReasonBytes {
		line = strings.ToValidUTF8(line[:maxReasonBytes], "") + "…"
	}
	return &job.Reason{Code: job.ReasonError, Text: line}
}
