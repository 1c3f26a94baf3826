package main

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects/job"
)

type jobTrigger struct {
	jobArgument
	Params      string       `placeholder:"JSON" help:"Parameters, in place of the job's own."`
	Key         string       `xor:"key" help:"An idempotency key: for 24 hours, the same key gives the same run."`
	At          moment       `xor:"time" placeholder:"TIME" help:"Hold the run until this time."`
	Delay       job.Duration `xor:"time" placeholder:"DURATION" help:"Hold the run for this long."`
	RouteKey    string       `placeholder:"KEY" help:"What the hash route hashes, in place of the job's name."`
	Worker      []string     `placeholder:"NAME" help:"Pin the run to these workers."`
	Batch       string       `xor:"key" placeholder:"FILE" help:"Make one run for each JSON line of the file (- is standard input): all of them or none. A line may have params, key, at, delay, route_key and workers; flags give the defaults."`
	Traceparent string       `env:"TRACEPARENT" placeholder:"CONTEXT" help:"Put the run into this W3C trace."`
	waitFlags
}

func (j *jobTrigger) Run(ctx context.Context, c *client.Client, p *printer) error {
	ctx = client.WithTraceparent(ctx, j.Traceparent)
	trigger := job.Trigger{
		App: j.Job.App, Job: j.Job.Name, Key: j.Key, At: j.At.Time, Delay: j.Delay, RouteKey: j.RouteKey, Workers: j.Worker,
	}
	if j.Params != "" {
		if err := json.Unmarshal([]byte(j.Params), &trigger.Params); err != nil {
			return fmt.Errorf(`--params is not JSON (%w): write '{"name": "value"}', or '"text"' for a string`, err)
		}
	}
	if j.Batch != "" {
		return j.submitBatch(ctx, c, p, trigger)
	}
	run, err := c.Trigger(ctx, trigger)
	if err != nil {
		return err
	}
	return j.report(ctx, c, p, run)
}
