package subjects

import (
	"cmp"
	"encoding/json"
	"errors"
	"time"

	"github.com/jetjob/jetjob/subjects/job"
)

// Runs are those of a Frame. They are read from a list of Series.
type Runs []*job.Run

// Series is a whole run, and the runs that follow it and are like it. Most runs just succeed, and
// take a third of the room this way.
type Series struct {
	*job.Run
	Alike []Success `json:"alike,omitempty"`
}

// Success is a run whose only attempt succeeded, and that has nothing particular about it. Its app,
// cause and trigger's author are those of its Series, and so are its job and worker if it names none.
type Success struct {
	ID       int64  `json:"id"`
	Attempt  int64  `json:"attempt"`
	Job      string `json:"job,omitempty"`
	JobUID   int64  `json:"job_uid,omitempty"`
	Revision int    `json:"revision,omitempty"`
	Worker   string `json:"worker,omitempty"`

	ScheduledAt Millis `json:"scheduled_at"`
	// Created and Started count from ScheduledAt.
	Created Millis `json:"created_ms,omitempty"`
	Started Millis `json:"started_ms,omitempty"`
	Took    Millis `json:"took_ms,omitempty"`

	Params    json.RawMessage `json:"params,omitempty"`
	Output    json.RawMessage `json:"output,omitempty"`
	LogChunks int             `json:"log_chunks,omitempty"`
}

// Series is the runs in their shortest form.
func (runs Runs) Series() (all []Series) {
	successes := make([]Success, 0, len(runs))
	var model *job.Run
	for _, r := range runs {
		plain := isPlain(r)
		if plain && model != nil && r.App == model.App && r.Cause == model.Cause && r.By == model.By {
			successes = append(successes, successOf(r, model))
			last := &all[len(all)-1]
			last.Alike = successes[len(successes)-len(last.Alike)-1:]
			continue
		}
		if all, model = append(all, Series{Run: r}), nil; plain {
			model = r
		}
	}
	return all
}

// UnmarshalJSON implements json.Unmarshaler.
func (runs *Runs) UnmarshalJSON(data []byte) error {
	var all []Series
	if err := Unmarshal(data, &all); err != nil {
		return err
	}
	*runs = nil
	for _, series := range all {
		if series.Run == nil || len(series.Alike) > 0 && len(series.Attempts) == 0 {
			return errors.New("a series of runs does not begin with a whole one")
		}
		*runs = append(*runs, series.Run)
		for i := range series.Alike {
			*runs = append(*runs, series.Alike[i].whole(series.Run))
		}
	}
	return nil
}

// isPlain reports whether a Success would lose nothing of the run.
func isPlain(r *job.Run) bool {
	if r.Status != job.Succeeded || len(r.Attempts) != 1 {
		return false
	}
	a := &r.Attempts[0]
	return r.Reason == nil && r.Origin == 0 && r.Flow == 0 && r.Parents == nil && !r.FanOut && r.Backfill == 0 &&
		r.Mark == nil && r.Traceparent == "" && r.Gap == nil && r.Input == nil && r.RouteKey == "" && r.Workers == nil &&
		r.Shards == 0 && r.Only == nil && r.Inherited == nil && !r.SummaryOnly &&
		a.Shard == 0 && a.Number == 1 && a.Revision == r.Revision && a.Status == job.Succeeded &&
		a.StartedAt.Equal(r.StartedAt) && a.EndedAt.Equal(r.EndedAt) && a.Error == "" && a.Progress == nil && a.LateStatus == "" &&
		r.Job != "" && a.Worker != "" &&
		isMillis(r.ScheduledAt) && isMillis(r.CreatedAt) && isMillis(r.StartedAt) && isMillis(r.EndedAt)
}

func isMillis(t time.Time) bool { return t.Unix() > 0 && t.Nanosecond()%int(time.Millisecond) == 0 }

func successOf(r, model *job.Run) Success {
	a, scheduled := &r.Attempts[0], At(r.ScheduledAt)
	s := Success{
		ID: r.ID, Attempt: a.ID, Params: r.Params, Output: a.Output, LogChunks: a.LogChunks, ScheduledAt: scheduled,
		Created: At(r.CreatedAt) - scheduled, Started: At(r.StartedAt) - scheduled, Took: At(r.EndedAt) - At(r.StartedAt),
	}
	if r.Job != model.Job || r.JobUID != model.JobUID || r.Revision != model.Revision {
		s.Job, s.JobUID, s.Revision = r.Job, r.JobUID, r.Revision
	}
	if a.Worker != model.Attempts[0].Worker {
		s.Worker = a.Worker
	}
	return s
}

func (s *Success) whole(model *job.Run) *job.Run {
	started := s.ScheduledAt + s.Started
	r := &job.Run{
		ID: s.ID, App: model.App, Job: s.Job, JobUID: s.JobUID, Revision: s.Revision,
		Status: job.Succeeded, Cause: model.Cause, By: model.By, Params: s.Params,
		ScheduledAt: s.ScheduledAt.Time(), CreatedAt: (s.ScheduledAt + s.Created).Time(),
		StartedAt: started.Time(), EndedAt: (started + s.Took).Time(),
	}
	if s.Job == "" {
		r.Job, r.JobUID, r.Revision = model.Job, model.JobUID, model.Revision
	}
	r.Attempts = []job.Attempt{{
		ID: s.Attempt, Number: 1, Revision: r.Revision, Worker: cmp.Or(s.Worker, model.Attempts[0].Worker), Status: job.Succeeded,
		StartedAt: r.StartedAt, EndedAt: r.EndedAt, Output: s.Output, LogChunks: s.LogChunks,
	}}
	return r
}
