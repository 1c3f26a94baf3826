package operations_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/test/harness"
	"github.com/jetjob/jetjob/test/harness/witness"
)

func TestRoundTripRunsNothingTwice(t *testing.T) {
	t.Parallel()
	old, w := harness.StartScheduler(t, harness.SchedulerConfig{}), harness.NewWitness(t)
	access := old.Access(app)
	worker := w.StartWorker(access)
	old.Apply(
		`{app: shop, name: tick, handler: witness, schedule: {every: 1s}, misfire: all}`,
		`{app: shop, name: report, handler: witness}`,
		`{app: shop, name: settle, handler: witness, retry: {count: 3}}`,
		`{app: shop, name: child, handler: witness, after: {jobs: [shop/settle]}}`,
		`{app: shop, name: idle, handler: witness, schedule: {every: 1s}, paused: true}`,
	)
	ended := old.AwaitEnd(trigger(old, "report", witness.Params{Lines: 3, Output: json.RawMessage(`{"rows":7}`)}))
	lines := logOf(t, old, ended.ID)
	running, waiting := trigger(old, "settle", witness.Params{Gate: "go"}), trigger(old, "settle", witness.Params{})
	later := old.Trigger(job.Trigger{App: app, Job: "report", Delay: job.Duration(time.Hour), Key: "later"})
	w.AwaitStarted("settle", 1)
	awaitTick(t, w)
	file := filepath.Join(t.TempDir(), "backup")
	require.Contains(t, old.CLI("backup", file), "5 jobs of 1 app ")

	w.Open("go")
	w.AwaitEnded("child", 2)
	awaitTick(t, w)
	worker.Stop()
	old.Kill()

	s := harness.NewScheduler(t, harness.SchedulerConfig{})
	said, err := jetjob(t, nil, "restore", file, "--data", s.Data)
	require.NoError(t, err, said)
	assert.Contains(t, said, "still waiting: 1 run.")
	s.Start()
	access.URL = s.NATSURL
	w.StartWorker(access) // with the credential that the old scheduler issued
	awaitTick(t, w)

	assert.Equal(t, ended, s.Run(ended.ID))
	assert.Len(t, lines, 3)
	assert.Equal(t, lines, logOf(t, s, ended.ID))
	for id, status := range map[int64]job.Status{running: job.Lost, waiting: job.Cancelled} {
		run := s.Run(id)
		assert.Equal(t, status, run.Status)
		assert.Equal(t, job.ReasonInBackup, run.Reason.Code)
	}
	assert.Len(t, w.Of("settle"), 2)
	assert.Empty(t, s.Runs(job.RunFilter{App: app, Job: "child"}))
	assert.Empty(t, s.Runs(job.RunFilter{App: app, Job: "idle"}))
	assert.Equal(t, job.Waiting, s.Run(later).Status)
	assert.Equal(t, later, s.Trigger(job.Trigger{App: app, Job: "report", Key: "later"}))

	formerAdmin, err := client.New(client.Config{URL: s.URL, Token: old.Token})
	require.NoError(t, err)
	defer formerAdmin.Close()
	_, err = formerAdmin.Status(t.Context())
	require.ErrorIs(t, err, client.ErrUnauthorized)

	// The next leader must not take itself for the first.
	s.Kill()
	s.Start()
	awaitTick(t, w)
	missed := slices.DeleteFunc(requireAccounted(t, s, w), func(run *job.Run) bool { return run.Status != job.Missed })
	require.Len(t, missed, 1)
	assert.Equal(t, job.ReasonRestored, missed[0].Reason.Code)

	said, err = jetjob(t, nil, "restore", file, "--data", old.Data)
	require.Error(t, err)
	assert.Contains(t, said, "is not empty")
}

