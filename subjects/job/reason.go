package job

import (
	"fmt"
	"strings"
	"time"
)

// ReasonCode is the stable name of a reason.
type ReasonCode string

// Why a run waits.
const (
	ReasonNotDue   ReasonCode = "not_due"   // Until
	ReasonRetry    ReasonCode = "retry"     // Until
	ReasonQueued   ReasonCode = "queued"    // Run is ahead of it
	ReasonNoWorker ReasonCode = "no_worker" // also why a fire was missed
	ReasonHandler  ReasonCode = "handler"   // no worker has Text; they have Names
	ReasonLabels   ReasonCode = "labels"    // no worker has the labels in Names
	ReasonPinned   ReasonCode = "pinned"    // none of the workers in Names is there
	ReasonSlots    ReasonCode = "slots"
	ReasonReserved ReasonCode = "reserved"
	ReasonAppLimit ReasonCode = "app_limit"
	ReasonBusy     ReasonCode = "busy"
	ReasonYielding ReasonCode = "yielding"
	ReasonStarting ReasonCode = "starting" // offered to the worker in Text
)

// Why a run ended without success.
const (
	ReasonError        ReasonCode = "error" // Text is the start of the error
	ReasonTimeout      ReasonCode = "timeout"
	ReasonShutdown     ReasonCode = "shutdown"
	ReasonWorkerGone   ReasonCode = "worker_gone" // Text names it
	ReasonCancelled    ReasonCode = "cancelled"   // By
	ReasonReplaced     ReasonCode = "replaced"    // by Run
	ReasonOverlap      ReasonCode = "overlap"     // with Run
	ReasonQueueFull    ReasonCode = "queue_full"
	ReasonPaused       ReasonCode = "paused"  // By
	ReasonDeleted      ReasonCode = "deleted" // By
	ReasonRescheduled  ReasonCode = "rescheduled"
	ReasonNoLeader     ReasonCode = "no_leader"
	ReasonWindow       ReasonCode = "window"
	ReasonParent       ReasonCode = "parent"        // Run, of the job in Names, ended with the status in Text
	ReasonParentAbsent ReasonCode = "parent_absent" // the jobs in Names
	ReasonDeadline     ReasonCode = "deadline"
	ReasonRestored     ReasonCode = "restored"
	ReasonInBackup     ReasonCode = "in_backup"
)

// Reason holds the facts of why a run waits or did not succeed. String puts them into words.
type Reason struct {
	Code  ReasonCode `json:"code"`
	Run   int64      `json:"run,omitempty"`
	By    string     `json:"by,omitempty"`
	Text  string     `json:"text,omitempty"`
	Names []string   `json:"names,omitempty"`
	Until time.Time  `json:"until,omitzero"`
	// Shards lists the first of the shards that did not succeed, in a run that has several.
	Shards []int `json:"shards,omitempty"`
	// Message is String's result. The API fills it in; it is never stored.
	Message string `json:"message,omitempty"`
}

var plainReasons = map[ReasonCode]string{
	ReasonNoWorker:    "no live worker could take it",
	ReasonSlots:       "waiting for a free slot",
	ReasonReserved:    "the app's last free slots are kept for its fast jobs",
	ReasonAppLimit:    "the app is running as many attempts as its max_running allows",
	ReasonBusy:        "every worker is already running this job",
	ReasonYielding:    "a backfill lets the job's live runs go first",
	ReasonTimeout:     "ran longer than its timeout",
	ReasonShutdown:    "worker shut down",
	ReasonQueueFull:   "too many runs were already waiting",
	ReasonRescheduled: "the schedule was changed before the job had caught up",
	ReasonNoLeader:    "no scheduler was leading when it was due",
	ReasonWindow:      "older than the job's misfire_window",
	ReasonRestored:    "due between a backup and the start after its restore, so it may have run",
	ReasonInBackup:    "had not ended in the backup that was restored, so it may have run since",
	ReasonDeadline:    "did not start within its start_deadline",
}

func (r *Reason) String() string {
	if r == nil {
		return ""
	}
	switch len(r.Shards) {
	case 0:
		return r.words()
	case 1:
		return fmt.Sprintf("shard %d: %s", r.Shards[0], r.words())
	default:
		return fmt.Sprintf("shards %s: %s", strings.Trim(fmt.Sprint(r.Shards), "[]"), r.words())
	}
}

func (r *Reason) words() string {
	names := strings.Join(r.Names, ", ")
	switch r.Code {
	case ReasonNotDue:
		return "not due until " + r.Until.Format(time.RFC3339)
	case ReasonRetry:
		return "will be retried at " + r.Until.Format(time.RFC3339)
	case ReasonQueued:
		return fmt.Sprintf("queued behind run %d", r.Run)
	case ReasonHandler:
		if names == "" {
			return "no live worker has handler " + r.Text
		}
		return fmt.Sprintf("no live worker has handler %s; they have %s", r.Text, names)
	case ReasonLabels:
		return "no live worker with the handler has the labels " + names
	case ReasonPinned:
		return "none of the workers that it is pinned to can take it: " + names
	case ReasonStarting:
		return "offered to worker " + r.Text
	case ReasonError:
		return r.Text
	case ReasonWorkerGone:
		return fmt.Sprintf("worker %s vanished, so the attempt may have run", r.Text)
	case ReasonCancelled:
		return "cancelled by " + r.By
	case ReasonReplaced:
		return fmt.Sprintf("replaced by run %d", r.Run)
	case ReasonOverlap:
		return fmt.Sprintf("run %d was still under way", r.Run)
	case ReasonParent:
		return fmt.Sprintf("its condition was not met: run %d of %s ended as %s", r.Run, names, r.Text)
	case ReasonParentAbsent:
		return fmt.Sprintf("its condition was not met: no run of %s came to join", names)
	case ReasonPaused:
		return "the job was paused by " + r.By
	case ReasonDeleted:
		return "the job was deleted by " + r.By
	default:
		if words, ok := plainReasons[r.Code]; ok {
			return words
		}
		return string(r.Code)
	}
}
