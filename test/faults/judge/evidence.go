// Package judge holds what was asked of an installation against what a witness saw it run, and
// then both against its history. It does no I/O.
package judge

import (
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/test/harness/witness"
)

// Evidence is all that is known of one trial, after every run has ended and every worker has stopped.
type Evidence struct {
	Jobs map[string]*Job
	// Triggers are those that were acknowledged. The index of each is the tag of its executions.
	Triggers []Trigger
	Injuries []Injury
	// GoneAfter is the scheduler's --worker-gone-after.
	GoneAfter time.Duration

	Witness []witness.Execution
	History iter.Seq[*job.Run]
}

// Job is what was asked of one job. It has a grid, or a parent, or else is triggered.
type Job struct {
	Grid   *Grid
	Parent string
	Shards int
	// Certain says that its policies let nothing be skipped, missed or left lost.
	Certain bool
	// Exclusive says that its runs must not overlap.
	Exclusive bool
	Edits     []Edit
}

// Edit is a revision that was acknowledged.
type Edit struct {
	Revision    int
	Sent, Acked time.Time
	Paused      bool
}

// Trigger is a job, and the run that a receipt named.
type Trigger struct {
	Job string
	Run int64
}

// Harm is a kind of fault.
type Harm string

// The harms.
const (
	Kill   Harm = "kill"
	Freeze Harm = "freeze"
	Cut    Harm = "cut"
)

// Injury is a fault that touched a worker, or may have.
type Injury struct {
	Harm Harm
	// Worker is empty if the fault hit a NATS server, which may cut off any worker.
	Worker      string
	PID         int
	From, Until time.Time
}

// Offence is a way to break a promise.
type Offence int

// The offences. docs/guarantees.md defines each.
const (
	Missed Offence = iota
	Doubled
	LostResult
	Overlapped
	Disobeyed
	offences
)

func (o Offence) String() string {
	return [...]string{"missed", "doubled", "lost result", "overlapped", "disobeyed"}[o]
}

// Verdict counts what happened.
type Verdict struct {
	// Runs is how many runs the witness saw, and Executions how many calls of the handler.
	Runs, Executions int
	// Died counts the attempts that are rightly lost, because their worker was killed.
	Died int
	// CutOff counts the overlaps with an attempt whose worker had been given up.
	CutOff int

	Offences [offences]int
	// Examples describes the first few of each offence.
	Examples []string
}

// Clean reports whether every promise was kept.
func (v *Verdict) Clean() bool { return slices.Max(v.Offences[:]) == 0 }

// Add adds the counts of another verdict.
func (v *Verdict) Add(other *Verdict) {
	v.Runs, v.Executions = v.Runs+other.Runs, v.Executions+other.Executions
	v.Died, v.CutOff = v.Died+other.Died, v.CutOff+other.CutOff
	for offence, count := range other.Offences {
		v.Offences[offence] += count
	}
}

func (v *Verdict) find(offence Offence, format string, args ...any) {
	const examples = 5
	if v.Offences[offence]++; v.Offences[offence] <= examples {
		v.Examples = append(v.Examples, offence.String()+": "+fmt.Sprintf(format, args...))
	}
}
