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
	Next cronNext `cmd:"" help:"Say a cron expression in words and list its next times. Needs no server." example:"jetjob cron next --zone Asia/Shanghai -- '0 0 2 ? * MON-FRI'"`
}

type cronNext struct {
	Expression []string `arg:"" help:"Crontab, Quartz or a descriptor such as @daily. Quote it, or the shell expands each *."`
	Zone       string   `placeholder:"ZONE" help:"An IANA time zone. The default is UTC, as for jobs."`
	After      moment   `placeholder:"TIME" help:"List the times after this one, instead of now."`
	Count      int      `short:"n" default:"5" help:"How many times to list."`
}

const maxCronTimes = 100_000

func (c *cronNext) Run(p *printer) error {
	if c.Count < 1 || c.Count > maxCronTimes {
		return fmt.Errorf("-n must be from 1 to %d", maxCronTimes)
	}
	spec := job.Schedule{Cron: strings.Join(c.Expression, " "), Zone: c.Zone}
	after := cmp.Or(c.After.Time, time.Now())
	fires, err := schedule.ParseCron(spec.Cron, spec.Zone, after)
	if err != nil {
		return err
	}
	zone, err := schedule.Location(spec)
	if err != nil {
		return err
	}
	times, rows := []string{}, [][]string{}
	for len(times) < c.Count {
		if after = fires.Next(after); after.IsZero() {
			break
		}
		text := after.In(zone).Format(time.RFC3339)
		times, rows = append(times, text), append(rows, []string{after.In(zone).Format("Mon"), text})
	}
	return p.show(times, func() {
		p.line("%s", fires.Describe())
		if len(rows) > 0 {
			p.table(rows)
		}
		if len(rows) < c.Count {
			p.line("It has no further times.")
		}
	})
}
