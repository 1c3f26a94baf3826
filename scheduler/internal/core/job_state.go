package core

import (
	"cmp"
	"slices"
	"time"

	"github.com/jetjob/jetjob/subjects/job"
)

// jobState is kept small, since there may be a million. What most jobs lack at any moment is in two
// parts behind pointers. A job without one points to a shared empty part, which is only ever read.
type jobState struct {
	app        *app
	definition *job.Definition
	pause      *job.Pause
	searchable string // made when it is first searched

	anchor Millis // what every and fixed_delay count from
	cursor Millis // every due time up to here is accounted for

	starts      int64  // attempts ever handed out
	lastStarted int64  // the run of the latest
	usual       Millis // a moving average of how long they take
	failures    int    // failed runs in a row

	*rarities
	*activity
	jobDispatch
}

// pattern lacks the fields of job.Definition and job.Profile.
func (j *jobState) pattern() *job.Spec { return &j.definition.Pattern.Spec }

func (j *jobState) when() *job.Schedule { return cmp.Or(j.definition.Schedule, &noSchedule) }
func (j *jobState) ref() job.Ref        { return j.definition.Ref() }
func (j *jobState) uid() int64          { return j.definition.UID }
func (j *jobState) deleted() bool       { return j.deletedBy != "" }

// rarities are replaced, never changed, so a snapshot can share them.
type rarities struct {
	deletedBy string
	lineage   *lineage  // nil unless workers have declared it
	pins      []job.Pin // fires that an edit of its calendar could not move
}

var noRarities rarities

func (j *jobState) changeRarities(change func(*rarities)) {
	changed := *j.rarities
	change(&changed)
	j.rarities = changed.kept()
}

func (r *rarities) kept() *rarities {
	if r.deletedBy == "" && r.lineage == nil && len(r.pins) == 0 {
		return &noRarities
	}
	return new(*r)
}

// activity is what a job has while it has live runs or remembers backfills, and for a moment after.
type activity struct {
	runs      runList // live, by id
	fires     []*run  // the scheduled runs that have not started, oldest first
	gap       *run    // the record of due times that did not run, while it can still grow
	unstarted int
	scheduled int         // live runs that its schedule made
	backfills []*backfill // oldest first

	activityDispatch
}

type activityDispatch struct {
	queue, admitted runList
	later           runList // the queue of its backfills, which yields to the other

	turn     int64
	prepared *preparedAction
	work     int // its place in the trigger that is being built, from 1
}

var noActivity activity

// activate comes before a job is given a run or a backfill.
func (s *State) activate(j *jobState) {
	if j.activity == &noActivity {
		j.activity = &activity{}
		j.queue.via, j.later.via, j.admitted.via = inStage, inStage, inStage
		s.active = append(s.active, j)
	}
}

// restEvery spares a job that runs often a new activity for each run.
const restEvery = Millis(10 * time.Second / time.Millisecond)

// restIdleJobs must be called between events, since a Leader still needs the queues of a run that has just ended.
func (s *State) restIdleJobs() {
	if s.lastAt/restEvery == s.restedAt/restEvery {
		return
	}
	s.restedAt = s.lastAt
	s.active = slices.DeleteFunc(s.active, func(j *jobState) bool {
		if j.runs.len > 0 {
			return false
		}
		if len(j.backfills) > 0 {
			return j.deleted() // it keeps them, for a lost attempt that is found, but nothing here keeps it
		}
		j.activity = &noActivity
		return true
	})
}
