package api

import "github.com/jetjob/jetjob/subjects/job"

// LogQuery selects from the log of a run. The zero value reads all that is there now.
// Attempts come one after another, in the order of their ids, which is that of their starts.
type LogQuery struct {
	Shard   *int // nil is every shard
	Attempt int  // a number, from 1; zero is every attempt
	Follow  bool // goes on until the run has ended
	From    LogPosition
}

// LogPosition is a place in the log of a run.
type LogPosition struct {
	Attempt int64 // an id
	Line    int64
}

// After is the place from which to resume once line has been read.
func After(line job.LogLine) LogPosition {
	return LogPosition{Attempt: line.Attempt, Line: line.Line + 1}
}

// LogFailure is the last record of a log that broke off.
type LogFailure struct {
	Problem *Problem `json:"problem"`
}
