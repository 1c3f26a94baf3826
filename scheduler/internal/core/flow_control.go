package core

import (
	"fmt"
	"slices"
	"time"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// PastFlow is a flow as history has it, for a Leader that has forgotten it. PastFlowOf makes one.
type PastFlow struct {
	ID          int64           `json:"id"`
	ScheduledAt Millis          `json:"scheduled_at"`
	Steps       []subjects.Step `json:"steps"`
}

// PastFlowOf keeps what the core needs of a flow.
func PastFlowOf(flow job.Flow) PastFlow {
	past := PastFlow{ID: flow.ID, ScheduledAt: subjects.At(flow.Steps[0].ScheduledAt)}
	for _, r := range flow.Steps {
		past.Steps = append(past.Steps, subjects.Step{Job: r.JobUID, Run: r.ID, Status: r.Status, Unmet: r.Unmet()})
	}
	return past
}

// Resume runs steps of a flow again, within that flow. The steps that were skipped for them then follow.
type Resume struct {
	Flow PastFlow `json:"flow"`
	// Steps come from RerunOf, with failedOnly, for each step that is Resumable.
	Steps []Rerun         `json:"steps"`
	Audit *job.AuditEntry `json:"audit,omitempty"`
}

// Resumable reports whether a step is one that a flow stopped at.
func Resumable(step *job.Run) bool {
	return step.Status.Ended() && step.Status != job.Succeeded && !step.Unmet()
}

// MarkSucceeded declares that a run which ended otherwise has succeeded.
type MarkSucceeded struct {
	Run             *job.Run        `json:"run"` // whole, as history has it
	Flow            PastFlow        `json:"flow"`
	Reason          string          `json:"reason"`
	StartDependants bool            `json:"start_dependants,omitempty"`
	By              string          `json:"by"`
	Audit           *job.AuditEntry `json:"audit,omitempty"`
}

// CancelFlow cancels every live run of a flow, and any that it would start.
type CancelFlow struct {
	Flow  int64           `json:"flow"`
	By    string          `json:"by"`
	Audit *job.AuditEntry `json:"audit,omitempty"`
}

// recallLife keeps a flow in memory after an operator has touched it. A second request, made from
// the same reading of history, then meets what the first one did.
const recallLife = time.Hour

// stepsOf is how the flow stands: by memory if it is there, or else by history.
func (l *Leader) stepsOf(past PastFlow) ([]subjects.Step, error) {
	if sc := l.state.scopes[subjects.Scope{Flow: past.ID}]; sc != nil {
		return sc.sortedSteps(), nil
	}
	if slices.ContainsFunc(past.Steps, func(step subjects.Step) bool { return !step.Status.Ended() || l.state.runs.get(step.Run) != nil }) {
		return nil, job.Refuse(job.ErrConflict, "flow %d has just moved on: look at it again", past.ID)
	}
	return past.Steps, nil
}

// checkStopped refuses a run that is not, or no longer, where its flow stopped.
func (l *Leader) checkStopped(steps []subjects.Step, id int64) (*jobState, error) {
	i := slices.IndexFunc(steps, func(step subjects.Step) bool { return step.Run == id })
	if i < 0 {
		return nil, job.Refuse(job.ErrConflict, "run %d has already been run again in its flow", id)
	}
	switch j := l.state.jobs[steps[i].Job]; {
	case j == nil || j.deleted():
		return nil, job.Refuse(job.ErrNotFound, "the job of run %d has been deleted", id)
	case !steps[i].Status.Ended():
		return nil, job.Refuse(job.ErrConflict, "run %d has not ended: wait for that, or cancel it", id)
	case steps[i].Status == job.Succeeded:
		return nil, job.Refuse(job.ErrConflict, "run %d has already succeeded", id)
	default:
		return j, nil
	}
}

// recall has a flow in memory again. If it is to go on, a cancel no longer holds.
func (l *Leader) recall(past PastFlow, goOn bool) *scope {
	known := l.state.scopes[subjects.Scope{Flow: past.ID}] != nil
	sc := l.openFlow(past.ID, past.ScheduledAt)
	for i := 0; !known && i < len(past.Steps); i++ {
		l.setStep(sc, past.Steps[i])
	}
	note := sc.note
	if note.KeepUntil = max(note.KeepUntil, l.after(recallLife)); goOn {
		note.CancelledBy = ""
	}
	l.markToSettle(l.noteScope(note))
	return sc
}

// Resume returns the new runs.
func (l *Leader) Resume(now Millis, req Resume) ([]job.Receipt, error) {
	l.look(now)
	steps, err := l.stepsOf(req.Flow)
	if err != nil {
		return nil, err
	}
	if len(req.Steps) == 0 {
		return nil, job.Refuse(job.ErrConflict, "flow %d has no failed step to resume from", req.Flow.ID)
	}
	jobs := make([]*jobState, len(req.Steps))
	for i := range req.Steps {
		again := &req.Steps[i]
		if _, err := l.checkStopped(steps, again.Particulars.Origin); err != nil {
			return nil, err
		}
		if jobs[i], err = l.checkRerun(again); err != nil {
			return nil, err
		}
	}
	flow := l.recall(req.Flow, true)
	runs, receipts := make([]*run, len(jobs)), make([]job.Receipt, len(jobs))
	for i, j := range jobs {
		req.Steps[i].Particulars.Flow = req.Flow.ID
		runs[i] = l.openRerun(j, &req.Steps[i])
		receipts[i].Run = runs[i].id
		l.setStep(flow, subjects.Step{Job: j.uid(), Run: runs[i].id, Status: job.Waiting})
	}
	l.audit(req.Audit, flowChange(jobs[0], req.Flow.ID))
	for _, r := range runs {
		l.hold(r)
	}
	return receipts, nil
}

func flowChange(j *jobState, flow int64) job.AuditChange {
	return job.AuditChange{App: j.app.spec.Name, Target: fmt.Sprint("flow ", flow)}
}

// MarkSucceeded returns the run as it is now.
func (l *Leader) MarkSucceeded(now Millis, req MarkSucceeded) (*job.Run, error) {
	l.look(now)
	steps, err := l.stepsOf(req.Flow)
	if err != nil {
		return nil, err
	}
	j, err := l.checkStopped(steps, req.Run.ID)
	if err != nil {
		return nil, err
	}
	if req.Run.Gap != nil || req.Run.SummaryOnly {
		return nil, job.Refuse(job.ErrConflict, "record %d is only a summary, or stands for several due times, so it cannot be marked", req.Run.ID)
	}
	marked := *req.Run
	marked.Status, marked.Reason, marked.Attempts = job.Succeeded, nil, nil
	marked.Mark = &job.Mark{By: req.By, Reason: req.Reason, At: now.Time(), Was: req.Run.Status}
	l.record(len(encoded(&marked))).Marked = new(marked)
	l.state.mark(&marked)
	for _, attempt := range req.Run.Attempts {
		size := sizeOfFields + textSize(attempt.Worker, attempt.Error) + len(attempt.Output) + 6*subjects.MaxProgressBytes
		recordItem(l, size, func(rec *subjects.Record) *[]job.Attempt { return &rec.MarkedAttempts }, attempt)
		l.state.addToMarked(attempt)
	}
	marked.Attempts = req.Run.Attempts
	l.recall(req.Flow, req.StartDependants)
	l.advance(j, &marked, req.StartDependants)
	l.audit(req.Audit, job.AuditChange{App: marked.App, Job: marked.Job, Run: marked.ID})
	return &marked, nil
}

// CancelFlow returns the ids of the runs that it has cancelled.
func (l *Leader) CancelFlow(now Millis, req CancelFlow) (cancelled []int64, err error) {
	l.look(now)
	var live []*run
	if sc := l.state.scopes[subjects.Scope{Flow: req.Flow}]; sc != nil {
		for _, step := range sc.sortedSteps() {
			if r := l.state.runs.get(step.Run); r != nil {
				live = append(live, r)
			}
		}
	} else if root := l.state.runs.get(req.Flow); root != nil && root.gap == nil && root.flowID() == req.Flow {
		l.setStep(l.openFlow(root.id, root.scheduledAt), subjects.Step{Job: root.job.uid(), Run: root.id, Status: job.Waiting})
		live = append(live, root)
	}
	if len(live) == 0 {
		return nil, job.Refuse(job.ErrConflict, "flow %d has no run that is waiting or running", req.Flow)
	}
	note := l.state.scopes[subjects.Scope{Flow: req.Flow}].note
	note.CancelledBy = req.By
	l.noteScope(note)
	for _, r := range live {
		if cancelled = append(cancelled, r.id); !r.ended {
			l.cancel(r, &job.Reason{Code: job.ReasonCancelled, By: req.By})
		}
	}
	l.audit(req.Audit, flowChange(live[0].job, req.Flow))
	return cancelled, nil
}

// AskParents is a worker asking whose outputs an attempt may read.
type AskParents struct {
	From    Address `json:"from"`
	Attempt int64   `json:"attempt"`
}

// Parents lists the parents of an attempt, for the worker that runs it and no other.
func (l *Leader) Parents(now Millis, req AskParents) ([]job.Parent, error) {
	l.now = now
	if sh := l.state.running[req.Attempt]; sh != nil && sh.on.address() == req.From {
		return sh.run.particular().Parents, nil
	}
	if lost := l.state.lost.byID[req.Attempt]; lost != nil && lost.address() == req.From {
		return lost.shard.run.particular().Parents, nil
	}
	return nil, job.Refuse(job.ErrNotFound, "attempt %d is not running on this worker", req.Attempt)
}

// Dependants lists the jobs that name a job in their `after`.
func (l *Leader) Dependants(now Millis, ref job.Ref) ([]job.Ref, error) {
	l.now = now
	refs := []job.Ref{}
	for _, child := range l.children.of[ref] {
		refs = append(refs, child.ref())
	}
	return refs, nil
}
