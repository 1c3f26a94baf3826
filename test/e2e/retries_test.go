package e2e

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/test/harness"
	"github.com/jetjob/jetjob/test/harness/witness"
)

func TestShardedJobHasOneStatusAndOneFollowUp(t *testing.T) {
	s := embedded(t)
	for _, name := range []string{"a", "b", "c"} {
		s.worker(name)
	}
	s.workerWith(s.Access("bank"), "d")
	s.Apply(jobFile("split", "shards: 6, retry: {count: 1}"), `{app: bank, name: child, handler: witness, after: {jobs: [shop/split]}}`)
	shards := func(id int64) []int {
		executions := s.witness.OfRun(id)
		requireAgreement(t, executions, s.Run(id))
		assert.Equal(t, map[int]int{6: len(executions)}, tally(each(executions, func(e execution) int { return e.Shards })))
		return each(executions, shardOf)
	}

	flaky := s.ends(s.triggerWith("split", witness.Params{Output: []byte("7"), Fail: &witness.Failure{Shards: []int{4}, Attempts: []int{1}}}), job.Succeeded)
	assert.ElementsMatch(t, []int{0, 1, 2, 3, 4, 4, 5}, shards(flaky.ID))
	child := s.witness.AwaitEnded("child", 1)[0]
	assert.WithinDuration(t, flaky.ScheduledAt, child.ScheduledAt, 0)
	assert.JSONEq(t, "[7,7,7,7,7,7]", string(child.Input))
	assert.Empty(t, where(s.witness.OfRun(flaky.ID), func(e execution) bool { return e.End.After(child.Start) }))

	broken := s.ends(s.triggerWith("split", witness.Params{Fail: &witness.Failure{Shards: []int{4}, Until: "mended"}}), job.Failed)
	assert.ElementsMatch(t, []int{0, 1, 2, 3, 4, 4, 5}, shards(broken.ID))
	assert.Equal(t, []int{4}, broken.Reason.Shards)

	together := s.triggerWith("split", witness.Params{Gate: "end"})
	s.witness.AwaitStarted("split", 7+7+6)
	s.witness.Open("end")
	s.crash()
	s.ends(together, job.Succeeded)

	s.witness.Open("mended")
	rerun := s.runFrom("run", "rerun", strconv.FormatInt(broken.ID, 10), "--failed", "--wait")
	assert.Equal(t, []int{4}, shards(rerun.ID))
	parents := []int64{flaky.ID, together, rerun.ID}
	assert.Equal(t, parents, each(s.witness.AwaitEnded("child", 3), func(e execution) int64 { return e.Parent }))
	children := s.Runs(job.RunFilter{App: "bank"})
	require.Equal(t, []int64{flaky.ID, broken.ID, together, rerun.ID}, each(children, func(r *job.Run) int64 { return r.Origin }))
	assert.Equal(t, job.Skipped, children[1].Status)

	_, err := s.Client.Apply(t.Context(), api.Apply{Jobs: []*job.Spec{{App: app, Name: "split", Handler: "witness", After: &job.After{Jobs: []string{"bank/child"}}}}})
	require.ErrorIs(t, err, job.ErrInvalid, "a cycle")
}

