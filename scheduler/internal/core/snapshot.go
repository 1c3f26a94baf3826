package core

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// Snapshot is a State in its stored form. It shares nothing that changes, so it can be encoded
// while the State moves on. Each chunk of a checkpoint is a Snapshot with a part of one list.
type Snapshot struct {
	subjects.Header
	Journal   []savedJournal       `json:"journal"`
	Apps      []job.AppSpec        `json:"apps"`
	Workers   []savedWorker        `json:"workers"`
	Jobs      []savedJob           `json:"jobs"`
	Runs      []savedRun           `json:"runs"`
	Attempts  []savedAttempt       `json:"attempts"`
	Shards    []savedShard         `json:"shards"`
	Lost      []savedLost          `json:"lost"`
	Keys      []savedKeys          `json:"keys"`
	Backfills []subjects.Backfill  `json:"backfills"`
	Scopes    []subjects.ScopeNote `json:"scopes"`
	Steps     []subjects.Step      `json:"steps"`

	Calendars []subjects.CalendarChange `json:"calendars"`

	jobs []jobCopy // in place of Jobs, until they are encoded
}

type savedJournal struct {
	Epoch  int64  `json:"epoch"`
	NextID int64  `json:"next_id"`
	LastAt Millis `json:"last_at"`
	Inbox  uint64 `json:"inbox"`
}

type savedWorker struct {
	App       string `json:"app"`
	ID        string `json:"id"`
	Name      string `json:"name"`
	LastClaim int64  `json:"last_claim,omitempty"`
	Told      bool   `json:"drain,omitempty"`
}

type savedJob struct {
	Revision    *job.Revision `json:"definition"`
	Pause       *job.Pause    `json:"pause,omitempty"`
	DeletedBy   string        `json:"deleted_by,omitempty"`
	Anchor      Millis        `json:"anchor"`
	Cursor      Millis        `json:"cursor"`
	Starts      int64         `json:"starts,omitempty"`
	LastStarted int64         `json:"last_started,omitempty"`
	Usual       Millis        `json:"usual_ms,omitempty"`
	Failures    int           `json:"failures,omitempty"`
	Pins        []job.Pin     `json:"pins,omitempty"`
	Lineage     *lineage      `json:"declared,omitempty"`
}

// jobCopy is a savedJob in less room.
type jobCopy struct {
	uid                   int64 // to sort by, without a visit to the definition
	definition            *job.Definition
	pause                 *job.Pause
	rarities              *rarities
	anchor, cursor, usual Millis
	starts, lastStarted   int64
	failures              int
}

func (c *jobCopy) saved() *savedJob {
	rare := c.rarities
	return &savedJob{c.definition.Revision(), c.pause, rare.deletedBy, c.anchor, c.cursor, c.starts, c.lastStarted, c.usual, c.failures, rare.pins, rare.lineage}
}

func (saved *savedJob) restored(definition *job.Definition) *jobState {
	rare := rarities{saved.DeletedBy, saved.Lineage, saved.Pins}
	return &jobState{
		definition: definition, pause: saved.Pause, rarities: rare.kept(), anchor: saved.Anchor, cursor: saved.Cursor,
		starts: saved.Starts, lastStarted: saved.LastStarted, usual: saved.Usual, failures: saved.Failures,
	}
}

type savedRun struct {
	Opening   subjects.Opening `json:"opening"`
	CreatedAt Millis           `json:"created_at"`
	JobParams json.RawMessage  `json:"job_params,omitempty"`
	Halt      *subjects.Halt   `json:"halt,omitempty"`
	Gap       *job.Gap         `json:"gap,omitempty"`
	Total     int              `json:"shards"`
	EndedAt   Millis           `json:"ended_at,omitempty"`
	Ended     bool             `json:"ended,omitempty"`
}

type savedAttempt struct {
	Run     int64       `json:"run"`
	Attempt job.Attempt `json:"attempt"`
}

// savedShard is left out for a shard that is as a split made it.
type savedShard struct {
	Run     int64      `json:"run"`
	Index   int        `json:"index"`
	Status  job.Status `json:"status"`
	Prefers string     `json:"prefers,omitempty"`
	RetryAt Millis     `json:"retry_at,omitempty"`
	Spared  int        `json:"spared,omitempty"`
	CutOff  bool       `json:"cut_off,omitempty"`
	On      string     `json:"worker,omitempty"`
	Claim   int64      `json:"claim,omitempty"`
	Expires Millis     `json:"expires,omitempty"`
}

type savedLost struct {
	ID     int64  `json:"attempt"`
	Run    int64  `json:"run"`
	Shard  int    `json:"shard"`
	Worker string `json:"worker"`
	Claim  int64  `json:"claim"`
	At     Millis `json:"at"`
}

type savedKeys struct {
	App  string          `json:"app"`
	Keys []rememberedKey `json:"keys"`
}

const keysPerItem = 256

