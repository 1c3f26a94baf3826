package history

import (
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// A weight is no less than the size as JSON, and is much cheaper to work out.
const (
	escaped      = 6  // the most that a byte of text can become
	numberWeight = 21 // with its comma
	runFields    = 740
	otherFields  = 360 // of an attempt, a reason or an amendment
)

func (rec *record) weight() int {
	switch {
	case rec.amends:
		return runWeight(rec.run) + otherFields
	case rec.run != nil:
		return runWeight(rec.run)
	case rec.revision != nil:
		data, _ := subjects.Marshal(rec.revision) // publish deals with an error
		return len(data) + 1
	case rec.tally != nil:
		return runFields + textWeight(rec.tally.App, rec.tally.Job)
	default:
		return numberWeight
	}
}

func runWeight(r *job.Run) int {
	n := runFields + len(r.Params) + len(r.Input) + numberWeight*len(r.Only) + stepWeight(r) +
		textWeight(r.App, r.Job, r.By, r.RouteKey) + traceWeight(r) + textWeight(r.Workers...)
	if why := r.Reason; why != nil {
		n += otherFields + textWeight(why.By, why.Text, why.Message) + textWeight(why.Names...) + numberWeight*len(why.Shards)
	}
	for i := range r.Attempts {
		n += attemptWeight(&r.Attempts[i])
	}
	return n
}

// stepWeight is what a run's place in a flow adds to its weight.
func stepWeight(r *job.Run) int {
	n := len(r.Inherited)
	for _, parent := range r.Parents {
		n += 4*numberWeight + textWeight(parent.Job)
	}
	if r.Mark != nil {
		n += otherFields + textWeight(r.Mark.By, r.Mark.Reason)
	}
	return n
}

func traceWeight(r *job.Run) int {
	if r.Traceparent == "" {
		return 0
	}
	return textWeight(r.Traceparent) + len(`"traceparent":`)
}

func attemptWeight(a *job.Attempt) int {
	n := otherFields + len(a.Output) + textWeight(a.Worker, a.Error)
	if a.Progress != nil {
		n += otherFields + textWeight(a.Progress.Message)
	}
	return n
}

func textWeight(texts ...string) (n int) {
	for _, t := range texts {
		n += escaped*len(t) + len(`"",`)
	}
	return n
}
