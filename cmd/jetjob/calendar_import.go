package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/calendarfile"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/scheduler/jobfile"
	"github.com/jetjob/jetjob/scheduler/schedule"
	"github.com/jetjob/jetjob/subjects/job"
)

type dateOrderFlag struct {
	DateOrder calendarfile.Order `default:"" enum:",dmy,mdy" placeholder:"ORDER" help:"How to read a date such as 01/02/2027: dmy or mdy."`
}

func (f *dateOrderFlag) readDays(p *printer, name string, data []byte) (calendarfile.Days, error) {
	days, err := calendarfile.Read(name, data, calendarfile.Options{Order: f.DateOrder, Now: time.Now()})
	if len(days.LeftOut) > 0 {
		names := slices.Compact(slices.Sorted(slices.Values(days.LeftOut)))
		p.note("Events left out, as they are not whole days off or at work: %d (%s).", len(days.LeftOut), brief(strings.Join(names, ", ")))
	}
	return days, err
}

type calendarImport struct {
	calendarArgument
	File string `arg:"" help:"An iCalendar file, or text or CSV with a date or a range on each line; - for standard input."`
	dateOrderFlag
	Working bool     `help:"The file's days are all extra working days."`
	Weekend []string `placeholder:"DAY" help:"The weekend, such as FRI,SAT, or none. A new calendar's is SAT,SUN."`
	Until   string   `placeholder:"DATE" help:"The last date that the calendar covers. The default is the end of the file's last year."`
	Replace bool     `help:"Drop the dates that the calendar has."`
	Note    string   `help:"Why, kept with the new revision."`
	DryRun  bool     `help:"Print the calendar as it would be, and save nothing."`
}

func (i *calendarImport) Run(ctx context.Context, c *client.Client, p *printer) error {
	name, data, err := readInput(i.File)
	if err != nil {
		return err
	}
	days, err := i.readDays(p, name, data)
	if err != nil {
		return err
	}
	current, err := c.Calendar(ctx, i.Name)
	if err != nil && !errors.Is(err, job.ErrNotFound) {
		return err
	}
	calendar, days := calendarfile.Import{Name: i.Name, Replace: i.Replace, Working: i.Working}.Merge(current.Spec, days)
	i.override(&calendar)
	if err := calendar.Validate(); err != nil {
		return err
	}
	defer p.warn(calendar.Warning(job.DateOf(time.Now())))
	if i.DryRun {
		return writeDocuments(p, []job.Calendar{calendar}, nil, nil)
	}
	change, err := c.PutCalendar(ctx, api.PutCalendar{Spec: &calendar, Expect: current.Number, Note: i.Note})
	if err != nil {
		return err
	}
	return p.say(change, "calendar %s %s: read %d excluded and %d working entries; it covers up to %s",
		i.Name, change.Kind, len(days.Exclude), len(days.Working), cmp.Or(calendar.Until, "any date"))
}

// override applies the flags that outrank both the file and the calendar.
func (i *calendarImport) override(calendar *job.Calendar) {
	calendar.Until = cmp.Or(i.Until, calendar.Until)
	if len(i.Weekend) == 1 && strings.EqualFold(i.Weekend[0], "none") {
		calendar.Weekend = []string{}
	} else if len(i.Weekend) > 0 {
		calendar.Weekend = i.Weekend
	}
	calendar.Normalize()
}

// calendarFlags give a schedule a calendar from a file.
type calendarFlags struct {
	Calendar   string         `placeholder:"FILE" help:"Keep to a calendar: a job file with one, an iCalendar file or a list of dates."`
	OnExcluded job.OnExcluded `default:"skip" enum:"skip,next,previous" help:"What becomes of a time on an excluded day: skip, next or previous."`
	WorkingDay int            `placeholder:"N" help:"Only the Nth working day of the month; --working-day=-1 is the last."`
	dateOrderFlag
}

// compile also returns the calendar, which is empty if there is none.
func (f *calendarFlags) compile(p *printer, spec job.Schedule, anchor time.Time) (fires schedule.Schedule, calendar job.Calendar, err error) {
	fires, err = schedule.ParseCron(spec.Cron, spec.Zone, anchor)
	if f.Calendar == "" && (f.OnExcluded != job.ExcludedSkip || f.WorkingDay != 0) {
		err = errors.New("--on-excluded and --working-day need --calendar FILE")
	}
	if err != nil || f.Calendar == "" {
		return fires, calendar, err
	}
	if calendar, err = f.read(p); err != nil {
		return nil, calendar, err
	}
	days, err := schedule.NewCalendar(calendar)
	if err != nil {
		return nil, calendar, err
	}
	spec.Calendar, spec.OnExcluded, spec.WorkingDay = calendar.Name, f.OnExcluded, f.WorkingDay
	fires, err = schedule.CompileOn(spec, anchor, days, nil)
	return fires, calendar, err
}

var calendarKey = regexp.MustCompile(`\bcalendar"?:\s*\S`)

func (f *calendarFlags) read(p *printer) (job.Calendar, error) {
	name, data, err := readInput(f.Calendar)
	if err != nil {
		return job.Calendar{}, err
	}
	if bytes.Contains(data, []byte("BEGIN:VCALENDAR")) || !calendarKey.Match(data) {
		days, err := f.readDays(p, name, data)
		calendar, _ := calendarfile.Import{Name: "file"}.Merge(nil, days)
		return calendar, err
	}
	file, err := jobfile.Read(name, bytes.NewReader(data))
	if err != nil {
		return job.Calendar{}, err
	}
	if len(file.Calendars) != 1 {
		return job.Calendar{}, fmt.Errorf("%s has %d calendars: give a file with one, such as `jetjob calendar get NAME` prints", name, len(file.Calendars))
	}
	return file.Calendars[0], nil
}
