package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/test/harness"
)

func TestLogOutlivesItsWorker(t *testing.T) {
	const lines = 2000
	s := external(t)
	w := s.worker("a")
	s.Apply(jobFile("talk", fmt.Sprintf("params: {lines: %d, line_pause: 1ms, gate: end}", lines)))
	id := s.trigger("talk")
	want := make([]string, lines)
	for i := range want {
		want[i] = "line " + strconv.Itoa(i+1)
	}

	// The run cannot end before its gate is opened, so these lines are read while it is under way.
	ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
	defer cancel()
	var followed []job.LogLine
	for line, err := range s.Client.Logs(ctx, id, api.LogQuery{Follow: true}) {
		require.NoError(t, err)
		if followed = append(followed, line); len(followed) == lines/4 {
			break
		}
	}
	for line, err := range s.Client.Logs(ctx, id, api.LogQuery{Follow: true, From: api.After(followed[len(followed)-1])}) {
		require.NoError(t, err)
		switch followed = append(followed, line); len(followed) {
		case lines / 2:
			s.crash()
		case lines:
			s.witness.Open("end")
		}
	}
	text := func(line job.LogLine) string { return line.Text }
	require.Equal(t, want, each(followed, text))

	s.ends(id, job.Succeeded)
	w.Stop()
	require.NoError(t, os.RemoveAll(w.Dir))
	other := &site{Scheduler: harness.StartScheduler(t, harness.SchedulerConfig{NATSURL: s.NATSURL}), t: t}
	other.await("the other scheduler to have indexed history", func() bool {
		_, err := other.Client.Run(t.Context(), id)
		return err == nil
	})
	require.Equal(t, want, each(other.log(id), text))
}

func TestHistoryAndLogsLevelOffAtTheirLimits(t *testing.T) {
	const historyBytes, logBytes, jobs, total = 1 << 20, 2 << 20, 20, 1000
	s := embedded(t, fmt.Sprint("--history-max-bytes=", historyBytes), fmt.Sprint("--logs-max-bytes=", logBytes), "--checkpoint-bytes=1MiB")
	s.worker("a")
	s.Apply(jobFile("rare", "params: {lines: 1, fail: {}}"), jobFile("live", "params: {gate: end}"))
	rare, live := s.ends(s.trigger("rare"), job.Failed).ID, s.trigger("live")

	// In all, the runs bring ten times each allowance.
	params := fmt.Sprintf("{lines: 10, padding: %d, output: %s}", logBytes/total, strings.Repeat("x", 10*historyBytes/total))
	var chatty []string
	for i := range jobs {
		chatty = append(chatty, "chatty"+strconv.Itoa(i))
	}
	s.Apply(each(chatty, func(name string) string { return jobFile(name, "schedule: {every: 200ms}, params: "+params) })...)
	succeeded := func() (count int64) {
		days, err := s.Client.Days(t.Context(), api.DayQuery{App: app})
		require.NoError(t, err)
		for _, day := range days {
			count += day.Counts[job.Succeeded]
		}
		return count
	}
	s.await("the runs", func() bool {
		require.NotEmpty(t, s.Runs(job.RunFilter{Limit: 50}))
		return succeeded() >= total
	})
	for _, name := range chatty {
		s.settle(name)
	}

	js := s.Observe()
	s.await("history to be trimmed", func() bool {
		status, err := s.Client.Status(t.Context())
		require.NoError(t, err)
		return status.HistoryBytes <= 2*historyBytes && streamState(t, js, subjects.HistoryStream).Bytes <= 2*historyBytes
	})
	assert.LessOrEqual(t, streamState(t, js, subjects.LogStream).Bytes, uint64(logBytes))
	assert.Less(t, streamState(t, js, subjects.JournalStream).Bytes, uint64(5<<20))
	log := s.log(rare)
	require.Len(t, log, 1)
	assert.Contains(t, log[0].Text, "expired")

	s.CLI("run", "purge", "--all", "--before", time.Now().Add(time.Second).Format(time.RFC3339))
	s.crash()
	s.await("history to be indexed", func() bool {
		_, err := s.Client.Run(t.Context(), rare)
		return !errors.Is(err, job.ErrUnavailable)
	})
	assert.Len(t, s.runs(chatty[0]), 20)
	assert.Equal(t, len(where(s.witness.All(), func(e execution) bool { return !e.Failed && !e.End.IsZero() })), int(succeeded()), "counts outlive the runs")
	failures := s.runs("rare")
	require.Len(t, failures, 1)
	assert.Equal(t, []any{rare, job.Failed, "failed as asked"}, []any{failures[0].ID, failures[0].Status, failures[0].Reason.Message})
	require.Equal(t, job.Running, s.Run(live).Status)
	s.witness.Open("end")
	s.ends(live, job.Succeeded)
	assert.Len(t, s.log(s.ends(s.trigger(chatty[0]), job.Succeeded).ID), 10)
}
