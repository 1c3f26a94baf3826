package client_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects/job"
)

func TestApps(t *testing.T) {
	l := startLive(t)
	assert.Equal(t, []job.AppInfo{}, must(l.Apps(l.ctx))(t))
	require.ErrorIs(t, errOf(l.WorkerToken(l.ctx, "billing")), job.ErrNotFound)
	require.ErrorIs(t, errOf(l.UpdateApp(l.ctx, job.AppSpec{Name: "billing"})), job.ErrNotFound)

	must(l.CreateApp(l.ctx, job.AppSpec{Name: "billing"}))(t)
	require.ErrorIs(t, errOf(l.CreateApp(l.ctx, job.AppSpec{Name: "billing"})), job.ErrConflict)
	must(l.UpdateApp(l.ctx, job.AppSpec{Name: "billing", MaxRunning: 3}))(t)
	assert.Equal(t, 3, must(l.App(l.ctx, "billing"))(t).MaxRunning)

	status := must(l.Status(l.ctx))(t)
	assert.True(t, status.Ready)
	assert.Equal(t, 1, status.Apps)

	stranger := must(client.New(client.Config{URL: "http://" + l.config.HTTP, Token: "wrong"}))(t)
	defer stranger.Close()
	require.ErrorIs(t, errOf(stranger.Apps(l.ctx)), client.ErrUnauthorized)
}

func TestApplyIsAllOrNothingAndListsPage(t *testing.T) {
	l := startLive(t)
	specs := make([]*job.Spec, api.MaxPageSize+1)
	for i := range specs {
		specs[i] = &job.Spec{App: "billing", Name: fmt.Sprintf("j%04d", i), Handler: "h"}
	}
	orphan := &job.Spec{App: "billing", Name: "orphan", Handler: "h", After: &job.After{Jobs: []string{"nobody"}}}
	var item *job.ItemError
	require.ErrorAs(t, errOf(l.Apply(l.ctx, api.Apply{Jobs: []*job.Spec{specs[0], orphan}})), &item)
	assert.Equal(t, 1, item.Index)
	assert.Equal(t, job.Created, must(l.Apply(l.ctx, api.Apply{Jobs: specs, DryRun: true}))(t)[0].Kind)
	assert.Empty(t, must(client.Collect(l.Jobs(l.ctx, "")))(t))

	// Twenty long scripts are more than one page holds.
	for _, spec := range specs[:20] {
		spec.Handler, spec.Script = "", &job.Script{Lang: job.LangShell, Source: strings.Repeat("#", job.MaxScriptBytes)}
	}
	must(l.Apply(l.ctx, api.Apply{Jobs: specs}))(t)
	listed := must(client.Collect(l.Jobs(l.ctx, "billing")))(t)
	require.Len(t, listed, len(specs))
	for i, info := range listed {
		require.Equal(t, specs[i].Name, info.Name)
	}
}

func TestEditsAreCompareAndSet(t *testing.T) {
	l := startLive(t)
	put := func(handler string, expect int) error {
		return errOf(l.PutJob(l.ctx, api.PutJob{Spec: &job.Spec{App: ref.App, Name: ref.Name, Handler: handler}, Expect: expect, Note: handler}))
	}
	require.NoError(t, put("old", 0))
	require.ErrorIs(t, put("new", 0), job.ErrConflict)
	require.NoError(t, put("new", 1))
	assert.Equal(t, "audit", must(l.Pause(l.ctx, ref, "audit"))(t).Pause.Note)

	require.ErrorIs(t, errOf(l.Rollback(l.ctx, ref, api.Rollback{Revision: 1, Expect: 1})), job.ErrConflict)
	require.ErrorIs(t, errOf(l.Rollback(l.ctx, ref, api.Rollback{Revision: 9})), job.ErrNotFound)
	assert.Equal(t, 3, must(l.Rollback(l.ctx, ref, api.Rollback{Revision: 1}))(t).Revision)
	assert.True(t, must(l.Job(l.ctx, ref))(t).Paused, "a rollback leaves the pause alone")
	assert.False(t, must(l.Resume(l.ctx, ref))(t).Paused)

	var history []string
	for _, r := range must(l.Revisions(l.ctx, ref))(t) {
		history = append(history, fmt.Sprintf("%d %s by %s: %s", r.Number, r.Spec.Handler, r.Author, r.Note))
	}
	assert.Equal(t, []string{"3 old by admin: back to revision 1", "2 new by admin: new", "1 old by admin: old"}, history)
	assert.Equal(t, "new", must(l.Revision(l.ctx, ref, 2))(t).Spec.Handler)

	require.ErrorIs(t, l.DeleteJob(l.ctx, ref, 2), job.ErrConflict)
	require.NoError(t, l.DeleteJob(l.ctx, ref, 3))
	require.ErrorIs(t, errOf(l.Job(l.ctx, ref)), job.ErrNotFound)
}
