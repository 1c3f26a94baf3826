package history

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/jetjob/jetjob/subjects/job"
)

// glanceRows bounds the rows that one glance scans, however many runs there are.
// A glance reads only columns, and no run.
const glanceRows = 2_000_000

// Outcome is how a run ended.
type Outcome struct {
	Run         int64
	Status      job.Status
	ScheduledAt time.Time
}

// Strip holds the latest outcomes of a job, oldest first.
type Strip struct {
	Outcomes []Outcome
	// Cut says that the search gave up, so there may be older ones.
	Cut bool
}

func (s *Strip) offer(o Outcome, length int) {
	at, found := slices.BinarySearchFunc(s.Outcomes, o.Run, func(have Outcome, id int64) int { return cmp.Compare(have.Run, id) })
	if !found {
		s.Outcomes = slices.Insert(s.Outcomes, at, o)
		s.Outcomes = s.Outcomes[max(len(s.Outcomes)-length, 0):]
	}
}

func (s *Strip) wants(id int64, length int) bool {
	return len(s.Outcomes) < length || id > s.Outcomes[0].Run
}

// Strips gives up to length outcomes for each of the jobs, in one pass from the newest run back.
func (s *Store) Strips(ctx context.Context, jobs []job.Info, length int) ([]Strip, error) {
	strips, byUID := make([]Strip, len(jobs)), map[int64]*Strip{}
	for i := range jobs {
		byUID[jobs[i].UID] = &strips[i]
	}
	err := s.read(ctx, func(recent []record) error {
		for _, rec := range slices.Backward(recent) { // so that a run's latest record wins
			if r := rec.run; r != nil && byUID[r.JobUID] != nil {
				byUID[r.JobUID].offer(Outcome{r.ID, r.Status, r.ScheduledAt}, length)
			}
		}
		segments, budget := slices.Clone(s.index.segments), glanceRows
		slices.SortFunc(segments, func(a, b *segment) int { return cmp.Compare(b.Tables[runTable].IDs.Max, a.Tables[runTable].IDs.Max) })
		return s.index.scan(segments, runTable, func(v *view) {
			wanting := map[int64]*Strip{}
			for i := range jobs {
				if strips[i].wants(v.IDs.Max, length) && v.segment.Jobs.mayHave(nameKey(jobs[i].App, jobs[i].Name)) {
					wanting[jobs[i].UID], strips[i].Cut = &strips[i], budget <= 0
				}
			}
			if len(wanting) > 0 && budget > 0 {
				budget -= v.Rows
				s.index.fillStrips(v, wanting, length)
			}
		})
	})
	return strips, err
}

func (x *index) fillStrips(v *view, byUID map[int64]*Strip, length int) {
	var hint [1 << 12]bool // far quicker than the map, which most rows are not in
	for uid := range maps.Keys(byUID) {
		hint[uint64(uid)%uint64(len(hint))] = true
	}
	uids := v.part(uidColumn)
	for row := v.Rows - 1; row >= 0; row-- {
		if uid := uids.at(row); hint[uint64(uid)%uint64(len(hint))] && byUID[uid] != nil {
			if id := v.at(idColumn, row); byUID[uid].wants(id, length) && !x.superseded(v, row) {
				byUID[uid].offer(Outcome{id, statusOf(v.at(keyColumn, row)), time.UnixMilli(v.at(timeColumn, row))}, length)
			}
		}
	}
}

func statusOf(key int64) job.Status {
	return job.Statuses[min(int(key&statusBits), len(job.Statuses)-1)]
}

// Count counts the ended runs that match, whatever the filter's statuses, flow, cursor and limit.
// It takes the hash of a name for the name, so on rare occasions it counts another's runs too.
func (s *Store) Count(ctx context.Context, filter job.RunFilter) (job.RunCounts, error) {
	filter.Statuses, filter.Flow, filter.Before = nil, 0, 0
	counts, p := job.RunCounts{ByStatus: map[job.Status]int64{}}, newPage(filter)
	err := s.read(ctx, func(recent []record) error {
		for _, rec := range recent {
			if rec.run != nil && !rec.amends && filter.Matches(rec.run) {
				counts.ByStatus[rec.run.Status]++
			}
		}
		segments, budget := s.index.newestFirst(), glanceRows
		var found [statusBits + 1]int64
		err := s.index.scan(segments, runTable, func(v *view) {
			if v.ceiling(p.wanted) == noID || p.pattern.rulesOut(v.segment) {
				return
			}
			if counts.AtLeast = budget <= 0; counts.AtLeast {
				return
			}
			budget -= v.Rows
			keys := v.part(keyColumn)
			p.rows = p.pattern.rows(p.rows[:0], keys)
			p.narrow(v, timeColumn, p.wanted.Times, v.Times)
			for _, row := range p.rows {
				if len(s.index.amended) == 0 || !s.index.superseded(v, row) {
					found[keys.at(row)&statusBits]++
				}
			}
		})
		for i, status := range job.Statuses {
			counts.ByStatus[status] += found[i]
		}
		return err
	})
	return counts, err
}
