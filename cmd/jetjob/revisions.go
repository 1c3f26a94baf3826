package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects/job"
)

type jobRevisions struct{ jobArgument }

func (j *jobRevisions) Run(ctx context.Context, c *client.Client, p *printer) error {
	revisions, err := c.Revisions(ctx, j.Job.Ref)
	if err != nil {
		return err
	}
	return list(p, revisions, "No revisions.", []string{"REVISION", "SAVED", "AUTHOR", "NOTE"}, func(r *job.Revision) []string {
		return []string{number(r.Number), instant(r.At), r.Author, brief(r.Note)}
	})
}

type jobDiff struct {
	jobArgument
	From int `arg:"" optional:"" help:"A revision. The default is the one before the current."`
	To   int `arg:"" optional:"" help:"A revision. The default is the current."`
}

func (j *jobDiff) Run(ctx context.Context, c *client.Client, p *printer) error {
	info, err := c.Job(ctx, j.Job.Ref)
	if err != nil {
		return err
	}
	var sides [2]side
	for i, number := range []int{cmp.Or(j.From, info.Number-1), cmp.Or(j.To, info.Number)} {
		sides[i].label = fmt.Sprintf("%s (revision %d)", j.Job, number)
		if number == 0 {
			continue
		}
		revision, err := c.Revision(ctx, j.Job.Ref, number)
		if err != nil {
			return err
		}
		sides[i].spec = revision.Spec
	}
	d, err := compare(j.Job.Ref, sides[0], sides[1])
	if err != nil {
		return err
	}
	return p.show(d, func() { p.block("", d.Diff) })
}

type jobRollback struct {
	jobArgument
	Revision int    `arg:"" help:"The revision to go back to."`
	Note     string `help:"Why, kept with the new revision."`
}

func (j *jobRollback) Run(ctx context.Context, c *client.Client, p *printer) error {
	change, err := c.Rollback(ctx, j.Job.Ref, api.Rollback{Revision: j.Revision, Note: j.Note})
	if err != nil {
		return err
	}
	return p.say(change, "%s %s: revision %d has the definition of revision %d", j.Job, change.Kind, change.Revision, j.Revision)
}
