package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
)

const timePerJob metric = "per job, µs"

// The target is 3 s for 10,000 jobs, and no more for each job of 100,000.
var applying = workload{"apply", "jetjob apply of new jobs", func(o *options) []scenario {
	return atSizes(o, "jobs", []int{10_000, 100_000}, measureApply, under(timePerJob, 300))
}}

func measureApply(ctx context.Context, t *trial) ([]figure, error) {
	var text bytes.Buffer
	for _, spec := range scheduledJobs(t.n, daily) {
		fmt.Fprintf(&text, "---\napp: %s\nname: %s\nhandler: %s\nschedule: {cron: %q}\nparams: %s\n", spec.App, spec.Name, spec.Handler, spec.Schedule.Cron, spec.Params)
	}
	j, file := t.jetjob(), filepath.Join(t.folder, "jobs.yaml")
	if err := os.WriteFile(file, text.Bytes(), 0o600); err != nil {
		return nil, err
	}
	wall, err := t.command(ctx, "apply", "-f", file)
	if err != nil {
		return nil, err
	}
	took := milliseconds(wall)
	app, err := j.client.App(ctx, benchApp)
	if err == nil && app.Jobs != t.n+1 { // every deployment has one
		err = fmt.Errorf("the app has %d jobs after an apply of %d", app.Jobs, t.n)
	}
	return []figure{{wallTime, took}, {timePerJob, 1000 * took / float64(t.n)}}, err
}
