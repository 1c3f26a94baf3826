package core

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
)

func (l *Leader) checkJob(j *jobState) error {
	if _, listed := l.state.gaps[j.uid()]; listed != (j.gap != nil) {
		return fmt.Errorf("job %s is wrongly listed among the gaps, or missing there", j.ref())
	}
	if j.next != 0 && !j.alarmSet() && (!j.behind || int(j.queue.len+j.admitted.len)+len(j.fires) == 0) {
		return fmt.Errorf("job %s has a next fire and no alarm", j.ref())
	}
	if j.queue.len > 0 && j.admitted.len < j.limit() {
		return fmt.Errorf("job %s has room and a queue", j.ref())
	}
	return nil
}

func (l *Leader) checkScopes() error {
	for key, sc := range l.state.scopes {
		live := 0
		for _, step := range sc.steps {
			live += count(l.state.runs.get(step.Run) != nil)
		}
		if key.Flow != 0 && live != sc.live || !sc.alarmSet() && (key.Flow == 0 || live == 0) {
			return fmt.Errorf("scope %+v counts %d live runs, has %d, and its alarm is %v", key, sc.live, live, sc.alarmSet())
		}
	}
	return nil
}

// CheckParts checks that what jobs share is still empty, and that every live run is in an activity
// of its job's own. It holds for a standby too.
func (s *State) CheckParts() error {
	for _, shared := range []any{noActivity, noRarities, noSchedule, noParticulars} {
		if !reflect.ValueOf(shared).IsZero() {
			return fmt.Errorf("the shared %T has been written to", shared)
		}
	}
	live := map[*jobState]int32{}
	for r := range s.runsByID.forward() {
		if live[r.job]++; s.runs.get(r.id) != r {
			return fmt.Errorf("run %d cannot be found by its id", r.id)
		}
	}
	if s.runs.len != int(s.runsByID.len) {
		return fmt.Errorf("%d runs can be found by id, and %d are live", s.runs.len, s.runsByID.len)
	}
	for j, runs := range live {
		if j.runs.len != runs {
			return fmt.Errorf("job %s lists %d of its %d live runs", j.ref(), j.runs.len, runs)
		}
	}
	for _, j := range s.active {
		if left := int(j.queue.len+j.later.len+j.admitted.len) + len(j.fires) + j.unstarted + j.scheduled; j.runs.len == 0 && (left != 0 || j.gap != nil) {
			return fmt.Errorf("job %s has no runs, and would lose something at rest", j.ref())
		}
	}
	for _, j := range s.jobs {
		if !j.deleted() && (j.activity != &noActivity) != slices.Contains(s.active, j) {
			return fmt.Errorf("job %s is wrongly listed as active, or missing there", j.ref())
		}
	}
	return nil
}

// Recount checks what the Leader keeps running tallies of, and checks that nothing has been mislaid.
// It holds after a Flush.
func (l *Leader) Recount() error {
	type tally struct{ unstarted, running, submitted, offered, slowBusy, fastJobs, inLanes int }
	counted, faults := map[*app]*tally{}, []error{l.state.CheckParts(), l.checkScopes()}
	for _, a := range l.state.apps {
		counted[a] = &tally{}
		for _, j := range a.jobs {
			counted[a].fastJobs += count(!j.slow)
			faults = append(faults, l.checkJob(j))
		}
	}
	for r := range l.state.runsByID.forward() {
		t := counted[r.job.app]
		t.unstarted += count(r.attempts == 0 && r.gap == nil)
		t.submitted += count(r.cause != "schedule")
		if r.gap == nil && (r.stage == unstaged || r.stage == held && r.place == 0 || r.running > 0 && r.stage != admitted) {
			return fmt.Errorf("run %d is at stage %d with %d shards running", r.id, r.stage, r.running)
		}
		for i := range r.shards {
			sh := &r.shards[i]
			t.running += count(sh.on != nil && sh.on.shards[sh.slot] == sh)
			t.offered += count(sh.offeredTo != nil)
			t.slowBusy += count(sh.slow)
			t.inLanes += count(sh.lane != nil && sh.offeredTo == nil)
			placed := count(sh.lane != nil) + count(sh.place != 0)
			if sh.on == nil && placed != count(r.stage == admitted && sh.status == "waiting" && !r.job.crowded) {
				return fmt.Errorf("shard %d of run %d is %s at stage %d, and in %d places", sh.index, r.id, sh.status, r.stage, placed)
			}
		}
	}
	for a, want := range counted {
		got := tally{a.unstarted, a.running, a.submitted, a.offered, a.slowBusy, a.fastJobs, 0}
		for _, ln := range a.lanes {
			got.inLanes += ln.live
		}
		if got != *want {
			return fmt.Errorf("app %s tallies %+v and holds %+v", a.spec.Name, got, *want)
		}
	}
	return errors.Join(faults...)
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

// Placings is how often a shard has been put into a lane.
func (l *Leader) Placings() int64 { return l.tickets }
