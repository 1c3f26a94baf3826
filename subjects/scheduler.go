package subjects

import "github.com/jetjob/jetjob/subjects/job"

// Notice is sent by the leader after each commit, and every second besides.
type Notice struct {
	Header
	Node     string `json:"node"`
	Position uint64 `json:"position"`
}

// Listing is a job's entry in JobBucket, under the key APP.JOB. Schedulers write it and never rely on it.
type Listing struct {
	Header
	job.Revision
	Paused bool       `json:"paused"`
	Pause  *job.Pause `json:"pause,omitempty"`
}
