package core

import "iter"

// A run is in up to three lists at once. Their links live in the run, so a million waiting runs
// cost no further allocation, and any of them leaves in constant time.
type listKind uint8

const (
	inJob listKind = iota
	inState
	inStage // its job's queue, or its job's admitted runs
	listKinds
)

type link struct{ prev, next *run }

type runList struct {
	head, tail *run
	len        int32
	via        listKind
}

func (l *runList) pushBack(r *run)  { l.insertAfter(l.tail, r) }
func (l *runList) pushFront(r *run) { l.insertAfter(nil, r) }

// insertByID is pushBack, but for the rare run that a late result brings back. That one may
// belong before a long backlog, so the search goes from both ends.
func (l *runList) insertByID(r *run) {
	back, front := l.tail, l.head
	for back != nil && back.id > r.id {
		if front.id > r.id {
			back = *l.before(front)
			break
		}
		back, front = *l.before(back), *l.after(front)
	}
	l.insertAfter(back, r)
}

func (l *runList) insertAfter(prev, r *run) {
	next := *l.after(prev)
	r.links[l.via] = link{prev, next}
	*l.after(prev), *l.before(next) = r, r
	l.len++
}

func (l *runList) remove(r *run) {
	at := r.links[l.via]
	*l.after(at.prev), *l.before(at.next) = at.next, at.prev
	r.links[l.via] = link{}
	l.len--
}

func (l *runList) after(r *run) **run {
	if r == nil {
		return &l.head
	}
	return &r.links[l.via].next
}

func (l *runList) before(r *run) **run {
	if r == nil {
		return &l.tail
	}
	return &r.links[l.via].prev
}

// forward and backward allow the run in hand to be removed.
func (l *runList) forward() iter.Seq[*run]  { return walk(l.after) }
func (l *runList) backward() iter.Seq[*run] { return walk(l.before) }

func walk(step func(*run) **run) iter.Seq[*run] {
	return func(yield func(*run) bool) {
		for r := *step(nil); r != nil; {
			next := *step(r)
			if !yield(r) {
				return
			}
			r = next
		}
	}
}
