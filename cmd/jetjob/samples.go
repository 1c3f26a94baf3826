package main

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/scheduler/jobfile"
	"github.com/jetjob/jetjob/subjects/job"
)

const sampleApp = "demo"

//go:embed samples.yaml
var sampleJobs []byte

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
	request := api.Apply{Note: "sample", Calendars: []*job.Calendar{sampleCalendar(time.Now().Year())}}
	for i := range file.Jobs {
		request.Jobs = append(request.Jobs, &file.Jobs[i])
	}
	if _, err := c.Apply(ctx, request); err != nil {
		return err
	}
	// A second revision and some first runs give the console something to show at once.
	report := request.Jobs[slices.IndexFunc(request.Jobs, func(s *job.Spec) bool { return s.Script != nil })]
	report.Script.Source = strings.Replace(report.Script.Source, "sleep 2", "sleep 1", 1)
	if _, err := c.Apply(ctx, api.Apply{Jobs: []*job.Spec{report}, Note: "halve the time of each step"}); err != nil {
		return err
	}
	var first []job.Trigger
	for _, name := range []string{"settle", "flaky", "reindex", "report", "payroll"} {
		first = append(first, job.Trigger{App: sampleApp, Job: name})
	}
	_, err = c.TriggerMany(ctx, first)
	return err
}

func sampleCalendar(year int) *job.Calendar {
	calendar := &job.Calendar{Name: "office", Title: "A sample of working days", Until: fmt.Sprintf("%d-12-31", year+1)}
	for _, y := range []int{year, year + 1} {
		calendar.Exclude = append(calendar.Exclude, fmt.Sprintf("%d-01-01 New Year", y), fmt.Sprintf("%[1]d-08-09..%[1]d-08-20 Summer break", y))
	}
	return calendar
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
