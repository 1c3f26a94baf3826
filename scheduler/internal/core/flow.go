package core

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jetjob/jetjob/scheduler/schedule"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// periodLife is how long a period remembers its parents, so that one mended after a weekend still joins.
const periodLife = 35 * 24 * time.Hour

func (r *run) flowID() int64 { return cmp.Or(r.particular().Flow, r.id) }

// followEnd lets the steps after a run know how it ended.
func (l *Leader) followEnd(r *run) {
	if r.gap != nil || len(l.children)+len(l.state.scopes) == 0 {
		return
	}
	if len(l.childrenOf(r.job)) > 0 || l.state.scopes[subjects.Scope{Flow: r.flowID()}] != nil {
		l.advance(r.job, r.view(), true)
	}
}

func (l *Leader) childrenOf(j *jobState) []*jobState {
	if j.deleted() {
		return nil
	}
	return l.children[j.spec().Ref()]
}

// advance records an ended run as its job's step, and decides about the job's children.
func (l *Leader) advance(j *jobState, ended *job.Run, decide bool) {
	flow := l.openFlow(ended.FlowID(), subjects.At(ended.ScheduledAt))
	step := subjects.Step{Job: j.uid(), Run: ended.ID, Status: ended.Status, Unmet: ended.Unmet()}
	l.setStep(flow, step)
	if slices.ContainsFunc(ended.Attempts, func(a job.Attempt) bool { return a.Status == job.Lost }) {
		l.keep(flow, l.now+lostLife) // for a late result
	}
	l.markToSettle(flow)
	if !decide {
		return
	}
	for _, child := range l.childrenOf(j) {
		sc, after := flow, child.spec().After
		if after.ByPeriod() {
			sc = l.openPeriod(child, ended.ScheduledAt)
			if old, ok := sc.steps[j.uid()]; ok && after.On.Accepts(old.Status) && old.Run != step.Run {
				continue // a parent that runs many times in the period has done its part
			}
			step.Flow = ended.FlowID()
			l.setStep(sc, step)
		}
		l.decide(sc, child, ended)
	}
}

func (l *Leader) openFlow(id int64, scheduledAt Millis) *scope {
	key := subjects.Scope{Flow: id}
	if sc := l.state.scopes[key]; sc != nil {
		return sc
	}
	return l.noteScope(subjects.ScopeNote{Scope: key, ScheduledAt: scheduledAt})
}

func (l *Leader) openPeriod(child *jobState, scheduledAt time.Time) *scope {
	start, end := periodOf(child.spec().After, scheduledAt)
	key := subjects.Scope{Job: child.uid(), Period: start}
	if sc := l.state.scopes[key]; sc != nil {
		return sc
	}
	deadline := max(end, l.now) + cmp.Or(span(child.spec().After.Within), end-start)
	sc := l.noteScope(subjects.ScopeNote{Scope: key, ScheduledAt: start, Deadline: deadline, KeepUntil: deadline + subjects.Span(periodLife)})
	l.markToSettle(sc)
	return sc
}

func periodOf(after *job.After, t time.Time) (start, end Millis) {
	zone, err := zoneOf(after)
	if err != nil {
		panic(err) // Apply has checked it
	}
	t = t.In(zone)
	if after.Match == job.MatchHour {
		start = subjects.At(t.Truncate(time.Minute).Add(-time.Duration(t.Minute()) * time.Minute))
		return start, start + subjects.Span(time.Hour)
	}
	year, month, day := t.Date()
	midnight := func(day int) Millis {
		instant, _ := schedule.Instant(job.Schedule{Zone: after.Zone}, time.Date(year, month, day, 0, 0, 0, 0, time.UTC)) // the zone is known
		return subjects.At(instant)
	}
	return midnight(day), midnight(day + 1)
}

func zoneOf(after *job.After) (*time.Location, error) {
	return schedule.Location(job.Schedule{Zone: after.Zone})
}

func (l *Leader) noteScope(note subjects.ScopeNote) *scope {
	recordItem(l, textSize(note.CancelledBy), func(rec *subjects.Record) *[]subjects.ScopeNote { return &rec.Scopes }, note)
	return l.state.noteScope(note)
}

func (l *Leader) keep(sc *scope, until Millis) {
	if note := sc.note; until > note.KeepUntil {
		note.KeepUntil = until
		l.noteScope(note)
	}
}

func (l *Leader) setStep(sc *scope, step subjects.Step) {
	step.Scope = sc.note.Scope
	recordItem(l, 0, func(rec *subjects.Record) *[]subjects.Step { return &rec.Steps }, step)
	l.state.setStep(step)
}

// parentage is how a step's parents stand in a scope.
type parentage struct {
	ended   []job.Parent
	met     int
	wrong   *job.Parent // the first that ended in a way that the step does not accept
	missing []string
}

