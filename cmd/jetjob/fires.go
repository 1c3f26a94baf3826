package main

import (
	"context"
	"time"

	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects/job"
)

type jobNext struct {
	jobArgument
	Count int `short:"n" default:"5" help:"How many times to list."`
}

func (j *jobNext) Run(ctx context.Context, c *client.Client, p *printer) error {
	fires, err := c.Fires(ctx, j.Job.Ref, j.Count)
	if err != nil {
		return err
	}
	return showFires(p, fires, j.Count)
}

// showFires prints times in the schedule's zone, where its days are, and not in the reader's.
func showFires(p *printer, fires job.Fires, asked int) error {
	defer p.warn(fires.Warning)
	return p.show(fires.Times, func() {
		p.line("%s", fires.When)
		var rows [][]string
		for _, t := range fires.Times {
			rows = append(rows, []string{t.Format("Mon"), t.Format(time.RFC3339Nano)})
		}
		if len(rows) > 0 {
			p.table(rows)
		}
		if len(rows) < asked {
			p.line("It has no further times.")
		}
	})
}
