package core

import (
	"fmt"
	"time"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// Leader decides for one epoch. Events go in through its methods, each with the time, and what
// must be stored and sent comes out of Flush. A request's answer may be given only once the next
// Output is stored.
type Leader struct {
	state  *State
	config Config
	now    Millis
	out    outputBuilder

	alarms   alarms
	tickets  int64 // a rising number for whatever needs an order
	children childTable
	toAdmit  []*jobState
	toServe  []*app
	toSettle []*scope
	fleet    fleetWatch
	claimed  bool // since the last Flush
}

// NewLeader opens an epoch on a state that has reached the journal's end, and takes the state over.
// inboxEnd is the last sequence of the inbox.
func NewLeader(state *State, config Config, node string, inboxEnd uint64, now Millis) (*Leader, error) {
	l := &Leader{state: state, config: config, now: now, children: newChildTable()}
	absentSince := min(state.lastAt, now)

	l.openEpoch(&subjects.Elected{Node: node, NewInbox: inboxEnd < state.inbox})
	if inboxEnd < state.inbox {
		state.inbox = 0
	}
	l.watchFleet()

	jobs := state.jobsInOrder()
	l.alarms.heap = make(minHeap[setAlarm], 0, len(jobs)+state.runs.len)
	for _, j := range jobs {
		if err := l.adopt(j, absentSince); err != nil {
			return nil, fmt.Errorf("job %s: %w", j.ref(), err)
		}
	}
	for _, j := range jobs {
		l.resumeRuns(j, absentSince)
	}
	for _, j := range jobs {
		l.resumeDeadlines(j)
	}
	l.missSinceBackup(jobs)
	for _, j := range jobs {
		l.misfire(j, absentSince, job.ReasonNoLeader)
		l.closeGap(j)
	}
	for _, sc := range state.sortedScopes() {
		l.markToSettle(sc)
	}
	return l, nil
}

func (l *Leader) openEpoch(elected *subjects.Elected) {
	// Ids follow the clock, in microseconds, so that they do not repeat even after a restore.
	l.state.beginEpoch(max(l.state.nextID, int64(l.now)*1000))
	l.record(sizeOfFields + textSize(elected.Node)).Elected = elected
}

// jobsInOrder includes deleted jobs that still have runs.
func (s *State) jobsInOrder() []*jobState {
	jobs := make([]*jobState, 0, len(s.jobs))
	for _, a := range s.sortedApps() {
		jobs = append(jobs, a.sortedJobs()...)
	}
	for r := range s.runsByID.forward() {
		if r.job.deleted() && r == r.job.runs.head {
			jobs = append(jobs, r.job)
		}
	}
	return jobs
}

// Snapshot is State.Snapshot.
func (l *Leader) Snapshot() *Snapshot { return l.state.Snapshot() }

// LiveBytes is about what the live runs would weigh in a Snapshot.
func (l *Leader) LiveBytes() int64 {
	bytes := int64(l.state.runs.len) * sizeOfFields
	for _, a := range l.state.apps {
		bytes += a.submittedBytes
	}
	return bytes
}

// Inbox is State.Inbox.
func (l *Leader) Inbox() uint64 { return l.state.inbox }

// alarmsPerTick keeps a tick short, so that the first of many fires are being stored and run
// while the rest are still being decided.
const alarmsPerTick = 1024

// Tick does what has come due. NextTick says when to call it.
func (l *Leader) Tick(now Millis) {
	l.now = now
	l.sweepFleet()
	for range alarmsPerTick {
		owner := l.alarms.popDue(now)
		if owner == nil {
			return
		}
		owner.ring(l)
	}
}

// NextTick is when Tick next has something to do.
func (l *Leader) NextTick() Millis { return min(l.alarms.next(), l.fleet.sweepAt) }

// Flush hands out what work it can, and returns all that has been decided since the last Flush.
// Call it when the Output before has been stored: the longer that took, the larger this batch is.
func (l *Leader) Flush(now Millis) Output {
	l.now = now
	l.catchUp()
	// Triggers take effect after the records, so nothing from here on may add a record.
	out := l.out.take(l.state)
	if l.serveAll(&out); len(out.Triggers) > 0 && len(out.Entries) == 0 {
		out.Entries = []*subjects.Entry{{Header: subjects.Current, Epoch: l.state.epoch}}
	}
	l.claimed = false
	l.state.restIdleJobs()
	return out
}

// Nudge may be called ahead of Flush. If it returns signals, send them: the claims that they bring are
// worth a short wait, because a run and its trigger are then stored in one write, and not in two.
func (l *Leader) Nudge(now Millis) []Signal {
	if l.claimed || len(l.out.Entries) != 1 { // a long write is better begun
		return nil
	}
	l.now = now
	l.catchUp()
	var out Output
	l.serveAll(&out)
	return out.Nudges
}

// Claimed reports whether Flush has a claim to answer.
func (l *Leader) Claimed() bool { return l.claimed }

// Idle reports whether Flush would have nothing to do.
func (l *Leader) Idle() bool {
	return l.out.empty() && len(l.toServe)+len(l.toAdmit)+len(l.toSettle) == 0
}

// catchUp does the work that events only mark, so that a batch of them pays for it once.
func (l *Leader) catchUp() {
	for again := true; again; again = len(l.toAdmit)+len(l.toSettle) > 0 {
		for _, a := range l.toServe {
			l.regroup(a)
		}
		workOff(&l.toAdmit, l.admit)
		workOff(&l.toSettle, l.settle)
	}
}

// workOff empties a list that the work may add to.
func workOff[T any](list *[]T, work func(T)) {
	for done := 0; done < len(*list); done++ { //nolint:intrange // the length changes
		work((*list)[done])
	}
	clear(*list)
	*list = (*list)[:0]
}

func (l *Leader) newID() int64 {
	l.state.nextID++
	return l.state.nextID - 1
}

func (l *Leader) ticket() int64 {
	l.tickets++
	return l.tickets
}

func (l *Leader) after(d time.Duration) Millis { return l.now + subjects.Span(d) }

func span(d job.Duration) Millis { return subjects.Span(d.Std()) }

// scramble stands in for randomness: it spreads its inputs evenly, and gives the same on a replay.
func scramble(a, b uint64) uint64 {
	x := a*0x9e3779b97f4a7c15 + b
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
