package httpapi_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler"
	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects/job"
)

func TestOnlyAdministratorsChangeCalendarsAndTheTrailShowsIt(t *testing.T) {
	t.Parallel()
	s := start(t, scheduler.Config{CheckpointBytes: 1})
	saved := &job.Calendar{Name: "bank", Weekend: []string{}, Exclude: []string{"2027-01-01"}}
	must(s.PutCalendar(s.ctx, api.PutCalendar{Spec: saved}))(t)
	require.ErrorIs(t, errOf(s.PutCalendar(s.ctx, api.PutCalendar{Spec: saved})), job.ErrConflict)

	editor := s.as(s.token("a:editor"))
	with := func(c *job.Calendar) api.Apply {
		return api.Apply{Jobs: []*job.Spec{spec("a/b")}, Calendars: []*job.Calendar{c}}
	}
	require.ErrorIs(t, errOf(editor.Apply(s.ctx, with(&job.Calendar{Name: "bank"}))), client.ErrForbidden)
	require.ErrorIs(t, errOf(editor.Apply(s.ctx, with(&job.Calendar{Name: "other"}))), client.ErrForbidden)
	require.ErrorContains(t, errOf(s.Apply(s.ctx, with(&job.Calendar{Name: "bank", Until: "soon"}))), "calendars[0].until")
	changes := must(editor.Apply(s.ctx, with(saved)))(t)
	require.Equal(t, []job.ChangeKind{job.Created, job.Unchanged}, []job.ChangeKind{changes[0].Kind, changes[1].Kind})
	s.stop()

	s = start(t, s.config)
	require.Equal(t, saved, must(s.Calendar(s.ctx, "bank"))(t).Spec)
	require.NoError(t, s.DeleteCalendar(s.ctx, "bank"))
	entries := s.trail(job.AuditFilter{Action: "calendar"})
	require.Len(t, entries, 2)
	require.Equal(t, "calendar.delete calendar.save", entries[0].Action+" "+entries[1].Action)
	require.JSONEq(t, string(entries[1].Changes[0].After), string(entries[0].Changes[0].Before))
}
