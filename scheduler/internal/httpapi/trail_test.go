package httpapi_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler"
	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

func TestTheTrailHasEveryActionOnceAndOutlivesPurgeAndRestart(t *testing.T) {
	t.Parallel()
	s := start(t, scheduler.Config{CheckpointBytes: 1})
	ref, trigger := job.Ref{App: "a", Name: "b"}, job.Trigger{App: "a", Job: "b", Params: []byte("1")}
	s.define(spec("a/b"))
	s.define(spec("a/b")) // changes nothing
	app := must(s.App(s.ctx, "a"))(t).AppSpec
	must(s.UpdateApp(s.ctx, app))(t)
	require.ErrorIs(t, errOf(s.UpdateApp(s.ctx, app)), job.ErrConflict)
	must(s.Pause(s.ctx, ref, "why"))(t)
	id := must(s.Trigger(s.ctx, trigger))(t).ID
	must(s.Cancel(s.ctx, id))(t)
	must(s.Rerun(s.ctx, id, false))(t)
	must(s.Purge(s.ctx, api.Purge{Before: time.Now().Add(time.Hour)}))(t)
	assert.True(t, must(s.Run(s.ctx, id))(t).SummaryOnly)
	require.ErrorContains(t, errOf(s.Rerun(s.ctx, id, false)), "only a summary")
	must(s.TriggerMany(s.ctx, slices.Repeat([]job.Trigger{trigger}, 5000)))(t)
	require.NoError(t, s.DeleteJob(s.ctx, ref, 0))
	s.stop()

	entries := start(t, s.config).trail(job.AuditFilter{})
	var actions []string
	for _, e := range slices.Backward(entries) {
		actions = append(actions, e.Action)
		assert.Equal(t, "admin 127.0.0.1", e.Who+" "+e.From)
	}
	require.Equal(t, []string{"job.apply", "app.update", "job.pause", "run.trigger", "run.cancel", "run.rerun", "run.purge", "run.trigger", "job.delete"}, actions)
	assert.JSONEq(t, `{"app":"a","name":"b","handler":"h","paused":true}`, string(entries[0].Changes[0].Before))
	assert.EqualValues(t, 5000, entries[1].Changes[0].Count)
}

func TestALargeApplyIsOneBoundedEntry(t *testing.T) {
	t.Parallel()
	s := start(t, scheduler.Config{})
	specs := make([]*job.Spec, 3000)
	for i := range specs {
		specs[i] = spec(fmt.Sprintf("app%d/j%d", i/1000, i))
		specs[i].Runbook = strings.Repeat("x", 1000)
	}
	s.define(specs...)
	entries := s.trail(job.AuditFilter{App: "app2", Job: "j2999"})
	require.Len(t, entries, 1)
	assert.Equal(t, len(specs), len(entries[0].Changes)+entries[0].Omitted)
	assert.Less(t, len(must(json.Marshal(entries[0]))(t)), subjects.MaxMessageBytes/2)
	assert.Empty(t, s.trail(job.AuditFilter{App: "app3"}))
}

func TestInputPastALimitIsRefusedAndChangesNothing(t *testing.T) {
	t.Parallel()
	s := start(t, scheduler.Config{})
	s.define(spec("a/b"))
	text := func(n int) string { return `"` + strings.Repeat("x", n) + `"` }
	fill := func(item string) string { return strings.Repeat(item, (job.MaxRequestBytes-200)/len(item)) }
	const one = `POST /apply {"jobs":[{"app":"a","name":"c",`
	for name, request := range map[string]string{
		"params":      `POST /runs {"app":"a","job":"b","params":` + text(job.MaxParamsBytes) + "}",
		"deep params": `POST /runs {"app":"a","job":"b","params":` + fill("[") + "}",
		"wide params": `POST /runs {"app":"a","job":"b","params":[` + fill("1,") + "1]}",
		"script":      one + `"script":{"lang":"shell","source":` + text(job.MaxScriptBytes+1) + "}}]}",
		"tags":        one + `"handler":"h","tags":[` + fill(`"",`) + `""]}]}`,
		"jobs":        `POST /apply {"jobs":[` + fill("{},") + "{}]}",
		"triggers":    `POST /runs/batch {"triggers":[` + fill("{},") + "{}]}",
	} {
		began := time.Now()
		status, body := s.ask(s.AdminToken, request)
		t.Logf("%s: %s", name, time.Since(began))
		assert.Equal(t, http.StatusBadRequest, status, name)
		assert.Regexp(t, "limit|depth", body, name)
		assert.Less(t, len(body), 4<<10, name)
	}
	assert.Len(t, s.trail(job.AuditFilter{}), 1)
}
