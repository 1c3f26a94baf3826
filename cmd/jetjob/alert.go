package main

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects/job"
)

type alertCommands struct {
	List       alertList       `cmd:"" help:"List the open incidents, newest first." example:"jetjob alert list\njetjob alert list billing/settle --all"`
	Ack        alertAck        `cmd:"" help:"Stop an incident's reminders. Its recovery is still announced." example:"jetjob alert ack 12"`
	Silence    alertSilence    `cmd:"" help:"Hold back the alerts of a job, an app or everything for a time." example:"jetjob alert silence billing/settle --for 2h --note 'the bank is down'\njetjob alert silence --everything --for 30m"`
	Silences   alertSilences   `cmd:"" help:"List the silences in force." example:"jetjob alert silences"`
	Unsilence  alertUnsilence  `cmd:"" help:"End a silence early." example:"jetjob alert unsilence 13"`
	Rules      alertRules      `cmd:"" help:"Show an app's defaults for alerts, or change those that are named." example:"jetjob alert rules billing --channels ops,mail --running-longer-than 1h\njetjob alert rules sandbox --enabled=false"`
	Deliveries alertDeliveries `cmd:"" help:"List the failing deliveries, and the latest others." example:"jetjob alert deliveries"`
}

func scopeText(app, name string) string {
	return cmp.Or(strings.TrimSuffix(app+"/"+name, "/"), "everything")
}

type alertList struct {
	Scope string `arg:"" optional:"" name:"app[/job]" help:"Left out, every app."`
	All   bool   `help:"Also those that have ended."`
	Limit int    `default:"50" help:"The most to list. 0 is all."`
}

func (a *alertList) Run(ctx context.Context, c *client.Client, p *printer) error {
	app, name, _ := strings.Cut(a.Scope, "/")
	incidents, err := client.Collect(c.Incidents(ctx, api.IncidentFilter{App: app, Job: name, All: a.All, Limit: a.Limit}))
	if err != nil {
		return err
	}
	return list(p, incidents, "No incidents.", []string{"INCIDENT", "OF", "RULE", "STATE", "COUNT", "OPENED", "RUN", "REASON"},
		func(inc *api.Incident) []string {
			state := string(inc.State)
			if inc.AcknowledgedBy != "" {
				state += ", acknowledged by " + inc.AcknowledgedBy
			}
			if inc.Silenced {
				state += ", silenced"
			}
			return []string{
				number(inc.ID), scopeText(inc.App, inc.Job), strings.TrimSpace(string(inc.Rule) + " " + inc.Limit), state,
				number(inc.Count), instant(inc.OpenedAt), nonZero(inc.Run), brief(inc.Reason.String()),
			}
		})
}

type alertAck struct {
	Incident int64 `arg:"" help:"Its number, as in the alert."`
}

func (a *alertAck) Run(ctx context.Context, c *client.Client, p *printer) error {
	inc, err := c.Acknowledge(ctx, a.Incident)
	if err != nil {
		return err
	}
	return p.say(inc, "incident %d of %s acknowledged", inc.ID, scopeText(inc.App, inc.Job))
}

type alertSilence struct {
	Scope      string       `arg:"" optional:"" name:"app[/job]" help:"An app or a job."`
	Everything bool         `help:"Silence every app."`
	For        job.Duration `required:"" placeholder:"DURATION" help:"For how long."`
	Note       string       `help:"Why."`
}

func (a *alertSilence) Run(ctx context.Context, c *client.Client, p *printer) error {
	if (a.Scope == "") != a.Everything {
		return errors.New("name an app or a job, or else pass --everything")
	}
	app, name, _ := strings.Cut(a.Scope, "/")
	if !a.Everything {
		if err := job.ValidateName(app); err != nil {
			return err
		}
	}
	s, err := c.Silence(ctx, api.SilenceRequest{App: app, Job: name, For: a.For, Note: a.Note})
	if err != nil {
		return err
	}
	return p.say(s, "silence %d holds back the alerts of %s until %s", s.ID, scopeText(s.App, s.Job), instant(s.Until))
}

type alertSilences struct{}

func (*alertSilences) Run(ctx context.Context, c *client.Client, p *printer) error {
	silences, err := c.Silences(ctx)
	if err != nil {
		return err
	}
	return list(p, silences, "No silences.", []string{"SILENCE", "OF", "UNTIL", "BY", "NOTE"}, func(s *api.Silence) []string {
		return []string{number(s.ID), scopeText(s.App, s.Job), instant(s.Until), s.By, brief(s.Note)}
	})
}

type alertUnsilence struct {
	ID int64 `arg:"" name:"silence" help:"Its number."`
}

func (a *alertUnsilence) Run(ctx context.Context, c *client.Client, p *printer) error {
	if err := c.EndSilence(ctx, a.ID); err != nil {
		return err
	}
	return p.say(map[string]int64{"id": a.ID}, "silence %d ended", a.ID)
}

type alertDeliveries struct{}

func (*alertDeliveries) Run(ctx context.Context, c *client.Client, p *printer) error {
	deliveries, err := c.Deliveries(ctx)
	if err != nil {
		return err
	}
	return list(p, deliveries, "Nothing has been sent.", []string{"AT", "CHANNEL", "TO", "STATE", "ATTEMPTS", "INCIDENTS", "RETRY AT", "ERROR"},
		func(d *api.Delivery) []string {
			return []string{instant(d.At), d.Channel, d.To, string(d.State), number(d.Attempts), number(d.Incidents), instant(d.RetryAt), d.Error}
		})
}
