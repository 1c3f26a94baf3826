package operations_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"flag"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/test/harness"
	"github.com/jetjob/jetjob/test/harness/witness"
)

var regenerate = flag.Bool("regenerate", false, "write the fixture of the current format anew")

// forEver keeps a fixture's history and logs however old it becomes.
var forEver = harness.SchedulerConfig{Flags: []string{"--history-max-age=876000h", "--logs-max-age=876000h", "--logs-max-bytes=16MiB"}}

// expected is what the release that made a fixture showed. Its worker token is good for nothing else.
type expected struct {
	WorkerToken string        `json:"worker_token"`
	Export      string        `json:"export"`
	Ended       []*job.Run    `json:"ended"`
	Log         []job.LogLine `json:"log"` // of the first of those
	Stranded    int64         `json:"stranded"`
	NotDue      int64         `json:"not_due"`
	Until       time.Time     `json:"until"`
}

func TestRegenerateFixture(t *testing.T) {
	if !*regenerate {
		t.Skip("run `make fixture`")
	}
	s, w := harness.NewScheduler(t, forEver), harness.NewWitness(t)
	s.Args = append(s.Args, "--checkpoint-bytes=1")
	s.Start()
	access := s.Access(app)
	worker := w.StartWorker(access)
	s.Apply(
		`{app: shop, name: report, handler: witness, title: 日报, retry: {count: 1, delay: 10ms}}`,
		`{app: shop, name: child, handler: witness, after: {jobs: [shop/report]}, shards: 2}`,
		`{app: shop, name: stranded, handler: witness, labels: {zone: far}}`,
		`{app: shop, name: tick, handler: witness, schedule: {every: 1s}, misfire: skip}`,
		`{app: shop, name: nightly, script: {lang: shell, source: "echo hello"}, schedule: {cron: "0 0 2 * * ?", zone: Asia/Shanghai}, paused: true}`,
		`{app: shop, name: poll, command: [date, -u], schedule: {fixed_delay: 1h}, route: round_robin, timeout: 1m}`,
		`{app: shop, name: hook, http: {url: "http://127.0.0.1:1/hook"}, schedule: {at: "2099-01-01T00:00:00Z"}}`,
	)
	want := expected{WorkerToken: access.Token, Stranded: trigger(s, "stranded", witness.Params{})}
	end := func(params witness.Params) { want.Ended = append(want.Ended, s.AwaitEnd(trigger(s, "report", params))) }
	end(witness.Params{Lines: 3, Output: json.RawMessage(`{"rows":7}`)})
	end(witness.Params{Fail: &witness.Failure{}})
	want.Ended = append(want.Ended, s.AwaitEnd(s.Runs(job.RunFilter{App: app, Job: "child"})[0].ID))
	want.Log = logOf(t, s, want.Ended[0].ID)
	harness.Await(t, "a checkpoint", func() bool { return hasCheckpoint(t, s.CLI("backup", "-")) })

	// What follows is only in the journal.
	s.Stop()
	s.Args = s.Args[:len(s.Args)-1]
	s.Start()
	end(witness.Params{Tag: "after the checkpoint"})
	want.Until = time.Now().AddDate(9, 0, 0) // a trigger can be held for ten years
	want.NotDue = s.Trigger(job.Trigger{App: app, Job: "report", At: want.Until})
	s.CLI("job", "pause", "shop/poll", "--note", "until further notice")
	want.Export = s.CLI("export")
	w.AwaitEnded("child", 4)
	worker.Stop()
	s.CLI("backup", filepath.Join(s.Dir, "backup"))
	s.Stop()

	for _, secret := range []string{"admin.token", "nats-observer.json"} {
		require.NoError(t, os.RemoveAll(filepath.Join(s.Data, secret)))
	}
	text, err := json.MarshalIndent(want, "", "  ")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(s.Dir, "expected.json"), text, 0o600))
	pack(t, os.DirFS(s.Dir), filepath.Join("testdata", "format-"+strconv.Itoa(subjects.Version)+".tar.gz"))
}

func pack(t *testing.T, folder fs.FS, path string) {
	t.Helper()
	file, err := os.Create(path)
	require.NoError(t, err)
	packed := gzip.NewWriter(file)
	archive := tar.NewWriter(packed)
	require.NoError(t, errors.Join(archive.AddFS(folder), archive.Close(), packed.Close(), file.Close()))
}

