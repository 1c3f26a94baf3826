package main

import (
	"context"
	"slices"

	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/scheduler/jobfile"
	"github.com/jetjob/jetjob/subjects/job"
)

type calendarCommands struct {
	List   calendarList   `cmd:"" help:"List the calendars, and warn of those that are running out." example:"jetjob calendar list"`
	Get    calendarGet    `cmd:"" help:"Print a calendar as a file that apply reads." example:"jetjob calendar get cn"`
	Import calendarImport `cmd:"" help:"Add the days of an iCalendar file or a list of dates to a calendar, or make one of them." example:"jetjob calendar import cn holidays.ics\njetjob calendar import uk holidays.csv --date-order dmy --dry-run"`
	Delete calendarDelete `cmd:"" help:"Delete a calendar that no job uses." example:"jetjob calendar delete cn"`
}

type calendarArgument struct {
	Name string `arg:"" help:"The calendar."`
}

type calendarList struct{}

func (*calendarList) Run(ctx context.Context, c *client.Client, p *printer) error {
	calendars, err := c.Calendars(ctx)
	if err != nil {
		return err
	}
	err = list(p, calendars, "No calendars. `jetjob calendar import NAME FILE` makes one.",
		[]string{"CALENDAR", "JOBS", "UNTIL", "REVISION", "TITLE"},
		func(i *job.CalendarInfo) []string {
			return []string{i.Name, number(i.Jobs), i.Until, number(i.Number), brief(i.Title)}
		})
	for _, calendar := range calendars {
		p.warn(calendar.Warning)
	}
	return err
}

// warn prints a warning, if there is one.
func (p *printer) warn(warning string) {
	if warning != "" {
		p.note("Warning: %s.", warning)
	}
}

type calendarGet struct{ calendarArgument }

func (g *calendarGet) Run(ctx context.Context, c *client.Client, p *printer) error {
	info, err := c.Calendar(ctx, g.Name)
	if err != nil {
		return err
	}
	defer p.warn(info.Warning)
	if p.json {
		return p.show(info, nil)
	}
	return jobfile.WriteCalendar(p.out, *info.Spec)
}

type calendarDelete struct{ calendarArgument }

func (d *calendarDelete) Run(ctx context.Context, c *client.Client, p *printer) error {
	if err := c.DeleteCalendar(ctx, d.Name); err != nil {
		return err
	}
	return p.say(map[string]string{"name": d.Name}, "calendar %s deleted", d.Name)
}

// calendarsFor gets the calendars that jobs use, or else all that there are.
func calendarsFor(ctx context.Context, c *client.Client, specs []job.Spec, all bool) (calendars []job.Calendar, err error) {
	infos, err := c.Calendars(ctx)
	for _, info := range infos {
		if !all && !slices.ContainsFunc(specs, func(s job.Spec) bool { return s.Schedule != nil && s.Schedule.Calendar == info.Name }) {
			continue
		}
		if info, err = c.Calendar(ctx, info.Name); err != nil {
			return nil, err
		}
		calendars = append(calendars, *info.Spec)
	}
	return calendars, err
}
