package streams

import (
	"strconv"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/jetjob/jetjob/kvstore"
	"github.com/jetjob/jetjob/subjects"
)

// formatKey is where a stream's metadata has the version of the stored format.
const formatKey = "jetjob.format"

// shortestDedupWindow is as near to none as the server allows. jetjob relies on no message ids,
// and a restarting server reads every message in the window.
const shortestDedupWindow = 100 * time.Millisecond

// OfBucket names the stream behind a key-value bucket.
func OfBucket(name string) string { return "KV_" + name }

// Names lists the streams, those behind buckets included.
func Names() (names []string) {
	for _, stream := range layout(Config{}) {
		names = append(names, stream.Name)
	}
	return names
}

// layout is every stream as it is on a single server. Those with no limits are trimmed by the
// leader, which alone knows what is still needed.
func layout(config Config) []jetstream.StreamConfig {
	const every = subjects.Any
	lease := bucket(subjects.LeaseBucket, "Which scheduler tries to lead")
	lease.MaxAge, lease.PersistMode = kvstore.LeaseLife, jetstream.AsyncPersistMode
	lease.AllowDirect = false // the client reads before it creates a key, and must not get a stale answer
	workers := watchedBucket(subjects.WorkerBucket, "The last heartbeat of each worker")
	workers.MaxAge, workers.PersistMode = config.WorkerTTL, jetstream.AsyncPersistMode
	jobs := bucket(subjects.JobBucket, "A copy of the jobs, for people to read")
	jobs.PersistMode = jetstream.AsyncPersistMode

	all := []jetstream.StreamConfig{
		{
			Name:        subjects.JournalStream,
			Description: "Every decision of the leader, since its last checkpoint",
			Subjects:    []string{subjects.AllJournal},
			AllowDirect: true,
		},
		{
			Name:        subjects.CheckpointStream,
			Description: "The scheduler's state at a position in the journal",
			Subjects:    []string{subjects.AllCheckpoints},
			AllowDirect: true,
		},
		{
			Name:        subjects.ResultStream,
			Description: "Reports of workers, until the leader has journalled them",
			Subjects:    []string{subjects.Results(every, every)},
			AllowDirect: true,
		},
		{
			Name:        subjects.HistoryStream,
			Description: "Ended runs, and what else outlives the journal",
			Subjects:    []string{subjects.AllHistory},
			// After a crash NATS reads it whole before it serves any stream, which this makes quicker on a cold disk.
			Compression: jetstream.S2Compression,
			AllowDirect: true,
		},
		{
			Name:        subjects.AuditStream,
			Description: "Who changed what",
			Subjects:    []string{subjects.AllAudit},
			DenyDelete:  true,
		},
		bucket(subjects.AccessBucket, "Users, and hashes of their sessions and tokens"),
		{
			Name:        subjects.AlertStream,
			Description: "Channels with their secrets, silences and incidents",
			Subjects:    []string{subjects.AlertState},
			AllowDirect: true,
		},
		lease, workers, jobs,
		watchedBucket(subjects.TokenBucket, "Hashes of credentials"),
		{
			Name:        subjects.LogStream,
			Description: "The logs of attempts",
			Subjects:    []string{subjects.Logs(every, every)},
			MaxAge:      config.LogMaxAge,
			MaxBytes:    config.LogMaxBytes,
			Discard:     jetstream.DiscardOld,
			PersistMode: jetstream.AsyncPersistMode,
			AllowDirect: true,
		},
	}
	for i := range all {
		all[i].Storage = jetstream.FileStorage
		all[i].Duplicates = shortestDedupWindow
		all[i].Metadata = map[string]string{formatKey: strconv.Itoa(subjects.Version)}
	}
	return all
}

// bucket is spelled out as a stream, because the client's own buckets always fsync and allow
// rollups, with which one header from a worker would erase every other key.
func bucket(name, description string) jetstream.StreamConfig {
	return jetstream.StreamConfig{
		Name:              OfBucket(name),
		Description:       description,
		Subjects:          []string{"$KV." + name + ".>"},
		MaxMsgsPerSubject: 1,
		Discard:           jetstream.DiscardNew,
		DenyDelete:        true,
		AllowDirect:       true,
	}
}

// watchedBucket tells schedulers when to read it, so that they need not keep asking.
func watchedBucket(name, description string) jetstream.StreamConfig {
	config := bucket(name, description)
	config.RePublish = &jetstream.RePublish{Source: config.Subjects[0], Destination: subjects.Changed(name), HeadersOnly: true}
	return config
}
