package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects/job"
)

const (
	crowdApp = "crowd"
	// runsPerJob makes 100,000 jobs go with 10 million runs.
	runsPerJob = 100
)

// pages gets every page of the console, and the costly ones with their worst filters too.
func (a *archive) pages(n *node) (reads []read) {
	busy, rare, script := "/jobs/"+benchApp+"/"+jobName(0), "/jobs/"+rareApp+"/"+noop, "/jobs/"+crowdApp+"/script"
	for _, page := range [][2]string{
		{"sign-in", "/signin"}, {"overview", "/"}, {"overview of 30 days", "/?range=30d"}, {"overview of an app", "/?app=" + benchApp},
		{"jobs", "/jobs"}, {"jobs that never ran", "/jobs?app=" + crowdApp}, {"jobs that ran long ago", "/jobs?app=" + rareApp}, {"jobs with no match", "/jobs?q=nothing"},
		{"job", busy}, {"job that ran long ago", rare}, {"job that never ran", script}, {"new job", "/jobs/new"}, {"edit", script + "/edit"},
		{"script", script + "/script"}, {"revisions", script + "/revisions"}, {"backfill", script + "/backfill"}, {"YAML", script + "/yaml"},
		{"runs", "/runs"}, {"runs of a job", "/runs?job=" + benchApp + "/" + jobName(0)}, {"runs of a rare status", "/runs?status=cancelled"},
		{"runs of a rare app", "/runs?app=" + rareApp}, {"runs of a rare worker", "/runs?worker=" + workerName(rareApp, 0)},
		{"run", "/runs/" + strconv.FormatInt(a.early, 10)}, {"alerts", "/alerts?show=all"}, {"channels", "/alerts/channels"},
		{"apps", "/apps"}, {"app", "/apps/" + benchApp}, {"workers", "/workers"}, {"calendars", "/calendars"}, {"calendar", "/calendars/days"},
		{"users", "/users"}, {"account", "/account"}, {"audit", "/audit"}, {"cluster", "/cluster"},
	} {
		reads = append(reads, read{"console page: " + page[0], func(ctx context.Context) error { return n.getPage(ctx, page[1]) }})
	}
	return reads
}

func (n *node) getPage(ctx context.Context, path string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, n.url+path, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+n.token)
	response, err := http.DefaultTransport.RoundTrip(request) // a redirect to the sign-in must not pass for the page
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("got %s", response.Status)
	}
	_, err = io.Copy(io.Discard, response.Body)
	return err
}

// measurePages comes last in its trial, so that its jobs are in none of the other figures.
func measurePages(ctx context.Context, t *trial, a *archive) ([]figure, error) {
	j, crowd := t.jetjob(), scheduledJobs(a.runs/runsPerJob, daily)
	for _, spec := range crowd {
		spec.App = crowdApp
	}
	script := &job.Spec{App: crowdApp, Name: "script", Schedule: crowd[0].Schedule, Script: &job.Script{Lang: job.LangShell, Source: "echo hello"}}
	if err := j.apply(ctx, append(crowd, script)...); err != nil {
		return nil, err
	}
	if _, err := j.client.Apply(ctx, api.Apply{Calendars: []*job.Calendar{{Name: "days"}}}); err != nil {
		return nil, err
	}
	leader, err := j.leader(ctx)
	if err != nil {
		return nil, err
	}
	// Alerts load after the restart that came before, and that is not what is measured here.
	if _, err := client.Collect(j.client.Incidents(ctx, api.IncidentFilter{Limit: 1})); err != nil {
		return nil, err
	}
	return timeReads(ctx, a.pages(leader))
}

// timeReads gives the slowest of ten calls of each, the first included.
func timeReads(ctx context.Context, reads []read) (figures []figure, _ error) {
	for _, r := range reads {
		var worst time.Duration
		for range 10 {
			begin := time.Now()
			if err := r.call(ctx); err != nil {
				return nil, fmt.Errorf("%s: %w", r.name, err)
			}
			worst = max(worst, time.Since(begin))
		}
		figures = append(figures, figure{r.metric(), milliseconds(worst)})
	}
	return figures, nil
}
