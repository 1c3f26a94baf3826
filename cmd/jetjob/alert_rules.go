package main

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects/job"
)

type alertRules struct {
	App   string `arg:"" help:"The app whose jobs get these defaults."`
	Reset bool   `help:"Go back to jetjob's defaults first."`

	Enabled   *bool   `help:"--enabled=false turns every rule off."`
	Channels  *string `placeholder:"NAME,..." help:"Where alerts go. Empty is the default channels."`
	Email     *string `placeholder:"ADDRESS,..." help:"More recipients, which an e-mail channel must allow."`
	Failure   *bool   `help:"Alert when a run fails for good."`
	Missed    *bool   `help:"Alert when a run is missed."`
	NoWorkers *bool   `help:"Alert when the app has jobs and no workers."`
	Calendar  *bool   `help:"Alert when a calendar of the app's jobs is running out."`

	SucceedBy         *string       `placeholder:"HH:MM" help:"Alert when a job has not succeeded by this time in its zone; or off."`
	NoSuccessFor      *job.Duration `placeholder:"DURATION" help:"Alert when a job has had no success for this long. 0s is off."`
	RunningLongerThan *job.Duration `placeholder:"DURATION" help:"Alert when a run goes on for this long. 0s is off."`
	RemindEvery       *job.Duration `placeholder:"DURATION" help:"The time between reminders. 0s is never."`
}

func (a *alertRules) Run(ctx context.Context, c *client.Client, p *printer) error {
	app, err := c.App(ctx, a.App)
	if err != nil {
		return err
	}
	if *a != (alertRules{App: a.App}) {
		app.Alerts = a.over(app.Alerts)
		if app, err = c.UpdateApp(ctx, app.AppSpec); err != nil {
			return err
		}
	}
	rules := cmp.Or(app.Alerts, &job.Alerts{})
	flag := func(on *bool) string { return strconv.FormatBool(on == nil || *on) }
	length := func(d *job.Duration) string {
		if d == nil || *d == 0 {
			return "off"
		}
		return d.String()
	}
	return p.show(rules, func() {
		p.fields([][]string{
			{"enabled", flag(rules.Enabled)},
			{"channels", cmp.Or(strings.Join(rules.Channels, ","), "the default ones")},
			{"email", strings.Join(rules.Email, ",")},
			{"failure", flag(rules.Failure)},
			{"missed", flag(rules.Missed)},
			{"no_workers", flag(rules.NoWorkers)},
			{"calendar", flag(rules.Calendar)},
			{"succeed_by", cmp.Or(rules.SucceedBy, job.SucceedByOff)},
			{"no_success_for", length(rules.NoSuccessFor)},
			{"running_longer_than", length(rules.RunningLongerThan)},
			{"remind_every", length(cmp.Or(rules.RemindEvery, new(job.Duration(job.DefaultRemindEvery))))},
		})
	})
}

func (a *alertRules) over(old *job.Alerts) *job.Alerts {
	if a.Reset || old == nil {
		old = &job.Alerts{}
	}
	rules := (&job.Alerts{
		Enabled: a.Enabled, Failure: a.Failure, Missed: a.Missed,
		NoSuccessFor: a.NoSuccessFor, RunningLongerThan: a.RunningLongerThan, RemindEvery: a.RemindEvery,
	}).Over(old)
	rules.NoWorkers, rules.Calendar = cmp.Or(a.NoWorkers, old.NoWorkers), cmp.Or(a.Calendar, old.Calendar)
	replace(&rules.SucceedBy, a.SucceedBy)
	replaceList(&rules.Channels, a.Channels)
	replaceList(&rules.Email, a.Email)
	return rules.Normal()
}

// replace and replaceList set a value from a flag, if that was given.
func replace[T any](value, flag *T) {
	if flag != nil {
		*value = *flag
	}
}

func replaceList(items *[]string, flag *string) {
	if flag != nil {
		*items = strings.Fields(strings.ReplaceAll(*flag, ",", " "))
	}
}
