package core

import (
	"time"

	"github.com/jetjob/jetjob/subjects/job"
)

// Config holds the timings and bounds of a Leader. Start from DefaultConfig.
type Config struct {
	// MisfireAfter is how late a fire may be, for want of a leader or a worker, before the job's
	// misfire policy decides about it.
	MisfireAfter time.Duration
	// AnswerWithin is how long a worker may leave a nudge or a ping unanswered before it is passed over.
	AnswerWithin time.Duration
	PingEvery    time.Duration
	// AbsentFor is how long pings must find no subscriber, and SilentFor how long nothing at all
	// must be heard, before a worker is gone.
	AbsentFor time.Duration
	SilentFor time.Duration
	// InboxEvery is how often the caller reports InboxRead while all is well.
	InboxEvery time.Duration
	// Settle is how long workers get to reconnect to a new leader before routes choose among them.
	Settle time.Duration

	MaxWaitingFires   int // of a job
	MaxSubmitted      int // live runs of an app that no schedule made
	MaxSubmittedBytes int64

	// TraceRatio is zero unless spans are exported.
	TraceRatio job.TraceRatio
}

// DefaultConfig returns the documented values.
func DefaultConfig() Config {
	return Config{
		MisfireAfter:      30 * time.Second,
		AnswerWithin:      2 * time.Second,
		PingEvery:         5 * time.Second,
		AbsentFor:         15 * time.Second,
		SilentFor:         90 * time.Second,
		InboxEvery:        time.Second,
		Settle:            time.Second,
		MaxWaitingFires:   100,
		MaxSubmitted:      1_000_000,
		MaxSubmittedBytes: 1 << 30,
	}
}
