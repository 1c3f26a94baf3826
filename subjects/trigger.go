package subjects

import (
	"encoding/json"

	"github.com/jetjob/jetjob/subjects/job"
)

// Signal is a hint from the leader to a worker. It is not stored, and the leader repeats it until it has had its effect.
// A worker never replies to one.
type Signal struct {
	Header
	// Claim asks for a Claim, even if no slot is free: it is both the nudge and the ping. If a claim
	// is open, the worker sends that one again at once, and makes another after it is answered.
	Claim bool `json:"claim,omitempty"`
	// Announce asks for a Heartbeat.
	Announce bool `json:"announce,omitempty"`
	// Drain tells the worker to take nothing new, finish and stop.
	Drain bool `json:"drain,omitempty"`
	// Stop lists attempts to cancel, and Expire those to end as timed out. Unknown ones are ignored.
	Stop   []int64 `json:"stop,omitempty"`
	Expire []int64 `json:"expire,omitempty"`
	// Verdict answers a Declaration.
	Verdict *Verdict `json:"verdict,omitempty"`

	// For the stand-ins of shared workers. Ended lists attempts whose results came from StandIns.
	Turn   *Turn   `json:"turn,omitempty"`
	Ended  []int64 `json:"ended,omitempty"`
	Vacant string  `json:"vacant,omitempty"`
}

// Claim asks for work. A worker has at most one open, and a Trigger of the same number closes it.
//
// A worker claims when a Signal asks. After a trigger that brought work, or that answered a claim
// with no free slot, it claims again as soon as it has a free slot. A draining worker claims only
// when asked, with no free slots.
//
// A claim that stays unanswered is given up for a new one with the next number, after a wait that
// grows each time. The worker ignores a trigger for any claim but the open one, and one that
// arrives after that wait, as when the process was frozen. Accepted then tells the leader for
// certain that those attempts never started, so it offers them again. No trigger is ever sent twice.
type Claim struct {
	Header
	Number int64 `json:"number"` // from 1, rising
	Free   int   `json:"free"`
	// Accepted is the number of the last claim whose trigger brought work that the worker took.
	Accepted int64 `json:"accepted,omitempty"`
	// Scripts lists the hashes of scripts that the worker holds, and keeps until this claim is closed.
	Scripts []string `json:"scripts,omitempty"`

	// Holder names the stand-in that claims for a shared worker. Inherit asks for Turn.Inherited.
	Holder  string `json:"holder,omitempty"`
	Inherit bool   `json:"inherit,omitempty"`
}

// MaxClaimScripts bounds Claim.Scripts.
const MaxClaimScripts = 64

// Trigger answers a Claim. One that has work is sent only once an Entry holds it, and is the record
// that its attempts started.
type Trigger struct {
	Header
	App    string `json:"app"`
	Worker string `json:"worker"`
	At     Millis `json:"at,omitempty"`
	Name   string `json:"worker_name,omitempty"`
	Claim  int64  `json:"claim"`
	Work   []Work `json:"work,omitempty"`
	// Holder is that of the claim.
	Holder string `json:"holder,omitempty"`
}

// Work is some attempts of one job, with what they share.
type Work struct {
	Job      string          `json:"job"`
	UID      int64           `json:"uid"`
	XXLJobID int             `json:"xxl_job_id,omitempty"`
	Revision int             `json:"revision"`
	Handler  string          `json:"handler"`
	Timeout  Millis          `json:"timeout_ms,omitempty"`
	Params   json.RawMessage `json:"params,omitempty"`
	Action   *Action         `json:"action,omitempty"`
	Starts   []Start         `json:"starts"`
}

// Action is what a built-in handler is to do.
type Action struct {
	// Script has no source if the claim listed ScriptHash, or if earlier Work of this trigger brought it.
	Script *job.Script `json:"script,omitempty"`
	// ScriptHash is set for scripts that are long enough to be worth keeping.
	ScriptHash string        `json:"script_hash,omitempty"`
	Command    []string      `json:"command,omitempty"`
	HTTP       *job.HTTPCall `json:"http,omitempty"`
	Secrets    []string      `json:"secrets,omitempty"`
}

// Start is one attempt to run.
type Start struct {
	// ID names the attempt everywhere, and is its fencing number.
	ID          int64  `json:"id"`
	Run         int64  `json:"run"`
	ScheduledAt Millis `json:"scheduled_at"`
	// HandedAt is set only in a Turn. Elsewhere it is the At of the Trigger.
	HandedAt Millis `json:"handed_at,omitempty"`
	// Fire is set for a run that the schedule made. Its idempotency key is then (job uid,
	// scheduled time, shard); that of any other is (job uid, run, shard).
	Fire    bool `json:"fire,omitempty"`
	Retries int  `json:"retries,omitempty"` // earlier attempts of this shard
	Shard   int  `json:"shard,omitempty"`
	Shards  int  `json:"shards,omitempty"` // zero means one
	// Traceparent is the W3C context of the attempt's span, if its run is traced.
	Traceparent string `json:"traceparent,omitempty"`
	// Params stand in for those of the Work.
	Params json.RawMessage `json:"params,omitempty"`
	// Parents are the runs that this one follows, and Parent is the one whose end started it. Input is
	// the output of the parent, if the job has only one and that output fits. In a fan-out, Item is
	// this shard's part of it instead.
	Parent  int64           `json:"parent,omitempty"`
	Parents []job.Parent    `json:"parents,omitempty"`
	Input   json.RawMessage `json:"input,omitempty"`
	Item    json.RawMessage `json:"item,omitempty"`
}
