package main

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects/job"
)

type jobStats struct {
	Job   jobName    `arg:"" optional:"" name:"app/job" help:"The job. Left out, the sums over all jobs."`
	App   string     `help:"With no job, the sums over this app."`
	Since pastMoment `default:"14d" help:"From the day of this time, or of this long ago."`
	Until pastMoment `placeholder:"TIME" help:"Up to this time, or this long ago."`
}

func (j *jobStats) Run(ctx context.Context, c *client.Client, p *printer) error {
	query := api.DayQuery{App: j.App, Since: j.Since.Time, Until: j.Until.Time}
	if j.Job.Name != "" {
		query.App, query.Job = j.Job.App, j.Job.Name
	}
	days, err := c.Days(ctx, query)
	if err != nil {
		return err
	}
	statuses := slices.DeleteFunc(slices.Clone(job.Statuses), func(s job.Status) bool { return !s.Ended() })
	header := []string{"DAY"}
	for _, status := range statuses {
		header = append(header, strings.ToUpper(string(status)))
	}
	return list(p, days, "No run has ended in those days.", append(header, "MEAN", "LONGEST"), func(day *job.Day) []string {
		row := []string{day.Date.UTC().Format(time.DateOnly)}
		for _, status := range statuses {
			row = append(row, number(day.Counts[status]))
		}
		if day.Started == 0 {
			return row
		}
		return append(row, span(time.Duration(day.TotalMillis/day.Started)*time.Millisecond), span(time.Duration(day.MaxMillis)*time.Millisecond))
	})
}
