package api

import "github.com/jetjob/jetjob/subjects/job"

// EventKind tells what an Event is about.
type EventKind string

// The kinds of event. Pass over one that you do not know.
const (
	// RunEnded comes once for each run.
	RunEnded EventKind = "ended"
	// RunAmended replaces an earlier event of its run, after a late result or a mark.
	RunAmended EventKind = "amended"
	// Bookmark has only a cursor. It comes first, and then now and again.
	Bookmark EventKind = "bookmark"
)

// Event is an item in the one order in which runs have ended.
type Event struct {
	Kind   EventKind `json:"kind" enum:"ended,amended,bookmark"`
	Cursor string    `json:"cursor" doc:"Resumes right after this event, on any scheduler."`
	Run    *job.Run  `json:"run,omitempty" doc:"A summary, as in lists."`
}

// OldestCursor begins with the oldest event that is kept.
const OldestCursor = "oldest"

// EventQuery selects events. Its zero fields select everything that the caller may view.
type EventQuery struct {
	App      string
	Job      string // needs App
	Statuses []job.Status
	// Cursor is that of the last event that was dealt with, or OldestCursor. Empty means from now on.
	Cursor string
	// Follow waits for more, instead of ending with a bookmark after the newest.
	Follow bool
}
