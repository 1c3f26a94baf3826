package client_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/worker"
)

func step(name string, after *job.After) *job.Spec {
	return &job.Spec{App: ref.App, Name: name, Handler: "settle", After: after}
}

func TestAStepReadsLargeOutputsThroughResumesAndARestart(t *testing.T) {
	l := startLive(t)
	const shards = 120
	padding := strings.Repeat("<", 60<<10)
	wide := step("wide", nil)
	wide.Shards = shards
	must(l.Apply(l.ctx, api.Apply{Jobs: []*job.Spec{wide, step("sum", &job.After{Jobs: []string{"wide"}})}}))(t)

	var round atomic.Int64
	reading, restarted := make(chan struct{}), make(chan struct{})
	l.work(func(ctx context.Context, r *run) error {
		if r.Job == "wide" {
			if n := int(round.Load()); r.Shard.Index%3 > n {
				return errors.New("not yet")
			}
			return r.SetOutput(fmt.Sprint(r.Shard.Index, padding))
		}
		seen := 0
		for output, err := range worker.Outputs[string](ctx, r.Info, r.Parents[0]) {
			if err != nil || output.Shard != seen || output.Value != fmt.Sprint(seen, padding) {
				return fmt.Errorf("at shard %d: %w", seen, errors.Join(err, errors.New(output.Error)))
			}
			if seen++; seen == 1 {
				close(reading)
				<-restarted
			}
		}
		for _, err := range worker.Outputs[json.RawMessage](ctx, r.Info, job.Parent{Run: r.Parents[0].Run - 1}) {
			if !errors.Is(err, worker.ErrNoOutputs) {
				return errors.Join(errors.New("another run than the parent was not refused"), err)
			}
		}
		return r.SetOutput(seen)
	})
	root := must(l.Trigger(l.ctx, job.Trigger{App: ref.App, Job: "wide"}))(t).ID
	for range 2 {
		require.Equal(t, job.Failed, must(l.AwaitFlow(l.ctx, root))(t).Status)
		round.Add(1)
		must(l.ResumeFlow(l.ctx, root))(t)
	}
	select {
	case <-reading:
	case <-l.ctx.Done():
		require.FailNow(t, "the step read nothing")
	}
	l.stop()
	close(restarted)
	l.start()
	flow := must(l.AwaitFlow(l.ctx, root))(t)
	sum := must(l.Run(l.ctx, flow.Steps[1].ID))(t)
	require.Equal(t, job.Succeeded, flow.Status, sum.Reason)
	assert.Equal(t, "120", string(sum.Attempts[0].Output))
}

func TestAFlowThatHasLostRunsIsNotResumed(t *testing.T) {
	l := startLive(t)
	must(l.Apply(l.ctx, api.Apply{Jobs: []*job.Spec{step("first", nil), step("second", &job.After{Jobs: []string{"first"}})}}))(t)
	l.work(func(_ context.Context, r *run) error {
		if r.Job == "second" {
			return errors.New("broken")
		}
		return nil
	})
	first := step("first", nil).Ref()
	var roots []int64
	for range 21 { // a job keeps its last 20 through a purge
		roots = append(roots, must(l.Trigger(l.ctx, job.Trigger{App: first.App, Job: first.Name}))(t).ID)
	}
	for _, root := range roots {
		must(l.AwaitFlow(l.ctx, root))(t)
	}
	failed := must(l.Flow(l.ctx, roots[0]))(t).Steps[1]
	must(l.Purge(l.ctx, api.Purge{App: first.App, Job: first.Name, Before: time.Now().Add(time.Second)}))(t)
	_, err := l.ResumeFlow(l.ctx, failed.ID)
	require.ErrorContains(t, err, "have expired or been purged")
}
