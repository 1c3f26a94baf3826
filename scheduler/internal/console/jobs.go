package console

import (
	"cmp"
	"slices"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/service"
	"github.com/jetjob/jetjob/subjects/job"
)

func (c *console) jobListRoutes() {
	c.page("/jobs", jobsPage)
	c.action("/jobs/selected", actOnSelectedJobs)
	c.action("/jobs/group", pauseGroup)
}

type jobRow struct {
	job.Info
	Strip service.Strip
}

func jobsPage(v *visit) (*page, error) {
	filter := job.Filter{Group: job.Group{App: v.text("app"), Tag: v.text("tag")}, Owner: v.text("owner"), Handler: v.text("handler"), Search: v.text("q")}
	if state := v.text("state"); state != "" {
		filter.Paused = new(state == "paused")
	}
	jobs, jobsErr := v.service.FindJobs(v.ctx, v.who, filter, v.text("cursor"), pageLength)
	strips, stripsErr := v.service.Strips(v.ctx, v.who, jobs.Items)
	apps, appsErr := v.service.Apps(v.ctx, v.who)
	if err := cmp.Or(jobsErr, stripsErr, appsErr); err != nil {
		return nil, err
	}
	rows := make([]jobRow, len(jobs.Items))
	for i, info := range jobs.Items {
		rows[i] = jobRow{info, strips[i]}
	}
	return &page{Template: "jobs", Title: v.say("ui.jobs"), Live: true, Data: struct {
		Rows     []jobRow
		Next     string
		Apps     []job.AppInfo
		Group    job.Group
		Filtered bool
	}{rows, jobs.Next, apps, filter.Group, filter != job.Filter{}}}, nil
}

// actOnSelectedJobs starts runs all or none. Otherwise it stops at the first refusal, and says how far it came.
func actOnSelectedJobs(v *visit) (outcome, error) {
	var refs []job.Ref
	for _, name := range slices.Compact(slices.Sorted(slices.Values(v.form["job"]))) {
		ref, err := job.ParseRef(name)
		if err != nil || len(refs) == pageLength {
			return outcome{}, job.Refuse(job.ErrInvalid, "%s", v.say("ui.select_jobs_from_one"))
		}
		refs = append(refs, ref)
	}
	if v.text("do") == "run" {
		triggers := make([]job.Trigger, len(refs))
		for i, ref := range refs {
			triggers[i] = job.Trigger{App: ref.App, Job: ref.Name, Key: v.text("key")}
		}
		_, err := v.service.TriggerMany(v.ctx, v.who, triggers)
		return v.done("ui.started_count_runs", "Count", len(refs)), err
	}
	for i, ref := range refs {
		if err := v.changeJob(v.text("do"), ref); err != nil {
			_, r := v.refusalOf(err)
			return outcome{}, job.Refuse(job.ErrConflict, "%s %s", v.say("ui.stopped_at_job_after", "Job", ref, "Done", i, "All", len(refs)), r.Detail)
		}
	}
	return v.done("ui.changed_jobs", "Count", len(refs)), nil
}

func (v *visit) changeJob(change string, ref job.Ref) (err error) {
	switch change {
	case "pause":
		_, err = v.service.Pause(v.ctx, v.who, ref, v.text("note"))
	case "resume":
		_, err = v.service.Resume(v.ctx, v.who, ref)
	case "delete":
		err = v.service.DeleteJob(v.ctx, v.who, ref, int(v.number("expect")))
	default:
		err = job.Refuse(job.ErrNotFound, "%s", v.say("ui.there_no_such_action"))
	}
	return err
}

func pauseGroup(v *visit) (_ outcome, err error) {
	group := job.Group{App: v.text("app"), Tag: v.text("tag")}
	var change job.GroupChange
	if v.text("do") == "pause" {
		change, err = v.service.PauseGroup(v.ctx, v.who, api.PauseGroup{Group: group, Note: v.text("note")})
	} else {
		change, err = v.service.ResumeGroup(v.ctx, v.who, api.ResumeGroup{Group: group, Note: v.text("note")})
	}
	return v.done("ui.changed_jobs", "Count", change.Changed), err
}