func (l *Leader) parentage(sc *scope, child *jobState) (p parentage) {
	for _, ref := range parentsOf(child.spec()) {
		step, ok := sc.steps[l.state.jobNamed(ref).uid()]
		if !ok || !step.Status.Ended() {
			p.missing = append(p.missing, ref.String())
			continue
		}
		parent := job.Parent{Job: ref.String(), Run: step.Run, Status: step.Status}
		if p.ended = append(p.ended, parent); child.spec().After.On.Accepts(step.Status) {
			p.met++
		} else if p.wrong == nil {
			p.wrong = &parent
		}
	}
	return p
}

// decide starts a step once its condition is met, and skips it once that cannot be. A step runs
// at most once in a scope. One that was skipped so still runs if its parents are mended.
func (l *Leader) decide(sc *scope, child *jobState, cause *job.Run) {
	earlier, decided := sc.steps[child.uid()]
	if decided && !earlier.Unmet {
		return
	}
	p, anyOne := l.parentage(sc, child), child.spec().After.Wait == job.WaitAny
	switch {
	case p.met > 0 && (anyOne || p.wrong == nil && p.missing == nil):
		l.startStep(sc, child, p, cause)
	case !decided && p.wrong != nil && (!anyOne || p.missing == nil):
		r := l.openStep(sc, child, &subjects.Particulars{Origin: cause.ID, Parents: p.ended, Traceparent: l.belowEnded(cause)})
		l.skipStep(sc, r, &job.Reason{Code: job.ReasonParent, Run: p.wrong.Run, Names: []string{p.wrong.Job}, Text: string(p.wrong.Status)})
	}
}

func (l *Leader) openStep(sc *scope, child *jobState, from *subjects.Particulars) *run {
	from.Flow = sc.note.Scope.Flow
	r := l.open(child, subjects.Opening{Cause: job.CauseParent, ScheduledAt: sc.note.ScheduledAt, Particulars: from})
	l.setStep(sc, subjects.Step{Job: child.uid(), Run: r.id, Status: job.Waiting})
	return r
}

func (l *Leader) skipStep(sc *scope, r *run, reason *job.Reason) {
	if sc.note.Scope.Flow == 0 { // a flow learns it from the run's end
		l.setStep(sc, subjects.Step{Job: r.job.uid(), Run: r.id, Status: job.Skipped, Unmet: true})
	}
	l.halt(r, job.Skipped, reason)
}

func (l *Leader) startStep(sc *scope, child *jobState, p parentage, cause *job.Run) {
	after := child.spec().After
	from := &subjects.Particulars{Origin: cause.ID, Parents: p.ended, Traceparent: l.belowEnded(cause)}
	if len(after.Jobs) == 1 {
		from.Input = outputOf(cause)
	}
	l.noteFollowed(sc, child)
	var unfit error
	if after.FanOut {
		from.Shards, unfit = countItems(from.Input)
		from.FanOut = from.Shards > 0
	}
	full := l.checkRoom(child.app, 1, weigh(nil, from)) != nil
	switch r := l.openStep(sc, child, from); {
	case sc.note.CancelledBy != "":
		l.cancel(r, &job.Reason{Code: job.ReasonCancelled, By: sc.note.CancelledBy})
	case l.haltIfBarred(r):
	case full:
		l.halt(r, job.Skipped, &job.Reason{Code: job.ReasonQueueFull})
	case unfit != nil:
		l.halt(r, job.Failed, &job.Reason{Code: job.ReasonError, Text: fmt.Sprintf("cannot fan out: the output of run %d %v", cause.ID, unfit)})
	case after.FanOut && !from.FanOut:
		l.halt(r, job.Succeeded, nil) // an empty list leaves nothing to do, and the next step goes on
	default:
		l.hold(r)
	}
}

func countItems(list json.RawMessage) (int, error) {
	var items []json.RawMessage
	if list == nil || subjects.Unmarshal(list, &items) != nil {
		return 0, errNoList
	}
	if len(items) > job.MaxShards {
		return 0, fmt.Errorf("has %d items, and the limit is %d", len(items), job.MaxShards)
	}
	return len(items), nil
}

var errNoList = errors.New("is not a list of at most 64 KiB")

// item is the part of the parent's list that a shard of a fan-out works on.
func (r *run) item(index int) json.RawMessage {
	if r.items == nil {
		r.items = new([]json.RawMessage)
		_ = subjects.Unmarshal(r.particular().Input, r.items) // countItems has read it
	}
	return (*r.items)[index]
}

// outputOf is the output of a run's one shard, or an array of its shards' outputs if any has one
// and that is within the limit.
func outputOf(run *job.Run) json.RawMessage {
	outputs, none := shardOutputs(run)
	switch {
	case none || outputs == nil:
		return nil
	case run.Shards == 0 && !run.FanOut:
		return outputs[0]
	default:
		return arrayOf(outputs)
	}
}

