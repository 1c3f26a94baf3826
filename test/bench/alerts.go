package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/worker"
)

const messages metric = "messages"

const minute = 60 // seconds

var alerts = workload{"alerts", "jobs that fire once a minute, with a webhook for their alerts", func(o *options) (all []scenario) {
	n := (cmp.Or(o.size, 100_000) + minute - 1) / minute * minute
	add := func(outcome string, result error) {
		all = append(all, scenario{
			name: count(n, "jobs") + " " + outcome, size: n, systems: jetjobAlone, timeout: 5 * time.Minute,
			targets: append([]target{under(messages, 6)}, onTime...),
			run:     func(ctx context.Context, t *trial) ([]figure, error) { return measureAlerts(ctx, t, result) },
		})
	}
	add("succeeding", nil)
	add("failing", errors.New("the database is down"))
	return all
}}

// measureAlerts counts the messages that it takes to tell of every job that failed.
func measureAlerts(ctx context.Context, t *trial, result error) ([]figure, error) {
	var received, told atomic.Int64
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var m api.AlertMessage
		if json.NewDecoder(r.Body).Decode(&m) == nil {
			received.Add(1)
			told.Add(int64(m.Counts[api.AlertOpened]))
		}
	}))
	defer receiver.Close()
	j, fires := t.jetjob(), newFireLog(t.n/minute)
	if _, err := j.client.SetChannel(ctx, api.ChannelSpec{
		ChannelSettings: api.ChannelSettings{Name: "bench", Kind: api.ChannelWebhook, Default: true}, URL: receiver.URL,
	}); err != nil {
		return nil, err
	}
	if err := j.startWorkers(ctx, benchApp, 1, func(_ int, run *worker.Run[arguments]) error {
		fires.note(run.Params.Job/minute, run.ScheduledAt)
		return result
	}); err != nil {
		return nil, err
	}
	jobs := scheduledJobs(t.n, everySecond)
	for i, spec := range jobs {
		spec.Schedule.Cron = fmt.Sprintf("%d * * * * ?", i%minute)
	}
	if err := j.apply(ctx, jobs...); err != nil {
		return nil, err
	}
	figures, err := t.watchFires(ctx, fires, cmp.Or(t.seconds, minute))
	if err == nil && result != nil {
		err = until(ctx, "word of every job", func() bool { return told.Load() >= int64(t.n) })
	}
	return append(figures, figure{messages, float64(received.Load())}), err
}
