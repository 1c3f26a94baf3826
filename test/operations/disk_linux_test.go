package operations_test

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/test/harness"
	"github.com/jetjob/jetjob/test/harness/witness"
)

const (
	mib     = 1 << 20
	reserve = 8 * mib
	// inNamespace is set for a test that has mounts of its own.
	inNamespace = "OPERATIONS_TEST_HAS_MOUNTS"
)

// withOwnMounts runs the test again in a mount namespace, which needs no privilege and leaves no
// mount behind. It reports true in there.
func withOwnMounts(t *testing.T) bool {
	t.Helper()
	if os.Getenv(inNamespace) != "" {
		return true
	}
	t.Parallel()
	var output strings.Builder
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.v")
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), inNamespace+"=1"), &output, &output
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	if err := cmd.Start(); err != nil {
		t.Skipf("this system allows no mount namespace: %v", err)
	}
	require.NoError(t, cmd.Wait(), "%s", &output)
	if strings.Contains(output.String(), "--- SKIP") {
		t.Skip(output.String())
	}
	return false
}

// smallDisk is a scheduler on a file system of 64 MiB, with a worker and a job that fires every second.
type smallDisk struct {
	*harness.Scheduler
	t *testing.T
	w *harness.Witness
}

func startOnSmallDisk(t *testing.T) *smallDisk {
	t.Helper()
	d := &smallDisk{harness.NewScheduler(t, harness.SchedulerConfig{Flags: []string{"--disk-reserve=8MiB", "--misfire-after=1s"}}), t, harness.NewWitness(t)}
	require.NoError(t, os.Mkdir(d.Data, 0o700))
	if err := syscall.Mount("tmpfs", d.Data, "tmpfs", 0, "size=64m"); err != nil {
		t.Skipf("this system allows no mount: %v", err)
	}
	t.Cleanup(func() { assert.NoError(t, syscall.Unmount(d.Data, syscall.MNT_DETACH)) })
	d.Start()
	d.w.StartWorker(d.Access(app))
	d.Apply(`{app: shop, name: tick, handler: witness, schedule: {every: 1s}}`, `{app: shop, name: report, handler: witness, overlap: allow}`)
	return d
}

func (d *smallDisk) free() int64 {
	var stat syscall.Statfs_t
	require.NoError(d.t, syscall.Statfs(d.Data, &stat))
	return int64(stat.Bavail) * int64(stat.Bsize) //nolint:unconvert // the type differs between processors
}

