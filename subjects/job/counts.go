package job

// RunCounts counts runs by status.
type RunCounts struct {
	ByStatus map[Status]int64 `json:"by_status"`
	// AtLeast says that there were too many runs to look at them all.
	AtLeast bool `json:"at_least,omitempty"`
}