// Snapshot copies the state. It is of the journal's last message only if no entry awaits its
// continuation and, for a leader, right after Flush.
func (s *State) Snapshot() *Snapshot {
	snap := &Snapshot{
		Header:  subjects.Current,
		Journal: []savedJournal{{s.epoch, s.nextID, s.lastAt, s.inbox}},
		Runs:    make([]savedRun, 0, s.runs.len),
	}
	snap.Calendars = s.savedCalendars()
	for _, a := range s.sortedApps() {
		snap.addApp(a)
	}
	for r := range s.runsByID.forward() {
		snap.addRun(r)
	}
	// Only the lost table still knows some runs, and some of their jobs.
	ended, forgotten := map[*run]bool{}, map[int64]*jobState{}
	for _, lost := range s.lost.order {
		if !s.lost.has(lost) {
			continue
		}
		r := lost.shard.run
		snap.Lost = append(snap.Lost, savedLost{lost.id, r.id, lost.shard.index, lost.worker, lost.claim, lost.at})
		if r.ended && !ended[r] {
			ended[r] = true
			snap.addRun(r)
		}
		if s.jobs[r.job.uid()] == nil {
			forgotten[r.job.uid()] = r.job
		}
	}
	snap.jobs = make([]jobCopy, 0, len(s.jobs)+len(forgotten))
	for _, jobs := range []map[int64]*jobState{s.jobs, forgotten} {
		for _, j := range jobs {
			snap.jobs = append(snap.jobs, jobCopy{j.uid(), j.definition, j.pause, j.rarities, j.anchor, j.cursor, j.usual, j.starts, j.lastStarted, j.failures})
			for _, b := range j.backfills {
				snap.Backfills = append(snap.Backfills, b.Backfill)
			}
		}
	}
	for _, sc := range s.sortedScopes() {
		snap.Scopes, snap.Steps = append(snap.Scopes, sc.note), append(snap.Steps, sc.sortedSteps()...)
	}
	return snap
}

func (snap *Snapshot) addApp(a *app) {
	if a.declared {
		snap.Apps = append(snap.Apps, a.spec)
	}
	for _, id := range slices.Sorted(maps.Keys(a.workers)) {
		if w := a.workers[id]; w.lastClaim != 0 || w.told { // the journal knows nothing of the others
			snap.Workers = append(snap.Workers, savedWorker{a.spec.Name, id, w.name, w.lastClaim, w.told})
		}
	}
	for keys := range slices.Chunk(a.keys.order, keysPerItem) {
		snap.Keys = append(snap.Keys, savedKeys{a.spec.Name, keys})
	}
}

func (snap *Snapshot) addRun(r *run) {
	snap.Runs = append(snap.Runs, savedRun{
		Opening:   subjects.Opening{Run: r.id, Job: r.job.uid(), Cause: r.cause, By: r.by, ScheduledAt: r.scheduledAt, Params: r.params, Particulars: r.particulars},
		CreatedAt: r.createdAt, JobParams: r.jobParams, Halt: r.halt, Gap: r.gap, Total: r.total, EndedAt: r.endedAt, Ended: r.ended,
	})
	for i := range r.shards {
		sh := &r.shards[i]
		if sh.status == job.Waiting && len(sh.attempts) == 0 && sh.prefers == "" {
			continue
		}
		for _, attempt := range sh.attempts {
			snap.Attempts = append(snap.Attempts, savedAttempt{r.id, attempt})
		}
		saved := savedShard{r.id, sh.index, sh.status, sh.prefers, sh.retryAt, sh.spared, sh.cutOff, "", sh.claim, sh.expires}
		if sh.on != nil {
			saved.On = sh.on.id
		}
		snap.Shards = append(snap.Shards, saved)
	}
}

// Encode hands over the snapshot as chunks, each a JSON message of its own. Equal states give equal chunks.
func (snap *Snapshot) Encode(store func(chunk []byte) error) (err error) {
	slices.SortFunc(snap.jobs, func(a, b jobCopy) int { return cmp.Compare(a.uid, b.uid) })
	slices.SortFunc(snap.Backfills, func(a, b subjects.Backfill) int { return cmp.Compare(a.ID, b.ID) })
	// In this order, nothing refers to what comes after it.
	encodeList(&err, store, "journal", snap.Journal)
	encodeList(&err, store, "apps", snap.Apps)
	encodeList(&err, store, "workers", snap.Workers)
	encodeList(&err, store, "calendars", snap.Calendars)
	encodeListAs(&err, store, "jobs", snap.jobs, (*jobCopy).saved)
	encodeList(&err, store, "runs", snap.Runs)
	encodeList(&err, store, "attempts", snap.Attempts)
	encodeList(&err, store, "shards", snap.Shards)
	encodeList(&err, store, "lost", snap.Lost)
	encodeList(&err, store, "keys", snap.Keys)
	encodeList(&err, store, "backfills", snap.Backfills)
	encodeList(&err, store, "scopes", snap.Scopes)
	encodeList(&err, store, "steps", snap.Steps)
	return err
}

func encodeList[T any](err *error, store func([]byte) error, name string, items []T) {
	encodeListAs(err, store, name, items, func(item *T) *T { return item })
}

// encodeListAs does nothing once *err is set.
func encodeListAs[T, Saved any](err *error, store func([]byte) error, name string, items []T, saved func(*T) *Saved) {
	var chunk []byte
	closeChunk := func() {
		if len(chunk) > 0 && *err == nil {
			*err = store(append(chunk[:len(chunk)-1], "]}"...))
		}
	}
	for i := 0; i < len(items) && *err == nil; i++ {
		var item []byte
		if item, *err = subjects.Marshal(saved(&items[i])); len(chunk)+len(item) >= subjects.MaxMessageBytes {
			closeChunk()
			chunk = make([]byte, 0, subjects.MaxMessageBytes+1)
		}
		if len(chunk) == 0 {
			chunk = fmt.Appendf(chunk, `{"v":%d,%q:[`, subjects.Version, name)
		}
		chunk = append(append(chunk, item...), ',')
	}
	closeChunk()
}
