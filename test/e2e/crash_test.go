package e2e

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/test/harness"
	"github.com/jetjob/jetjob/test/harness/witness"
)

func TestKillsAtRandomInstantsLoseAndRepeatNothing(t *testing.T) {
	onBoth(t, func(t *testing.T, s *site) {
		s.worker("a")
		s.worker("b")
		policies := []string{"overlap: allow, misfire: all", "misfire: all", "overlap: skip", "route: round_robin, misfire: skip"}
		var ticks, files []string
		for i := range 12 {
			ticks = append(ticks, "tick"+strconv.Itoa(i))
			files = append(files, jobFile(ticks[i], fmt.Sprintf("schedule: {every: 200ms}, params: {sleep: %dms}, %s", 15*i, policies[i%len(policies)])))
		}
		s.Apply(append(files, jobFile("asked", "overlap: allow"))...)

		ctx, stop := context.WithCancel(t.Context())
		var load sync.WaitGroup
		defer load.Wait()
		defer stop()
		var acknowledged []int64
		var rounds atomic.Int64
		load.Go(func() {
			for ctx.Err() == nil && !t.Failed() {
				acknowledged = append(acknowledged, s.triggerAndEdit(len(acknowledged)+1))
				rounds.Add(1)
				time.Sleep(10 * time.Millisecond)
			}
		})

		random := rand.New(rand.NewPCG(1, 2))
		for range 8 {
			target := rounds.Load() + 3
			s.await("the load to get through", func() bool { return rounds.Load() >= target })
			time.Sleep(time.Duration(random.Int64N(int64(600 * time.Millisecond))))
			s.Kill()
			if random.IntN(3) == 0 { // once more, while it recovers
				s.Process.Start()
				time.Sleep(time.Duration(random.Int64N(int64(150 * time.Millisecond))))
				s.Kill()
			}
			s.Start()
		}
		stop()
		load.Wait()

		recovered := time.Now()
		for _, name := range ticks {
			s.awaitFireAfter(name, recovered)
		}
		for _, name := range ticks {
			requireNoFailure(t, s.requireAccounted(name))
		}
		for _, id := range acknowledged {
			s.ends(id, job.Succeeded)
		}
		require.ElementsMatch(t, acknowledged, each(s.witness.Of("asked"), runOf))
		requireAgreement(t, s.witness.Of("asked"), s.runs("asked")...)
		require.Equal(t, strconv.Itoa(len(acknowledged)), s.job("edited").Spec.Title)

		js := s.Observe()
		for _, name := range []string{subjects.JournalStream, subjects.ResultStream, subjects.CheckpointStream} {
			s.await(name+" to be trimmed", func() bool {
				state := streamState(t, js, name)
				return state.Msgs < state.LastSeq/2
			})
		}
	}, "--checkpoint-bytes=8KiB", "--misfire-after=1s")
}

// triggerAndEdit makes the nth trigger and the nth edit, sending each until it is acknowledged.
func (s *site) triggerAndEdit(n int) (run int64) {
	insist := func(call func(context.Context) error) {
		ctx, cancel := context.WithTimeout(s.t.Context(), harness.Patience)
		defer cancel()
		err := call(ctx)
		for ; errors.Is(err, job.ErrUnavailable) && ctx.Err() == nil; err = call(ctx) {
			time.Sleep(20 * time.Millisecond)
		}
		assert.NoError(s.t, err)
	}
	insist(func(ctx context.Context) error {
		made, err := s.Client.Trigger(ctx, job.Trigger{App: app, Job: "asked", Key: strconv.Itoa(n)})
		if err == nil {
			run = made.ID
		}
		return err
	})
	insist(func(ctx context.Context) error {
		changes, err := s.Client.Apply(ctx, api.Apply{Jobs: []*job.Spec{{App: app, Name: "edited", Handler: "witness", Title: strconv.Itoa(n)}}})
		if err == nil && changes[0].Revision != n {
			return fmt.Errorf("edit %d made revision %d", n, changes[0].Revision)
		}
		return err
	})
	return run
}

func TestLongQuietRunSurvivesAStoppedScheduler(t *testing.T) {
	const gone = 2 * time.Second
	const silence = 6 * gone // what a worker that stays connected is allowed
	s := embedded(t, "--worker-gone-after="+gone.String())
	s.worker("a")
	s.worker("b")
	s.Apply(jobFile("quiet", "params: {gate: end}, retry: {count: 1}"), jobFile("child", "after: {jobs: [quiet]}"))
	id := s.trigger("quiet")
	started := s.witness.AwaitStarted("quiet", 1)[0].Start
	s.await("three times the silence after which a worker is gone", func() bool {
		require.Equal(t, []job.Status{job.Running}, each(s.Run(id).Attempts, statusOf))
		return time.Since(started) > 3*silence
	})
	s.finishWhileStopped(id, 2*gone)

	s.ends(s.witness.AwaitEnded("child", 1)[0].Run, job.Succeeded)
	require.Len(t, s.witness.Of("child"), 1)
	require.Len(t, s.runs("child"), 1)
}

func TestResultOutlivesAStoppedScheduler(t *testing.T) {
	onBoth(t, func(_ *testing.T, s *site) {
		s.worker("a")
		s.Apply(jobFile("quiet", "params: {gate: end}"))
		id := s.trigger("quiet")
		s.witness.AwaitStarted("quiet", 1)
		s.finishWhileStopped(id, time.Second)
	})
}

