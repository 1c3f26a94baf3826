package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects/job"
)

type runCommands struct {
	List   runList   `cmd:"" help:"List runs, newest first." example:"jetjob run list --job billing/settle --status failed,timed_out --since 24h"`
	Get    runGet    `cmd:"" help:"Show a run with its timeline, attempts and results." example:"jetjob run get 1893456000000042"`
	Logs   runLogs   `cmd:"" help:"Print a run's log." example:"jetjob run logs 1893456000000042 --follow --shard 0"`
	Watch  runWatch  `cmd:"" help:"Print runs as they end." example:"jetjob run watch --app billing --status failed,timed_out,lost\njetjob run watch --cursor oldest --no-follow -o json"`
	Cancel runCancel `cmd:"" help:"Stop one run. It is not retried." example:"jetjob run cancel 1893456000000042 --wait"`
	Rerun  runRerun  `cmd:"" help:"Repeat a run, with its time and parameters." example:"jetjob run rerun 1893456000000042 --failed --wait"`
	Mark   runMark   `cmd:"" help:"Declare that a run which ended otherwise has succeeded." example:"jetjob run mark 1893456000000042 --reason 'loaded by hand' --dependants start"`
	Purge  runPurge  `cmd:"" help:"Remove ended runs and their logs. Daily counts stay." example:"jetjob run purge --job billing/settle --before 7d"`
}

type runID int64

func (id *runID) UnmarshalText(text []byte) error {
	n, err := strconv.ParseInt(string(text), 10, 64)
	if err != nil || n < 1 {
		return fmt.Errorf("%q is not a run's id: `jetjob run list` shows them", text)
	}
	*id = runID(n)
	return nil
}

type runArgument struct {
	ID runID `arg:"" name:"run" help:"The run's id."`
}

type scope struct {
	App string  `xor:"scope" help:"Only this app's."`
	Job jobName `xor:"scope" placeholder:"APP/JOB" help:"Only this job's."`
}

func (s *scope) ref() job.Ref {
	if s.App != "" {
		return job.Ref{App: s.App}
	}
	return s.Job.Ref
}

type runList struct {
	scope
	Status []job.Status `placeholder:"STATUS" help:"Only these: waiting, running, succeeded, failed, timed_out, cancelled, lost, skipped, missed."`
	Worker string       `placeholder:"NAME" help:"Only those with an attempt on this worker."`
	Flow   runID        `placeholder:"RUN" help:"Only those of this run's flow."`
	Since  pastMoment   `placeholder:"TIME" help:"Scheduled at or after this time, or this long ago."`
	Until  pastMoment   `placeholder:"TIME" help:"Scheduled before this time, or this long ago."`
	Limit  uint32       `default:"50" help:"The most to list. 0 is all."`
	Cursor runID        `placeholder:"RUN" help:"Go on from the last run of the page before."`
}

func (r *runList) Run(ctx context.Context, c *client.Client, p *printer) error {
	filter := job.RunFilter{
		App: r.ref().App, Job: r.ref().Name, Statuses: r.Status, Worker: r.Worker,
		Since: r.Since.Time, Until: r.Until.Time, Before: int64(r.Cursor),
	}
	if r.Flow != 0 {
		flow, err := c.Flow(ctx, int64(r.Flow))
		if err != nil {
			return err
		}
		filter.Flow = flow.ID
	}
	if r.Limit > 0 {
		filter.Limit = int(r.Limit) + 1 // the extra one tells whether there are more
	}
	runs, err := client.Collect(c.Runs(ctx, filter))
	if err != nil {
		return err
	}
	if r.Limit > 0 && len(runs) > int(r.Limit) {
		runs = runs[:r.Limit]
		if !p.json {
			defer p.note("There are more: add --cursor %d", runs[len(runs)-1].ID)
		}
	}
	return list(p, runs, "No runs.", runHeader, func(r **job.Run) []string { return runRow(*r) })
}

type runGet struct{ runArgument }

func (r *runGet) Run(ctx context.Context, c *client.Client, p *printer) error {
	run, err := c.Run(ctx, int64(r.ID))
	if err != nil {
		return err
	}
	if err := p.run(run); err != nil {
		return err
	}
	return p.dependants(ctx, c, run.ID)
}

type runCancel struct {
	runArgument
	Wait bool `help:"Wait until it has stopped."`
}

func (r *runCancel) Run(ctx context.Context, c *client.Client, p *printer) error {
	run, err := c.Cancel(ctx, int64(r.ID))
	if err == nil && r.Wait {
		run, err = c.Await(ctx, run.ID)
	}
	switch {
	case err != nil:
		return err
	case run.Status.Ended():
		return p.say(run, "run %d %s", run.ID, run.Status)
	default:
		return p.say(run, "run %d was told to stop, and is shown as %s until it has", run.ID, run.Status)
	}
}

type runRerun struct {
	runArgument
	Failed bool `help:"Only the shards that did not succeed."`
	waitFlags
}

func (r *runRerun) Run(ctx context.Context, c *client.Client, p *printer) error {
	run, err := c.Rerun(ctx, int64(r.ID), r.Failed)
	if err != nil {
		return err
	}
	return r.report(ctx, c, p, run)
}

type runPurge struct {
	scope
	All    bool       `xor:"scope" help:"Every app's."`
	Before pastMoment `required:"" placeholder:"TIME" help:"What ended before this time, or this long ago."`
}

func (r *runPurge) Run(ctx context.Context, c *client.Client, p *printer) error {
	// An empty variable in a script must not widen a purge.
	if r.ref().App == "" && !r.All {
		return errors.New("say whose runs to purge: --job APP/JOB, --app APP or --all")
	}
	purged, err := c.Purge(ctx, api.Purge{App: r.ref().App, Job: r.ref().Name, Before: r.Before.Time})
	if err != nil {
		return err
	}
	return p.say(purged, "%s purged. Each job keeps summaries of its last 20 runs and its last failure.", counted(purged.Runs, "run"))
}
