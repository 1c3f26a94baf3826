package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/jetjob/jetjob/scheduler/api"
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

func (j *jobTrigger) submitBatch(ctx context.Context, c *client.Client, p *printer, defaults job.Trigger) error {
	if j.Follow || j.WaitFlow {
		return errors.New("--follow and --wait-flow are for one run: use --wait with --batch")
	}
	name, data, err := readInput(j.Batch)
	if err != nil {
		return err
	}
	triggers, lines, err := parseBatch(data, defaults)
	if err != nil {
		return fmt.Errorf("%s:%w", name, err)
	}
	receipts := []job.Receipt{}
	if len(triggers) > 0 {
		receipts, err = c.TriggerMany(ctx, triggers)
	}
	if item, ok := errors.AsType[*job.ItemError](err); ok && item.Index < len(lines) {
		return fmt.Errorf("%s:%d: %w; no run was made", name, lines[item.Index], err)
	}
	if err != nil {
		return err
	}
	if j.Wait {
		return awaitAll(ctx, c, p, receipts)
	}
	repeats := 0
	for _, receipt := range receipts {
		if receipt.Repeat {
			repeats++
		}
	}
	return p.say(receipts, "%s: %d new runs, %d known by their keys", j.Job, len(receipts)-repeats, repeats)
}

// parseBatch also gives the line number of each trigger. An error starts with one.
func parseBatch(data []byte, defaults job.Trigger) (triggers []job.Trigger, lines []int, err error) {
	at := 0
	for line := range bytes.Lines(data) {
		if at++; len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		if len(triggers) == api.MaxBatchLength {
			return nil, nil, fmt.Errorf("%d: a batch holds at most %d triggers: split the file", at, api.MaxBatchLength)
		}
		trigger, err := parseTrigger(line, defaults)
		if err != nil {
			return nil, nil, fmt.Errorf(`%d: %w; write one object a line, such as {"params": {"id": 7}, "key": "order-7"}`, at, err)
		}
		triggers, lines = append(triggers, trigger), append(lines, at)
	}
	return triggers, lines, nil
}

func parseTrigger(line []byte, defaults job.Trigger) (job.Trigger, error) {
	t := job.Trigger{App: defaults.App, Job: defaults.Job, RouteKey: defaults.RouteKey}
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&t); err != nil {
		return t, err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return t, errors.New("there is more after the object")
	}
	if t.Params == nil {
		t.Params = defaults.Params
	}
	if t.Workers == nil {
		t.Workers = defaults.Workers
	}
	if t.At.IsZero() && t.Delay == 0 {
		t.At, t.Delay = defaults.At, defaults.Delay
	}
	return t, nil
}
