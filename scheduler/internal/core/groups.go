package core

import (
	"slices"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// SetGroupPaused pauses or resumes the jobs of a group.
type SetGroupPaused struct {
	job.Group
	Paused bool `json:"paused"`
	// Force resumes the group's jobs whatever paused them.
	Force bool            `json:"force,omitempty"`
	By    string          `json:"by"`
	Note  string          `json:"note,omitempty"`
	Audit *job.AuditEntry `json:"audit,omitempty"`
}

// SetGroupPaused puts a hold on each job of a group, or lifts it. A job is resumed with its last
// hold. One that was paused by itself takes none, and so stays paused.
func (l *Leader) SetGroupPaused(now Millis, req SetGroupPaused) (result job.GroupChange, err error) {
	l.now = now
	jobs := l.membersOf(req)
	if len(jobs) == 0 {
		return result, job.Refuse(job.ErrNotFound, "no job has %s", req.Group)
	}
	next := map[*job.Pause]*job.Pause{} // jobs that share a pause share what becomes of it
	for _, j := range jobs {
		if _, known := next[j.pause]; !known {
			next[j.pause] = req.applyTo(j.pause, now)
		}
		if pause := next[j.pause]; pause != nil && len(pause.Holds) > job.MaxHolds {
			return result, job.Refuse(job.ErrConflict, "job %s is in %d paused groups, which is the limit: resume one first", j.ref(), job.MaxHolds)
		}
	}
	var trail draft
	if req.Audit != nil {
		trail.entry = *req.Audit
	}
	for _, j := range jobs {
		was, pause := j.pause, next[j.pause]
		if (was == nil) != (pause == nil) {
			result.Changed++
		} else if pause != nil {
			result.Kept++
		}
		if pause != was {
			trail.add(groupChange(j, pause, trail.hasRoom()))
			l.replacePause(j, pause)
		}
	}
	if req.Audit != nil {
		l.file(&trail)
	}
	return result, nil
}

func groupChange(j *jobState, pause *job.Pause, detailed bool) job.AuditChange {
	if detailed {
		return pauseChange(j, pause != nil)
	}
	return job.AuditChange{App: j.pattern().App, Job: j.definition.Name}
}

// membersOf includes, for a plain resume, the held jobs that have lost the tag since.
func (l *Leader) membersOf(req SetGroupPaused) (jobs []*jobState) {
	for _, a := range l.appsNamed(req.App) {
		for _, j := range a.sortedJobs() {
			if req.Has(j.pattern().App, j.definition.Profile.Tags) || !req.Paused && !req.Force && j.pause != nil && slices.ContainsFunc(j.pause.Holds, req.made) {
				jobs = append(jobs, j)
			}
		}
	}
	return jobs
}

func (req *SetGroupPaused) made(hold job.Hold) bool { return hold.Group == req.Group }

func (req *SetGroupPaused) applyTo(pause *job.Pause, now Millis) *job.Pause {
	var holds []job.Hold
	if pause != nil {
		holds = slices.Clone(pause.Holds)
	}
	switch {
	case req.Force:
		return nil
	case pause != nil && len(holds) == 0, req.Paused == slices.ContainsFunc(holds, req.made):
		return pause
	case req.Paused:
		holds = append(holds, job.Hold{Group: req.Group, By: req.By, Note: req.Note, At: now.Time()})
	default:
		if holds = slices.DeleteFunc(holds, req.made); len(holds) == 0 {
			return nil
		}
	}
	return &job.Pause{By: holds[0].By, Note: holds[0].Note, At: holds[0].At, Holds: holds}
}

// replacePause stops a job, lets it go on, or only changes why it is paused.
func (l *Leader) replacePause(j *jobState, pause *job.Pause) {
	stops := j.pause == nil
	if stops {
		l.passAll(j, &job.Reason{Code: job.ReasonPaused, By: pause.By})
	}
	l.recordPause(j, pause)
	if stops {
		l.haltBarredRuns(j)
	}
}

// recordPause writes a pause once for a row of jobs that share it.
func (l *Leader) recordPause(j *jobState, pause *job.Pause) {
	size := sizeOfFields
	if pause != nil {
		size += len(pause.Holds) * sizeOfFields
		size += textSize(pause.By, pause.Note)
		for _, hold := range pause.Holds {
			size += textSize(hold.App, hold.Tag, hold.By, hold.Note)
		}
	}
	rec := l.recordLike(sizeOfID, func(rec *subjects.Record) bool { return rec.Paused != nil && rec.Paused.Pause == pause })
	if rec.Paused == nil {
		rec.Paused = &subjects.PauseChange{Job: j.uid(), Pause: pause}
		l.out.size += size
	} else {
		rec.Paused.Also = append(rec.Paused.Also, j.uid())
	}
	l.state.setPause(l.now, j, pause)
	l.changed(j)
}
