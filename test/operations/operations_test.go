// Package operations_test puts real processes through what operators do to them: backups and
// restores, a full disk, and an upgrade.
package operations_test

import (
	"bytes"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/test/harness"
	"github.com/jetjob/jetjob/test/harness/witness"
)

const app = "shop"

// jetjob runs the command with no scheduler named. It returns standard output and standard error together.
func jetjob(t *testing.T, input []byte, args ...string) (string, error) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), harness.Binary(t, "jetjob"), args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "JETJOB_") })
	cmd.Stdin = bytes.NewReader(input)
	output, err := cmd.CombinedOutput()
	return string(output), err
}

func trigger(s *harness.Scheduler, name string, params witness.Params) int64 {
	return s.Trigger(job.Trigger{App: app, Job: name, Params: params.JSON()})
}

func logOf(t *testing.T, s *harness.Scheduler, run int64) []job.LogLine {
	t.Helper()
	lines, err := client.Collect(s.Client.Logs(t.Context(), run, api.LogQuery{}))
	require.NoError(t, err)
	return lines
}

// requireAccounted checks that each due time of tick, which fires every second, has exactly one
// record, and that none ran twice. It returns the records.
func requireAccounted(t *testing.T, s *harness.Scheduler, w *harness.Witness) []*job.Run {
	t.Helper()
	runs := s.Runs(job.RunFilter{App: app, Job: "tick"})
	require.NotEmpty(t, runs)
	slices.SortFunc(runs, func(a, b *job.Run) int { return a.ScheduledAt.Compare(b.ScheduledAt) })
	next := runs[0].ScheduledAt
	for _, run := range runs {
		require.Equal(t, next, run.ScheduledAt, "run %d is %s: %s", run.ID, run.Status, run.Reason)
		if next = next.Add(time.Second); run.Gap != nil {
			next = run.Gap.Through.Add(time.Second)
		}
	}
	ran := map[int64]bool{}
	for _, execution := range w.Of("tick") {
		require.False(t, ran[execution.ScheduledAt.UnixMilli()], "%s ran twice", execution.ScheduledAt)
		ran[execution.ScheduledAt.UnixMilli()] = true
	}
	return runs
}

// awaitTick waits until tick has run for a due time that is still to come.
func awaitTick(t *testing.T, w *harness.Witness) {
	t.Helper()
	now := time.Now()
	harness.Await(t, "tick to fire", func() bool {
		return slices.ContainsFunc(w.Of("tick"), func(e witness.Execution) bool { return e.ScheduledAt.After(now) })
	})
}
