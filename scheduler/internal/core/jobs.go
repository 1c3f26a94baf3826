package core

import (
	"slices"
	"strings"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// adopt readies a job that the state already had when the epoch began.
func (l *Leader) adopt(j *jobState, absentSince Millis) error {
	l.equip(j)
	j.crew.starvedSince = max(absentSince, 1)
	l.children.add(j)
	return l.plan(j)
}

// equip derives what dispatching needs from the job's current definition.
func (l *Leader) equip(j *jobState) {
	if j.crew == nil {
		j.slow = true
	} else {
		j.crew.jobs--
	}
	j.crew = j.app.crewFor(j.definition, nil, l.now)
	j.crew.jobs++
	j.classify()
}

func (s *State) jobNamed(ref job.Ref) *jobState {
	if a := s.apps[ref.App]; a != nil {
		return a.jobs[ref.Name]
	}
	return nil
}

func (s *State) needJob(ref job.Ref) (*jobState, error) {
	if j := s.jobNamed(ref); j != nil {
		return j, nil
	}
	return nil, job.Refuse(job.ErrNotFound, "there is no job %s", ref)
}

// SaveApp creates an app or replaces its settings.
func (l *Leader) SaveApp(now Millis, req SaveApp) (job.AppInfo, error) {
	l.now = now
	a := l.state.apps[req.Spec.Name]
	switch exists := a != nil && a.declared; {
	case exists && req.Create:
		return job.AppInfo{}, job.Refuse(job.ErrConflict, "app %s already exists", req.Spec.Name)
	case !exists && !req.Create:
		return job.AppInfo{}, job.Refuse(job.ErrNotFound, "there is no app %s", req.Spec.Name)
	case exists && req.Spec.Revision != 0 && req.Spec.Revision != a.spec.Revision:
		return job.AppInfo{}, job.Refuse(job.ErrConflict, "app %s is at revision %d, not %d: read it again and redo your change", req.Spec.Name, a.spec.Revision, req.Spec.Revision)
	}
	var before job.AppSpec
	if a != nil {
		before = a.spec
	}
	repinned := a != nil && !slices.Equal(a.spec.Workers, req.Spec.Workers)
	a = l.saveApp(req.Spec)
	l.audit(req.Audit, appChange(before, a.spec))
	if repinned {
		for _, j := range a.sortedJobs() {
			l.recrew(j)
		}
	}
	l.markToServe(a)
	for _, w := range a.sortedWorkers() {
		w.returnOffers() // they may be over a new limit
	}
	return a.info(), nil
}

func (l *Leader) saveApp(spec job.AppSpec) *app {
	spec.Revision = l.state.appNamed(spec.Name).spec.Revision + 1
	l.record(sizeOfFields + textSize(spec.Name, spec.Title, spec.XXLJobName) + textSize(spec.Workers...) + alertsSize(spec.Alerts)).App = &spec
	l.state.saveApp(&spec)
	return l.state.apps[spec.Name]
}

// recrew follows a change in who may run the job, or how.
func (l *Leader) recrew(j *jobState) {
	starvedSince := j.crew.starvedSince
	l.equip(j)
	if starvedSince != 0 && !j.crew.starved() {
		l.misfire(j, starvedSince, job.ReasonNoWorker)
	}
	l.readmit(j)
	l.wakeIfHeld(j)
}

// SetPaused pauses or resumes a job.
func (l *Leader) SetPaused(now Millis, req SetPaused) (job.Info, error) {
	l.now = now
	j, err := l.state.needJob(req.Job)
	if err != nil {
		return job.Info{}, err
	}
	l.audit(req.Audit, pauseChange(j, req.Paused))
	if req.Paused && j.pause != nil && j.pause.Holds != nil { // so that it outlasts the pause of its group
		l.replacePause(j, &job.Pause{By: req.By, Note: req.Note, At: now.Time()})
	}
	l.setPaused(j, req.Paused, req.By, req.Note)
	return j.info(), nil
}

func (l *Leader) setPaused(j *jobState, paused bool, by, note string) {
	if paused {
		l.pause(j, by, note)
	} else if j.pause != nil {
		l.recordPause(j, nil)
	}
}

func (l *Leader) pause(j *jobState, by, note string) {
	if j.pause == nil {
		l.replacePause(j, &job.Pause{By: by, Note: note, At: l.now.Time()})
	}
}

// changed follows any change of a job's listing.
func (l *Leader) changed(j *jobState) {
	l.replan(j)
	l.out.Changed = append(l.out.Changed, j.listing())
}

// passAll accounts for every due time up to now, before the job's schedule stops or changes.
func (l *Leader) passAll(j *jobState, reason *job.Reason) {
	l.pass(j, l.now, job.Skipped, reason)
	l.closeGap(j)
	j.behind = false
}

func (l *Leader) haltBarredRuns(j *jobState) {
	for r := range j.runs.forward() {
		l.haltIfBarred(r)
	}
}

// Delete removes a job and skips its waiting runs. Running attempts go on to their end, and are not retried.
func (l *Leader) Delete(now Millis, req Delete) (struct{}, error) {
	l.now = now
	j, err := l.state.needJob(req.Job)
	if err != nil {
		return struct{}{}, err
	}
	if req.Expect != 0 && req.Expect != j.definition.Number {
		return struct{}{}, staleRevision(req.Job, j, req.Expect)
	}
	if children := l.children.of[req.Job]; len(children) > 0 {
		return struct{}{}, job.Refuse(job.ErrConflict, "%s has dependants (%s): delete them or change their `after` first", req.Job, nameSome(children, req.Sight))
	}
	l.audit(req.Audit, deletionChange(j))
	l.remove(j, req.By)
	return struct{}{}, nil
}

func (l *Leader) remove(j *jobState, by string) {
	l.passAll(j, &job.Reason{Code: job.ReasonDeleted, By: by})
	l.children.remove(j)
	l.record(sizeOfFields + textSize(by)).Deleted = &subjects.Deletion{Job: j.uid(), By: by}
	l.state.deleteJob(j, by)
	l.changed(j)
	l.haltBarredRuns(j)
	j.classify()
	j.crew.jobs--
}

func nameSome(jobs []*jobState, sight Sight) string {
	const most = 10
	var names []string
	for _, j := range jobs[:min(len(jobs), most)] {
		names = append(names, sight.name(j.ref()))
	}
	if len(jobs) > most {
		names = append(names, "…")
	}
	return strings.Join(names, ", ")
}