// Each backup goes into an existing NATS, where history must hold every run exactly once.
func TestBackupsAreConsistentWhileRunsFlow(t *testing.T) {
	t.Parallel()
	old, w := harness.StartScheduler(t, harness.SchedulerConfig{Flags: []string{"--checkpoint-bytes=16KiB"}}), harness.NewWitness(t)
	w.StartWorker(old.Access(app))
	old.Apply(`{app: shop, name: flow, handler: witness, overlap: allow}`)
	const batch = 20
	var (
		mu       sync.Mutex
		accepted []int64
		flowing  sync.WaitGroup
	)
	acceptedSoFar := func() int {
		mu.Lock()
		defer mu.Unlock()
		return len(accepted)
	}
	stop := make(chan struct{})
	flowing.Go(func() {
		for {
			receipts, err := old.Client.TriggerMany(t.Context(), slices.Repeat([]job.Trigger{{App: app, Job: "flow"}}, batch))
			if err != nil {
				t.Error(err)
				return
			}
			mu.Lock()
			for _, receipt := range receipts {
				accepted = append(accepted, receipt.Run)
			}
			mu.Unlock()
			select {
			case <-stop:
				return
			case <-time.After(5 * time.Millisecond): // the pace of the load
			}
		}
	})
	finish := sync.OnceFunc(func() { close(stop); flowing.Wait() })
	defer finish()
	var backups [3][]byte
	var promised [3]int
	for i := range backups {
		// Counted from what has run: the load may well be faster than the worker.
		w.AwaitEnded("flow", len(w.All())+400)
		promised[i] = acceptedSoFar()
		backups[i] = []byte(old.CLI("backup", "--no-logs", "-"))
	}
	finish()

	for i, backup := range backups {
		nats := harness.StartNATS(t)
		said, err := jetjob(t, backup, "restore", "-", "--nats-url", nats.URL)
		require.NoError(t, err, said)
		require.Contains(t, said, "but no logs")
		journal, err := harness.Connect(t, nats.URL).Stream(t.Context(), subjects.JournalStream)
		require.NoError(t, err)
		require.Greater(t, journal.CachedInfo().State.FirstSeq, uint64(1), "the backup should begin at a checkpoint")

		s := harness.StartScheduler(t, harness.SchedulerConfig{NATSURL: nats.URL})
		var found []int64
		for _, run := range s.Runs(job.RunFilter{}) {
			require.True(t, run.Status.Ended(), "run %d is %s", run.ID, run.Status)
			found = append(found, run.ID)
		}
		require.GreaterOrEqual(t, len(found), promised[i])
		require.Equal(t, accepted[:len(found)], found)
		require.Zero(t, len(found)%batch)
		// History must not be ahead of the journal, or it would ignore the end of this run.
		id := s.Trigger(job.Trigger{App: app, Job: "flow"})
		s.CLI("run", "cancel", strconv.FormatInt(id, 10))
		require.Equal(t, job.Cancelled, s.Run(id).Status)
		s.Stop()

		said, err = jetjob(t, backup, "restore", "-", "--nats-url", nats.URL)
		require.Error(t, err)
		require.Contains(t, said, "is not empty")
	}
}

func TestFaultyBackupsTouchNothing(t *testing.T) {
	t.Parallel()
	s := harness.StartScheduler(t, harness.SchedulerConfig{})
	s.Apply(`{app: shop, name: report, handler: witness}`)
	file := filepath.Join(t.TempDir(), "backup")
	s.CLI("backup", file)
	whole, err := os.ReadFile(file)
	require.NoError(t, err)
	_, err = scheduler.CheckBackup(bytes.NewReader(whole))
	require.NoError(t, err)

	data := filepath.Join(t.TempDir(), "data")
	said, err := jetjob(t, whole[:len(whole)-1], "restore", "-", "--data", data)
	require.Error(t, err)
	assert.Contains(t, said, "cut off or damaged")
	assert.NoDirExists(t, data)

	stranger, err := client.New(client.Config{URL: s.URL, Token: s.Access(app).Token})
	require.NoError(t, err)
	defer stranger.Close()
	var leaked strings.Builder
	require.ErrorIs(t, stranger.Backup(t.Context(), &leaked, true), client.ErrUnauthorized)
	assert.Empty(t, leaked.String())

	s.Stop()
	_, err = jetjob(t, nil, "backup", file, "--url", s.URL, "--token-file", filepath.Join(s.Data, "admin.token"))
	require.Error(t, err)
	kept, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Equal(t, whole, kept)
	files, err := os.ReadDir(filepath.Dir(file))
	require.NoError(t, err)
	assert.Len(t, files, 1)
}

func TestRestoredFolderSeedsACluster(t *testing.T) {
	t.Parallel()
	old := harness.StartScheduler(t, harness.SchedulerConfig{})
	old.Apply(`{app: shop, name: report, handler: witness}`)
	waiting := trigger(old, "report", witness.Params{})
	backup := old.CLI("backup", "-")

	c := harness.NewCluster(t, harness.SchedulerConfig{})
	said, err := jetjob(t, []byte(backup), "restore", "-", "--data", c.Nodes[0].Data)
	require.NoError(t, err, said)
	c.Start()
	assert.Equal(t, job.ReasonInBackup, c.Nodes[1].Run(waiting).Reason.Code)

	standby := c.Others(c.Leader())[0]
	again, err := scheduler.CheckBackup(strings.NewReader(standby.CLI("backup", "-")))
	require.NoError(t, err)
	assert.Equal(t, 1, again.Jobs)
	assert.Zero(t, again.Waiting)
}
