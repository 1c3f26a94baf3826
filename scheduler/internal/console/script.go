package console

import (
	"fmt"

	"github.com/jetjob/jetjob/subjects/job"
)

func (c *console) scriptRoutes() {
	c.page("/jobs/{app}/{job}/script", scriptPage)
	c.action("/jobs/{app}/{job}/script", saveScript)
	c.action("/highlight", func(v *visit) (outcome, error) {
		return outcome{HTML: highlight(v.text("lang"), v.form.Get("source"), editorHighlightTime)}, nil
	})
}

func (v *visit) needScript(spec *job.Spec) error {
	if spec.Script == nil {
		return job.Refuse(job.ErrNotFound, "%s", v.say("ui.job_has_no_script"))
	}
	return nil
}

func scriptPage(v *visit) (*page, error) {
	head, err := v.jobHead("script")
	if err == nil {
		err = v.needScript(head.Spec)
	}
	if err != nil {
		return nil, err
	}
	var watched *job.Run
	if id := v.number("run"); id != 0 {
		watched, err = v.service.Run(v.ctx, v.who, id, 0)
	}
	return head.page("job-script", watched != nil && !watched.Status.Ended(), struct {
		Head   *jobHead
		Editor field
		Run    *job.Run
	}{head, field{Name: "script.source", Label: "ui.script", Value: head.Spec.Script.Source, ReadOnly: !v.may("edit", head.App)}, watched}), err
}

func saveScript(v *visit) (outcome, error) {
	info, err := v.service.Job(v.ctx, v.who, v.jobRef())
	if err == nil {
		err = v.needScript(info.Spec)
	}
	if err != nil {
		return outcome{}, err
	}
	spec := *info.Spec
	spec.Script = &job.Script{Lang: spec.Script.Lang, Source: v.form.Get("script.source")}
	result := v.doneAt(jobPath(spec.App, spec.Name)+"/script", "ui.saved")
	if err := v.putJob(&spec); err != nil || v.text("do") != "run" {
		return result, err
	}
	run, err := v.service.Trigger(v.ctx, v.who, job.Trigger{App: spec.App, Job: spec.Name, Key: v.text("key")}, 0)
	if err != nil {
		// The page must move on to the new revision, or its next save would conflict with this one.
		_, r := v.refusalOf(err)
		result.Notice = v.say("ui.saved_but_not_run", "Why", r.Detail)
		return result, nil
	}
	result.Go += fmt.Sprintf("?run=%d", run.ID)
	return result, nil
}