func TestRetryRemembersItsDate(t *testing.T) {
	const delay = 800 * time.Millisecond
	s := embedded(t)
	s.worker("a")
	s.Apply(jobFile("daily", "schedule: {every: 1200ms}, overlap: allow, retry: {count: 2, delay: 800ms, max_delay: 800ms}, params: {fail: {attempts: [1, 2]}}"))
	first := s.witness.AwaitEnded("daily", 1)[0]
	s.crash()
	s.ends(first.Run, job.Succeeded)
	attempts := s.witness.OfRun(first.Run)
	require.Len(t, attempts, 3)
	for i, retry := range attempts[1:] {
		assert.Equal(t, []any{first.ScheduledAt, first.Key, i + 2}, []any{retry.ScheduledAt, retry.Key, retry.Attempt})
		assert.Greater(t, retry.Fence, attempts[i].Fence)
		assert.Greater(t, retry.Start.Sub(attempts[i].End), delay-time.Millisecond)
	}

	s.awaitFireAfter("daily", first.ScheduledAt.Add(time.Millisecond))
	s.requireAccounted("daily")
	executions := s.witness.All()
	assert.Len(t, tally(each(executions, func(e execution) string { return e.Key })), len(tally(each(executions, dueOf))))

	rerun := s.runFrom("run", "rerun", strconv.FormatInt(first.Run, 10), "--wait")
	assert.Equal(t, []any{job.CauseRerun, first.Run}, []any{rerun.Cause, rerun.Origin})
	assert.Equal(t, first.ScheduledAt, s.witness.OfRun(rerun.ID)[0].ScheduledAt)
}

func TestHandlersVerdictDecidesTheRetry(t *testing.T) {
	s := embedded(t)
	s.worker("a")
	s.Apply(jobFile("retried", "overlap: allow, retry: {count: 1}"), jobFile("overdue", "timeout: 200ms, retry: {count: 1}, params: {gate: never}"))
	fail := func(how witness.Failure) int64 { return s.triggerWith("retried", witness.Params{Fail: &how}) }

	assert.Len(t, s.ends(fail(witness.Failure{Permanent: true}), job.Failed).Attempts, 1)
	panicked := s.ends(fail(witness.Failure{Panic: true}), job.Failed)
	require.Len(t, panicked.Attempts, 2)
	assert.Contains(t, panicked.Attempts[1].Error, "witness/handler.go", "the stack")
	assert.Equal(t, []job.Status{job.TimedOut, job.TimedOut}, each(s.ends(s.trigger("overdue"), job.TimedOut).Attempts, statusOf))

	postponed := fail(witness.Failure{RetryAfter: job.Duration(time.Hour)})
	until := s.waits(postponed, job.ReasonRetry).Until
	assert.WithinDuration(t, time.Now().Add(time.Hour), until, harness.Patience)
	s.crash()
	assert.Equal(t, until, s.waits(postponed, job.ReasonRetry).Until)
	s.cancel(postponed)
	requireAgreement(t, s.witness.All(), s.runs("")...)
}

func TestEnormousErrorIsCutAndDelaysNothing(t *testing.T) {
	s := embedded(t)
	s.worker("a")
	s.Apply(jobFile("awkward", "retry: {count: 1}, params: {fail: {bytes: 5000000}}"), jobFile("tick", "schedule: {every: 100ms}"))
	id := s.ends(s.trigger("awkward"), job.Failed).ID
	s.awaitFireAfter("tick", time.Now())
	requireNoFailure(t, s.requireAccounted("tick"))
	s.crash()

	run := s.Run(id)
	require.Len(t, s.witness.Of("awkward"), 2)
	requireAgreement(t, s.witness.Of("awkward"), run)
	for _, attempt := range run.Attempts {
		assert.LessOrEqual(t, len(attempt.Error), job.MaxErrorBytes)
		assert.Contains(t, attempt.Error, strings.ToValidUTF8(witness.Awkward, "\uFFFD"))
		assert.Regexp(t, `\[cut from 5\d{6} bytes\]$`, attempt.Error)
	}
	body := s.get(fmt.Sprintf("%s/runs/%d", api.Prefix, id), s.Token).Body
	assert.True(t, utf8.Valid(body) && json.Valid(body))
	shown := s.CLI("run", "get", strconv.FormatInt(id, 10))
	assert.Contains(t, shown, "<script>")
	assert.NotContains(t, shown, "\x1b")

	assert.Less(t, streamState(t, s.Observe(), subjects.ResultStream).Bytes, uint64(1<<20), "results are cut before they are sent")
}
