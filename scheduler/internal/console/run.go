package console

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
)

func (c *console) runRoutes() {
	c.page("/runs", runsPage)
	c.page("/runs/{run}", runPage)
	c.pageAtAnyTime("/runs/{run}/log", streamLog)
	c.pageAtAnyTime("/runs/{run}/log.txt", downloadLog)
	c.action("/runs/{run}/cancel", func(v *visit) (outcome, error) {
		_, err := v.service.Cancel(v.ctx, v.who, v.runID())
		return v.done("ui.cancelled"), err
	})
	c.action("/runs/{run}/rerun", func(v *visit) (outcome, error) {
		again, err := v.service.Rerun(v.ctx, v.who, v.runID(), v.form.Has("failed_only"))
		if err != nil {
			return outcome{}, err
		}
		return outcome{Go: runPath(again.ID)}, nil
	})
	c.action("/runs/{run}/mark", func(v *visit) (outcome, error) {
		_, err := v.service.Mark(v.ctx, v.who, v.runID(), api.Mark{Reason: v.text("reason"), StartDependants: new(v.form.Has("start_dependants"))})
		return v.done("ui.marked_as_succeeded"), err
	})
	c.action("/runs/{run}/flow/resume", func(v *visit) (outcome, error) {
		_, err := v.service.ResumeFlow(v.ctx, v.who, v.runID())
		return v.done("ui.flow_has_been_resumed"), err
	})
	c.action("/runs/{run}/flow/cancel", func(v *visit) (outcome, error) {
		_, err := v.service.CancelFlow(v.ctx, v.who, v.runID())
		return v.done("ui.cancelled"), err
	})
}

// runID is zero, which no run has, for what is no number.
func (v *visit) runID() int64 {
	id, _ := strconv.ParseInt(v.r.PathValue("run"), 10, 64)
	return id
}

// attemptRow is an attempt with its place on the run's timeline, in percent.
type attemptRow struct {
	job.Attempt
	X, Width float64
}

type runData struct {
	*job.Run
	Runbook  string
	Rows     []attemptRow
	Next     string // the cursor of further attempts
	Shown    *job.Attempt
	Graph    *graph
	Timeline string // its length
}

// Sharded reports whether the run has several shards.
func (d *runData) Sharded() bool { return d.Shards > 1 }

func runPage(v *visit) (*page, error) {
	run, err := v.service.Run(v.ctx, v.who, v.runID(), 0)
	if err != nil {
		return nil, err
	}
	d := &runData{Run: run}
	d.layOut(v)
	// The job may have been deleted since, and the rest of a flow may have expired.
	info, jobErr := v.service.Job(v.ctx, v.who, run.Ref())
	if jobErr == nil {
		d.Runbook = info.Spec.Runbook
	}
	flow, flowErr := v.service.Flow(v.ctx, v.who, run.ID, 0)
	if flowErr == nil && len(flow.Steps)+len(flow.Pending) > 1 {
		d.Graph = drawFlow(flow, run.ID)
	}
	for _, err := range []error{jobErr, flowErr} {
		if err != nil && !errors.Is(err, job.ErrNotFound) {
			return nil, err
		}
	}
	return &page{Template: "run", Title: run.Ref().String() + " · " + v.status(run.Status), Live: true, Data: d}, nil
}

// layOut lists a page of attempts. If there is more than one page, those that did not succeed come first.
// The attempt whose error and output are shown is the chosen one, or else the one that decided the run.
func (d *runData) layOut(v *visit) {
	attempts, from, end := slices.Clone(d.Attempts), cmp.Or(d.StartedAt, d.CreatedAt), cmp.Or(d.EndedAt, v.now)
	for i, a := range d.Attempts {
		final := i+1 == len(d.Attempts) || d.Attempts[i+1].Shard != a.Shard
		if chosen := v.number("attempt"); a.ID == chosen || chosen == 0 && final && (d.Shown == nil || d.Shown.Error == "" && a.Error != "") {
			d.Shown = &d.Attempts[i]
		}
		from, end = slices.MinFunc([]time.Time{from, a.StartedAt}, time.Time.Compare), slices.MaxFunc([]time.Time{end, a.EndedAt}, time.Time.Compare)
	}
	if len(attempts) > pageLength {
		rank := map[job.Status]int{job.Running: 1, job.Succeeded: 2}
		slices.SortStableFunc(attempts, func(a, b job.Attempt) int { return rank[a.Status] - rank[b.Status] })
	}
	listed := pageOf(attempts, v.number("cursor"))
	const thinnest = 1
	percent := func(t time.Time) float64 {
		return 100 * float64(t.Sub(from)) / float64(max(end.Sub(from), time.Millisecond))
	}
	for _, a := range listed.Items {
		x := min(percent(a.StartedAt), 100-thinnest)
		d.Rows = append(d.Rows, attemptRow{a, hundredths(x), hundredths(max(percent(cmp.Or(a.EndedAt, end))-x, thinnest))})
	}
	d.Next, d.Timeline = listed.Next, v.took(from, end)
}
