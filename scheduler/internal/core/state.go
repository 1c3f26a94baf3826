package core

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// Millis is the core's time.
type Millis = subjects.Millis

// State is what the journal says, up to some message.
type State struct {
	epoch  int64
	nextID int64 // runs, attempts and jobs share one rising sequence
	lastAt Millis
	inbox  uint64
	// restored holds from a restore to the next epoch. No checkpoint is made in between.
	restored bool

	apps     map[string]*app
	jobs     map[int64]*jobState // by uid; a deleted job stays until its runs have ended
	runs     idTable[run]        // those that have not ended
	runsByID runList
	running  map[int64]*shard // by the id of the attempt
	lost     lostTable
	scopes   map[subjects.Scope]*scope

	active   []*jobState // those that have an activity of their own, but for some deleted ones
	restedAt Millis

	gaps      map[int64]struct{} // the uids of the jobs that have one
	calendars map[string]*calendarState
	schedules sharer[job.Schedule, job.Schedule]
	profiles  sharer[string, job.Profile] // by their JSON
	patterns  sharer[string, job.Pattern] // likewise

	staged []subjects.Record // of entries whose continuation has not come yet
	facts  subjects.Facts    // since they were last taken
}

// NewState returns the state of an empty journal.
func NewState() *State {
	return &State{
		nextID:   1,
		apps:     map[string]*app{},
		jobs:     map[int64]*jobState{},
		runs:     newIDTable[run](),
		runsByID: runList{via: inState},
		scopes:   map[subjects.Scope]*scope{},
		running:  map[int64]*shard{},
		lost:     lostTable{byID: map[int64]*lostAttempt{}},

		gaps:      map[int64]struct{}{},
		calendars: map[string]*calendarState{},
		schedules: sharer[job.Schedule, job.Schedule]{},
		profiles:  sharer[string, job.Profile]{},
		patterns:  sharer[string, job.Pattern]{},
	}
}

// Inbox is the sequence of the last report that has been dealt with.
func (s *State) Inbox() uint64 { return s.inbox }

// TakeFacts returns what history should learn from the records applied since the last call.
func (s *State) TakeFacts() subjects.Facts {
	facts := s.facts
	s.facts = subjects.Facts{}
	return facts
}

func (s *State) sawID(id int64) { s.nextID = max(s.nextID, id+1) }

// Each type below ends in an embedded part that only a Leader uses, and that the fold never touches.

type app struct {
	spec     job.AppSpec
	declared bool // false while only its workers have named it
	jobs     map[string]*jobState
	byName   nameOrder
	workers  map[string]*worker
	keys     keyTable

	declaredJobs int // those that have a lineage

	unstarted      int // runs
	running        int // attempts
	submitted      int // live runs that no schedule made
	submittedBytes int64

	appDispatch
}

func (s *State) appNamed(name string) *app {
	a := s.apps[name]
	if a == nil {
		a = &app{spec: job.AppSpec{Name: name}, jobs: map[string]*jobState{}, workers: map[string]*worker{}}
		s.apps[name] = a
	}
	return a
}

func (s *State) sortedApps() []*app {
	return slices.SortedFunc(maps.Values(s.apps), func(a, b *app) int { return cmp.Compare(a.spec.Name, b.spec.Name) })
}

func (a *app) sortedJobs() []*jobState { return a.byName.jobs() }

type worker struct {
	app       *app
	id, name  string
	lastClaim int64    // the number of the last claim that was given work
	shards    []*shard // that it runs, in no order
	told      bool     // to drain

	workerContact
}

func (a *app) workerWithID(id string) *worker {
	w := a.workers[id]
	if w == nil {
		w = &worker{app: a, id: id, name: id}
		a.workers[id] = w
	}
	return w
}

type run struct {
	id          int64
	job         *jobState
	cause       job.Cause
	by          string
	scheduledAt Millis
	createdAt   Millis
	params      json.RawMessage       // nil: the job's
	jobParams   json.RawMessage       // the job's, as the latest attempt got them
	particulars *subjects.Particulars // nil for most
	halt        *subjects.Halt        // why shards were ended unrun; a cancel also forbids retries
	gap         *job.Gap

	total    int     // shards, counting those that a re-run leaves out
	shards   []shard // by index
	single   [1]shard
	open     int // shards that have not ended
	running  int // shards that are running
	attempts int
	endedAt  Millis // of its latest end; a late result can bring it back
	ended    bool

	links [listKinds]link
	runDispatch
}

var noParticulars subjects.Particulars

func (r *run) particular() *subjects.Particulars { return cmp.Or(r.particulars, &noParticulars) }
func (r *run) cancelled() bool                   { return r.halt != nil && r.halt.Status == job.Cancelled }

// automatic tells the runs that a pause holds back from those that someone asked for.
func (r *run) automatic() bool { return r.cause == job.CauseSchedule || r.cause == job.CauseParent }

func (r *run) shardAt(index int) *shard {
	i, ok := slices.BinarySearchFunc(r.shards, index, func(sh shard, index int) int { return sh.index - index })
	if !ok {
		return nil
	}
	return &r.shards[i]
}

type shard struct {
	run      *run
	index    int
	status   job.Status
	attempts []job.Attempt
	prefers  string // the worker that a broadcast meant it for
	retryAt  Millis
	spared   int  // attempts that a shutdown cut off, which use up no retry
	cutOff   bool // the last attempt was one of those

	// While it runs:
	on      *worker
	slot    int // in on.shards
	claim   int64
	expires Millis

	shardDispatch
}

func (sh *shard) last() *job.Attempt { return &sh.attempts[len(sh.attempts)-1] }
