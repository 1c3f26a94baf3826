package core

import (
	"errors"
	"fmt"
	"reflect"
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

// Recount checks what the Leader keeps running tallies of, and checks that nothing has been mislaid.
// It holds after a Flush.
func (l *Leader) Recount() error {
	type tally struct{ unstarted, running, submitted, offered, slowBusy, fastJobs, inLanes int }
	if !reflect.ValueOf(noActivity).IsZero() || !reflect.ValueOf(noRarities).IsZero() {
		return errors.New("a part that jobs share has been written to")
	}
	counted, faults := map[*app]*tally{}, []error{l.checkScopes()}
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
