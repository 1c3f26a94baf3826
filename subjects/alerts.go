package subjects

// The subjects of alerts are outside "jetjob.>", which observers may watch, because they carry
// the secrets of channels.
const (
	// AlertStream holds the channels, the silences, the incidents and who is yet to hear of them.
	AlertStream = "JETJOB_ALERTS"
	// AlertState carries the messages of AlertStream.
	AlertState = "jetjob-scheduler.alerts.state"
)

// AlertCalls is where any scheduler asks the leader about alerts.
func AlertCalls(node, operation string) string {
	return "jetjob-scheduler.alerts.call." + node + "." + operation
}

// Bookmark is a place among the facts, in the journal and in history alike.
type Bookmark struct {
	Position uint64 `json:"position"`
	// Run is the last run that ended up to there. Only it tells the place within a Frame.
	Run int64 `json:"run,omitempty"`
}
