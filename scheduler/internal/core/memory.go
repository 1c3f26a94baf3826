package core

import (
	"slices"
	"strings"
	"time"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// What the state remembers of runs that have ended, and for how long.
const (
	keyLife    = Millis(24 * time.Hour / time.Millisecond)
	maxAppKeys = 1_000_000

	lostLife = Millis(30 * 24 * time.Hour / time.Millisecond)
	maxLost  = 100_000
)

// keyTable holds an app's idempotency keys.
type keyTable struct {
	byKey map[jobKey]keyedRun
	order []rememberedKey // only ever appended to and cut at the front, so a snapshot can share it
}

type jobKey struct {
	job int64
	key string
}

type keyedRun struct {
	run int64
	at  Millis
}

type rememberedKey struct {
	Job int64           `json:"job"`
	Key string          `json:"key"`
	Run int64           `json:"run"`
	At  subjects.Millis `json:"at"`
}

func (t *keyTable) remember(k rememberedKey) {
	for len(t.order) >= maxAppKeys || len(t.order) > 0 && t.order[0].At+keyLife < k.At {
		if old := t.order[0]; t.byKey[jobKey{old.Job, old.Key}].run == old.Run {
			delete(t.byKey, jobKey{old.Job, old.Key})
		}
		t.order = t.order[1:]
	}
	if t.byKey == nil {
		t.byKey = map[jobKey]keyedRun{}
	}
	k.Key = strings.Clone(k.Key)
	t.byKey[jobKey{k.Job, k.Key}] = keyedRun{k.Run, k.At}
	t.order = append(t.order, k)
}

func (t *keyTable) lookup(now Millis, key jobKey) (run int64, ok bool) {
	if key.key == "" {
		return 0, false
	}
	known, ok := t.byKey[key]
	return known.run, ok && now <= known.at+keyLife
}

// lostAttempt keeps its run within reach, in case its worker comes back.
type lostAttempt struct {
	id     int64
	shard  *shard
	worker string
	claim  int64
	at     Millis
}

func (lost *lostAttempt) attempt() *job.Attempt {
	attempts := lost.shard.attempts
	return &attempts[slices.IndexFunc(attempts, func(a job.Attempt) bool { return a.ID == lost.id })]
}

type lostTable struct {
	byID  map[int64]*lostAttempt
	order []*lostAttempt // oldest first; some have been removed since
}

func (t *lostTable) has(lost *lostAttempt) bool { return t.byID[lost.id] == lost }

func (t *lostTable) add(lost *lostAttempt) {
	for len(t.byID) >= maxLost || len(t.order) > 0 && t.order[0].at+lostLife < lost.at {
		t.remove(t.order[0])
	}
	t.byID[lost.id] = lost
	t.order = append(t.order, lost)
}

func (t *lostTable) remove(lost *lostAttempt) {
	delete(t.byID, lost.id)
	for len(t.order) > 0 && !t.has(t.order[0]) {
		t.order = t.order[1:]
	}
	if len(t.order) > 2*len(t.byID) {
		t.order = slices.DeleteFunc(t.order, func(lost *lostAttempt) bool { return !t.has(lost) })
	}
}

func (t *lostTable) of(a *app, workerID string) (found []*lostAttempt) {
	for _, lost := range t.order {
		if lost.worker == workerID && lost.shard.run.job.app == a && t.has(lost) {
			found = append(found, lost)
		}
	}
	return found
}