// finishWhileStopped lets the job "quiet" end during an outage, and requires one success with its true time.
func (s *site) finishWhileStopped(id int64, outage time.Duration) {
	s.Stop()
	s.witness.Open("end")
	s.witness.AwaitEnded("quiet", 1)
	time.Sleep(outage)
	restarted := time.Now()
	s.Start()

	run := s.ends(id, job.Succeeded)
	require.Len(s.t, s.witness.Of("quiet"), 1)
	requireAgreement(s.t, s.witness.Of("quiet"), run)
	require.Less(s.t, run.EndedAt, restarted)
	require.Less(s.t, run.Attempts[0].EndedAt, restarted)
}

func TestJetStreamRedeliversAnUnacknowledgedResult(t *testing.T) {
	s := external(t)
	s.worker("a")
	s.Apply(jobFile("held", ""))
	js := s.Observe()
	acks, err := js.Conn().SubscribeSync("$JS.ACK.>")
	require.NoError(t, err)
	consumer := func() *jetstream.ConsumerInfo {
		c, err := js.Consumer(t.Context(), subjects.ResultStream, subjects.ResultConsumer)
		if errors.Is(err, jetstream.ErrConsumerNotFound) {
			return &jetstream.ConsumerInfo{}
		}
		require.NoError(t, err)
		return c.CachedInfo()
	}

	// A frozen scheduler gets a report only while its last pull is open, so a round can miss.
	var id int64
	var report uint64
	round := 0
	s.await("a report to be delivered to a frozen scheduler", func() bool {
		round++
		gate := strconv.Itoa(round)
		id = s.triggerWith("held", witness.Params{Gate: gate})
		s.witness.AwaitStarted("held", round)
		s.await("a pull", func() bool { return consumer().NumWaiting > 0 })
		s.Freeze()
		report = streamState(t, js, subjects.ResultStream).LastSeq + 1
		s.witness.Open(gate)
		s.await("the report to be stored", func() bool { return streamState(t, js, subjects.ResultStream).LastSeq >= report })
		var info *jetstream.ConsumerInfo
		s.await("its delivery", func() bool {
			info = consumer()
			return info.Delivered.Stream >= report || info.NumWaiting == 0
		})
		require.Less(t, info.AckFloor.Stream, report)
		s.crash()
		return info.Delivered.Stream >= report
	})

	// An acknowledgement goes to a subject that says how often its message has been delivered.
	for {
		ack, err := acks.NextMsg(harness.Patience)
		require.NoError(t, err)
		delivery, err := (&nats.Msg{Reply: ack.Subject, Sub: acks}).Metadata()
		require.NoError(t, err)
		if delivery.Stream == subjects.ResultStream && delivery.Sequence.Stream == report {
			require.Greater(t, delivery.NumDelivered, uint64(1))
			break
		}
	}
	run := s.ends(id, job.Succeeded)
	require.Len(t, run.Attempts, 1)
	requireAgreement(t, s.witness.OfRun(id), run)
	s.await("nothing to be left unacknowledged", func() bool { return consumer().AckFloor.Stream >= report })
}

func TestStalledStoreIsFollowedByEachMisfirePolicy(t *testing.T) {
	const allowance, stall = 3 * time.Second, 6500 * time.Millisecond
	s := external(t, "--misfire-after="+allowance.String())
	s.worker("a")
	policies := []string{"skip", "once", "all"}
	s.Apply(each(policies, func(p string) string { return jobFile(p, "schedule: {every: 1s}, misfire: "+p) })...)
	s.witness.AwaitEnded("all", 2)

	s.nats.Freeze()
	frozen := time.Now()
	s.await("health to show the fault", func() bool { return s.get("/readyz", "").StatusCode == http.StatusServiceUnavailable })
	status, err := s.Client.Status(t.Context())
	require.NoError(t, err)
	assert.False(t, status.Ready)
	assert.NotEmpty(t, status.Problem)
	time.Sleep(time.Until(frozen.Add(stall)))
	thawed := time.Now()
	s.nats.Thaw()
	s.AwaitReady()

	missed := map[string][]*job.Run{}
	for _, policy := range policies {
		s.awaitFireAfter(policy, thawed)
		runs := s.requireAccounted(policy)
		requireNoFailure(t, runs)
		missed[policy] = where(runs, func(r *job.Run) bool { return r.Status == job.Missed })
	}
	assert.Empty(t, where(s.witness.Of("skip"), scheduledWithin(frozen, thawed.Add(-allowance))))
	assert.NotEmpty(t, missed["skip"])
	assert.Empty(t, where(s.witness.Of("once"), scheduledWithin(frozen, thawed.Add(-time.Second))), "only the newest may run")
	assert.NotEmpty(t, missed["once"])
	assert.GreaterOrEqual(t, len(where(s.witness.Of("all"), scheduledWithin(frozen, thawed))), 6)
	assert.IsIncreasing(t, each(s.witness.Of("all"), dueOf))
	assert.Empty(t, missed["all"])
}

func TestStatusAnswersWhileTheStoreIsFrozen(t *testing.T) {
	s := external(t)
	s.nats.Freeze()
	defer s.nats.Thaw()
	s.await("the status to tell", func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
		defer cancel()
		status, err := s.Client.Status(ctx)
		require.NoError(t, err)
		return !status.Ready && status.Problem != ""
	})
}
