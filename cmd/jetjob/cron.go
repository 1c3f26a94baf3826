package main

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/jetjob/jetjob/scheduler/schedule"
	"github.com/jetjob/jetjob/subjects/job"
)

type cronCommands struct {
	Next cronNext `cmd:"" help:"Say a cron expression in words and list its next times. Needs no server." example:"jetjob cron next --zone Asia/Shanghai -- '0 0 2 ? * MON-FRI'\njetjob cron next --calendar holidays.ics --working-day=-1 -- '0 18 * * *'"`
}

type cronNext struct {
	Expression []string `arg:"" help:"Crontab, Quartz or a descriptor such as @daily. Quote it, or the shell expands each *."`
	Zone       string   `placeholder:"ZONE" help:"An IANA time zone. The default is UTC, as for jobs."`
	After      moment   `placeholder:"TIME" help:"List the times after this one, instead of now."`
	Count      int      `short:"n" default:"5" help:"How many times to list."`
	calendarFlags
}

const maxCronTimes = 100_000

func (c *cronNext) Run(p *printer) error {
	if c.Count < 1 || c.Count > maxCronTimes {
		return fmt.Errorf("-n must be from 1 to %d", maxCronTimes)
	}
	spec := job.Schedule{Cron: strings.Join(c.Expression, " "), Zone: c.Zone}
	after := cmp.Or(c.After.Time, time.Now())
	times, calendar, err := c.compile(p, spec, after)
	if err != nil {
		return err
	}
	fires := job.Fires{When: times.Describe(), Times: schedule.Upcoming(times, after, c.Count)}
	if n := len(fires.Times); n > 0 {
		fires.Warning = calendar.WarningThrough(job.DateOf(after), job.DateOf(fires.Times[n-1]))
	}
	return showFires(p, fires, c.Count)
}
