package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/test/harness"
)

func (s *site) awaitFlow(run int64) api.Flow {
	ctx, cancel := context.WithTimeout(s.t.Context(), harness.Patience)
	defer cancel()
	flow, err := s.Client.AwaitFlow(ctx, run)
	require.NoError(s.t, err)
	return flow
}

func stepStatuses(flow api.Flow) map[string]job.Status {
	statuses := map[string]job.Status{"the flow": flow.Status}
	for _, step := range flow.Steps {
		statuses[step.Job] = step.Status
	}
	return statuses
}

func TestTheManualsNightlyFlowIsKilledAndResumed(t *testing.T) {
	s := embedded(t, "--worker-gone-after=2s")
	file, err := filepath.Abs("../../docs/examples/nightly.yaml")
	require.NoError(t, err)
	s.CLI("apply", "-f", file)
	s.CLI("job", "pause", "demo/extract") // in case it is two in the morning
	w := harness.StartWorker(t, s.Access("demo"), "--allow=script")
	lines := func(name string) []string {
		data, _ := os.ReadFile(filepath.Join(w.Dir, name)) // there is none at first
		return strings.Split(strings.TrimSpace(string(data)), "\n")
	}
	part := func(n int) string { return filepath.Join(w.Dir, fmt.Sprintf("part-%d.csv", n)) }
	want := map[string]int{"extract": 1, "rates": 1}
	for n := 1; n <= 100; n++ {
		if want[fmt.Sprint("load ", n)] = 1; n > 60 {
			require.NoError(t, syscall.Mkfifo(part(n), 0o600)) // its shard hangs on opening it
		}
	}

	root := s.runFrom("job", "trigger", "demo/extract").ID
	var flow api.Flow
	s.await("60 shards to succeed and 40 to hang", func() bool {
		flow, err = s.Client.Flow(t.Context(), root)
		require.NoError(t, err)
		done := 0
		for _, step := range flow.Steps {
			done += tally(each(step.Attempts, statusOf))[job.Succeeded]
		}
		return done == 62 && len(lines("steps.log")) == 102
	})
	assert.ElementsMatch(t, []string{"demo/total", "demo/report", "demo/page"}, flow.Pending)
	assert.Len(t, flow.Edges, 9)
	assert.Contains(t, flow.Edges, api.Edge{From: "demo/load", To: "demo/page", On: job.OnFailure})

	w.Kill()
	s.crash()
	w.Start()
	assert.Equal(t, map[string]job.Status{
		"the flow": job.Failed, "extract": job.Succeeded, "load": job.Lost, "rates": job.Succeeded,
		"total": job.Skipped, "report": job.Skipped, "page": job.Succeeded,
	}, stepStatuses(s.awaitFlow(root)))
	want["page"] = 1
	assert.Equal(t, want, tally(lines("steps.log")))
	assert.Len(t, lines("failures.jsonl"), 40)

	for n := 61; n <= 100; n++ {
		require.NoError(t, os.Remove(part(n)))
		want[fmt.Sprint("load ", n)] = 2
	}
	s.crash()
	want["total"], want["report"] = 1, 1
	require.NoError(t, json.Unmarshal([]byte(s.CLI("flow", "resume", strconv.FormatInt(flow.Steps[1].ID, 10), "--wait", "-o", "json")), &flow))
	assert.Equal(t, []any{root, job.Succeeded, 6, 3}, []any{flow.ID, flow.Status, len(flow.Steps), len(flow.Earlier)})
	assert.Equal(t, want, tally(lines("steps.log")))
	assert.Equal(t, []string{"15150 cents"}, lines("report.txt"))
}

func TestOutputsAreAnsweredOnlyToAnInbox(t *testing.T) {
	s := external(t)
	conn := s.Observe().Conn()
	elsewhere, err := conn.SubscribeSync("elsewhere")
	require.NoError(t, err)
	subject, query := subjects.Outputs(app, "w"), []byte(`{"v":1,"attempt":1,"parent":1}`)
	for range 20 {
		require.NoError(t, conn.PublishRequest(subject, "elsewhere", query))
		answer, err := conn.Request(subject, query, harness.Patience)
		require.NoError(t, err)
		require.Contains(t, string(answer.Data), "attempt 1 is not running on this worker")
	}
	pending, _, err := elsewhere.Pending()
	require.NoError(t, err)
	require.Zero(t, pending)
}
