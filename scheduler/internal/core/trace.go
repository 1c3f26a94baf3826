package core

import "github.com/jetjob/jetjob/subjects/job"

// below is the traceparent for what descends from a run that itself has the given one.
func (l *Leader) below(traceparent string, jobUID, run int64) string {
	if span, traced := l.config.TraceRatio.SpanOf(traceparent, jobUID, run); traced {
		return span.String()
	}
	return ""
}

func (l *Leader) belowEnded(r *job.Run) string { return l.below(r.Traceparent, r.JobUID, r.ID) }

// attemptTraceparent names the span of one of the run's attempts.
func (r *run) attemptTraceparent(ratio job.TraceRatio, attempt int64) string {
	if span, traced := ratio.SpanOf(r.particular().Traceparent, r.job.uid(), r.id); traced {
		return span.Child(attempt).String()
	}
	return ""
}
