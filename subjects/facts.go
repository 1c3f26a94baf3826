package subjects

import "github.com/jetjob/jetjob/subjects/job"

// Facts is what one message of the journal leaves to history. Every scheduler derives the same
// facts from the same message. Nobody changes them afterwards, so they may be shared.
type Facts struct {
	// Position is the message's sequence in the journal.
	Position uint64
	// Ended holds runs that ended for the first time.
	Ended []*job.Run
	// Amended holds runs that had ended before, and that a late result changed.
	Amended   []*job.Run
	Revisions []*job.Revision
	// Definitions are the Revisions as the state holds them, for those who keep them for long. A replay has none.
	Definitions []*job.Definition
	// Deleted holds the uids of jobs that are gone.
	Deleted []int64
	// Audit is kept apart from history, where a purge cannot reach it.
	Audit []*job.AuditEntry
}

// Empty reports whether there is nothing for history to keep.
func (f *Facts) Empty() bool {
	return len(f.Ended)+len(f.Amended)+len(f.Revisions)+len(f.Deleted) == 0
}
