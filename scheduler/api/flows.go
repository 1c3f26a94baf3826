package api

import "github.com/jetjob/jetjob/subjects/job"

// Flow is a flow with all that it takes to draw it, as far as the caller may see it. Its runs are summaries.
type Flow struct {
	ID      int64      `json:"id" doc:"That of the run at its root."`
	Status  job.Status `json:"status"`
	Steps   []*job.Run `json:"steps" doc:"The latest run of each job, oldest first."`
	Earlier []*job.Run `json:"earlier,omitempty" doc:"The runs that a resume has replaced."`
	Pending []string   `json:"pending" doc:"The jobs further on that have no run yet, as APP/JOB. Empty once the flow has ended."`
	Edges   []Edge     `json:"edges"`
}

// Edge says that one job of a flow runs after another. Both are written APP/JOB.
type Edge struct {
	From string `json:"from"`
	To   string `json:"to"`
	On   job.On `json:"on,omitempty" doc:"How the parent must end. Left out if the job no longer follows it."`
}

// Mark declares that a run which ended otherwise has succeeded.
type Mark struct {
	Reason          string `json:"reason"`
	StartDependants *bool  `json:"start_dependants" doc:"Whether the steps after it start now. It must be given."`
}

// StartBackfill runs a job for each of its past due times in a range.
type StartBackfill struct {
	From       string `json:"from" doc:"An RFC 3339 time, or a date for the start of that day in the job's zone."`
	Through    string `json:"through" doc:"An RFC 3339 time, or a date for the end of that day in the job's zone."`
	MaxRunning int    `json:"max_running,omitempty" doc:"Default 1, at most 1000. The job's overlap policy holds besides."`
	Preview    bool   `json:"preview,omitempty" doc:"Starts nothing."`
}
