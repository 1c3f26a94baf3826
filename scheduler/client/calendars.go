package client

import (
	"context"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
)

// Calendars lists the calendars by name, without their definitions.
func (c *Client) Calendars(ctx context.Context) ([]job.CalendarInfo, error) {
	return items[job.CalendarInfo](ctx, c, get(nil, "calendars"))
}

// Calendar gets one calendar.
func (c *Client) Calendar(ctx context.Context, name string) (job.CalendarInfo, error) {
	return call[job.CalendarInfo](ctx, c, get(nil, "calendars", name))
}

// PutCalendar creates or edits one calendar. If it is not at the expected revision, the error is a job.ErrConflict.
func (c *Client) PutCalendar(ctx context.Context, edit api.PutCalendar) (job.Change, error) {
	if edit.Spec == nil {
		return job.Change{}, &job.FieldError{Field: "spec", Message: "is required"}
	}
	return call[job.Change](ctx, c, put(edit, "calendars", edit.Spec.Name))
}

// DeleteCalendar removes a calendar. If jobs use it, the error is a job.ErrConflict that names them.
func (c *Client) DeleteCalendar(ctx context.Context, name string) error {
	return remove(ctx, c, "calendars", name)
}

// Fires lists a job's next due times, by its calendar. A count of zero means api.DefaultFires.
func (c *Client) Fires(ctx context.Context, ref job.Ref, count int) (job.Fires, error) {
	return call[job.Fires](ctx, c, get(query{"count": number(count)}, "jobs", ref.App, ref.Name, "fires"))
}
