package console

import (
	"cmp"
	"slices"
	"strings"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
)

// statusTab counts the runs that choosing it would list. The one for all runs has no status.
type statusTab struct {
	Status  job.Status
	Count   int64
	Current bool
}

// scope reads the app and the job of a filter. The job may be written with its app.
func (v *visit) scope() (app, name string, err error) {
	if ref, err := job.ParseRef(v.text("job")); err == nil {
		return ref.App, ref.Name, nil
	}
	if app, name = v.text("app"), v.text("job"); app == "" && name != "" {
		err = v.wrong("job", "ui.choose_jobs_app_too")
	}
	return app, name, err
}

func runsPage(v *visit) (*page, error) {
	d := struct {
		Runs    api.List[*job.Run]
		Tabs    []statusTab
		AtLeast bool
		Apps    []job.AppInfo
		Problem string
	}{}
	filter := job.RunFilter{Worker: v.text("worker"), Before: v.number("cursor"), Limit: pageLength}
	for status := range strings.FieldsFuncSeq(v.text("status"), func(r rune) bool { return r == ',' }) {
		filter.Statuses = append(filter.Statuses, job.Status(status))
	}
	var scopeErr, rangeErr, appsErr error
	filter.App, filter.Job, scopeErr = v.scope()
	filter.Since, filter.Until, rangeErr = v.timeRange()
	d.Apps, appsErr = v.service.Apps(v.ctx, v.who)
	err := cmp.Or(scopeErr, rangeErr, appsErr)
	if err == nil {
		d.Runs, err = v.service.Runs(v.ctx, v.who, filter)
	}
	var counts job.RunCounts
	if err == nil {
		counts, err = v.service.RunCounts(v.ctx, v.who, filter)
	}
	d.Tabs, d.AtLeast = []statusTab{{Current: filter.Statuses == nil}}, counts.AtLeast
	for _, status := range job.Statuses {
		d.Tabs[0].Count += counts.ByStatus[status]
		d.Tabs = append(d.Tabs, statusTab{status, counts.ByStatus[status], slices.Contains(filter.Statuses, status)})
	}
	d.Problem, err = v.filterProblem(err)
	return &page{Template: "runs", Title: v.say("ui.runs"), Live: true, Data: d}, err
}

// filterProblem words a mistake in a filter, which is shown under it so that it can be mended.
func (v *visit) filterProblem(err error) (string, error) {
	if err == nil || api.ProblemOf(err).Code != api.CodeInvalid {
		return "", err
	}
	_, r := v.refusalOf(err)
	if r.Field != "" && r.Detail != capital(r.Detail) { // the service's messages go on from the field's name
		return r.Field + " " + r.Detail, nil
	}
	return r.Detail, nil
}
