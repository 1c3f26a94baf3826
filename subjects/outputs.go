package subjects

import (
	"encoding/json"

	"github.com/jetjob/jetjob/subjects/job"
)

// Outputs is where a worker requests an OutputPage with an OutputQuery. Any scheduler answers.
func Outputs(app, worker string) string { return "jetjob.output." + app + "." + worker }

// OutputQuery asks, on behalf of a running attempt, for the outputs of one of its run's parents.
type OutputQuery struct {
	Header
	Attempt int64 `json:"attempt"`
	Parent  int64 `json:"parent"`
	From    int   `json:"from,omitempty"` // the first shard
}

// OutputPage answers an OutputQuery with as many shards as fit, in their order.
type OutputPage struct {
	Header
	Outputs []ShardOutput `json:"outputs,omitempty"`
	// Next is the From of the next page, or zero after the last.
	Next int `json:"next,omitempty"`
	// Problem says why there is no page. With Again, it may pass.
	Problem string `json:"problem,omitempty"`
	Again   bool   `json:"again,omitempty"`
}

// ShardOutput is what the last attempt of a shard left.
type ShardOutput struct {
	Shard  int             `json:"shard"`
	Status job.Status      `json:"status"`
	Output json.RawMessage `json:"output,omitempty"`
	Error  string          `json:"error,omitempty"`
}
