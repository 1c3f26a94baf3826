package metrics

import "github.com/prometheus/client_golang/prometheus"

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("jetjob_"+name, help, labels, nil)
}

// For any caller.
var (
	buildInfo = describe("build_info", "The scheduler's release and node.", "version", "node")
	leader    = describe("leader", "Whether this scheduler leads.")
	ready     = describe("ready", "Whether this scheduler sees fires advancing.")
)

// For those who may view the app. Prometheus keeps the label "job" for its targets.
var (
	runs        = describe("runs_total", "Runs that have ended. A gap counts all of its due times.", "app", "status")
	retries     = describe("retries_total", "Attempts after a shard's first, in runs that have ended.", "app")
	wait        = describe("run_wait_seconds", "From when a run was due, or was made if that is later, to its first start.", "app")
	duration    = describe("run_duration_seconds", "From a run's first start to its end, retries included.", "app")
	lastSuccess = describe("last_success_timestamp_seconds", "When a run of the app last succeeded.", "app")
	jobs        = describe("jobs", "Jobs that are defined.", "app")
	waiting     = describe("runs_waiting", "Runs that have not started.", "app")
	running     = describe("attempts_running", "Attempts under way.", "app")
	workers     = describe("workers", "Workers that take work.", "app")
	slots       = describe("slots", "How many attempts those workers may run at once.", "app")

	jobRuns         = describe("job_runs_total", "Runs of a tagged job that have ended.", "app", "job_name", "status")
	jobLastSuccess  = describe("job_last_success_timestamp_seconds", "When a tagged job last succeeded.", "app", "job_name")
	jobLastDuration = describe("job_last_success_duration_seconds", "How long that run took.", "app", "job_name")
)

// For those who may view every app.
var (
	fireLag     = describe("fire_lag_seconds", "From a due time to the making of its run.")
	misses      = describe("misses_total", "Due times that were passed over, counted as it happens.", "status")
	commits     = describe("commit_duration_seconds", "How long the journal took to store a commit.")
	terms       = describe("leader_terms_total", "How often this scheduler has begun to lead.")
	position    = describe("journal_position", "How far this scheduler has read or written the journal.")
	discarded   = describe("discarded_messages_total", "Malformed and foreign messages that were set aside.")
	unmetered   = describe("unmetered_jobs", "Tagged jobs that the caps leave without series of their own.")
	streamBytes = describe("stream_bytes", "The size of one copy of a stream.", "stream")
	indexBytes  = describe("history_index_bytes", "The size of this scheduler's index of history.")
	diskFree    = describe("disk_free_bytes", "Free space under the embedded NATS.")
	replicas    = describe("journal_replicas", "Copies of the journal, by whether they are up to date.", "state")
)
