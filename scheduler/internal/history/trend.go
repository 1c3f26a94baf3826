package history

import (
	"context"
	"slices"
	"time"

	"github.com/jetjob/jetjob/subjects/job"
)

// TrendQuery asks for Count periods of Step from From on. From and Step are whole minutes.
type TrendQuery struct {
	Apps  []string // an empty name stands for all apps
	From  time.Time
	Step  time.Duration
	Count int
}

// Period sums up the ended runs that were scheduled from its Date on.
type Period struct {
	job.Day
	// The lag is from the due time to the start, of the Fired runs: those that a schedule started.
	Fired, TotalLagMillis, MaxLagMillis int64
}

// Trend reads sums that were made as the runs came, so its cost does not grow with their number.
func (s *Store) Trend(ctx context.Context, q TrendQuery) ([]Period, error) {
	from, step := q.From.Unix(), int64(q.Step/time.Second)
	wanted, found := bounds{from, from + step*int64(q.Count) - 1}, make([]beat, q.Count)
	add := func(b *beat) {
		if wanted.has(b.start) {
			found[(b.start-from)/step].add(b)
		}
	}
	err := s.read(ctx, func(recent []record) error {
		fresh, err := s.index.pulseOf(recent)
		if err != nil {
			return err
		}
		for _, b := range slices.Concat(fresh.beats, s.index.newest().pulse.beats) {
			if slices.Contains(q.Apps, "") || slices.Contains(q.Apps, b.app) {
				add(b)
			}
		}
		kind := minuteTable
		if from%hourSeconds == 0 && step%hourSeconds == 0 {
			kind = hourTable
		}
		return s.index.eachBeat(kind, q.Apps, wanted, add)
	})
	periods := make([]Period, q.Count)
	for i, b := range found {
		periods[i] = Period{b.onDay(from + step*int64(i)), b.fired, b.totalLag, b.maxLag}
	}
	return periods, err
}

func (x *index) eachBeat(kind int, apps []string, wanted bounds, visit func(*beat)) error {
	keys := make([]int64, len(apps))
	for i, app := range apps {
		keys[i] = nameKey(app, "")
	}
	return x.scan(x.segments, kind, func(v *view) {
		if !v.Times.meets(wanted) {
			return
		}
		v.part(bodyPart)
		for row := range v.Rows {
			if slices.Contains(keys, v.at(keyColumn, row)) && wanted.has(v.at(timeColumn, row)) {
				if b := decode(v, row, codeBeat); slices.Contains(apps, b.app) {
					visit(b)
				}
			}
		}
	})
}

func (x *index) pulseOf(recent []record) (*pulse, error) {
	var p pulse
	return &p, x.replay(recent, p.count, p.amend)
}
