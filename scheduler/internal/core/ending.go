package core

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// halt ends the run's waiting shards, or only those named, and with them perhaps the run.
func (l *Leader) halt(r *run, status job.Status, reason *job.Reason, only ...int) {
	for i := range r.shards {
		if _, named := slices.BinarySearch(only, r.shards[i].index); r.shards[i].status == job.Waiting && (named || only == nil) {
			l.withdraw(&r.shards[i])
		}
	}
	l.recordHalt(r, subjects.Halt{Run: r.id, Status: status, Reason: reason, Only: only})
	l.concludeIfEnded(r)
}

func (l *Leader) recordHalt(r *run, h subjects.Halt) {
	recordItem(l, reasonSize(h.Reason)+6*len(h.Only), func(rec *subjects.Record) *[]subjects.Halt { return &rec.Halted }, h)
	l.state.halt(l.now, r, h)
}

// cancel halts the run, and has its running attempts stopped. It ends when they have.
func (l *Leader) cancel(r *run, reason *job.Reason) {
	if r.cancelled() {
		return
	}
	l.halt(r, job.Cancelled, reason)
	l.watchAttempts(r)
}

// barred says why no further attempt of the run may be handed out, if that is so.
func (r *run) barred() (job.Status, *job.Reason) {
	switch j := r.job; {
	case r.cancelled():
		return job.Cancelled, r.halt.Reason
	case j.deleted():
		return job.Skipped, &job.Reason{Code: job.ReasonDeleted, By: j.deletedBy}
	case j.pause != nil && r.automatic():
		return job.Skipped, &job.Reason{Code: job.ReasonPaused, By: j.pause.By}
	default:
		return "", nil
	}
}

// haltIfBarred reports whether the run is barred.
func (l *Leader) haltIfBarred(r *run) bool {
	status, reason := r.barred()
	if reason != nil && r.open > r.running {
		l.halt(r, status, reason)
	}
	return reason != nil
}

// concludeIfEnded draws the consequences of a run's end. They reach the journal together with it.
func (l *Leader) concludeIfEnded(r *run) {
	if !r.ended {
		return
	}
	j, spec := r.job, r.job.pattern()
	l.dismiss(r)
	if r.cause == job.CauseSchedule && j.when().FixedDelay != 0 {
		l.replan(j)
	}
	l.wakeIfHeld(j)
	l.followEnd(r)
	if !j.deleted() && spec.PauseAfterFailures > 0 && j.failures >= spec.PauseAfterFailures && r.status().Failure() {
		l.pause(j, "jetjob", fmt.Sprintf("%d runs in a row failed, the last being run %d", j.failures, r.id))
	}
}

// retryAt is when the shard may be tried again after this result of its running attempt, or 0 for never.
func (l *Leader) retryAt(sh *shard, result *subjects.Result) Millis {
	retry, status := sh.run.job.pattern().Retry, result.Status
	if retry == nil || !status.Failure() || result.Permanent {
		return 0
	}
	if _, reason := sh.run.barred(); reason != nil || !mayRetry(retry, status, sh.retriesUsed(), result.Shutdown) {
		return 0
	}
	if result.Shutdown {
		return l.now
	}
	return l.now + cmp.Or(result.RetryAfter, backoff(retry, sh.retriesUsed(), result.Attempt))
}

func (sh *shard) retriesUsed() int { return len(sh.attempts) - 1 - sh.spared }

func mayRetry(retry *job.Retry, status job.Status, used int, shutdown bool) bool {
	switch {
	case retry == nil || retry.Count == 0:
		return false
	case status == job.Lost && retry.OnLost != nil && !*retry.OnLost:
		return false
	default:
		return shutdown || used < retry.Count
	}
}

func backoff(retry *job.Retry, used int, seed int64) Millis {
	delay := span(retry.Delay)
	longest := cmp.Or(span(retry.MaxDelay), max(delay, subjects.Span(job.DefaultMaxRetryDelay)))
	for ; used > 0 && delay > 0 && delay < longest; used-- {
		delay *= 2
	}
	return min(delay+Millis(scramble(uint64(seed), 0)%uint64(delay/10+1)), longest)
}

// dropForbiddenRetries ends the shards that wait for a retry which an edit has taken away.
func (l *Leader) dropForbiddenRetries(r *run) {
	var forbidden []int
	for i := range r.shards {
		sh := &r.shards[i]
		if sh.status == job.Waiting && len(sh.attempts) > 0 && !mayRetry(r.job.pattern().Retry, sh.last().Status, sh.retriesUsed(), sh.cutOff) {
			forbidden = append(forbidden, sh.index)
		}
	}
	if forbidden != nil {
		l.halt(r, job.Failed, nil, forbidden...)
	}
}
