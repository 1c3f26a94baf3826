package job

import "time"

// LogLine is one line of an attempt's log, as a reader gets it.
type LogLine struct {
	Attempt int64     `json:"attempt" doc:"The attempt's id."`
	Shard   int       `json:"shard"`
	Number  int       `json:"number" doc:"The attempt's number, from 1."`
	Line    int64     `json:"line" doc:"Rises within the attempt, but not always by one. To resume, ask for the last one seen plus one."`
	At      time.Time `json:"at"`
	Level   string    `json:"level" doc:"A log level, stdout, stderr, or notice for jetjob's own word about the log."`
	Text    string    `json:"text"`
}
