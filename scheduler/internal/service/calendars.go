package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/scheduler/internal/engine"
	"github.com/jetjob/jetjob/scheduler/schedule"
	"github.com/jetjob/jetjob/subjects/job"
)

// Calendars lists the calendars by name, without their definitions. They belong to no app, so
// anyone who is signed in may read them.
func (s *Service) Calendars(ctx context.Context, _ Principal) ([]job.CalendarInfo, error) {
	return engine.Calendars.Do(ctx, s.cfg.Engine, struct{}{})
}

// Calendar gets one calendar.
func (s *Service) Calendar(ctx context.Context, _ Principal, name string) (job.CalendarInfo, error) {
	if err := checkName("calendar", name); err != nil {
		return job.CalendarInfo{}, err
	}
	return engine.Calendar.Do(ctx, s.cfg.Engine, name)
}

// PutCalendar creates or edits one calendar, if it is at the expected revision.
func (s *Service) PutCalendar(ctx context.Context, who Principal, put api.PutCalendar) (job.Change, error) {
	if err := cmp.Or(who.may(administer, allApps), checkNotNegative("expect", put.Expect), checkNote(put.Note)); err != nil {
		return job.Change{}, err
	}
	calendar, err := prepareCalendar("spec", put.Spec)
	if err != nil {
		return job.Change{}, err
	}
	changes, err := engine.Apply.Do(ctx, s.cfg.Engine, core.Apply{
		Calendars: []*job.Calendar{calendar}, ExpectCalendars: []int{put.Expect}, By: who.Name, Note: put.Note, Audit: who.did("calendar.save", put.Note),
	})
	if err != nil {
		return job.Change{}, err
	}
	return changes[0], nil
}

// DeleteCalendar removes a calendar that no job uses.
func (s *Service) DeleteCalendar(ctx context.Context, who Principal, name string) error {
	if err := cmp.Or(who.may(administer, allApps), checkName("calendar", name)); err != nil {
		return err
	}
	_, err := engine.DeleteCalendar.Do(ctx, s.cfg.Engine, core.DeleteCalendar{Name: name, Audit: who.did("calendar.delete", "")})
	return err
}

// Fires lists a job's next due times.
func (s *Service) Fires(ctx context.Context, who Principal, ref job.Ref, count int) (job.Fires, error) {
	if err := cmp.Or(who.may(view, ref.App), checkRef(ref)); err != nil {
		return job.Fires{}, err
	}
	if count < 0 || count > api.MaxPageSize {
		return job.Fires{}, wrong("count", "%d is out of range: use 1 to %d", count, api.MaxPageSize)
	}
	return engine.Fires.Do(ctx, s.cfg.Engine, core.FiresQuery{Job: ref, Count: cmp.Or(count, api.DefaultFires)})
}

// addCalendars puts an apply's calendars in its request. Whoever is not an administrator may
// bring only those that stay as they are, as the export of an app does.
func (s *Service) addCalendars(ctx context.Context, who Principal, request *core.Apply, given []*job.Calendar) error {
	if len(given) > job.MaxCalendars {
		return wrong("calendars", "has %d items, and the limit is %d: remove some", len(given), job.MaxCalendars)
	}
	for i := range given {
		calendar, err := prepareCalendar(fmt.Sprintf("calendars[%d]", i), given[i])
		if err != nil {
			return err
		}
		request.Calendars = append(request.Calendars, calendar)
	}
	refusal := who.may(administer, allApps)
	if refusal == nil || request.DryRun || len(given) == 0 {
		return nil
	}
	changes, err := engine.Apply.Do(ctx, s.cfg.Engine, core.Apply{Calendars: request.Calendars, DryRun: true})
	for _, change := range changes {
		if change.Kind != job.Unchanged {
			return job.Refuse(api.ErrForbidden, "a change of calendar %s: %v", change.Name, refusal)
		}
		request.ExpectCalendars = append(request.ExpectCalendars, change.Revision) // or this could undo an edit made meanwhile
	}
	return err
}

// prepareCalendar gives a normalized copy of a valid calendar.
func prepareCalendar(field string, given *job.Calendar) (*job.Calendar, error) {
	if given == nil {
		return nil, wrong(field, "is required: give the calendar's definition")
	}
	calendar := *given
	calendar.Normalize()
	_, err := schedule.NewCalendar(calendar)
	if fault, ok := errors.AsType[*job.FieldError](err); ok {
		err = wrong(field+"."+fault.Field, "%s", fault.Message)
	}
	return &calendar, err
}

// calendarsRunningOut lists those that jobs use and that have a warning.
func (s *Service) calendarsRunningOut(ctx context.Context, who Principal) ([]job.CalendarInfo, error) {
	calendars, err := s.Calendars(ctx, who)
	return slices.DeleteFunc(calendars, func(c job.CalendarInfo) bool { return c.Warning == "" || c.Jobs == 0 }), err
}
