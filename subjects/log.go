package subjects

// LogChunk is a piece of an attempt's log. A worker stores an attempt's chunks in order, and may
// store one twice, so readers go by Number.
type LogChunk struct {
	Header
	Attempt int64 `json:"attempt"`
	Run     int64 `json:"run"`
	Number  int   `json:"number"` // from 0, with no gaps unless Anew
	// Anew says that another process writes the log from here on, and has skipped some numbers.
	Anew bool `json:"anew,omitempty"`
	// Lines holds the worker's own notices too, where it dropped lines or cut the log at its limit.
	Lines []LogLine `json:"lines"`
}

// LogLine is one line of a log, without its line end.
type LogLine struct {
	At Millis `json:"at"`
	// Level is zap's name for it, or one of the constants below.
	Level string `json:"level"`
	Text  string `json:"text"`
}

// The levels that zap does not have.
const (
	LevelStdout = "stdout"
	LevelStderr = "stderr"
	LevelNotice = "notice" // from jetjob, about the log itself
)
