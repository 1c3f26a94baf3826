package core_test

import (
	"maps"
	"slices"
	"time"

	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// follow gives a job parents.
func (m *mischief) follow(spec *job.Spec) {
	after := &job.After{
		Jobs: slices.Compact([]string{m.ref().String(), m.ref().String()}[:1+m.rand.IntN(2)]),
		Wait: oneOf(m.world, job.Waits...), On: oneOf(m.world, job.OnSuccess, job.OnSuccess, job.OnFailure, job.OnEither),
		Match: oneOf(m.world, job.MatchFlow, job.MatchFlow, job.MatchFlow, job.MatchHour),
	}
	spec.After, after.FanOut = after, m.chance(0.5)
	if spec.Validate() != nil {
		after.FanOut = false
	}
}

func liveRunsOf(l *core.Leader, now millis, flow int64) []*job.Run {
	live, _ := l.Runs(now, job.RunFilter{Flow: flow, Limit: 10_000})
	return live
}

// flowOf reads a flow as the service does: the live runs first, then history.
func (w *world) flowOf(id int64, live []*job.Run) job.Flow {
	runs := map[int64]*job.Run{}
	for _, run := range w.oracle.history {
		if run.FlowID() == id {
			runs[run.ID] = run
		}
	}
	for _, run := range live {
		runs[run.ID] = run
	}
	return job.FlowOf(slices.Collect(maps.Values(runs)))
}

func resumeOf(flow job.Flow) core.Resume {
	resume := core.Resume{Flow: core.PastFlowOf(flow)}
	for _, step := range flow.Steps {
		if again, err := core.RerunOf(step, true, "operator"); err == nil && core.Resumable(step) {
			resume.Steps = append(resume.Steps, again)
		}
	}
	return resume
}

// mendFlow reads a recent flow, and a little later resumes it, marks one of its runs, or cancels it.
func (m *mischief) mendFlow() {
	if len(m.oracle.witness) == 0 {
		return
	}
	past := m.oracle.history[oneOf(m.world, m.oracle.witness[max(len(m.oracle.witness)-30, 0):]...).Run]
	if past == nil {
		return
	}
	for _, n := range m.nodes {
		n.request(func(l *core.Leader, now millis) func() {
			live := liveRunsOf(l, now, past.FlowID())
			return func() {
				flow := m.flowOf(past.FlowID(), live)
				for range 2 { // as by a double click
					m.in(oneOf[millis](m.world, 0, 2000), func() { m.mend(flow, past) })
				}
			}
		})
	}
}

func (m *mischief) mend(flow job.Flow, past *job.Run) {
	m.request(func(l *core.Leader, now millis) (_ func(), err error) {
		switch past.ID % 3 {
		case 0:
			_, err = l.Resume(now, resumeOf(flow))
		case 1:
			_, err = l.MarkSucceeded(now, core.MarkSucceeded{Run: m.oracle.history[past.ID], Flow: core.PastFlowOf(flow), StartDependants: past.ID%2 == 0, By: "operator"})
		default:
			_, err = l.CancelFlow(now, core.CancelFlow{Flow: flow.ID, By: "operator"})
		}
		return nil, err
	})
}

func (m *mischief) backfill(ref job.Ref) {
	m.request(func(l *core.Leader, now millis) (_ func(), err error) {
		if under, _ := l.Backfills(now, ref); len(under) > 0 && m.chance(0.3) {
			_, err = l.CancelBackfill(now, core.CancelBackfill{Job: ref, ID: under[0].ID, By: "operator"})
		} else {
			from := genesis.Add(-time.Hour)
			_, err = l.StartBackfill(now, core.StartBackfill{Job: ref, From: from, Through: from.Add(20 * time.Second), MaxRunning: 1 + m.rand.IntN(3), By: "operator"})
		}
		return nil, err
	})
}

func (m *mischief) checkBackfillsOver(j *seenJob) {
	m.request(func(l *core.Leader, now millis) (func(), error) {
		backfills, err := l.Backfills(now, j.revision.Spec.Ref())
		for _, b := range backfills {
			m.check(b.Status == job.Cancelled || b.Status != job.Running && b.Succeeded+b.Unsuccessful == b.Total, "backfill %+v did not finish", b)
		}
		return nil, err
	})
}

func (o *oracle) readStep(opening *subjects.Opening) {
	if opening.Cause == job.CauseBackfill {
		due := [2]int64{opening.Particulars.Backfill, int64(opening.ScheduledAt)}
		o.check(!o.backfilled[due], "a backfill ran %s twice", opening.ScheduledAt.Time())
		o.backfilled[due] = true
	}
}

// checkSteps holds that a step starts once in a flow, that it is resumed once for each end, and that
// it started only on parents which had ended as it says.
func (o *oracle) checkSteps() {
	for _, step := range o.state.Snapshot().Steps {
		o.check(step.Scope.Flow == 0 || step.Status.Ended(), "promise 10: flow %d still waits for run %d", step.Scope.Flow, step.Run)
	}
	started := map[[3]int64]int64{}
	for _, run := range o.history {
		if run.Flow == 0 || run.Unmet() || run.Mark != nil && len(run.Attempts) == 0 {
			continue
		}
		step := [3]int64{run.Flow, run.JobUID}
		if run.Cause == job.CauseRerun {
			step[2] = run.Origin
		}
		o.check(started[step] == 0, "runs %d and %d are the same step of flow %d", started[step], run.ID, run.Flow)
		started[step] = run.ID
		for _, parent := range run.Parents {
			was := o.history[parent.Run]
			o.check(was.Status == parent.Status || was.Mark != nil || !parent.Status.Failure() && parent.Status != job.Succeeded || len(run.Parents) > 1 || run.Cause == job.CauseRerun,
				"promise 5: run %d followed run %d as %s, which then became %s", run.ID, parent.Run, parent.Status, was.Status)
		}
	}
}
