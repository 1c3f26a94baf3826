package core

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

func (r *run) flowID() int64 { return cmp.Or(r.particular().Flow, r.id) }

// followEnd lets the steps after a run know how it ended.
func (l *Leader) followEnd(r *run) {
	if r.gap != nil || len(l.children.of)+len(l.state.scopes) == 0 {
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
	return l.children.of[j.ref()]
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
		sc, after := flow, child.pattern().After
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
	for _, ref := range parentsOf(child.pattern()) {
		step, ok := sc.steps[l.state.jobNamed(ref).uid()]
		if !ok || !step.Status.Ended() {
			p.missing = append(p.missing, ref.String())
			continue
		}
		parent := job.Parent{Job: ref.String(), Run: step.Run, Status: step.Status}
		if p.ended = append(p.ended, parent); child.pattern().After.On.Accepts(step.Status) {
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
	p, anyOne := l.parentage(sc, child), child.pattern().After.Wait == job.WaitAny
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
	after := child.pattern().After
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
	for _, ref := range parentsOf(child.pattern()) {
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
