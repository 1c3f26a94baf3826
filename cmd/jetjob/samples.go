package main

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/scheduler/jobfile"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/worker"
)

const sampleApp = "demo"

//go:embed samples.yaml
var sampleJobs []byte

type greeting struct {
	Name string `json:"name"`
}

var sampleHandlers = []worker.Handler{
	worker.Func("greet", func(_ context.Context, run *worker.Run[greeting]) error {
		var parent greeting
		_ = json.Unmarshal(run.Input, &parent) // a parent is optional, and may have said anything
		words := "Hello, " + cmp.Or(run.Params.Name, parent.Name, "nobody")
		run.Log.Info(words)
		return run.SetOutput(words)
	}),
	worker.Func("flaky", func(_ context.Context, run *worker.Run[json.RawMessage]) error {
		if run.Shard.Index == 1 && run.Attempt == 1 {
			return errors.New("this shard always fails its first attempt")
		}
		run.Log.Info("done")
		return nil
	}),
}

// prepareApp creates the sample app and its jobs. In data that has the app, it keeps what the user has made of them.
func prepareApp(ctx context.Context, c *client.Client, withJobs bool) error {
	_, err := c.CreateApp(ctx, job.AppSpec{Name: sampleApp, Title: "Samples"})
	if errors.Is(err, job.ErrConflict) {
		return nil
	}
	if err != nil || !withJobs {
		return err
	}
	file, err := jobfile.Read("samples.yaml", bytes.NewReader(sampleJobs))
	if err != nil {
		return err
	}
	request := api.Apply{Note: "sample"}
	for i := range file.Jobs {
		request.Jobs = append(request.Jobs, &file.Jobs[i])
	}
	_, err = c.Apply(ctx, request)
	return err
}

// showRuns prints a line as each of the sample app's runs ends, or for the newest if a great many do.
func showRuns(ctx context.Context, c *client.Client, p *printer, started time.Time) {
	shown := map[int64]bool{}
	for tick := time.Tick(250 * time.Millisecond); ctx.Err() == nil; <-tick {
		runs, err := client.Collect(c.Runs(ctx, job.RunFilter{App: sampleApp, Limit: api.DefaultPageSize}))
		if err != nil {
			continue // the scheduler logs its own trouble
		}
		ended := map[int64]bool{}
		for _, run := range slices.Backward(runs) {
			ended[run.ID] = run.Status.Ended()
			if ended[run.ID] && !shown[run.ID] && run.EndedAt.After(started) {
				p.line("%s", strings.TrimSpace(fmt.Sprintf("%s  run %d  %-13s  %s  %s  %s", formatTime(run.EndedAt, time.TimeOnly),
					run.ID, run.Ref(), run.Status, took(run.StartedAt, run.EndedAt), brief(run.Reason.String()))))
			}
		}
		shown = ended
	}
}
