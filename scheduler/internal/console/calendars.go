package console

import (
	"cmp"
	"strconv"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/schedule"
	"github.com/jetjob/jetjob/subjects/job"
)

var calendarForm = form{
	{Name: "calendar", Label: "ui.name", Help: "ui.name_help", Required: true},
	{Name: "title", Label: "ui.title"},
	{Name: "weekend", Label: "ui.weekend", Help: "ui.such_as_sat_sun"},
	{Name: "until", Label: "ui.covers_dates_until", Help: "ui.there_warning_as_date", Example: "2030-12-31"},
	{Name: "exclude", Label: "ui.days_off", Help: "ui.date_or_range_on", Control: source, Example: "2030-02-02..2030-02-08"},
	{Name: "working", Label: "ui.extra_working_days", Help: "ui.these_count_as_working", Control: source, Example: "2030-02-09"},
	{Name: "exclude_hours", Label: "ui.hours_off_every_day", Example: "22:00-06:00", Wide: true},
}

func (c *console) calendarRoutes() {
	c.page("/calendars", func(v *visit) (*page, error) {
		calendars, err := v.service.Calendars(v.ctx, v.who)
		return &page{Template: "calendars", Title: v.say("ui.calendars"), Live: true, Data: struct {
			Calendars    []job.CalendarInfo
			Form, Import form
		}{calendars, calendarForm.filled(&job.Calendar{Weekend: []string{"SAT", "SUN"}}, nil), importFormFor("")}}, err
	})
	c.page("/calendars/{name}", calendarPage)
	c.action("/calendars", func(v *visit) (outcome, error) {
		spec := job.Calendar{Weekend: []string{}}
		err := v.read(calendarForm, &spec)
		if err == nil {
			_, err = v.service.PutCalendar(v.ctx, v.who, api.PutCalendar{Spec: &spec, Expect: int(v.number("expect"))})
		}
		return v.doneAt("/calendars/"+spec.Name, "ui.saved"), err
	})
	c.action("/calendars/import", importCalendar)
	c.action("/calendars/{name}/delete", func(v *visit) (outcome, error) {
		return v.doneAt("/calendars", "ui.deleted"), v.service.DeleteCalendar(v.ctx, v.who, v.r.PathValue("name"))
	})
}

type month struct {
	Name string
	Days []calendarDay // from the Monday of its first week
}

// calendarDay has no Number before the first of the month.
type calendarDay struct {
	Number int
	Kind   string // weekend, holiday, extra, or empty for a plain working day
	Today  bool
}

func calendarPage(v *visit) (*page, error) {
	info, err := v.service.Calendar(v.ctx, v.who, v.r.PathValue("name"))
	if err != nil {
		return nil, err
	}
	whole, wholeErr := schedule.NewCalendar(*info.Spec)
	weekly, weeklyErr := schedule.NewCalendar(job.Calendar{Name: info.Name, Weekend: info.Spec.Weekend})
	if err := cmp.Or(wholeErr, weeklyErr); err != nil {
		return nil, err
	}
	today := v.now.In(v.zone)
	year, months := min(max(cmp.Or(int(v.number("year")), today.Year()), 1970), 2200), make([]month, 12)
	kinds := map[[2]bool]string{{false, false}: "weekend", {false, true}: "holiday", {true, false}: "extra"}
	for t := time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC); t.Year() == year; t = t.Add(day) {
		m, date := &months[t.Month()-1], job.DateOf(t)
		if t.Day() == 1 {
			m.Name, m.Days = v.say("ui.month."+strconv.Itoa(int(t.Month()))), make([]calendarDay, (t.Weekday()+6)%7)
		}
		m.Days = append(m.Days, calendarDay{t.Day(), kinds[[2]bool{whole.Working(date), weekly.Working(date)}], date.String() == today.Format(time.DateOnly)})
	}
	fields := calendarForm.filled(info.Spec, nil)
	fields.named("calendar").ReadOnly = true
	return &page{Template: "calendar", Title: info.Name, Data: struct {
		job.CalendarInfo
		Year               int
		LastYear, NextYear string
		Months             []month
		Form, Import       form
	}{info, year, strconv.Itoa(year - 1), strconv.Itoa(year + 1), months, fields, importFormFor(info.Name)}}, nil
}
