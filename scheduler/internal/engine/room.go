package engine

import "github.com/jetjob/jetjob/subjects/job"

// bringsWork names the operations that a nearly full disk refuses. Those that pause, cancel or
// delete go on, because they are how an operator relieves it.
var bringsWork = map[string]bool{"apply": true, "submit": true, "rerun": true, "resume": true, "start_backfill": true}

func (e *Engine) room() error {
	if e.config.Room == nil {
		return nil
	}
	return e.config.Room()
}

func (e *Engine) checkRoom(operation string) error {
	if !bringsWork[operation] {
		return nil
	}
	if err := e.room(); err != nil {
		return job.Refuse(job.ErrUnavailable, "nothing was done, because %v", err)
	}
	return nil
}
