// Package subjects is the contract between schedulers and workers: the names of subjects, streams
// and buckets, and the JSON messages that travel on them.
//
// Every message carries a version. Readers ignore fields that they do not know, so adding one
// needs no new version.
package subjects

import "strings"

// Streams.
const (
	JournalStream    = "JETJOB_JOURNAL"     // the truth: Entry messages, written by the leader alone
	CheckpointStream = "JETJOB_CHECKPOINTS" // the state at a position in the journal, in chunks
	ResultStream     = "JETJOB_RESULTS"     // Report messages, until the leader has journalled them
	HistoryStream    = "JETJOB_HISTORY"     // what outlives the journal
	LogStream        = "JETJOB_LOGS"        // LogChunk messages

	// ResultConsumer is the durable consumer through which the leader reads ResultStream.
	ResultConsumer = "leader"
)

// Key-value buckets.
const (
	WorkerBucket = "jetjob_workers" // Heartbeat by WorkerKey
	LeaseBucket  = "jetjob_lease"   // which scheduler tries to lead
	TokenBucket  = "jetjob_tokens"  // hashes of credentials
	JobBucket    = "jetjob_jobs"    // a mirror of the jobs, for people to read
)

// Any stands for every app, worker or job in the functions below.
const Any = "*"

// Subjects that only schedulers use.
const (
	JournalEntries     = "jetjob.journal.entry"
	JournalCheckpoints = "jetjob.journal.checkpoint" // entries that name a checkpoint, so that the last is quick to find
	AllJournal         = "jetjob.journal.*"
	AllCheckpoints     = "jetjob.checkpoint.*"
	AllHistory         = "jetjob.history.>"
	Notices            = "jetjob.leader" // where the leader tells standbys how far the journal has come
)

// Calls is where a standby passes a request on to the leader.
func Calls(node, operation string) string { return "jetjob.call." + node + "." + operation }

// Checkpoint carries the chunks of one checkpoint.
func Checkpoint(name string) string { return "jetjob.checkpoint." + name }

// Triggers is where a worker receives a Trigger.
func Triggers(app, worker string) string { return "jetjob.trigger." + app + "." + worker }

// Claims is where a worker sends a Claim, with no reply subject.
func Claims(app, worker string) string { return "jetjob.claim." + app + "." + worker }

// Results is where a worker stores a Report.
func Results(app, worker string) string { return "jetjob.result." + app + "." + worker }

// Logs is where workers store the LogChunk messages of a job.
func Logs(app, job string) string { return "jetjob.log." + app + "." + job }

// WorkerKey is a worker's key in WorkerBucket.
func WorkerKey(app, worker string) string { return app + "." + worker }

// Heartbeats is the subject behind WorkerKey. Workers publish to it and never open the bucket.
func Heartbeats(app, worker string) string {
	return "$KV." + WorkerBucket + "." + WorkerKey(app, worker)
}

// Changed is where a bucket that schedulers watch tells them of each write, without its value.
func Changed(bucket string) string { return "jetjob-scheduler.changed." + bucket + ".>" }

// Signals is where a worker receives a Signal. It is outside "jetjob.>", because someone watching
// that would otherwise pass for every dead worker.
func Signals(app, worker string) string { return "jetjob-worker.signal." + app + "." + worker }

// Absences is the reply subject of a ping. Only the server ever answers, with "no responders".
func Absences(app, worker string) string { return "jetjob-worker.absent." + app + "." + worker }

// Sender reads the app and the worker from any subject or key above that ends in them. They, and
// not a payload, say who speaks, because permissions hold a credential to its app's subjects.
func Sender(subject string) (app, worker string) {
	last := strings.LastIndexByte(subject, '.')
	if last < 0 {
		return "", subject
	}
	return subject[strings.LastIndexByte(subject[:last], '.')+1 : last], subject[last+1:]
}
