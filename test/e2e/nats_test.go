package e2e

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/test/harness"
)

func TestWorkerStartsBeforeTheScheduler(t *testing.T) {
	t.Parallel()
	n, w := harness.NewNATS(t, ""), harness.NewWitness(t)
	early := w.StartWorker(harness.Access{URL: n.URL, App: app}, "--name=early")
	harness.Await(t, "the worker to miss NATS", func() bool { return strings.Contains(early.Output(), "WARN") })
	n.Start()
	n.AwaitReady()
	s := harness.StartScheduler(t, harness.SchedulerConfig{NATSURL: n.URL})
	s.Apply(jobFile("hello", ""))
	run := s.AwaitEnd(s.Trigger(job.Trigger{App: app, Job: "hello"}))
	require.Equal(t, job.Succeeded, run.Status)
	requireAgreement(t, w.All(), run)
}

func TestFreshInstallationIsClosed(t *testing.T) {
	s := embedded(t)
	other := harness.StartScheduler(t, harness.SchedulerConfig{})
	for _, name := range []string{"admin.token", "nats-observer.json"} {
		info, err := os.Stat(filepath.Join(s.Data, name))
		require.NoError(t, err)
		assert.Equal(t, fs.FileMode(0o600), info.Mode(), name)
	}

	access := s.Access(app)
	strangers := []string{"", "wrong", other.Token, other.Access(app).Token}
	for _, token := range append(strangers, access.Token) {
		assert.Equal(t, http.StatusUnauthorized, s.get(api.Prefix+"/jobs", token).StatusCode)
	}
	assert.Equal(t, http.StatusOK, s.get(api.Prefix+"/jobs", s.Token).StatusCode)
	for _, token := range append(strangers, s.Token) {
		_, err := nats.Connect(s.NATSURL, nats.Token(token), nats.Timeout(harness.Patience))
		require.ErrorIs(t, err, nats.ErrAuthorization)
	}

	s.Apply(jobFile("private", ""))
	id := s.trigger("private")
	mistaken := s.Access("bank")
	mistaken.App = app
	w := s.witness.StartWorker(mistaken, "--name=mistaken")
	s.await("the worker with another app's token to complain", func() bool { return strings.Contains(w.Output(), "credential") })
	s.AwaitWorkers(app)
	s.workerWith(access, "rightful")
	s.ends(id, job.Succeeded)
	assert.Equal(t, []string{"rightful"}, each(s.witness.All(), workerOf))
	for _, secret := range []string{s.Token, access.Token, mistaken.Token} {
		assert.NotContains(t, s.Output()+w.Output(), secret)
	}
}

func TestMalformedMessagesBlockNothing(t *testing.T) {
	s := external(t)
	s.worker("a")
	s.Apply(jobFile("tick", "schedule: {every: 200ms}, misfire: all"), jobFile("talk", "params: {lines: 3}"))
	conn := s.Observe().Conn()
	workers, err := s.Client.Workers(t.Context(), app)
	require.NoError(t, err)
	id := workers[0].ID
	status := func() api.Status {
		status, err := s.Client.Status(t.Context())
		require.NoError(t, err)
		return status
	}
	malformed := []string{"", "not JSON", `{"v":1,"results":[`, `[1]`}

	for _, subject := range []string{
		subjects.Results(app, id), subjects.Claims(app, id), subjects.Heartbeats(app, "stranger"), subjects.Notices,
		subjects.Calls(status().Node, "apply"), subjects.JournalEntries, subjects.JournalCheckpoints,
	} {
		for _, data := range malformed {
			before := status().Discarded
			require.NoError(t, conn.Publish(subject, []byte(data)))
			s.await(fmt.Sprintf("%q on %s to be counted", data, subject), func() bool { return status().Discarded > before })
		}
		s.AwaitReady()
		s.awaitFireAfter("tick", time.Now())
	}
	// These are read by workers, or only when they are needed.
	for _, subject := range []string{
		subjects.Triggers(app, id), subjects.Signals(app, id), subjects.Absences(app, id), subjects.Logs(app, "talk"), subjects.Checkpoint("stray"),
		"jetjob.history.facts", "jetjob.history.kept", "$KV." + subjects.JobBucket + ".shop.tick", "$KV." + subjects.LeaseBucket + ".leader",
	} {
		for _, data := range malformed {
			require.NoError(t, conn.Publish(subject, []byte(data)))
		}
	}
	require.NoError(t, conn.Flush())
	s.awaitFireAfter("tick", time.Now())
	s.crash()
	s.awaitFireAfter("tick", time.Now())
	assert.Len(t, s.log(s.ends(s.trigger("talk"), job.Succeeded).ID), 3)
	requireNoFailure(t, s.requireAccounted("tick"))
}
