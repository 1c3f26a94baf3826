package httpapi

import (
	"context"
	"net/http"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/service"
	"github.com/jetjob/jetjob/subjects/job"
)

type calendarPath struct {
	Calendar string `path:"calendar"`
}

type firesQuery struct {
	JobPath
	Count int `query:"count" doc:"Default 5, at most 1000."`
}

func (s *server) calendarRoutes() {
	route(s, operation("calendars", "list-calendars", "GET /calendars", "List calendars by name"),
		func(ctx context.Context, who service.Principal, _ *none, _ none) (api.List[job.CalendarInfo], error) {
			return listed(s.service.Calendars(ctx, who))
		})
	route(s, operation("calendars", "get-calendar", "GET /calendars/{calendar}", "Get a calendar"),
		func(ctx context.Context, who service.Principal, p *calendarPath, _ none) (job.CalendarInfo, error) {
			return s.service.Calendar(ctx, who, p.Calendar)
		})
	route(s, operation("calendars", "put-calendar", "PUT /calendars/{calendar}", "Create or edit a calendar, if it is at the expected revision"),
		func(ctx context.Context, who service.Principal, p *calendarPath, edit api.PutCalendar) (job.Change, error) {
			if edit.Spec != nil {
				if err := sameAsPath("spec.calendar", &edit.Spec.Name, p.Calendar); err != nil {
					return job.Change{}, err
				}
			}
			return s.service.PutCalendar(ctx, who, edit)
		})
	route(s, answering(http.StatusNoContent, operation("calendars", "delete-calendar", "DELETE /calendars/{calendar}", "Delete a calendar that no job uses")),
		func(ctx context.Context, who service.Principal, p *calendarPath, _ none) (none, error) {
			return none{}, s.service.DeleteCalendar(ctx, who, p.Calendar)
		})
	route(s, operation("jobs", "list-fires", "GET /jobs/{app}/{job}/fires", "List a job's next due times"),
		func(ctx context.Context, who service.Principal, q *firesQuery, _ none) (job.Fires, error) {
			return s.service.Fires(ctx, who, q.ref(), q.Count)
		})
}
