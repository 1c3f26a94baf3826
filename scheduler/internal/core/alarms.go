package core

import "math"

// alarm is embedded in a job, a run, a shard or a scope, and wakes it at one time.
type alarm struct{ place int32 } // in the heap, from 1; 0 when not set

type alarmOwner interface {
	ownAlarm() *alarm
	ring(*Leader)
}

func (a *alarm) alarmSet() bool   { return a.place != 0 }
func (a *alarm) ownAlarm() *alarm { return a }

type setAlarm struct {
	at    Millis
	order int64
	alarm *alarm
	owner alarmOwner
}

func (a setAlarm) before(b setAlarm) bool { return a.at < b.at || a.at == b.at && a.order < b.order }
func (a setAlarm) movedTo(index int)      { a.alarm.place = int32(index + 1) }

type alarms struct {
	heap  minHeap[setAlarm]
	order int64
}

func (as *alarms) set(owner alarmOwner, at Millis) {
	as.clear(owner.ownAlarm())
	as.order++
	as.heap.push(setAlarm{at, as.order, owner.ownAlarm(), owner})
}

func (as *alarms) clear(a *alarm) {
	if a.alarmSet() {
		as.heap.removeAt(int(a.place) - 1)
	}
}

func (as *alarms) next() Millis {
	if len(as.heap) == 0 {
		return math.MaxInt64
	}
	return as.heap[0].at
}

func (as *alarms) popDue(now Millis) alarmOwner {
	if as.next() > now {
		return nil
	}
	return as.heap.removeAt(0).owner
}
