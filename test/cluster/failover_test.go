package cluster_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/test/harness"
)

func TestEachDueTimeRunsOnceThroughARollingRestart(t *testing.T) {
	t.Parallel()
	s := startSite(t, harness.SchedulerConfig{Flags: append(slices.Clone(patient), "--checkpoint-bytes=64KiB")})
	var names, jobs []string
	for i := range 50 {
		names = append(names, fmt.Sprint("tick", i))
		jobs = append(jobs, everySecond(names[i], "overlap: allow"))
	}
	s.Nodes[0].Apply(jobs...)
	s.awaitFire("tick0")
	for _, node := range s.Nodes {
		node.Stop()
		s.awaitFire("tick0")
		s.Others(node)[0].AwaitWorkers(app, "a", "b")
		s.Start()
	}
	s.audit(names...)
}

func TestACrashAroundTheDueTimeLosesAndDoublesNothing(t *testing.T) {
	onEitherNATS(t, func(s site) {
		s.Nodes[0].Apply(everySecond("tick", "misfire: all"))
		for _, offset := range []time.Duration{-200 * time.Millisecond, 0, 5 * time.Millisecond} {
			s.awaitFire("tick")
			leader := s.Leader()
			due := s.dueTimes("tick")[0]
			due = due.Add(time.Since(due).Truncate(time.Second) + 2*time.Second)
			time.Sleep(time.Until(due.Add(offset)))
			leader.Kill()
			s.awaitFire("tick")
			s.Start()
		}
		s.audit("tick")
	})
}

func TestAFrozenLeaderThatWakesChangesNothing(t *testing.T) {
	onEitherNATS(t, func(s site) {
		s.Nodes[0].Apply(everySecond("tick", ""), `{app: shop, name: contested, handler: witness}`)
		s.awaitFire("tick")
		edit := func(title string) api.PutJob {
			return api.PutJob{Spec: &job.Spec{App: app, Name: "contested", Handler: "witness", Title: title}, Expect: 1}
		}
		old := s.Leader()
		old.Freeze()

		successor := s.Leader(s.Others(old)...)
		harness.Await(s, "the successor to take an edit", func() bool {
			_, err := successor.Client.PutJob(s.Context(), edit("by the successor"))
			return err == nil || errors.Is(err, job.ErrConflict) // after a try that was left in doubt
		})
		s.awaitFire("tick")

		// These wait in its sockets. By all that it remembers, the job is at revision 1.
		sent, refusal, seen := make(chan struct{}, 64), make(chan error), make(chan job.Info)
		traced := httptrace.WithClientTrace(s.Context(), &httptrace.ClientTrace{WroteRequest: func(httptrace.WroteRequestInfo) { sent <- struct{}{} }})
		go func() {
			_, err := old.Client.PutJob(traced, edit("by the deposed"))
			refusal <- err
		}()
		go func() {
			info, err := old.Client.Job(traced, job.Ref{App: app, Name: "contested"})
			assert.NoError(s, err)
			seen <- info
		}()
		<-sent
		<-sent
		old.Thaw()
		err := <-refusal
		require.True(s, errors.Is(err, job.ErrConflict) || errors.Is(err, job.ErrUnavailable), "the deposed leader answered %v", err)
		assert.Equal(s, "by the successor", (<-seen).Spec.Title)

		s.AwaitWhole()
		for _, node := range s.Nodes {
			revisions, err := node.Client.Revisions(s.Context(), job.Ref{App: app, Name: "contested"})
			require.NoError(s, err)
			assert.Len(s, revisions, 2)
		}
		s.audit("tick")
	})
}

func TestMisfirePoliciesDecideAfterTheQuorumWasLost(t *testing.T) {
	t.Parallel()
	const misfireAfter = 3 * time.Second
	s := startSite(t, harness.SchedulerConfig{Flags: []string{"--misfire-after=" + misfireAfter.String(), "--worker-gone-after=2m"}})
	s.Nodes[0].Apply(everySecond("skip", "misfire: skip"), everySecond("once", "misfire: once"), everySecond("all", "misfire: all"))
	s.awaitFire("all")

	leader := s.Leader()
	for _, node := range s.Others(leader) {
		node.Freeze()
	}
	frozen := time.Now()
	harness.Await(t, "the fault to show", func() bool {
		status, _ := get(t, leader.URL+"/readyz")
		return status == http.StatusServiceUnavailable && time.Since(frozen) > 3*misfireAfter
	})
	ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
	defer cancel()
	status, err := leader.Client.Status(ctx)
	require.NoError(t, err)
	assert.False(t, status.Ready)
	assert.NotEmpty(t, status.Problem)
	thawed := time.Now()
	for _, node := range s.Others(leader) {
		node.Thaw()
	}
	s.AwaitWhole()

	// What fell due in here was too late by the thaw, and cannot have been on its way at the freeze.
	from, to := frozen.Add(2*time.Second), thawed.Add(-misfireAfter)
	ranLate := func(name string) int {
		return len(slices.DeleteFunc(s.dueTimes(name), func(due time.Time) bool { return due.Before(from) || due.After(to) }))
	}
	until := time.Now()
	for _, name := range []string{"skip", "once", "all"} {
		s.awaitFireAfter(name, until)
		runs := s.endedRuns(s.Nodes[2], job.RunFilter{App: app, Job: name, Until: until})
		slices.SortFunc(runs, func(a, b *job.Run) int { return a.ScheduledAt.Compare(b.ScheduledAt) })
		next := runs[0].ScheduledAt
		for _, run := range runs {
			require.Equal(t, next, run.ScheduledAt, "%s must account for every due time once", name)
			if next = next.Add(time.Second); run.Gap != nil {
				next = run.Gap.Through.Add(time.Second)
			}
			if run.Status == job.Succeeded {
				require.Len(t, s.witness.OfRun(run.ID), 1)
				continue
			}
			require.Equal(t, job.Missed, run.Status)
			require.NotNil(t, run.Reason)
			require.NotEqual(t, "all", name)
			require.Empty(t, s.witness.OfRun(run.ID))
		}
	}
	assert.Zero(t, ranLate("skip"))
	assert.LessOrEqual(t, ranLate("once"), 1)
	assert.GreaterOrEqual(t, ranLate("all"), int(to.Sub(from)/time.Second))
	var order []time.Time
	for _, e := range s.witness.Of("all") {
		order = append(order, e.ScheduledAt)
	}
	assert.True(t, slices.IsSortedFunc(order, time.Time.Compare), "catching up must keep the order")
}
