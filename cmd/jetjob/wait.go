package main

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects/job"
)

type waitFlags struct {
	Wait   bool `help:"Wait for the run to end, and fail unless it succeeded."`
	Follow bool `help:"Like --wait, and print the log meanwhile (to standard error with -o json)."`

	WaitFlow bool `help:"Wait for the steps after it too, print the flow, and fail unless that succeeded."`
}

// report prints a run that has just been made, after waiting for it if the flags say so.
func (w *waitFlags) report(ctx context.Context, c *client.Client, p *printer, run *job.Run) error {
	if !w.Wait && !w.Follow && !w.WaitFlow {
		return p.run(run)
	}
	if run.Status == job.Waiting && run.Reason != nil && run.Reason.Code != job.ReasonStarting {
		p.note("Run %d is waiting: %s", run.ID, run.Reason)
	}
	if w.Follow {
		log := &printer{out: p.out}
		if p.json {
			log.out = p.notes
		}
		if err := log.log(c.Logs(ctx, run.ID, api.LogQuery{Follow: true}), run.Shards > 0); err != nil {
			return err
		}
		log.line("")
	}
	if w.WaitFlow {
		return awaitFlow(ctx, c, p, run.ID)
	}
	run, err := c.Await(ctx, run.ID)
	if err != nil {
		return err
	}
	if err := p.run(run); err != nil {
		return err
	}
	if run.Status != job.Succeeded {
		return fmt.Errorf("run %d ended as %s: %s", run.ID, run.Status, brief(run.Reason.String()))
	}
	return nil
}

// awaitAll prints every run as JSON, and for people only those that did not succeed.
func awaitAll(ctx context.Context, c *client.Client, p *printer, receipts []job.Receipt) error {
	runs := make([]*job.Run, len(receipts))
	waits, ctx := errgroup.WithContext(ctx)
	waits.SetLimit(16)
	for i, receipt := range receipts {
		waits.Go(func() (err error) {
			runs[i], err = c.Await(ctx, receipt.Run)
			return err
		})
	}
	if err := waits.Wait(); err != nil {
		return err
	}
	var others [][]string
	for _, run := range runs {
		if run.Status != job.Succeeded {
			others = append(others, runRow(run))
		}
	}
	if others == nil {
		return p.say(runs, "%s succeeded", counted(len(runs), "run"))
	}
	if err := p.show(runs, func() { p.table(append([][]string{runHeader}, others...)) }); err != nil {
		return err
	}
	return fmt.Errorf("%d of %s did not succeed", len(others), counted(len(runs), "run"))
}
