package cluster_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/test/harness"
	"github.com/jetjob/jetjob/test/harness/witness"
)

func TestAPauseSticksThroughAnyNode(t *testing.T) {
	t.Parallel()
	s := startSite(t, harness.SchedulerConfig{Flags: patient})
	ref := job.Ref{App: app, Name: "tick"}
	apply := func(node *harness.Scheduler, title string) {
		node.Apply(`{app: shop, name: tick, handler: witness, schedule: {every: 100ms}, title: ` + title + `}`)
	}
	random := rand.New(rand.NewPCG(1, 2))
	some := func() *harness.Scheduler { return s.Nodes[random.IntN(len(s.Nodes))] }
	paused := func() bool {
		info, err := some().Client.Job(t.Context(), ref)
		require.NoError(t, err)
		return info.Pause != nil
	}
	apply(some(), "first")
	s.awaitFire("tick")

	type stretch struct{ from, to time.Time }
	var pauses []stretch
	for round := range 40 {
		harness.Await(t, "a pause", func() bool { _, err := some().Client.Pause(t.Context(), ref, ""); return err == nil })
		from := time.Now()
		if round == 20 {
			apply(some(), "edited while paused")
			s.Leader().Stop()
			s.Start()
		}
		require.True(t, paused())
		time.Sleep(time.Duration(random.IntN(150)) * time.Millisecond)
		pauses = append(pauses, stretch{from, time.Now()})
		harness.Await(t, "a resume", func() bool { _, err := some().Client.Resume(t.Context(), ref); return err == nil })
		if round == 30 {
			apply(some(), "edited while active")
		}
		require.False(t, paused())
		time.Sleep(time.Duration(random.IntN(100)) * time.Millisecond)
	}
	s.awaitFire("tick")
	for _, due := range s.dueTimes("tick") {
		for _, pause := range pauses {
			require.False(t, due.After(pause.from) && due.Before(pause.to), "a run was due at %s, within %v", due, pause)
		}
	}
}

func TestLogsOutliveTheWorkerAndTheSchedulerThatShowedThem(t *testing.T) {
	t.Parallel()
	const lines = 2000
	c, w := harness.StartCluster(t, harness.SchedulerConfig{Flags: patient}), harness.NewWitness(t)
	worker := w.StartWorker(c.Nodes[1].Access(app), "--name=a")
	c.Nodes[0].Put(&job.Spec{App: app, Name: "talk", Handler: "witness"})
	params := witness.Params{Lines: lines, LinePause: job.Duration(time.Millisecond), Gate: "end"}
	id := c.Nodes[0].Trigger(job.Trigger{App: app, Job: "talk", Params: params.JSON()})

	read := func(from *client.Client, query api.LogQuery, each func(count int)) {
		ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
		defer cancel()
		count := 0
		for line, err := range from.Logs(ctx, id, query) {
			require.NoError(t, err)
			count++
			require.Equal(t, fmt.Sprint("line ", count), line.Text)
			each(count)
		}
		require.Equal(t, lines, count)
	}
	read(c.Client(), api.LogQuery{Follow: true}, func(count int) {
		switch count {
		case 1:
			c.Nodes[0].Stop()
		case lines:
			w.Open("end") // so every line was shown during the run
		}
	})
	worker.Stop()
	require.NoError(t, os.RemoveAll(worker.Dir))
	c.Start()
	for _, node := range c.Nodes {
		read(node.Client, api.LogQuery{}, func(int) {})
	}
}

func TestStandbysOfAnExistingClusterServeTheAPI(t *testing.T) {
	t.Parallel()
	url := harness.URLs(harness.StartNATSCluster(t, 3)...)
	c := harness.StartCluster(t, harness.SchedulerConfig{NATSURL: url})
	standbys := c.Others(c.Leader())
	status, err := standbys[0].Client.Status(t.Context())
	require.NoError(t, err)
	assert.Len(t, status.Replicas, 3, "three replicas are the default on a cluster")

	t.Run("a large apply is read back at once", func(t *testing.T) {
		specs := make([]*job.Spec, 2000)
		for i := range specs {
			specs[i] = &job.Spec{App: app, Name: fmt.Sprint("job", i), Handler: "witness", Params: witness.Params{Tag: strings.Repeat("x", 2000)}.JSON()}
		}
		changes, err := standbys[0].Client.Apply(t.Context(), api.Apply{Jobs: specs})
		require.NoError(t, err)
		require.Len(t, changes, len(specs))
		for _, node := range standbys {
			jobs, err := client.Collect(node.Client.Jobs(t.Context(), app))
			require.NoError(t, err)
			assert.Len(t, jobs, len(specs))
			revisions, err := node.Client.Revisions(t.Context(), specs[len(specs)-1].Ref())
			require.NoError(t, err)
			assert.Len(t, revisions, 1)
		}
	})

	t.Run("writes are stored once while the journal changes its leader", func(t *testing.T) {
		conn := harness.Connect(t, url).Conn()
		standbys[0].Put(&job.Spec{App: "busy", Name: "task", Handler: "witness"})
		var acknowledged atomic.Int64
		var stop atomic.Bool
		var writers sync.WaitGroup
		for _, node := range c.Nodes {
			writers.Go(func() {
				for !stop.Load() && !t.Failed() {
					_, err := node.Client.Trigger(t.Context(), job.Trigger{App: "busy", Job: "task"})
					if assert.NoError(t, err) {
						acknowledged.Add(1)
					}
				}
			})
		}
		func() {
			defer writers.Wait()
			defer stop.Store(true)
			for range 4 {
				// During an election the request is refused, or not answered.
				harness.Await(t, "the journal's leader to step down", func() bool {
					var answer struct{ Success bool }
					reply, err := conn.Request("$JS.API.STREAM.LEADER.STEPDOWN."+subjects.JournalStream, nil, 5*time.Second)
					return err == nil && json.Unmarshal(reply.Data, &answer) == nil && answer.Success
				})
				before := acknowledged.Load()
				harness.Await(t, "more writes", func() bool { return acknowledged.Load() > before+20 || t.Failed() })
			}
		}()
		assert.Len(t, standbys[1].Runs(job.RunFilter{App: "busy"}), int(acknowledged.Load()))
	})

	t.Run("an admin token works everywhere until its file is replaced", func(t *testing.T) {
		try := func(token string) error {
			elsewhere, err := client.New(client.Config{URL: standbys[1].URL, Token: token})
			require.NoError(t, err)
			defer elsewhere.Close()
			_, err = elsewhere.Apps(t.Context())
			return err
		}
		const replacement = "a-token-that-the-operator-chose"
		require.NoError(t, try(standbys[0].Token))
		require.ErrorIs(t, try(replacement), client.ErrUnauthorized)

		standbys[0].Stop()
		require.NoError(t, os.WriteFile(filepath.Join(standbys[0].Data, "admin.token"), []byte(replacement), 0o600))
		standbys[0].Process.Start()
		harness.Await(t, "the new token to work", func() bool { return try(replacement) == nil })
		require.ErrorIs(t, try(standbys[0].Token), client.ErrUnauthorized)
	})
}
