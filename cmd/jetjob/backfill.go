package main

import (
	"context"
	"fmt"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects/job"
)

type backfillCommands struct {
	Start  backfillStart  `cmd:"" help:"Run a job for each of its due times in a past range, and show the progress." example:"jetjob backfill start billing/settle --from 2026-03-01 --through 2026-03-31 --preview\njetjob backfill start billing/settle --from 2026-03-01 --through 2026-03-31 --max-running 4"`
	List   backfillList   `cmd:"" help:"List a job's recent backfills, newest first." example:"jetjob backfill list billing/settle"`
	Cancel backfillCancel `cmd:"" help:"Stop a backfill and its live runs." example:"jetjob backfill cancel billing/settle 1893456000000042"`
}

type backfillStart struct {
	jobArgument
	From       string `required:"" placeholder:"TIME" help:"The start of the range. A date is the start of that day in the job's zone."`
	Through    string `required:"" placeholder:"TIME" help:"The end of the range. A date is the end of that day in the job's zone."`
	MaxRunning int    `default:"1" help:"How many runs at once. The job's overlap policy holds besides."`
	Preview    bool   `xor:"mode" help:"Show what would run, and start nothing."`
	Detach     bool   `xor:"mode" help:"Do not wait for the end."`
}

func (b *backfillStart) Run(ctx context.Context, c *client.Client, p *printer) error {
	backfill, err := c.StartBackfill(ctx, b.Job.Ref, api.StartBackfill{From: b.From, Through: b.Through, MaxRunning: b.MaxRunning, Preview: b.Preview})
	switch {
	case err != nil:
		return err
	case b.Preview:
		return p.preview(backfill)
	case b.Detach:
		return p.say(backfill, "backfill %d of %s started: %s", backfill.ID, b.Job, counted(backfill.Total, "run"))
	}
	p.note("Backfill %d started. It goes on if you stop waiting: `jetjob backfill cancel %s %[1]d` ends it.", backfill.ID, b.Job)
	var last string
	backfill, err = c.AwaitBackfill(ctx, b.Job.Ref, backfill.ID, func(now job.Backfill) {
		if words := headway(&now); words != last && !now.Status.Ended() {
			p.note("%s", words)
			last = words
		}
	})
	if err != nil {
		return err
	}
	if err := p.backfill(backfill); err != nil || backfill.Status == job.Succeeded {
		return err
	}
	return fmt.Errorf("backfill %d ended as %s: `jetjob run list --job %s` shows its runs", backfill.ID, backfill.Status, b.Job)
}

func (p *printer) preview(b job.Backfill) error {
	return p.show(b, func() {
		p.line("%s of %s/%s, at most %d at a time:", counted(b.Total, "run"), b.App, b.Job, b.MaxRunning)
		for _, due := range b.Coming {
			p.line("  %s", instant(due))
		}
		if more := b.Total - int64(len(b.Coming)); more > 0 {
			p.line("  and %d more, through %s", more, instant(b.Through))
		}
	})
}

func (p *printer) backfill(b job.Backfill) error {
	return p.say(b, "backfill %d %s: %s", b.ID, b.Status, headway(&b))
}

func headway(b *job.Backfill) string {
	words := fmt.Sprintf("%d of %d ended", b.Succeeded+b.Unsuccessful, b.Total)
	if b.Unsuccessful > 0 {
		words += fmt.Sprintf(", %d without success", b.Unsuccessful)
	}
	return words
}

type backfillList struct{ jobArgument }

func (b *backfillList) Run(ctx context.Context, c *client.Client, p *printer) error {
	all, err := c.Backfills(ctx, b.Job.Ref)
	if err != nil {
		return err
	}
	return list(p, all, "No backfills.", []string{"BACKFILL", "STATUS", "FROM", "THROUGH", "PROGRESS", "BY"}, func(b *job.Backfill) []string {
		return []string{number(b.ID), string(b.Status), instant(b.From), instant(b.Through), headway(b), b.By}
	})
}

type backfillCancel struct {
	jobArgument
	ID int64 `arg:"" name:"backfill" help:"The backfill's id."`
}

func (b *backfillCancel) Run(ctx context.Context, c *client.Client, p *printer) error {
	backfill, err := c.CancelBackfill(ctx, b.Job.Ref, b.ID)
	switch {
	case err != nil:
		return err
	case backfill.Status.Ended():
		return p.backfill(backfill)
	default:
		return p.say(backfill, "backfill %d was told to stop, and is shown as running until its runs have", b.ID)
	}
}