func unpack(t *testing.T, path, into string) (want expected) {
	t.Helper()
	file, err := os.Open(path)
	require.NoError(t, err)
	defer file.Close()
	packed, err := gzip.NewReader(file)
	require.NoError(t, err)
	for archive := tar.NewReader(packed); ; {
		entry, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		require.NoError(t, err)
		if target := filepath.Join(into, entry.Name); entry.FileInfo().IsDir() {
			require.NoError(t, os.MkdirAll(target, 0o700))
		} else {
			content, err := io.ReadAll(archive)
			require.NoError(t, errors.Join(err, os.WriteFile(target, content, 0o600)))
		}
	}
	text, err := os.ReadFile(filepath.Join(into, "expected.json"))
	require.NoError(t, errors.Join(err, json.Unmarshal(text, &want)))
	return want
}

func TestEveryEarlierFormatOpens(t *testing.T) {
	t.Parallel()
	for version := 1; version <= subjects.Version; version++ {
		fixture := filepath.Join("testdata", "format-"+strconv.Itoa(version)+".tar.gz")
		t.Run("data folder "+strconv.Itoa(version), func(t *testing.T) {
			t.Parallel()
			s := harness.NewScheduler(t, forEver)
			want := unpack(t, fixture, s.Dir)
			checkFixture(t, s, want)
			assert.Equal(t, job.Succeeded, s.AwaitEnd(want.Stranded).Status)
		})
		t.Run("backup "+strconv.Itoa(version), func(t *testing.T) {
			t.Parallel()
			s, dir := harness.NewScheduler(t, forEver), t.TempDir()
			want := unpack(t, fixture, dir)
			said, err := jetjob(t, nil, "restore", filepath.Join(dir, "backup"), "--data", s.Data)
			require.NoError(t, err, said)
			checkFixture(t, s, want)
			assert.Equal(t, job.Cancelled, s.Run(want.Stranded).Status)
		})
	}
}

func checkFixture(t *testing.T, s *harness.Scheduler, want expected) {
	t.Helper()
	s.Start()
	assert.Equal(t, want.Export, s.CLI("export"))
	for _, run := range want.Ended {
		assert.JSONEq(t, asJSON(t, run), asJSON(t, s.Run(run.ID)))
	}
	assert.JSONEq(t, asJSON(t, want.Log), asJSON(t, logOf(t, s, want.Ended[0].ID)))
	if time.Now().Before(want.Until) {
		assert.Equal(t, job.ReasonNotDue, s.Run(want.NotDue).Reason.Code)
	}
	w := harness.NewWitness(t)
	w.StartWorker(harness.Access{URL: s.NATSURL, App: app, Token: want.WorkerToken}, "--label=zone=far")
	awaitTick(t, w)
	requireAccounted(t, s, w)
}

func asJSON(t *testing.T, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}

func TestNewerStoreIsRefusedUntouched(t *testing.T) {
	t.Parallel()
	nats := harness.StartNATS(t)
	s := harness.StartScheduler(t, harness.SchedulerConfig{NATSURL: nats.URL})
	s.Apply(`{app: shop, name: tick, handler: witness, schedule: {every: 1s}}`)
	s.Stop()

	js := harness.Connect(t, nats.URL)
	require.NoError(t, js.DeleteStream(t.Context(), subjects.CheckpointStream)) // a later release may do without one
	history, err := js.Stream(t.Context(), subjects.HistoryStream)
	require.NoError(t, err)
	newer := history.CachedInfo().Config
	newer.Metadata["jetjob.format"] = strconv.Itoa(subjects.Version + 1)
	_, err = js.UpdateStream(t.Context(), newer)
	require.NoError(t, err)

	type stored struct {
		config jetstream.StreamConfig
		last   uint64
	}
	look := func() map[string]stored {
		all, list := map[string]stored{}, js.ListStreams(t.Context())
		for info := range list.Info() {
			all[info.Config.Name] = stored{info.Config, info.State.LastSeq}
		}
		require.NoError(t, list.Err())
		return all
	}
	before := look()
	s.Process.Start()
	assert.NotZero(t, s.Wait())
	assert.Regexp(t, "written by a newer jetjob.*run the newer release", s.Output())
	assert.Equal(t, before, look())
}

func hasCheckpoint(t *testing.T, backup string) bool {
	t.Helper()
	text, err := zstd.DecodeTo(nil, []byte(backup))
	require.NoError(t, err)
	return bytes.Contains(text, []byte(`"subject":"`+subjects.JournalCheckpoints+`"`))
}
