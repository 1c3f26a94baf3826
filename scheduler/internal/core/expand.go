package core

import "github.com/jetjob/jetjob/subjects"

// expandParams gives an attempt the job's parameters for its scheduled time. Those of a trigger or
// a re-run are never expanded.
func (r *run) expandParams(start *subjects.Start) {
	if t := r.job.action().template; t != nil && r.params == nil && t.InParams() {
		start.Params = t.Params(r.scheduledAt.Time())
	}
}

// noteParams keeps expanded parameters as the run's, so that history shows what the handler got.
func (r *run) noteParams(start *subjects.Start) {
	if r.params == nil && start.Params != nil {
		r.jobParams = start.Params
	}
}

// needsWork reports whether the trigger has no Work yet that an attempt of the run can share.
func (b *triggerBuilder) needsWork(r *run) bool {
	j, t := r.job, r.job.action().template
	return j.work == 0 || t != nil && t.InAction() && b.trigger.Work[j.work-1].Starts[0].ScheduledAt != r.scheduledAt
}

// expandWork fits a new Work to the run, and returns how much larger that makes it.
func (r *run) expandWork(work *subjects.Work) (grown int) {
	t := r.job.action().template
	if t == nil {
		return 0
	}
	if t.InParams() { // each Start brings its own
		grown, work.Params = -len(work.Params), nil
	}
	if t.InAction() {
		at := r.scheduledAt.Time()
		action := *work.Action
		action.Command, action.HTTP = t.Command(at), t.HTTP(at)
		work.Action = &action
		grown += len(encoded(&action)) - r.job.action().size
	}
	return grown
}
