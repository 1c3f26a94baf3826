package history

import (
	"slices"
	"time"
)

// What outlives a trim.
const (
	keptRuns      = 20
	keptRevisions = 30
	keptDays      = 400 * 24 * time.Hour
)

// highest holds the highest numbers that it was offered, in rising order.
type highest []int64

// offer reports whether n is new, and among the limit highest so far.
func (h *highest) offer(n int64, limit int) bool {
	if len(*h) == limit && n <= (*h)[0] {
		return false
	}
	at, found := slices.BinarySearch(*h, n)
	switch {
	case found:
		return false
	case len(*h) < limit:
		*h = slices.Insert(*h, at, n)
	default:
		copy(*h, (*h)[1:at])
		(*h)[at-1] = n
	}
	return true
}

// keeps is what one job keeps.
type keeps struct {
	runs, revisions highest
	failure         int64
}

// keepers has the jobs that exist, by uid. It is worked out for each trim, so that no memory is
// held for a job in between, and no work is done for a run as it arrives.
type keepers map[int64]*keeps

func (k keepers) keepsRun(uid, id int64) bool {
	j := k[uid]
	return j != nil && (id == j.failure || slices.Contains(j.runs, id))
}

func (k keepers) keepsRevision(uid, number int64) bool {
	j := k[uid]
	return j != nil && slices.Contains(j.revisions, number)
}

// keepers finds the existing jobs: those with a revision and no deletion. A deletion follows
// all revisions of its job, so it is never trimmed before them.
func (x *index) keepers() (keepers, error) {
	k := keepers{}
	err := x.scan(x.segments, revisionTable, func(v *view) {
		for row := range v.Rows {
			uid, number := v.at(uidColumn, row), v.at(idColumn, row)
			if number == deletion {
				delete(k, uid)
				continue
			}
			if k[uid] == nil {
				k[uid] = &keeps{}
			}
			k[uid].revisions.offer(number, keptRevisions)
		}
	})
	if err != nil {
		return nil, err
	}
	return k, x.scan(x.newestFirst(), runTable, func(v *view) {
		keys, ids, uids := v.part(keyColumn), v.part(idColumn), v.part(uidColumn)
		for row := v.Rows - 1; row >= 0; row-- {
			j, id := k[uids.at(row)], ids.at(row)
			if j == nil {
				continue
			}
			j.runs.offer(id, keptRuns)
			if isFailure(keys.at(row)) && id > j.failure && !x.superseded(v, row) {
				j.failure = id
			}
		}
	})
}
