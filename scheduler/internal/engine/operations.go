package engine

import (
	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// The operations. Each is the core.Leader method of the same name.
var (
	SaveApp   = define("save_app", writes, (*core.Leader).SaveApp)
	Apply     = define("apply", writes, (*core.Leader).Apply)
	SetPaused = define("set_paused", writes, (*core.Leader).SetPaused)
	Delete    = define("delete", writes, (*core.Leader).Delete)
	Submit    = define("submit", writes, submit)
	Rerun     = define("rerun", writes, (*core.Leader).Rerun)
	Cancel    = define("cancel", writes, (*core.Leader).Cancel)
	Drain     = define("drain", writes, (*core.Leader).Drain)

	SetGroupPaused = define("set_group_paused", writes, (*core.Leader).SetGroupPaused)
	DeleteCalendar = define("delete_calendar", writes, (*core.Leader).DeleteCalendar)

	Resume         = define("resume", writes, (*core.Leader).Resume)
	MarkSucceeded  = define("mark_succeeded", writes, (*core.Leader).MarkSucceeded)
	CancelFlow     = define("cancel_flow", writes, (*core.Leader).CancelFlow)
	StartBackfill  = define("start_backfill", writes, (*core.Leader).StartBackfill)
	CancelBackfill = define("cancel_backfill", writes, (*core.Leader).CancelBackfill)
	Backfills      = define("backfills", reads, (*core.Leader).Backfills)
	Parents        = define("parents", reads, (*core.Leader).Parents)
	Links          = define("links", reads, (*core.Leader).Links)
	Dependants     = define("dependants", reads, (*core.Leader).Dependants)

	Apps    = define("apps", reads, (*core.Leader).Apps)
	Jobs    = define("jobs", reads, (*core.Leader).Jobs)
	Job     = define("job", reads, (*core.Leader).Job)
	Run     = define("run", reads, (*core.Leader).Run)
	Runs    = define("runs", reads, (*core.Leader).Runs)
	Workers = define("workers", reads, (*core.Leader).Workers)
	Summary = define("summary", reads, (*core.Leader).Summary)

	Calendars = define("calendars", reads, (*core.Leader).Calendars)
	Calendar  = define("calendar", reads, (*core.Leader).Calendar)
	Fires     = define("fires", reads, (*core.Leader).Fires)
	Schemas   = define("schemas", reads, (*core.Leader).Schemas)
	Census    = define("census", reads, (*core.Leader).Census)
)

// Submitted is the answer of Submit.
type Submitted struct {
	Receipts []job.Receipt `json:"receipts"`
	// Run is that of a lone trigger, if it is live. It spares the caller a second turn of the loop, and the wait for its commit.
	Run *job.Run `json:"run,omitempty"`
}

func submit(l *core.Leader, now subjects.Millis, request core.Submit) (answer Submitted, err error) {
	if answer.Receipts, err = l.Submit(now, request); len(answer.Receipts) == 1 {
		answer.Run, _ = l.Run(now, answer.Receipts[0].Run) // one that has ended is in history
	}
	return answer, err
}