// fill plays another program, which takes all but so many bytes.
func (d *smallDisk) fill(leaving int64) {
	file, err := os.OpenFile(filepath.Join(d.Data, "filler"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	require.NoError(d.t, err)
	defer file.Close()
	if _, err := file.Write(make([]byte, max(d.free()-leaving, 0))); err != nil {
		require.ErrorIs(d.t, err, syscall.ENOSPC)
	}
}

func (d *smallDisk) makeRoom() {
	require.NoError(d.t, os.Remove(filepath.Join(d.Data, "filler")))
	d.AwaitReady()
}

// says reports whether /readyz refuses with these words.
func (d *smallDisk) says(words string) bool {
	response, err := http.Get(d.URL + "/readyz")
	if err != nil {
		return false
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return response.StatusCode == http.StatusServiceUnavailable && strings.Contains(string(body), words)
}

func (d *smallDisk) requireRefusal(words string) {
	_, err := d.Client.Trigger(d.t.Context(), job.Trigger{App: app, Job: "report"})
	require.ErrorIs(d.t, err, job.ErrUnavailable)
	require.ErrorContains(d.t, err, words)
	status, err := d.Client.Status(d.t.Context())
	require.NoError(d.t, err)
	require.Contains(d.t, status.Problem, words)
}

func TestFillingDiskShedsAndThenRefuses(t *testing.T) {
	if !withOwnMounts(t) {
		return
	}
	d := startOnSmallDisk(t)
	chatty := d.AwaitEnd(trigger(d.Scheduler, "report", witness.Params{Lines: 1000, Padding: 4000}))
	harness.Await(t, "the log to be stored", func() bool { return len(logOf(t, d.Scheduler, chatty.ID)) == 1000 })
	d.fill(2*reserve - mib)
	harness.Await(t, "logs to be shed", func() bool { return d.free() >= 2*reserve })
	assert.Less(t, len(logOf(t, d.Scheduler, chatty.ID)), 1000)
	assert.Equal(t, chatty, d.Run(chatty.ID))

	d.makeRoom()
	for range 60 {
		trigger(d.Scheduler, "report", witness.Params{Tag: strings.Repeat("x", 50_000)})
	}
	harness.Await(t, "history to grow", func() bool {
		status, err := d.Client.Status(t.Context())
		return err == nil && status.HistoryBytes > 2*mib
	})
	harness.Await(t, "the refusal, with history shed", func() bool {
		d.fill(reserve / 2)
		status, err := d.Client.Status(t.Context())
		return err == nil && status.HistoryBytes < mib && d.says("nearly full")
	})
	d.fill(reserve / 2)
	d.requireRefusal("the disk is nearly full")
	awaitTick(t, d.w)
	d.CLI("job", "pause", "shop/report")

	d.makeRoom()
	assert.Equal(t, job.Succeeded, d.AwaitEnd(trigger(d.Scheduler, "report", witness.Params{})).Status)
	assert.NotContains(t, d.Output(), syscall.ENOSPC.Error())
}

func TestSuddenlyFullDiskLosesNothing(t *testing.T) {
	if !withOwnMounts(t) {
		return
	}
	d := startOnSmallDisk(t)
	held := trigger(d.Scheduler, "report", witness.Params{Gate: "go", Output: []byte(`"` + strings.Repeat("x", 20_000) + `"`)})
	d.w.AwaitStarted("report", 1)
	accepted := []int64{held}
	harness.Await(t, "a write to fail", func() bool {
		d.fill(0)
		d.w.Open("go") // its result needs room
		return d.says("the disk is full")
	})
	d.requireRefusal("the disk is full")
	d.CLI("backup", filepath.Join(t.TempDir(), "backup"))
	d.makeRoom()

	// Now it fills while triggers are being written.
	heavy := job.Trigger{App: app, Job: "report", Params: witness.Params{Tag: strings.Repeat("x", 20_000)}.JSON()}
	submit := func() {
		if run, err := d.Client.Trigger(t.Context(), heavy); err == nil {
			accepted = append(accepted, run.ID)
		}
	}
	harness.Await(t, "another write to fail", func() bool {
		submit()
		d.fill(0)
		submit()
		failed := d.says("the disk is full")
		d.makeRoom()
		return failed
	})

	awaitTick(t, d.w)
	for _, id := range accepted {
		assert.Equal(t, job.Succeeded, d.AwaitEnd(id).Status)
		assert.Len(t, d.w.OfRun(id), 1)
	}
	requireAccounted(t, d.Scheduler, d.w)
	d.Kill() // all of that is on the disk, too
	d.Start()
	assert.Len(t, d.Run(held).Attempts[0].Output, 20_002)
	requireAccounted(t, d.Scheduler, d.w)
}

func TestFullLogStoreStopsNothing(t *testing.T) {
	t.Parallel()
	s, w := harness.StartScheduler(t, harness.SchedulerConfig{Flags: []string{"--logs-max-bytes=1MiB"}}), harness.NewWitness(t)
	w.StartWorker(s.Access(app))
	s.Apply(`{app: shop, name: tick, handler: witness, schedule: {every: 1s}}`, `{app: shop, name: report, handler: witness}`)
	flood := s.AwaitEnd(trigger(s, "report", witness.Params{Lines: 1000, Padding: 4000}))
	assert.Equal(t, job.Succeeded, flood.Status)
	harness.Await(t, "the log's end to crowd out its start", func() bool {
		log := logOf(t, s, flood.ID)
		return len(log) > 0 && len(log) < 1000 && strings.HasPrefix(log[len(log)-1].Text, "line 1000")
	})
	awaitTick(t, w)
	assert.Len(t, logOf(t, s, s.AwaitEnd(trigger(s, "report", witness.Params{Lines: 2})).ID), 2)
	requireAccounted(t, s, w)
}
