package history

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/jetjob/jetjob/subjects"
)

// trimShare is how far below its limit a trim brings history, so that trims are few.
const trimShare = 8

// retain trims what is too old or too much.
func (t *term) retain(ctx context.Context) error {
	segments := t.index.segments
	n := max(expired(segments, time.Now().Add(-t.cfg.MaxAge)), surplus(segments, t.allowance()))
	return t.trim(ctx, n)
}

// Squeeze has a leader keep history within fewer bytes than its allowance, while the disk is short
// of room. Zero undoes it.
func (s *Store) Squeeze(bytes int64) { s.squeezed.Store(bytes) }

func (s *Store) allowance() int64 {
	if squeezed := s.squeezed.Load(); squeezed > 0 {
		return min(squeezed, s.cfg.MaxBytes)
	}
	return s.cfg.MaxBytes
}

// expired counts the oldest segments, up to the last one of facts that is older than cutoff.
// Kept segments alone are no reason to trim: they would only be written again.
func expired(segments []*segment, cutoff time.Time) (n int) {
	for i, seg := range segments {
		if seg.Modified.After(cutoff) {
			break
		}
		if !seg.Kept {
			n = i + 1
		}
	}
	return n
}

// surplus counts the oldest segments that must go for history to fit. If what is kept takes more
// than half of the allowance, the limit is twice that instead. Each byte of facts so causes about
// one of rewriting at most, and without new facts the trims come to an end.
func surplus(segments []*segment, allowance int64) (n int) {
	var total, kept int64
	for _, seg := range segments {
		total += seg.bytes()
		if seg.Kept {
			kept += seg.bytes()
		}
	}
	limit := max(allowance, 2*kept)
	if total <= limit {
		return 0
	}
	for ; total > limit-limit/trimShare; n++ {
		total -= segments[n].bytes()
	}
	return n
}

// trim removes the oldest n segments, once it has saved what must outlive them.
func (t *term) trim(ctx context.Context, n int) error {
	if n > 0 {
		if err := t.raiseFloor(ctx, n); err != nil {
			return err
		}
	}
	// This also finishes the trim of a leader that died after its commit.
	if floor := t.index.floor; floor > t.trimmed {
		ctx, cancel := context.WithTimeout(ctx, 6*patience)
		defer cancel()
		if err := (*t.stream.Load()).Purge(ctx, jetstream.WithPurgeSequence(floor)); err != nil {
			return err
		}
		t.trimmed = floor
	}
	return nil
}

func (t *term) raiseFloor(ctx context.Context, n int) error {
	x := t.index
	if err := t.endSegment(ctx); err != nil {
		return err
	}
	k, err := x.keepers()
	if err != nil {
		return err
	}
	old := slices.Clone(x.segments[:n])
	if err := t.recount(ctx, old, k); err != nil {
		return err
	}
	var carried load
	for i, seg := range old {
		err := errors.Join(
			x.eachRun(seg, func(v *view, row int) {
				if k.keepsRun(v.at(uidColumn, row), v.at(idColumn, row)) {
					carried.add(record{run: decode(v, row, codeSummary)})
				}
			}),
			x.scan(old[i:i+1], revisionTable, func(v *view) {
				v.part(bodyPart)
				for row := range v.Rows {
					if k.keepsRevision(v.at(uidColumn, row), v.at(idColumn, row)) {
						carried.add(record{revision: decodeRevision(v, row)})
					}
				}
			}))
		if err == nil && (carried.heavy() || i == n-1) {
			err = t.transact(ctx, carried.take(), subjects.Commit{Floor: seg.Last.Seq + 1})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// endSegment ends the open segment with an empty transaction, so that all segments are saved.
func (t *term) endSegment(ctx context.Context) error {
	if t.index.open() == nil {
		return nil
	}
	return t.transact(ctx, nil, subjects.Commit{})
}

// recount writes the whole counts of each day that the old segments have a part in. A day is so
// never spread over more and more pieces.
func (t *term) recount(ctx context.Context, old []*segment, k keepers) error {
	x := t.index
	var days []int64
	for _, seg := range old {
		for _, day := range seg.Days {
			if x.counts(seg, day) {
				days = append(days, day)
			}
		}
	}
	slices.Sort(days)
	days = slices.Compact(days)
	var (
		carried load
		commit  subjects.Commit
		oldest  = dayOf(time.Now().Add(-keptDays))
	)
	for i, day := range days {
		commit.Days = append(commit.Days, time.Unix(day, 0).UTC())
		if day >= oldest {
			if err := x.carryDay(&carried, day, k); err != nil {
				return err
			}
		}
		if carried.heavy() || len(commit.Days) == itemsPerCommit || i == len(days)-1 {
			if err := t.transact(ctx, carried.take(), commit); err != nil {
				return err
			}
			commit = subjects.Commit{}
		}
	}
	return nil
}

// itemsPerCommit keeps the lists in a commit far below the size of a message.
const itemsPerCommit = 1000

func (x *index) carryDay(into *load, day int64, k keepers) error {
	var whole counter
	add := func(v *view) {
		if !x.counts(v.segment, day) || !slices.Contains(v.segment.Days, day) {
			return
		}
		v.part(bodyPart)
		for row := range v.Rows {
			if v.at(timeColumn, row) != day {
				continue
			}
			if t := decode(v, row, codeTally); t.job == "" || k[t.uid] != nil {
				whole.of(t.scope).add(&t.sums, 1)
			}
		}
	}
	err := errors.Join(x.scan(x.segments, jobDayTable, add), x.scan(x.segments, totalDayTable, add))
	for _, t := range whole.tallies {
		into.add(record{tally: &subjects.Tally{App: t.app, Job: t.job, JobUID: t.uid, Day: t.onDay(day)}})
	}
	return err
}

// load gathers the records of a transaction.
type load struct {
	records []record
	weight  int
}

func (l *load) add(rec record) {
	l.records, l.weight = append(l.records, rec), l.weight+rec.weight()
}

// heavy reports whether it is time to write, so that memory stays bounded.
func (l *load) heavy() bool { return l.weight >= segmentBytes }

func (l *load) take() []record {
	records := l.records
	*l = load{}
	return records
}
