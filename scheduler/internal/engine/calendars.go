package engine

import "github.com/jetjob/jetjob/scheduler/internal/core"

// The operations on calendars, which Apply saves, and the preview of a schedule.
var (
	DeleteCalendar = define("delete_calendar", writes, (*core.Leader).DeleteCalendar)
	Calendars      = define("calendars", reads, (*core.Leader).Calendars)
	Calendar       = define("calendar", reads, (*core.Leader).Calendar)
	Fires          = define("fires", reads, (*core.Leader).Fires)
)
