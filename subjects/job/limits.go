package job

import "time"

// Limits on what users hand us. Input past one is refused, except error text, which is cut.
const (
	MaxNameLength   = 64      // of an app, a job or a tag
	MaxLabelLength  = 128     // of a handler, a worker's name, an owner, or a label's key or value
	MaxKeyLength    = 256     // of an idempotency key or a route key
	MaxTextBytes    = 4 << 10 // of a title, a runbook or a note
	MaxListLength   = 256     // of tags, labels, pinned workers, secrets or headers
	MaxParamsBytes  = 64 << 10
	MaxOutputBytes  = 64 << 10
	MaxErrorBytes   = 16 << 10
	MaxScriptBytes  = 512 << 10
	MaxSpecBytes    = 800 << 10 // as JSON, so that a job fits one NATS message
	MaxLogBytes     = 64 << 20  // of one attempt
	MaxRequestBytes = 32 << 20
	MaxShards       = 10_000
	MaxRetries      = 1000
	MaxPriority     = 1000 // and no lower than its negative

	MinInterval = 100 * time.Millisecond // of every and fixed_delay
	MaxDuration = 10 * 366 * 24 * time.Hour
)

// Defaults that a job's zero values stand for.
const (
	DefaultMisfireWindow = 24 * time.Hour
	DefaultMaxRetryDelay = time.Hour
)
