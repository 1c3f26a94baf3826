package xxlapi

import (
	"github.com/jetjob/jetjob/scheduler/xxlimport"
	"github.com/jetjob/jetjob/subjects/job"
)

func (c *call) start() (any, error) {
	info, err := c.subject()
	if err != nil {
		return nil, err
	}
	if info.Spec.Schedule == nil {
		return nil, job.Refuse(job.ErrConflict, "job %s has no schedule, so it cannot be started: trigger it", info.Spec.Ref())
	}
	_, err = c.service.Resume(c.ctx, c.who, info.Spec.Ref())
	return nil, err
}

// stop leaves alone a job with no schedule: it counts as stopped, and a pause would keep it from running as a child.
func (c *call) stop() (any, error) {
	info, err := c.subject()
	if err == nil && info.Spec.Schedule != nil {
		_, err = c.service.Pause(c.ctx, c.who, info.Spec.Ref(), note)
	}
	return nil, err
}

func (c *call) trigger() (any, error) {
	info, err := c.subject()
	if err != nil {
		return nil, err
	}
	trigger := job.Trigger{App: info.App, Job: info.Name}
	// The job's own parameter is not passed on, as that would need the role of editor.
	if param := c.text("executorParam"); c.form.Has("executorParam") && param != job.Bare(info.Spec.Params) {
		trigger.Params = xxlimport.Params(param)
	}
	for _, address := range xxlimport.Items(c.text("addressList")) {
		name, ok := xxlimport.WorkerName(address)
		if !ok {
			return nil, &job.FieldError{Field: "addressList", Message: "must be addresses such as http://10.0.0.5:9999, with commas between them"}
		}
		trigger.Workers = append(trigger.Workers, name)
	}
	_, err = c.service.TriggerMany(c.ctx, c.who, []job.Trigger{trigger})
	return nil, err
}
