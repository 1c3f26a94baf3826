package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects/job"
)

type workerCommands struct {
	List  workerList  `cmd:"" help:"List the workers." example:"jetjob worker list --app billing"`
	Drain workerDrain `cmd:"" help:"Tell a worker to take nothing new, finish and stop." example:"jetjob worker drain eu-1 --app billing"`
}

type workerList struct {
	App string `help:"Only this app's."`
}

func (w *workerList) Run(ctx context.Context, c *client.Client, p *printer) error {
	workers, err := c.Workers(ctx, w.App)
	if err != nil {
		return err
	}
	return p.workers(workers)
}

type workerDrain struct {
	Worker string `arg:"" help:"A worker's name or id."`
	App    string `help:"Needed if several apps have a worker of that name."`
}

func (w *workerDrain) Run(ctx context.Context, c *client.Client, p *printer) error {
	workers, err := c.Drain(ctx, w.App, w.Worker)
	if err != nil {
		return err
	}
	return p.workers(workers)
}

func (p *printer) workers(workers []job.WorkerInfo) error {
	return list(p, workers, "No workers.",
		[]string{"APP", "NAME", "STATE", "RUNNING", "STARTED", "ID", "LABELS", "HANDLERS"},
		func(w *job.WorkerInfo) []string {
			return []string{
				w.App, w.Name, string(w.State), fmt.Sprintf("%d/%d", w.Running, w.Slots), instant(w.StartedAt),
				w.ID, brief(pairs(w.Labels)), brief(strings.Join(w.Handlers, ",")),
			}
		})
}
