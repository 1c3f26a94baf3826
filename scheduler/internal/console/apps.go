package console

import (
	"cmp"
	"errors"
	"slices"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
)

var appForm = form{
	{Name: "name", Label: "ui.name", Help: "ui.name_help", Required: true},
	{Name: "title", Label: "ui.title"},
	{Name: "max_running", Label: "ui.most_attempts_at_time"},
	{Name: "workers", Label: "ui.only_these_workers", Help: "ui.commas"},
	{Name: "xxl_job_id", Label: "ui.xxl_job_group_id"},
	{Name: "xxl_job_name", Label: "ui.xxl_job_appname"},
	{Name: "revision", Control: hidden},
}

var appAlertForm = slices.Concat(alertFields, form{
	{Name: "alerts.no_workers", Label: "ui.when_app_has_no", Choices: maybe},
	{Name: "alerts.calendar", Label: "ui.when_calendar_runs_out", Choices: maybe},
})

func (c *console) appRoutes() {
	c.page("/apps", func(v *visit) (*page, error) {
		apps, err := v.service.Apps(v.ctx, v.who)
		return &page{Template: "apps", Title: v.say("ui.apps"), Live: true, Data: struct {
			Apps []job.AppInfo
			Form form
		}{apps, appForm[:2]}}, err
	})
	c.page("/apps/{app}", appPage)
	c.action("/apps", saveApp)
	c.action("/apps/{app}/credentials", func(v *visit) (outcome, error) {
		token, err := v.service.WorkerToken(v.ctx, v.who, v.r.PathValue("app"))
		if err != nil {
			return outcome{}, err
		}
		return v.fragment("worker-token", token)
	})
	c.action("/apps/{app}/credentials/revoke", func(v *visit) (outcome, error) {
		return v.done("ui.revoked"), v.service.RevokeWorkerToken(v.ctx, v.who, v.r.PathValue("app"), v.text("id"))
	})
	c.page("/workers", func(v *visit) (*page, error) {
		workers, workersErr := v.workers(v.text("app"))
		apps, appsErr := v.service.Apps(v.ctx, v.who)
		return &page{Template: "workers", Title: v.say("ui.workers"), Live: true, Data: struct {
			Workers api.List[job.WorkerInfo]
			Apps    []job.AppInfo
		}{workers, apps}}, cmp.Or(workersErr, appsErr)
	})
	c.action("/workers/drain", func(v *visit) (outcome, error) {
		_, err := v.service.Drain(v.ctx, v.who, api.Drain{App: v.text("app"), Worker: v.text("worker")})
		return v.done("ui.the_worker_is_draining"), err
	})
}

// workers gives a page of them.
func (v *visit) workers(app string) (api.List[job.WorkerInfo], error) {
	all, err := v.service.Workers(v.ctx, v.who, app)
	return pageOf(all, v.number("cursor")), err
}

func appPage(v *visit) (*page, error) {
	app, err := v.service.App(v.ctx, v.who, v.r.PathValue("app"))
	if err != nil {
		return nil, err
	}
	d := struct {
		job.AppInfo
		Live             api.List[job.WorkerInfo]
		Issues           bool // it is false on an existing NATS, and for those who may not see credentials
		Credentials      []api.WorkerCredential
		Form, AlertRules form
		Channels         []api.Channel
	}{AppInfo: app, Form: appForm.filled(&app.AppSpec, nil), AlertRules: appAlertForm.filled(&app.AppSpec, nil)}
	d.Form.named("name").Control = hidden
	d.Credentials, err = v.service.WorkerTokens(v.ctx, v.who, app.Name)
	if d.Issues = err == nil; d.Issues || errors.Is(err, api.ErrForbidden) || errors.Is(err, job.ErrConflict) {
		d.Live, err = v.workers(app.Name)
	}
	if err == nil {
		d.Channels, err = v.service.Channels(v.ctx, v.who)
	}
	return &page{Template: "app", Title: app.Name, Live: true, Data: d}, err
}

func saveApp(v *visit) (outcome, error) {
	var spec job.AppSpec
	err, save := v.read(slices.Concat(appForm, appAlertForm), &spec), v.service.CreateApp
	if v.form.Has("revision") {
		save = v.service.UpdateApp
	}
	if err == nil {
		_, err = save(v.ctx, v.who, spec)
	}
	return v.doneAt("/apps/"+spec.Name, "ui.saved"), err
}
