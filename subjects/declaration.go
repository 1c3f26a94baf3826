package subjects

import (
	"encoding/json"

	"github.com/jetjob/jetjob/subjects/job"
)

// Limits on what workers declare.
const (
	MaxDeclaredJobs     = 1000      // of an app
	MaxDeclarationBytes = 512 << 10 // of a Declaration, as JSON
	MaxSchemaBytes      = 256 << 10 // of all the schemas in a Heartbeat
)

// Declaration holds the jobs that a worker's code defines. The worker reports it when it starts,
// and again until a Signal brings the Verdict.
type Declaration struct {
	// Version, if the program has one, orders its deploys.
	Version int64      `json:"version,omitempty"`
	Jobs    []job.Spec `json:"jobs"`
	// Handlers and Schemas are as in the worker's Heartbeat, which may come later.
	Handlers []string                   `json:"handlers"`
	Schemas  map[string]json.RawMessage `json:"schemas,omitempty"`
}

// Verdict answers a Declaration. The jobs that no objection names are as declared.
type Verdict struct {
	Objections []Objection `json:"objections,omitempty"`
	// Again asks the worker to declare again later.
	Again bool `json:"again,omitempty"`
}

// Objection says why a job, or with no name any job, is not as the worker declared it.
type Objection struct {
	Job    string `json:"job,omitempty"`
	Reason string `json:"reason"`
	// Overruled says that the declaration is sound, and a newer definition stands.
	Overruled bool `json:"overruled,omitempty"`
}

// Declared records the newest declaration of a job.
type Declared struct {
	Job     int64  `json:"job"`
	Digest  string `json:"digest"`
	Version int64  `json:"version,omitempty"`
}
