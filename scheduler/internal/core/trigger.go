package core

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"github.com/jetjob/jetjob/scheduler/placeholder"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// triggerBuilder groups attempts by job, so that what they share is written once.
type triggerBuilder struct {
	trigger *subjects.Trigger
	jobs    []*jobState
	scripts []string // hashes of those that the worker has, or gets with this trigger
	size    int
	ratio   job.TraceRatio
}

// add returns nil if the attempt does not fit any more.
func (b *triggerBuilder) add(sh *shard, id int64) *subjects.Work {
	r, j := sh.run, sh.run.job
	start := subjects.Start{
		ID: id, Run: r.id, ScheduledAt: r.scheduledAt, Fire: r.cause == job.CauseSchedule,
		Retries: len(sh.attempts), Shard: sh.index, Params: r.params, Input: r.particular().Input,
		Traceparent: r.attemptTraceparent(b.ratio, id),
	}
	if r.total > 1 {
		start.Shards = r.total
	}
	if r.cause == job.CauseParent {
		start.Parent = r.particular().Origin
	} else if parents := r.particular().Parents; len(parents) == 1 {
		start.Parent = parents[0].Run
	}
	if start.Parents = r.particular().Parents; r.particular().FanOut {
		start.Input, start.Item = nil, r.item(sh.index)
	}
	r.expandParams(&start)
	size := sizeOfFields + 2*len(start.Traceparent) + len(start.Params) + len(start.Input) + len(start.Item) + sizeOfFields*len(start.Parents)
	if b.needsWork(r) {
		work, shared := b.newWork(j)
		if size += shared + r.expandWork(&work); b.size > 0 && b.size+size > entryBudget {
			return nil
		}
		if work.Action != nil && work.Action.ScriptHash != "" {
			b.scripts = append(b.scripts, work.Action.ScriptHash)
		}
		b.trigger.Work, b.jobs = append(b.trigger.Work, work), append(b.jobs, j)
		j.work = len(b.jobs)
	}
	b.size += size
	work := &b.trigger.Work[j.work-1]
	work.Starts = appendInBulk(work.Starts, start)
	return work
}

func (b *triggerBuilder) newWork(j *jobState) (work subjects.Work, size int) {
	d, spec := j.definition, j.pattern()
	work = subjects.Work{
		Job: d.Name, UID: j.uid(), Revision: d.Number, Handler: d.HandlerName(),
		Timeout: span(spec.Timeout), Params: d.Params, XXLJobID: d.Profile.XXLJobID,
	}
	size = sizeOfFields + len(d.Name) + textSize(work.Handler) + len(d.Params)
	if spec.Handler != "" {
		return work, size
	}
	action := j.action()
	if work.Action = action.whole; action.whole.ScriptHash != "" && slices.Contains(b.scripts, action.whole.ScriptHash) {
		work.Action = action.byHash
		return work, size + action.size - len(d.Profile.Script.Source)
	}
	return work, size + action.size
}

func (b *triggerBuilder) finish() {
	for _, j := range b.jobs {
		j.work = 0
	}
}

// preparedAction is a revision's action, ready to send.
type preparedAction struct {
	of            *job.Definition
	whole, byHash *subjects.Action
	size          int
	template      *placeholder.Template // nil if the job has no placeholders
}

// minHashedScript is the size from which a worker is asked to keep a script.
const minHashedScript = 1 << 10

func (j *jobState) action() *preparedAction {
	if j.prepared != nil && j.prepared.of == j.definition {
		return j.prepared
	}
	spec := j.definition.Spec()
	p := &preparedAction{of: j.definition, whole: &subjects.Action{Script: spec.Script, Command: spec.Command, HTTP: spec.HTTP, Secrets: spec.Secrets}}
	if spec.Script != nil && len(spec.Script.Source) >= minHashedScript {
		sum := sha256.Sum256([]byte(spec.Script.Source))
		p.whole.ScriptHash = hex.EncodeToString(sum[:16])
		p.byHash = &subjects.Action{Script: &job.Script{Lang: spec.Script.Lang}, ScriptHash: p.whole.ScriptHash, Secrets: spec.Secrets}
	}
	p.size = len(encoded(p.whole))
	p.template, _ = placeholder.Parse(spec) // Apply has refused any mistake
	j.prepared = p
	return p
}

// encoded is the JSON of a value that has been through JSON, or through validation, before.
func encoded(value any) []byte {
	return must(subjects.Marshal(value))
}
