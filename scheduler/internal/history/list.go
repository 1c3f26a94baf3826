package history

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/jetjob/jetjob/subjects/job"
)

const defaultLimit = 100

// List returns summaries of the ended runs that match, highest id first: at most the filter's
// Limit, or 100 if it has none. A summary lacks params, input, errors, outputs and progress.
func (s *Store) List(ctx context.Context, filter job.RunFilter) ([]*job.Run, error) {
	p := newPage(filter)
	err := s.read(ctx, func(recent []record) error {
		p.addRecent(recent)
		if filter.Flow != 0 {
			return p.addFlow(s.index)
		}
		// The most promising segments come first, so that a full page soon rules out the others.
		segments, ceilings := slices.Clone(s.index.segments), map[*segment]int64{}
		for _, seg := range segments {
			ceilings[seg] = seg.Tables[runTable].ceiling(p.wanted)
		}
		slices.SortFunc(segments, func(a, b *segment) int {
			return cmp.Compare(ceilings[b], ceilings[a])
		})
		first := min(len(segments), nearSegments)
		if err := s.index.scan(segments[:first], runTable, func(v *view) { p.addRows(s.index, v) }); err != nil {
			return err
		}
		far := slices.DeleteFunc(segments[first:], p.rulesOut)
		defer readAhead(far)()
		return s.index.scan(far, runTable, func(v *view) { p.addRows(s.index, v) })
	})
	if err != nil {
		return nil, err
	}
	for i, run := range p.runs {
		p.runs[i] = summarize(run)
	}
	return p.runs, nil
}

// page collects the highest matching runs.
type page struct {
	filter  job.RunFilter
	pattern pattern
	wanted  area           // narrows once the page is full
	amended map[int64]bool // by the backlog
	runs    []*job.Run
	rows    []int
}

func newPage(f job.RunFilter) *page {
	if f.Limit <= 0 {
		f.Limit = defaultLimit
	}
	p := &page{
		filter: f, pattern: patternOf(&f), amended: map[int64]bool{}, runs: []*job.Run{},
		wanted: area{unbounded, bounds{f.Since.UnixMilli(), math.MaxInt64}},
	}
	if f.Before != 0 {
		p.wanted.IDs.Max = f.Before - 1
	}
	if !f.Until.IsZero() {
		p.wanted.Times.Max = f.Until.Add(-time.Nanosecond).UnixMilli()
	}
	return p
}

func (p *page) offer(run *job.Run) {
	if !p.wanted.IDs.has(run.ID) || !p.filter.Matches(run) {
		return
	}
	at, found := slices.BinarySearchFunc(p.runs, run.ID, func(r *job.Run, id int64) int { return cmp.Compare(id, r.ID) })
	if found {
		return
	}
	if p.runs = slices.Insert(p.runs, at, run); len(p.runs) >= p.filter.Limit {
		p.runs = p.runs[:p.filter.Limit]
		p.wanted.IDs.Min = p.runs[len(p.runs)-1].ID + 1
	}
}

func (p *page) addRecent(recent []record) {
	for _, rec := range slices.Backward(recent) {
		if rec.run == nil || p.amended[rec.run.ID] {
			continue
		}
		p.offer(rec.run)
		if rec.amends {
			p.amended[rec.run.ID] = true
		}
	}
}

func (p *page) rulesOut(seg *segment) bool {
	runs := &seg.Tables[runTable]
	return p.pattern.statuses&runs.Statuses == 0 || runs.ceiling(p.wanted) == noID || p.pattern.rulesOut(seg)
}

func (p *page) addRows(x *index, v *view) {
	if p.rulesOut(v.segment) {
		return
	}
	p.rows = p.pattern.rows(p.rows[:0], v.part(keyColumn))
	if len(p.rows) <= fewRows {
		p.addFew(x, v)
		return
	}
	p.narrow(v, timeColumn, p.wanted.Times, v.Times)
	p.narrow(v, idColumn, p.wanted.IDs, v.IDs)
	if len(p.rows) == 0 {
		return
	}
	ids := v.part(idColumn)
	slices.SortFunc(p.rows, func(a, b int) int { return cmp.Compare(ids.at(a), ids.at(b)) })
	for _, row := range slices.Backward(p.rows) {
		if ids.at(row) < p.wanted.IDs.Min {
			return
		}
		if !p.amended[ids.at(row)] && !x.superseded(v, row) {
			p.offer(decode(v, row, codeSummary))
		}
	}
}

// fewRows is how many matches are cheaper to read one by one than to sort out by whole columns,
// which a search through old history would have to fetch from disk.
const fewRows = 8

func (p *page) addFew(x *index, v *view) {
	for _, row := range p.rows {
		run := decode(v, row, codeSummary)
		if _, amended := x.amended[run.ID]; v.err == nil && !p.amended[run.ID] && (!amended || !x.superseded(v, row)) {
			p.offer(run)
		}
	}
}

// narrow keeps the rows whose value in a column is wanted. It reads the column only if it must.
func (p *page) narrow(v *view, c int, wanted, present bounds) {
	if len(p.rows) == 0 || wanted.encloses(present) && v.Strays == nil {
		return
	}
	values, kept := v.part(c), p.rows[:0]
	for _, row := range p.rows {
		if wanted.has(values.at(row)) {
			kept = append(kept, row)
		}
	}
	p.rows = kept
}