// legacyOf is what a run that repeats some shards of this one inherits, or nil if that is too large.
func legacyOf(run *job.Run) json.RawMessage {
	switch outputs, none := shardOutputs(run); {
	case outputs == nil:
		return nil
	case none:
		return json.RawMessage("[]")
	default:
		return arrayOf(outputs)
	}
}

// shardOutputs is nil for a run that repeated some shards and could not inherit the others' outputs.
func shardOutputs(run *job.Run) (outputs [][]byte, none bool) {
	var inherited []json.RawMessage
	if run.Only != nil && (run.Inherited == nil || subjects.Unmarshal(run.Inherited, &inherited) != nil) {
		return nil, false
	}
	outputs, none = make([][]byte, max(run.Shards, 1)), len(inherited) == 0
	for shard, output := range inherited {
		outputs[shard] = output
	}
	for _, attempt := range run.Attempts {
		outputs[attempt.Shard], none = attempt.Output, none && attempt.Output == nil
	}
	return outputs, none
}

func arrayOf(outputs [][]byte) json.RawMessage {
	size := 1
	for i := range outputs {
		if outputs[i] == nil {
			outputs[i] = noParams
		}
		size += len(outputs[i]) + 1
	}
	if size > job.MaxOutputBytes {
		return nil
	}
	return slices.Concat([]byte("["), bytes.Join(outputs, []byte(",")), []byte("]"))
}

func (l *Leader) markToSettle(sc *scope) {
	if !sc.toSettle {
		sc.toSettle = true
		l.toSettle = append(l.toSettle, sc)
	}
}

func (sc *scope) ring(l *Leader) { l.markToSettle(sc) }

// settle skips the steps that wait for a parent which will not come, and then forgets the scope.
func (l *Leader) settle(sc *scope) {
	sc.toSettle = false
	l.alarms.clear(&sc.alarm)
	switch note := sc.note; {
	case note.Forget, note.Scope.Flow != 0 && sc.live > 0:
	case note.Deadline > l.now:
		l.alarms.set(sc, note.Deadline)
	case l.skipUndecided(sc):
		l.markToSettle(sc)
	case note.KeepUntil > l.now:
		l.alarms.set(sc, note.KeepUntil)
	default:
		l.noteScope(subjects.ScopeNote{Scope: note.Scope, Forget: true})
	}
}

// skipUndecided reports whether there was any such step.
func (l *Leader) skipUndecided(sc *scope) (skipped bool) {
	for _, step := range sc.sortedSteps() {
		parent := l.state.jobs[step.Job]
		if parent == nil {
			continue
		}
		for _, child := range l.childrenOf(parent) {
			belongs := sc.note.Scope.Job == child.uid() || sc.note.Scope.Flow != 0 && !child.spec().After.ByPeriod()
			if _, decided := sc.steps[child.uid()]; decided || !belongs {
				continue
			}
			if p := l.parentage(sc, child); p.missing != nil {
				r := l.openStep(sc, child, &subjects.Particulars{Origin: step.Run, Parents: p.ended})
				l.skipStep(sc, r, &job.Reason{Code: job.ReasonParentAbsent, Names: p.missing[:min(len(p.missing), maxNamedHandlers)]})
				skipped = true
			}
		}
	}
	return skipped
}

// overtaken reports whether the flow has gone on from how a run ended: a dependant has started, or
// a resume has put another run in its place.
func (l *Leader) overtaken(r *run) bool {
	flow := l.state.scopes[subjects.Scope{Flow: r.flowID()}]
	if !r.ended || flow == nil {
		return r.ended && r.particular().Flow != 0
	}
	step := flow.steps[r.job.uid()]
	return step.Run != r.id || step.Followed
}

// noteFollowed keeps a late result from changing how a parent ended, now that a step builds on that.
func (l *Leader) noteFollowed(sc *scope, child *jobState) {
	for _, ref := range parentsOf(child.spec()) {
		parent := sc.steps[l.state.jobNamed(ref).uid()]
		flow := l.state.scopes[subjects.Scope{Flow: cmp.Or(parent.Flow, sc.note.Scope.Flow)}]
		if flow == nil || !parent.Status.Failure() {
			continue
		}
		if step := flow.steps[parent.Job]; step.Run == parent.Run && !step.Followed {
			step.Followed = true
			l.setStep(flow, step)
		}
	}
}

// followRevival makes a run that a late result has brought back a live step again.
func (l *Leader) followRevival(r *run) {
	if flow := l.state.scopes[subjects.Scope{Flow: r.flowID()}]; flow != nil && flow.steps[r.job.uid()].Status.Ended() {
		l.setStep(flow, subjects.Step{Job: r.job.uid(), Run: r.id, Status: job.Waiting})
	}
}
