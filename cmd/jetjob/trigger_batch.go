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
	return p.say(receipts, "%s: %s, %d known by key", j.Job, counted(len(receipts)-repeats, "new run"), repeats)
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
	if bytes.HasPrefix(bytes.TrimSpace(line), []byte("[")) {
		return t, errors.New("this is a JSON array")
	}
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&t); err != nil {
		return t, err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return t, errors.New("there is more after the object")
	}
	if t.App != defaults.App || t.Job != defaults.Job {
		return t, fmt.Errorf("the line names a job other than %s/%s", defaults.App, defaults.Job)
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
