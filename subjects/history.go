package subjects

import (
	"time"

	"github.com/jetjob/jetjob/subjects/job"
)

const (
	// HistoryFacts carries the frames that archive the journal's Facts.
	HistoryFacts = "jetjob.history.facts"
	// HistoryKept carries the frames that save what must outlive a trim or a purge.
	HistoryKept = "jetjob.history.kept"
	// PurgeRequests is where any scheduler asks the leader for a purge. No stream stores it. It is
	// outside "jetjob.>", because someone watching that would otherwise pass for a leader.
	PurgeRequests = "jetjob-scheduler.purge"
)

// Frame is a message of HistoryStream.
//
// Frames in a row form a segment, the unit that is indexed and trimmed. A segment on HistoryKept
// is a transaction: it counts only once a frame of it has a Commit.
type Frame struct {
	Header
	// Segment is the stream sequence of the segment's first frame.
	Segment uint64    `json:"segment"`
	At      time.Time `json:"at"`
	Reached Mark      `json:"reached"`

	Runs      Runs            `json:"runs,omitempty"`
	Revisions []*job.Revision `json:"revisions,omitempty"`
	Deleted   []int64         `json:"deleted,omitempty"`
	// Amends names those of Runs that supersede an earlier record.
	Amends []Amendment `json:"amends,omitempty"`

	// A run that is too big for a message is the only one of its frame, and its attempts are in the
	// Spilled frames right before, which hold nothing but Attempts.
	Spilled  int           `json:"spilled,omitempty"`
	Attempts []job.Attempt `json:"attempts,omitempty"`

	Tallies []Tally `json:"tallies,omitempty"`
	Commit  *Commit `json:"commit,omitempty"`
}

// Mark is how far the journal is archived.
type Mark struct {
	Position uint64 `json:"position"`
	// Left is how many of the facts at Position are still to come.
	Left int `json:"left,omitempty"`
}

// Covers reports whether m is as far as other, or further.
func (m Mark) Covers(other Mark) bool {
	return m.Position > other.Position || m.Position == other.Position && m.Left <= other.Left
}

// Amendment says that a late result changed a run.
type Amendment struct {
	Run int64 `json:"run"`
	// Was is what the earlier record added to the daily counts. It is nil if that record is gone,
	// and the counts then stay as they are.
	Was *job.Day `json:"was,omitempty"`
}

// Tally is a day of a job, of an app (no Job), or of everything (no App).
type Tally struct {
	App    string `json:"app,omitempty"`
	Job    string `json:"job,omitempty"`
	JobUID int64  `json:"job_uid,omitempty"`
	job.Day
}

// Commit ends a segment on HistoryKept, and says what the segment replaces.
type Commit struct {
	// Floor drops the segments below it.
	Floor uint64 `json:"floor,omitempty"`
	// Days replaces the counts of these days, in all earlier segments, with this segment's Tallies.
	Days []time.Time `json:"days,omitempty"`
	// Purge removes runs from these Segments.
	Purge    *Purge   `json:"purge,omitempty"`
	Segments []uint64 `json:"segments,omitempty"`
}

// Purge selects the runs that ended before a time: all of them, an app's or a job's.
type Purge struct {
	App    string    `json:"app,omitempty"`
	Job    string    `json:"job,omitempty"` // needs App
	Before time.Time `json:"before"`
}

// Matches reports whether the purge selects the run.
func (p *Purge) Matches(r *job.Run) bool {
	filter := job.RunFilter{App: p.App, Job: p.Job}
	return r.EndedAt.Before(p.Before) && filter.MatchesJob(r.Ref())
}

// PurgeRequest is sent to PurgeRequests.
type PurgeRequest struct {
	Header
	Purge
}

// PurgeReply answers a PurgeRequest once the purge is in the stream.
type PurgeReply struct {
	Header
	Removed int64  `json:"removed"`
	Error   string `json:"error,omitempty"`
}
