package e2e

import (
	"context"
	"encoding/json"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/test/harness"
	"github.com/jetjob/jetjob/worker"
)

// deploy runs an SDK worker that declares the job settle, with parameters of type P.
func deploy[P any](s *site, access harness.Access, spec job.Spec) (logs *observer.ObservedLogs, stop func()) {
	core, logs := observer.New(zap.InfoLevel)
	settle := worker.Func("settle", func(context.Context, *worker.Run[P]) error { return nil }, worker.Declare(spec))
	w, err := worker.New(worker.Config{URL: access.URL, App: access.App, Token: access.Token, Logger: zap.New(core)}, settle)
	require.NoError(s.t, err)
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(s.t, w.Run(ctx)) })
	stop = func() { cancel(); running.Wait() }
	s.t.Cleanup(stop)
	return logs, stop
}

func (s *site) hears(logs *observer.ObservedLogs, words string) {
	s.t.Helper()
	s.await("the worker to log "+words, func() bool { return logs.FilterMessageSnippet(words).Len() > 0 })
}

func (s *site) awaitSchemas(count int) {
	s.t.Helper()
	s.await("the schemas of settle", func() bool {
		found, err := s.Client.ParamSchemas(s.t.Context(), ref("settle"))
		require.NoError(s.t, err)
		return len(found.Schemas) == count
	})
}

func TestDeclaredJobThroughADeployAndACrash(t *testing.T) {
	s := embedded(t)
	access := s.Access(app)
	old := job.Spec{Title: "old", Schedule: &job.Schedule{Every: job.Duration(time.Hour)}}
	var replicas []*observer.ObservedLogs
	for range 10 {
		logs, _ := deploy[struct{}](s, access, old)
		replicas = append(replicas, logs)
	}
	for _, logs := range replicas {
		s.hears(logs, "in place")
	}
	require.Equal(t, 1, s.job("settle").Number)
	s.CLI("job", "pause", "shop/settle")

	s.Kill()
	logs, _ := deploy[struct{}](s, access, job.Spec{Title: "new", Schedule: old.Schedule})
	s.Start()
	s.hears(logs, "in place")
	s.crash()
	logs, _ = deploy[struct{}](s, access, old)
	s.hears(logs, "not as this worker declares it")
	logs, _ = deploy[struct{}](s, access, job.Spec{Schedule: &job.Schedule{Cron: "never"}})
	s.hears(logs, "refused a declared job")

	info := s.job("settle")
	assert.Equal(t, []any{2, "new", true}, []any{info.Number, info.Spec.Title, info.Paused})
	var entries []job.AuditEntry
	require.NoError(t, json.Unmarshal([]byte(s.CLI("audit", "list", "--action", "job.declare", "-o", "json")), &entries))
	require.Len(t, entries, 2)
	assert.Equal(t, info.Author, entries[0].Who)
}

func TestParametersAreCheckedAgainstLiveWorkers(t *testing.T) {
	type before struct {
		Day time.Time `json:"day" required:"true"`
	}
	type after struct {
		Day int `json:"day"`
	}
	s := embedded(t)
	access := s.Access(app)
	trigger := func(params string) error {
		_, err := s.Client.Trigger(t.Context(), job.Trigger{App: app, Job: "settle", Params: json.RawMessage(params)})
		return err
	}
	edit := func(title, params string) error {
		_, err := s.Client.Apply(t.Context(), api.Apply{Jobs: []*job.Spec{{App: app, Name: "settle", Title: title, Handler: "settle", Params: json.RawMessage(params)}}})
		return err
	}
	logs, stopOld := deploy[before](s, access, job.Spec{})
	s.hears(logs, "in place")
	s.awaitSchemas(1)
	require.NoError(t, trigger(`{"day":"2030-01-01T00:00:00Z"}`))
	require.ErrorContains(t, trigger(``), "params.day: is missing")
	require.ErrorContains(t, trigger(`{"day":3}`), "params.day: the handler takes a value of type string")
	require.ErrorContains(t, edit("", `{"day":3}`), "params.day")
	require.NoError(t, edit("", `{"day":"{{scheduled -1d}}"}`))

	_, stopNew := deploy[after](s, access, job.Spec{})
	s.awaitSchemas(2)
	require.NoError(t, trigger(`{"day":3}`))
	require.NoError(t, trigger(`{"day":"2030-01-01T00:00:00Z"}`))
	require.ErrorIs(t, trigger(`{"day":true}`), job.ErrInvalid)
	stopOld()
	s.awaitSchemas(1)
	require.NoError(t, edit("only the title", `{"day":"{{scheduled -1d}}"}`))
	stopNew()
	s.awaitSchemas(0)
	require.NoError(t, trigger(`{"day":true}`))
}

func TestADeclarationWaitsForItsApp(t *testing.T) {
	s := external(t)
	logs, _ := deploy[struct{}](s, harness.Access{URL: s.NATSURL, App: app}, job.Spec{})
	s.hears(logs, "refused the declared jobs")
	s.Access(app)
	s.hears(logs, "in place")
	s.ends(s.trigger("settle"), job.Succeeded)
}
