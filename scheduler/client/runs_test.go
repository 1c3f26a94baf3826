package client_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects/job"
)

func TestParamsArriveAndLeaveExactly(t *testing.T) {
	l := startLive(t)
	l.define(job.Spec{Params: []byte(`"the job's own"`)})
	l.work(func(_ context.Context, r *run) error { return r.SetOutput(string(r.Params)) })
	for _, params := range []string{`{"z":12345678901234567890123,"a":[1.10,"<é\u00e9>"]}`, `""`, `false`} {
		trigger := job.Trigger{App: ref.App, Job: ref.Name, Params: []byte(params), Key: params}
		ended := must(l.Await(l.ctx, must(l.Trigger(l.ctx, trigger))(t).ID))(t)
		require.Equal(t, job.Succeeded, ended.Status)
		assert.Equal(t, params, string(ended.Params))
		assert.JSONEq(t, fmt.Sprintf("%q", params), string(ended.Attempts[0].Output))
		assert.Equal(t, ended.ID, must(l.Trigger(l.ctx, trigger))(t).ID, "the key gives the same run")
	}
	assert.Equal(t, "w1", must(l.Workers(l.ctx, ""))(t)[0].Name)
	assert.Equal(t, job.WorkerDraining, must(l.Drain(l.ctx, "", "w1"))(t)[0].State)
}

func TestCancelAndRerun(t *testing.T) {
	l := startLive(t)
	l.define(job.Spec{})
	waiting := must(l.Trigger(l.ctx, settle))(t)
	assert.NotEmpty(t, waiting.Reason.Message)
	assert.Equal(t, []job.Attempt{}, waiting.Attempts)
	require.ErrorIs(t, errOf(l.Rerun(l.ctx, waiting.ID, false)), job.ErrConflict)
	for range 2 {
		assert.Equal(t, "cancelled by admin", must(l.Cancel(l.ctx, waiting.ID))(t).Reason.Message)
	}

	l.work(func(context.Context, *run) error { return nil })
	again := must(l.Await(l.ctx, must(l.Rerun(l.ctx, waiting.ID, false))(t).ID))(t)
	assert.Equal(t, job.Succeeded, again.Status)
	assert.Equal(t, waiting.ID, again.Origin)
	require.ErrorIs(t, errOf(l.Cancel(l.ctx, again.ID)), job.ErrConflict)
	require.ErrorIs(t, errOf(l.Cancel(l.ctx, 1)), job.ErrNotFound)
}

func TestListsMissNoRunAsItEnds(t *testing.T) {
	l := startLive(t)
	l.define(job.Spec{Overlap: job.OverlapAllow})
	var item *job.ItemError
	require.ErrorAs(t, errOf(l.TriggerMany(l.ctx, []job.Trigger{settle, {App: ref.App, Job: "nobody"}})), &item)
	assert.Equal(t, 1, item.Index)

	var want []int64
	for _, receipt := range slices.Backward(must(l.TriggerMany(l.ctx, slices.Repeat([]job.Trigger{settle}, 2500)))(t)) {
		want = append(want, receipt.Run)
	}
	l.work(func(context.Context, *run) error { return nil })
	for pending := true; pending; {
		pending = false
		var ids []int64
		for _, r := range must(client.Collect(l.Runs(l.ctx, job.RunFilter{App: ref.App})))(t) {
			ids, pending = append(ids, r.ID), pending || !r.Status.Ended()
		}
		require.Equal(t, want, ids)
	}

	count := func(filter job.RunFilter) int { return len(must(client.Collect(l.Runs(l.ctx, filter)))(t)) }
	assert.Equal(t, 1200, count(job.RunFilter{Limit: 1200, Worker: "w1", Statuses: []job.Status{job.Failed, job.Succeeded}}))
	assert.Equal(t, 9, count(job.RunFilter{Before: want[len(want)-10]}))
	assert.Zero(t, count(job.RunFilter{Since: time.Now().Add(time.Hour)}))

	purged := must(l.Purge(l.ctx, api.Purge{App: ref.App, Before: time.Now().Add(time.Hour)}))(t)
	assert.Positive(t, purged.Runs)
	assert.Equal(t, len(want)-int(purged.Runs), count(job.RunFilter{}))
	var counted int64
	for _, day := range must(l.Days(l.ctx, api.DayQuery{App: ref.App}))(t) {
		counted += day.Counts[job.Succeeded]
	}
	assert.EqualValues(t, len(want), counted)
}

func TestLogsCoverShardsAndRetriesAndResumeAnywhere(t *testing.T) {
	l := startLive(t)
	l.define(job.Spec{Shards: 2, Retry: &job.Retry{Count: 1, Delay: job.Duration(300 * time.Millisecond)}})
	id := must(l.Trigger(l.ctx, settle))(t).ID
	l.work(func(_ context.Context, r *run) error {
		r.Log.Info("one")
		r.Log.Info("two")
		if r.Shard.Index == 0 && r.Attempt == 1 {
			return errors.New("try again")
		}
		return nil
	})
	read := func(q api.LogQuery) []job.LogLine { return must(client.Collect(l.Logs(l.ctx, id, q)))(t) }

	followed := read(api.LogQuery{Follow: true})
	var got []string
	for _, line := range followed {
		got = append(got, fmt.Sprint(line.Shard, line.Number, " ", line.Text))
	}
	require.Equal(t, []string{"0 1 one", "0 1 two", "1 1 one", "1 1 two", "0 2 one", "0 2 two"}, got)
	for i, line := range followed {
		assert.Equal(t, followed[i+1:], read(api.LogQuery{From: api.After(line)}))
	}
	assert.Equal(t, followed[2:4], read(api.LogQuery{Shard: new(1)}))
	assert.Equal(t, followed[:2], read(api.LogQuery{Shard: new(0), Attempt: 1}))
	require.ErrorIs(t, errOf(client.Collect(l.Logs(l.ctx, id, api.LogQuery{Attempt: 3}))), job.ErrNotFound)
}

func TestFollowAndAwaitRideOutARestart(t *testing.T) {
	l := startLive(t)
	l.define(job.Spec{})
	restarted := make(chan struct{})
	l.work(func(ctx context.Context, r *run) error {
		r.Log.Info("before")
		select {
		case <-restarted:
		case <-ctx.Done():
		}
		r.Log.Info("after")
		return nil
	})
	id := must(l.Trigger(l.ctx, settle))(t).ID
	awaited := make(chan error, 1)
	go func() { awaited <- errOf(l.Await(l.ctx, id)) }()

	var got []string
	for line, err := range l.Logs(l.ctx, id, api.LogQuery{Follow: true}) {
		require.NoError(t, err)
		if got = append(got, line.Text); len(got) == 1 {
			l.stop()
			l.start()
			close(restarted)
		}
	}
	assert.Equal(t, []string{"before", "after"}, got)
	require.NoError(t, <-awaited)
}
