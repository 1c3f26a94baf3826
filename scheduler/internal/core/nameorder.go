package core

import (
	"slices"
	"strings"
)

// nameOrder keeps an app's jobs sorted. Changes wait until the order is asked for, and are then
// merged in, so that one new job does not cost a sort of a million.
type nameOrder struct {
	sorted, added []*jobState
	deleted       int // of those
}

func (o *nameOrder) add(j *jobState) { o.added = append(o.added, j) }

func (o *nameOrder) noteDeletion() {
	if o.deleted++; 2*o.deleted > len(o.sorted)+len(o.added) {
		o.jobs() // lets go of them, even if nobody asks
	}
}

// jobs returns a slice that later changes leave alone.
func (o *nameOrder) jobs() []*jobState {
	if len(o.added)+o.deleted == 0 {
		return o.sorted
	}
	type named struct {
		name string // three pointers nearer than the job's
		job  *jobState
	}
	added := make([]named, len(o.added))
	for i, j := range o.added {
		added[i] = named{j.definition.Name, j}
	}
	slices.SortFunc(added, func(a, b named) int { return strings.Compare(a.name, b.name) })

	rest, merged := o.sorted, make([]*jobState, 0, len(o.sorted)+len(added))
	for _, next := range added {
		before, _ := slices.BinarySearchFunc(rest, next.name, func(j *jobState, name string) int { return strings.Compare(j.definition.Name, name) })
		rest, merged = rest[before:], append(append(merged, rest[:before]...), next.job)
	}
	if merged = append(merged, rest...); o.deleted > 0 {
		merged = slices.DeleteFunc(merged, (*jobState).deleted)
	}
	*o = nameOrder{sorted: merged}
	return merged
}
