package judge

import (
	"fmt"
	"slices"
	"time"

	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/test/harness/witness"
)

// Grid is the due times of a job that fires at a fixed rate, from its creation until some time.
type Grid struct {
	Every       time.Duration
	From, Until time.Time
}

// times lists the due times of the grid that passes through one of them.
func (g Grid) times(through time.Time) (all []time.Time) {
	due := through.Add(-through.Sub(g.From).Truncate(g.Every))
	if !due.After(g.From) {
		due = due.Add(g.Every)
	}
	for ; !due.After(g.Until); due = due.Add(g.Every) {
		all = append(all, due)
	}
	return all
}

// Account returns the due times that have neither a success nor a record with a reason, and the
// times that have a record too many: a second one, or one off the grid.
func Account(fires []*job.Run, grid Grid) (unaccounted, twice []time.Time) {
	if len(fires) == 0 {
		return grid.times(grid.From), nil
	}
	first := slices.MinFunc(fires, func(a, b *job.Run) int { return a.ScheduledAt.Compare(b.ScheduledAt) }).ScheduledAt
	explained := map[int64]bool{}
	for _, run := range fires {
		count, through := int64(1), run.ScheduledAt
		if run.Gap != nil {
			count, through = run.Gap.Count, run.Gap.Through
		}
		consistent := through.Sub(run.ScheduledAt) == time.Duration(count-1)*grid.Every
		for i := range count {
			due := run.ScheduledAt.Add(time.Duration(i) * grid.Every)
			if _, seen := explained[due.UnixMilli()]; seen || due.Sub(first)%grid.Every != 0 {
				twice = append(twice, due)
			}
			explained[due.UnixMilli()] = consistent && (run.Status == job.Succeeded || run.Reason != nil)
		}
	}
	return slices.DeleteFunc(grid.times(first), func(due time.Time) bool { return explained[due.UnixMilli()] }), twice
}

// Agree says how the record of an ended attempt contradicts what the witness saw of it, if it does.
func Agree(e *witness.Execution, run *job.Run, a *job.Attempt) error {
	var fault string
	switch {
	case e.Run != run.ID || e.ScheduledAt.UnixMilli() != run.ScheduledAt.UnixMilli() ||
		e.Shard != a.Shard || e.Attempt != a.Number || e.Worker != a.Worker || e.Revision != a.Revision:
		fault = "as another attempt"
	case a.Status == job.Lost:
		if a.LateStatus != job.Skipped && (a.LateStatus == "" || sameOutcome(e, a.LateStatus)) {
			return nil
		}
		fault = "with another late result"
	case e.End.IsZero():
		fault = "as ended, and its handler never returned"
	case !sameOutcome(e, a.Status):
		fault = "with another outcome"
	case a.StartedAt.After(e.Start) || a.EndedAt.Add(2*time.Millisecond).Before(e.End):
		// A record's times are whole milliseconds, and enclose the handler's.
		fault = "with other times"
	default:
		return nil
	}
	return fmt.Errorf("attempt %d of run %d is on record %s: %+v, and the witness has %+v", a.ID, run.ID, fault, *a, *e)
}

func sameOutcome(e *witness.Execution, status job.Status) bool {
	switch {
	case status == job.Succeeded:
		return !e.Failed
	case status == job.Failed && e.Stopped == "":
		return e.Failed
	default:
		return status.Ended() // an order to stop may cross with the handler's own end
	}
}
