package faults

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/test/faults/judge"
	"github.com/jetjob/jetjob/test/harness"
	"github.com/jetjob/jetjob/test/harness/witness"
)

const (
	batchSize = 250
	// maxWaiting holds triggers back on a slow machine, where faults would otherwise be over before the work.
	maxWaiting = 5000
)

// caller is one user of the API. It repeats a call on one scheduler after another until it is answered.
type caller struct {
	*site
	node int
}

func (c *caller) insist(what string, call func(context.Context, *client.Client) error) {
	var err error
	for began := time.Now(); time.Since(began) < harness.Patience; c.node++ {
		ctx, cancel := context.WithTimeout(c.t.Context(), 5*time.Second)
		err = call(ctx, c.nodes[c.node%len(c.nodes)].Client)
		cancel()
		if !errors.Is(err, job.ErrUnavailable) && !errors.Is(err, context.DeadlineExceeded) || !sleep(c.t.Context(), 50*time.Millisecond) {
			break
		}
	}
	require.NoError(c.t, err, what)
}

// define creates the jobs.
func (c *caller) define(specs []*job.Spec) map[string]*judge.Job {
	c.insist("creating the jobs", func(ctx context.Context, to *client.Client) error {
		_, err := to.Apply(ctx, api.Apply{Jobs: specs})
		return err
	})
	jobs := map[string]*judge.Job{}
	for _, spec := range specs {
		jobs[spec.Name] = expectation(spec, c.job(spec.Ref()).At)
	}
	return jobs
}

func (c *caller) job(ref job.Ref) (info job.Info) {
	c.insist("reading a job", func(ctx context.Context, to *client.Client) (err error) {
		info, err = to.Job(ctx, ref)
		return err
	})
	return info
}

func (c *caller) hasRun(filter job.RunFilter) bool {
	var runs []*job.Run
	filter.App, filter.Limit = app, 1
	c.insist("listing runs", func(ctx context.Context, to *client.Client) (err error) {
		runs, err = client.Collect(to.Runs(ctx, filter))
		return err
	})
	return len(runs) > 0
}

// submit sends the batch that starts with a trigger, once the backlog allows.
func (c *caller) submit(first int, keyed bool) []judge.Trigger {
	harness.Await(c.t, "the backlog to shrink", func() bool {
		var status api.Status
		c.insist("reading the status", func(ctx context.Context, to *client.Client) (err error) {
			status, err = to.Status(ctx)
			return err
		})
		return status.Waiting < maxWaiting
	})
	triggers, made := make([]job.Trigger, batchSize), make([]judge.Trigger, batchSize)
	for i := range triggers {
		if triggers[i] = nthTrigger(first + i); keyed {
			triggers[i].Key = strconv.Itoa(first + i)
		}
	}
	c.insist("submitting a batch", func(ctx context.Context, to *client.Client) error {
		receipts, err := to.TriggerMany(ctx, triggers)
		for i, receipt := range receipts {
			made[i] = judge.Trigger{Job: triggers[i].Job, Run: receipt.Run}
		}
		return err
	})
	return made
}

// keepEditing edits a job until ctx ends, and pauses it with every third edit. Each is compare-and-set,
// so one that was given up on and arrives after all cannot undo a later one.
func (c *caller) keepEditing(ctx context.Context, specs []*job.Spec) (edits []judge.Edit) {
	spec := *specs[slices.IndexFunc(specs, func(s *job.Spec) bool { return s.Name == edited })]
	for revision := 2; sleep(ctx, 500*time.Millisecond); revision++ {
		edit := judge.Edit{Revision: revision, Sent: time.Now(), Paused: revision%3 == 0}
		spec.Params, spec.Paused = witness.Params{Tag: fmt.Sprint("revision ", revision)}.JSON(), &edit.Paused
		tries := 0
		c.insist("editing a job", func(ctx context.Context, to *client.Client) error {
			_, err := to.Apply(ctx, api.Apply{Jobs: []*job.Spec{&spec}, Expect: []int{revision - 1}})
			if tries++; tries > 1 && errors.Is(err, job.ErrConflict) {
				return nil // an earlier try went through. If it did not, the next edit is refused
			}
			return err
		})
		edit.Acked = time.Now()
		edits = append(edits, edit)
	}
	return edits
}
