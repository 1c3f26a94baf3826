package judge

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/jetjob/jetjob/test/harness/witness"
)

type execution = witness.Execution

// occasion is what makes one run of a job: a due time, the index of a trigger, or the parent's run.
type occasion struct {
	job string
	key int64
}

type trial struct {
	*Evidence
	Verdict

	byRun map[int64][]execution // each in the order of shard, attempt and fence
	runOf map[occasion]int64
	lost  map[int64]bool // the attempts that history has as lost

	unheard   []*execution      // those of them that ran, and have no late result
	lastHeard map[int]time.Time // by process, the latest start whose result is on record
}

// Judge gives the verdict. It reorders the witness, and walks the history once.
func Judge(evidence *Evidence) *Verdict {
	t := &trial{
		Evidence: evidence, byRun: map[int64][]execution{}, runOf: map[occasion]int64{},
		lost: map[int64]bool{}, lastHeard: map[int]time.Time{},
	}
	t.hearWitness()
	t.findMissed()
	t.readHistory()
	t.findLostResults()
	t.findOverlaps()
	verdict := t.Verdict // a copy, which does not keep the evidence in memory
	return &verdict
}

func (t *trial) hearWitness() {
	all := t.Witness
	slices.SortFunc(all, func(a, b execution) int {
		return cmp.Or(cmp.Compare(a.Run, b.Run), cmp.Compare(a.Shard, b.Shard), cmp.Compare(a.Attempt, b.Attempt), cmp.Compare(a.Fence, b.Fence))
	})
	fences, first := make(map[int64]bool, len(all)), 0
	for i := range all {
		e := &all[i]
		if e.Run != all[first].Run {
			first = i
		}
		t.byRun[e.Run] = all[first : i+1]
		if fences[e.Fence] || i > first && e.Shard == all[i-1].Shard && e.Attempt == all[i-1].Attempt {
			t.find(Doubled, "an attempt started twice: %+v", *e)
		}
		fences[e.Fence] = true
		if i == first {
			t.noteRun(e)
		}
		t.checkControl(e)
	}
	t.Runs, t.Executions = len(t.byRun), len(all)
}

func (t *trial) noteRun(e *execution) {
	at := occasion{job: e.Job}
	switch j := t.Jobs[e.Job]; {
	case j.Grid != nil:
		at.key = e.ScheduledAt.UnixMilli()
	case j.Parent != "":
		at.key = e.Parent
		if !t.succeeded(e.Parent, t.Jobs[j.Parent]) { // a parent has the lower id, so it has been heard
			t.find(Doubled, "a child ran without its parent's success: %+v", *e)
		}
	default:
		at.key, _ = strconv.ParseInt(e.Tag, 10, 64)
		if at.key >= int64(len(t.Triggers)) || t.Triggers[at.key] != (Trigger{e.Job, e.Run}) {
			t.find(Doubled, "a trigger made a run that its receipt does not name: %+v", *e)
			return
		}
	}
	if other, taken := t.runOf[at]; taken {
		t.find(Doubled, "run %d has a twin: %+v", other, *e)
	}
	t.runOf[at] = e.Run
}

// checkControl holds a fire against the last edit that was acknowledged before it was due.
func (t *trial) checkControl(e *execution) {
	edits := t.Jobs[e.Job].Edits
	next, _ := slices.BinarySearchFunc(edits, e.ScheduledAt, func(edit Edit, due time.Time) int { return edit.Acked.Compare(due) })
	if next == 0 {
		return
	}
	edit := edits[next-1]
	if e.Revision < edit.Revision || edit.Paused && (next == len(edits) || e.ScheduledAt.Before(edits[next].Sent)) {
		t.find(Disobeyed, "after %+v came %+v", edit, *e)
	}
}

// succeeded reports whether the witness saw every shard of a run succeed.
func (t *trial) succeeded(run int64, j *Job) bool {
	for shard := range max(j.Shards, 1) {
		if !slices.ContainsFunc(t.byRun[run], func(e execution) bool { return e.Shard == shard && !e.End.IsZero() && !e.Failed }) {
			return false
		}
	}
	return true
}

// findMissed needs no history: whatever is asked of a certain job must be seen to succeed.
func (t *trial) findMissed() {
	expect := func(at occasion) {
		if j := t.Jobs[at.job]; j.Certain && !t.succeeded(t.runOf[at], j) {
			t.find(Missed, "the witness saw no success of %s for %d: %+v", at.job, at.key, t.byRun[t.runOf[at]])
		}
	}
	for i, trigger := range t.Triggers {
		expect(occasion{trigger.Job, int64(i)})
	}
	someKey := map[string]int64{}
	for at := range t.runOf {
		someKey[at.job] = at.key
	}
	for name, j := range t.Jobs {
		if j.Grid != nil {
			for _, due := range j.Grid.times(time.UnixMilli(someKey[name])) {
				expect(occasion{name, due.UnixMilli()})
			}
		}
		if j.Parent != "" {
			for at, run := range t.runOf {
				if at.job == j.Parent && t.succeeded(run, t.Jobs[j.Parent]) {
					expect(occasion{name, run})
				}
			}
		}
	}
}
