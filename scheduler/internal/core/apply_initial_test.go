package core_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/subjects/job"
)

func TestAnInitialPauseCountsOnlyWhenTheJobIsCreated(t *testing.T) {
	r := newRig(t, "w")
	const definition = "schedule: {every: 10s}, initial: {paused: true}"
	require.Equal(t, job.Created, r.apply(definition)[0].Kind)
	r.advance(25 * time.Second)
	require.Empty(t, r.story("j"))

	r.setPaused(false)
	require.Equal(t, job.Unchanged, r.apply(definition)[0].Kind)
	require.Equal(t, job.Updated, r.apply(definition + ", title: edited")[0].Kind)
	r.advance(12 * time.Second)
	require.Equal(t, "30 succeeded", r.story("j"))
	require.Nil(t, r.info("j").Spec.Initial)
}

func TestAJobThatStartsPausedMayHaveRunOutOfTimes(t *testing.T) {
	r := newRig(t)
	const expired = `schedule: {cron: "0 0 0 1 1 ? 1999"}`
	_, err := try(r, (*core.Leader).Apply, core.Apply{Jobs: r.specs(expired)})
	require.ErrorContains(t, err, "would never fire")
	require.Equal(t, job.Created, r.apply(expired + ", initial: {paused: true}")[0].Kind)
}

func TestPastScriptsBecomeRevisionsOnce(t *testing.T) {
	r := newRig(t)
	const definition = "script: {lang: shell, source: three}, initial: {note: third, scripts: [{source: one}, {source: two}]}"
	require.Equal(t, job.Change{App: "a", Name: "j", Kind: job.Created, Revision: 3}, r.apply(definition)[0])
	r.outage(time.Second)
	require.Equal(t, job.Change{App: "a", Name: "j", Kind: job.Unchanged, Revision: 3}, r.apply(definition)[0])
	info := r.info("j")
	require.Equal(t, []string{"three", "third"}, []string{info.Spec.Script.Source, info.Note})
	require.False(t, info.Paused)
}

func TestAnAppDocumentKeepsTheSettingsThatItLeavesOut(t *testing.T) {
	r := newRig(t)
	apply := func(settings job.AppSettings, jobs ...string) ([]job.Change, error) {
		return try(r, (*core.Leader).Apply, core.Apply{Apps: []job.AppDocument{{App: "a", Settings: &settings}}, Jobs: r.specs(jobs...)})
	}
	_, err := apply(job.AppSettings{Title: "refused with its job"}, "after: {jobs: [absent]}")
	require.ErrorIs(t, err, job.ErrInvalid)
	for _, step := range []struct {
		settings job.AppSettings
		want     job.ChangeKind
	}{{job.AppSettings{Title: "A"}, job.Created}, {job.AppSettings{MaxRunning: 3}, job.Updated}, {job.AppSettings{Title: "A"}, job.Unchanged}} {
		changes, err := apply(step.settings, "title: j")
		require.NoError(t, err)
		require.Equal(t, step.want, changes[1].Kind)
	}
	require.Equal(t, job.AppSpec{Name: "a", Title: "A", MaxRunning: 3, Revision: 2}, do(r, (*core.Leader).Apps, struct{}{})[0].AppSpec)
}
