package console

import (
	"cmp"
	"errors"
	"html/template"
	"slices"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
)

func (c *console) jobRoutes() {
	c.page("/jobs/{app}/{job}", jobPage)
	c.page("/jobs/{app}/{job}/yaml", yamlPage)
	c.action("/jobs/{app}/{job}/run", triggerJob)
	c.action("/jobs/{app}/{job}/{change}", func(v *visit) (result outcome, err error) {
		change := v.r.PathValue("change")
		if change == "delete" {
			result = v.doneAt("/jobs", "ui.deleted")
		}
		return result, v.changeJob(change, v.jobRef())
	})
}

func (v *visit) jobRef() job.Ref {
	return job.Ref{App: v.r.PathValue("app"), Name: v.r.PathValue("job")}
}

// jobHead is what all of a job's pages have at their top.
type jobHead struct {
	job.Info
	Tab, Link string
	Params    []parameter // nil unless the handler says what it takes
}

func (v *visit) jobHead(tab string) (*jobHead, error) {
	info, err := v.service.Job(v.ctx, v.who, v.jobRef())
	if err != nil {
		return nil, err
	}
	schemas, err := v.service.ParamSchemas(v.ctx, v.who, v.jobRef())
	return &jobHead{info, tab, v.base + jobPath(info.App, info.Name), parametersOf(schemas, info.Spec.Params)}, err
}

func (h *jobHead) page(template string, live bool, data any) *page {
	return &page{Template: template, Title: h.Spec.Ref().String(), Live: live, Data: data}
}

func jobPage(v *visit) (*page, error) {
	const charted, listed, listedPassed = 60, 10, 5
	head, err := v.jobHead("overview")
	if err != nil {
		return nil, err
	}
	runs, runsErr := v.service.Runs(v.ctx, v.who, job.RunFilter{App: head.App, Job: head.Name, Limit: charted})
	incidents, incidentsErr := v.service.Incidents(v.ctx, v.who, api.IncidentFilter{App: head.App, Job: head.Name})
	fires, firesErr := v.service.Fires(v.ctx, v.who, v.jobRef(), 0)
	if errors.Is(firesErr, job.ErrConflict) { // it has no schedule
		firesErr = nil
	}
	passed := slices.DeleteFunc(slices.Clone(runs.Items), func(r *job.Run) bool { return r.Status != job.Skipped && r.Status != job.Missed })
	return head.page("job", true, struct {
		Head         *jobHead
		Incidents    []api.Incident
		Runs, Passed []*job.Run
		Coming       []time.Time
		Outrun       bool // its calendar
		Chart        chart
	}{
		head, incidents.Items, runs.Items[:min(len(runs.Items), listed)], passed[:min(len(passed), listedPassed)],
		fires.Times, fires.Warning != "", v.durationChart(runs.Items),
	}), cmp.Or(runsErr, incidentsErr, firesErr)
}

func yamlPage(v *visit) (*page, error) {
	head, err := v.jobHead("yaml")
	if err != nil {
		return nil, err
	}
	text := yamlOf(head.Spec)
	return head.page("job-yaml", false, struct {
		Head *jobHead
		Text string
		Code template.HTML
	}{head, text, highlight("yaml", text, pageHighlightTime)}), nil
}
