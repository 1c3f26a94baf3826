package core

import (
	"maps"
	"slices"
	"time"

	"github.com/jetjob/jetjob/subjects/job"
)

func alertsSize(a *job.Alerts) int {
	if a == nil {
		return 0
	}
	return 2*sizeOfFields + textSize(a.Channels...) + textSize(a.Email...)
}

// Roster lists the definition of every job, in no order.
func (l *Leader) Roster(_ Millis, _ struct{}) ([]*job.Definition, error) {
	roster := make([]*job.Definition, 0, len(l.state.jobs))
	for _, j := range l.state.jobs {
		if !j.deleted() {
			roster = append(roster, j.definition)
		}
	}
	return roster, nil
}

// Gaps lists the uids of the jobs whose record of due times that did not run is still growing, in no order.
func (l *Leader) Gaps(_ Millis, _ struct{}) ([]int64, error) {
	return slices.Collect(maps.Keys(l.state.gaps)), nil
}

// Sighting is what is true of a job now, and is in none of its ended runs.
type Sighting struct {
	UID    int64
	Paused bool
	// Gap is the record of missed due times, while it still grows.
	Gap *job.Run
	// Longest is the run that has been running for longest, if the job has a running_longer_than.
	Longest *job.Run
	// Calendar, Pins and Anchor say when the job is due, if its schedule names a calendar.
	Calendar *job.Calendar
	Pins     []job.Pin
	Anchor   time.Time
}

// maxSighted bounds the search for a job's longest run, which is nearly always its first.
const maxSighted = 256

// Survey looks at some jobs, and leaves out those that are gone.
func (l *Leader) Survey(now Millis, uids []int64) ([]Sighting, error) {
	l.look(now)
	sightings := make([]Sighting, 0, len(uids))
	for _, uid := range uids {
		j := l.state.jobs[uid]
		if j == nil || j.deleted() {
			continue
		}
		s := Sighting{UID: uid, Paused: j.pause != nil}
		if j.gap != nil && j.gap.halt.Status == job.Missed {
			s.Gap = j.gap.view()
		}
		if j.admitted.len > 0 && j.pattern().Alerts.Over(j.app.spec.Alerts).RunningLongerThan != nil {
			s.Longest = j.longestRunning()
		}
		if j.calendar != nil {
			s.Calendar, s.Pins, s.Anchor = j.calendar.revision.Spec, j.pins, j.anchor.Time()
		}
		sightings = append(sightings, s)
	}
	return sightings, nil
}

// longestRunning counts from a run's first attempt, so that retries do not hide its length.
func (j *jobState) longestRunning() (longest *job.Run) {
	seen := 0
	for r := range j.admitted.forward() {
		if seen++; seen > maxSighted {
			break
		}
		at := slices.IndexFunc(r.shards, func(sh shard) bool { return len(sh.attempts) > 0 })
		if at < 0 {
			continue
		}
		if started := r.shards[at].attempts[0].StartedAt; longest == nil || started.Before(longest.StartedAt) {
			longest = &job.Run{ID: r.id, Status: job.Running, ScheduledAt: r.scheduledAt.Time(), StartedAt: started}
		}
	}
	return longest
}
