package core

import (
	"slices"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// Claim takes a worker's request for work. The next Flush answers it.
func (l *Leader) Claim(now Millis, from Address, claim *subjects.Claim) {
	l.now = now
	if len(claim.Holder) > maxWorkerIDLength || claim.Holder != "" && !l.arbitrate(from, claim) {
		return
	}
	w := l.contact(from)
	if w == nil {
		return
	}
	l.heard(w)
	if claim.Number <= w.lastClaim || claim.Number < w.newestClaim {
		// Its trigger is on the way, or went astray. Either way the worker's next claim will tell.
		w.askedAt = now
		return
	}
	if claim.Number == w.newestClaim && w.claim == nil {
		l.out.NoWork = append(l.out.NoWork, w.answerTo(claim))
		w.askedAt = now
		return
	}
	w.newestClaim, w.askedAt = claim.Number, 0
	l.takeBack(w, claim.Accepted)
	l.reunite(w, claim.Accepted)
	if w.beat == nil {
		l.out.Nudges = append(l.out.Nudges, to(w, subjects.Signal{Header: subjects.Current, Announce: true}))
	}
	w.claim, l.claimed = claim, true
	w.markToCall()
	l.markToServe(w.app)
}

// answerTo begins a trigger, which has no work yet.
func (w *worker) answerTo(claim *subjects.Claim) *subjects.Trigger {
	return &subjects.Trigger{Header: subjects.Current, App: w.app.spec.Name, Worker: w.id, Claim: claim.Number, Holder: claim.Holder}
}

// takeBack offers again the attempts of a trigger that the worker has said it never accepted.
func (l *Leader) takeBack(w *worker, accepted int64) {
	if w.lastClaim <= accepted || len(w.shards) == 0 {
		return
	}
	for _, sh := range w.attempts() {
		if sh.claim > accepted {
			l.unstart(sh)
		}
	}
}

// attempts are the shards that run on the worker, in the order of their starts.
func (w *worker) attempts() []*shard {
	shards := slices.Clone(w.shards)
	slices.SortFunc(shards, func(a, b *shard) int { return int(a.last().ID - b.last().ID) })
	return shards
}

func (l *Leader) unstart(sh *shard) {
	r, handedOut := sh.run, subjects.At(sh.last().StartedAt)
	recordItem(l, 0, func(rec *subjects.Record) *[]int64 { return &rec.Returned }, sh.last().ID)
	l.state.unstart(sh)
	l.vacated(sh)
	if l.haltIfBarred(r) {
		return
	}
	l.tryAgain(sh)
	if l.dropForbiddenRetries(r); !r.ended {
		l.watchDeadline(r)
	}
	if !r.ended && r.attempts == 0 && r.cause == job.CauseSchedule && handedOut < l.tooLate(r.job) {
		l.misfireReturned(r)
	}
}

// answer closes the worker's claim with what it has been offered, as far as one message holds it.
func (l *Leader) answer(w *worker, out *Output) {
	claim := w.claim
	w.claim, w.full = nil, claim.Free <= 0
	if w.offered == 0 {
		w.offers = nil
		out.NoWork = append(out.NoWork, w.answerTo(claim))
		return
	}
	t := w.answerTo(claim)
	t.At, t.Name = l.now, w.beat.Name
	l.state.trigger(w, t)
	frame := triggerBuilder{trigger: t, ratio: l.config.TraceRatio, scripts: claim.Scripts}
	granted := 0
	for ; len(w.offers) > 0 && frame.size < entryBudget; w.offers = w.offers[1:] {
		if w.offers[0].void() {
			continue
		}
		sh := w.offers[0].shard
		work := frame.add(sh, l.state.nextID)
		if work == nil {
			break
		}
		l.start(w, t, work, sh)
		granted++
	}
	frame.finish()
	out.Triggers = append(out.Triggers, t)
	if w.full = granted >= claim.Free; !w.full {
		w.askedAt = l.now // it will claim again without a nudge
	}
}

func (l *Leader) start(w *worker, t *subjects.Trigger, work *subjects.Work, sh *shard) {
	slow := sh.slow
	sh.unoffer()
	sh.countSlow(slow)
	sh.lane, sh.ticket = nil, 0
	l.state.start(w, t, work, sh, l.newID())
	sh.run.noteParams(&work.Starts[len(work.Starts)-1])
	l.alarms.clear(&sh.run.alarm)
	l.watchAttempt(sh)
	l.wakeIfHeld(sh.run.job)
}
