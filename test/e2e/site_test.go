package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/test/harness"
	"github.com/jetjob/jetjob/test/harness/witness"
)

// app is the app of every job that names no other.
const app = "shop"

func TestMain(m *testing.M) {
	// These tests mostly wait, so by default more of them run at once than there are cores.
	if err := flag.Set("test.parallel", "8"); err != nil {
		panic(err)
	}
	m.Run()
}

// site is one test's installation.
type site struct {
	*harness.Scheduler
	t       *testing.T
	witness *harness.Witness
	nats    *harness.NATS // nil if it is embedded
}

// embedded makes t parallel, and starts a scheduler with its own NATS.
func embedded(t *testing.T, flags ...string) *site {
	t.Parallel()
	return &site{Scheduler: harness.StartScheduler(t, harness.SchedulerConfig{Flags: flags}), t: t, witness: harness.NewWitness(t)}
}

// external makes t parallel, and starts a nats-server and a scheduler on it.
func external(t *testing.T, flags ...string) *site {
	t.Parallel()
	n := harness.StartNATS(t)
	return &site{Scheduler: harness.StartScheduler(t, harness.SchedulerConfig{NATSURL: n.URL, Flags: flags}), t: t, witness: harness.NewWitness(t), nats: n}
}

// onBoth runs a test with an embedded NATS and with an external one.
func onBoth(t *testing.T, test func(*testing.T, *site), flags ...string) {
	t.Parallel()
	t.Run("embedded", func(t *testing.T) { test(t, embedded(t, flags...)) })
	t.Run("external", func(t *testing.T) { test(t, external(t, flags...)) })
}

func (s *site) crash() {
	s.t.Helper()
	s.Kill()
	s.Start()
}

// worker starts a witness worker and waits until it is ready.
func (s *site) worker(name string, flags ...string) *harness.Process {
	s.t.Helper()
	return s.workerWith(s.Access(app), name, flags...)
}

func (s *site) workerWith(access harness.Access, name string, flags ...string) *harness.Process {
	s.t.Helper()
	started := time.Now().Truncate(time.Millisecond)
	p := s.witness.StartWorker(access, append(flags, "--name="+name)...)
	s.await("worker "+name+" to be ready", func() bool {
		workers, err := s.Client.Workers(s.t.Context(), access.App)
		require.NoError(s.t, err)
		for _, w := range workers {
			if w.Name == name && w.State == job.WorkerReady && !w.StartedAt.Before(started) {
				return true
			}
		}
		return false
	})
	return p
}

func (s *site) await(what string, done func() bool) {
	s.t.Helper()
	harness.Await(s.t, what, done)
}

// jobFile is the YAML document of a job of the witness handler.
func jobFile(name, fields string) string {
	return fmt.Sprintf("{app: %s, name: %s, handler: witness, %s}", app, name, fields)
}

func ref(name string) job.Ref { return job.Ref{App: app, Name: name} }

func (s *site) job(name string) job.Info {
	s.t.Helper()
	info, err := s.Client.Job(s.t.Context(), ref(name))
	require.NoError(s.t, err)
	return info
}

// trigger runs a job with its own parameters.
func (s *site) trigger(name string) int64 {
	s.t.Helper()
	return s.Trigger(job.Trigger{App: app, Job: name})
}

func (s *site) triggerWith(name string, params witness.Params) int64 {
	s.t.Helper()
	return s.Trigger(job.Trigger{App: app, Job: name, Params: params.JSON()})
}

// runFrom runs a command of the CLI that prints a run.
func (s *site) runFrom(args ...string) *job.Run {
	s.t.Helper()
	run := &job.Run{}
	require.NoError(s.t, json.Unmarshal([]byte(s.CLI(append(args, "-o", "json")...)), run))
	return run
}

func (s *site) cancel(id int64) *job.Run {
	s.t.Helper()
	run, err := s.Client.Cancel(s.t.Context(), id)
	require.NoError(s.t, err)
	return run
}

// ends waits for a run's end, and requires its status.
func (s *site) ends(id int64, want job.Status) *job.Run {
	s.t.Helper()
	run := s.AwaitEnd(id)
	require.Equal(s.t, want, run.Status, "run %d of %s: %s", id, run.Job, run.Reason)
	return run
}

// waits returns a run's reason, once that has this code.
func (s *site) waits(id int64, code job.ReasonCode) (reason *job.Reason) {
	s.t.Helper()
	s.await(fmt.Sprintf("run %d to wait for the reason %s", id, code), func() bool {
		run := s.Run(id)
		require.False(s.t, run.Status.Ended(), "run %d of %s is %s", id, run.Job, run.Status)
		reason = run.Reason
		return reason != nil && reason.Code == code
	})
	return reason
}

func (s *site) runs(name string, statuses ...job.Status) []*job.Run {
	s.t.Helper()
	return s.Runs(job.RunFilter{App: app, Job: name, Statuses: statuses})
}

// settle pauses a job and returns all of its runs, once they have ended.
func (s *site) settle(name string) []*job.Run {
	s.t.Helper()
	_, err := s.Client.Pause(s.t.Context(), ref(name), "")
	require.NoError(s.t, err)
	s.await("the runs of "+name+" to end", func() bool { return len(s.runs(name, job.Waiting, job.Running)) == 0 })
	return s.runs(name)
}

// awaitFireAfter waits until a fire that was due after a time has been carried out.
func (s *site) awaitFireAfter(name string, after time.Time) {
	s.t.Helper()
	s.await(name+" to fire again", func() bool {
		return len(s.Runs(job.RunFilter{App: app, Job: name, Statuses: []job.Status{job.Succeeded}, Since: after, Limit: 1})) > 0
	})
}

func (s *site) log(id int64) []job.LogLine {
	s.t.Helper()
	lines, err := client.Collect(s.Client.Logs(s.t.Context(), id, api.LogQuery{}))
	require.NoError(s.t, err)
	return lines
}

func streamState(t *testing.T, js jetstream.JetStream, name string) jetstream.StreamState {
	t.Helper()
	stream, err := js.Stream(t.Context(), name)
	require.NoError(t, err)
	return stream.CachedInfo().State
}

// triggerMany makes n runs of a job, with its own parameters.
func (s *site) triggerMany(name string, n int) []int64 {
	s.t.Helper()
	receipts, err := s.Client.TriggerMany(s.t.Context(), slices.Repeat([]job.Trigger{{App: app, Job: name}}, n))
	require.NoError(s.t, err)
	return each(receipts, func(r job.Receipt) int64 { return r.Run })
}

type response struct {
	StatusCode int
	Body       []byte
}

func (s *site) get(path, token string) response {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodGet, s.URL+path, nil)
	require.NoError(s.t, err)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	answer, err := http.DefaultClient.Do(request)
	require.NoError(s.t, err)
	defer answer.Body.Close()
	body, err := io.ReadAll(answer.Body)
	require.NoError(s.t, err)
	return response{answer.StatusCode, body}
}
