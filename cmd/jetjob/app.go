package main

import (
	"context"
	"errors"
	"strings"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects/job"
)

type appCommands struct {
	Create appCreate `cmd:"" help:"Create an app. Applying a job creates its app too." example:"jetjob app create billing --title 'Billing and payments'"`
	List   appList   `cmd:"" help:"List the apps." example:"jetjob app list"`
	Set    appSet    `cmd:"" help:"Change the settings that are named, and keep the others." example:"jetjob app set billing --max-running 20 --workers eu-1,eu-2\njetjob app set billing --workers ''"`
	Token  appToken  `cmd:"" help:"Print a new credential for an app's workers." example:"jetjob app token billing > worker.token"`
	Tokens appTokens `cmd:"" help:"List the credentials of an app's workers." example:"jetjob app tokens billing"`
	Revoke appRevoke `cmd:"" help:"Revoke a credential of an app's workers." example:"jetjob app revoke billing 7KQ2M4XWZ3AB"`
}

type appSettings struct {
	App        string  `arg:"" help:"Letters, digits, - and _."`
	Title      *string `help:"Free text."`
	Workers    *string `placeholder:"NAME,..." help:"Pin the app's runs to these workers. Empty lifts the pin."`
	MaxRunning *int    `placeholder:"N" help:"The most attempts at a time, over all jobs. 0 is no limit."`
}

func (s *appSettings) over(spec job.AppSpec) job.AppSpec {
	replace(&spec.Title, s.Title)
	replace(&spec.MaxRunning, s.MaxRunning)
	if s.Workers != nil {
		spec.Workers = nil
		for name := range strings.SplitSeq(*s.Workers, ",") {
			if name = strings.TrimSpace(name); name != "" {
				spec.Workers = append(spec.Workers, name)
			}
		}
	}
	return spec
}

type appCreate struct{ appSettings }

func (a *appCreate) Run(ctx context.Context, c *client.Client, p *printer) error {
	info, err := c.CreateApp(ctx, a.over(job.AppSpec{Name: a.App}))
	if err != nil {
		return err
	}
	return p.say(info, "app %s created", info.Name)
}

type appSet struct{ appSettings }

func (a *appSet) Run(ctx context.Context, c *client.Client, p *printer) error {
	if a.appSettings == (appSettings{App: a.App}) {
		return errors.New("nothing to set: pass --title, --workers or --max-running")
	}
	info, err := c.App(ctx, a.App)
	if err != nil {
		return err
	}
	if info, err = c.UpdateApp(ctx, a.over(info.AppSpec)); err != nil {
		return err
	}
	return p.say(info, "app %s updated", info.Name)
}

type appList struct{}

func (*appList) Run(ctx context.Context, c *client.Client, p *printer) error {
	apps, err := c.Apps(ctx)
	if err != nil {
		return err
	}
	return list(p, apps, "No apps. `jetjob apply` and `jetjob app create` make them.",
		[]string{"APP", "JOBS", "WORKERS", "SLOTS", "WAITING", "RUNNING", "LIMIT", "PINNED TO", "TITLE"},
		func(a *job.AppInfo) []string {
			return []string{
				a.Name, number(a.Jobs), number(a.LiveWorkers), number(a.Slots), number(a.Waiting), number(a.Running),
				nonZero(a.MaxRunning), brief(strings.Join(a.Workers, ",")), brief(a.Title),
			}
		})
}

type appToken struct {
	App string `arg:"" help:"The only app that the credential can serve."`
}

func (a *appToken) Run(ctx context.Context, c *client.Client, p *printer) error {
	token, err := c.WorkerToken(ctx, a.App)
	if err != nil {
		return err
	}
	return p.say(token, "%s", token.Token)
}

type appTokens struct {
	App string `arg:"" help:"The app."`
}

func (a *appTokens) Run(ctx context.Context, c *client.Client, p *printer) error {
	tokens, err := c.WorkerTokens(ctx, a.App)
	if err != nil {
		return err
	}
	return list(p, tokens, "No credentials. `jetjob app token` makes them.", []string{"ID", "ISSUED", "BY"}, func(t *api.WorkerCredential) []string {
		return []string{t.ID, instant(t.IssuedAt), t.IssuedBy}
	})
}

type appRevoke struct {
	App string `arg:"" help:"The app."`
	tokenRevoke
}

func (a *appRevoke) Run(ctx context.Context, c *client.Client, p *printer) error {
	if err := c.RevokeWorkerToken(ctx, a.App, a.ID); err != nil {
		return err
	}
	return p.say(struct{}{}, "credential %s revoked", a.ID)
}
