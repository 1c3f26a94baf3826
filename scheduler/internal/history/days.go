package history

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/jetjob/jetjob/subjects/job"
)

// DayQuery selects daily counts: of everything, of an app or of a job. Zero fields select all.
type DayQuery struct {
	App string
	Job string // needs App
	// Apps, if it is not nil, stands in for App: the counts of all these are added up.
	Apps []string
	// From and To are any times within the first and the last day.
	From, To time.Time
}

func (q *DayQuery) matchesDay(day int64) bool {
	return day >= dayOf(q.From) && (q.To.IsZero() || day <= dayOf(q.To))
}

// Days returns the days that have runs, oldest first. A run counts on the day it was scheduled for.
func (s *Store) Days(ctx context.Context, q DayQuery) ([]job.Day, error) {
	if err := checkScope(q.App, q.Job); err != nil {
		return nil, err
	}
	var found counter
	err := s.read(ctx, func(recent []record) error {
		fresh, err := s.index.countRecent(recent)
		if err != nil {
			return err
		}
		if q.Apps == nil {
			q.Apps = []string{q.App}
		}
		for _, q.App = range q.Apps {
			found.addUnfiled(&q, fresh.tallies, s.index.newest().counts.tallies)
			if err := s.index.addDays(&found, &q); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(found.tallies, func(a, b tally) int { return cmp.Compare(a.day, b.day) })
	days := make([]job.Day, len(found.tallies))
	for i, t := range found.tallies {
		days[i] = t.onDay(t.day)
	}
	return days, nil
}

// addUnfiled counts the tallies that are in no table yet.
func (c *counter) addUnfiled(q *DayQuery, lists ...[]tally) {
	filter := job.RunFilter{App: q.App, Job: q.Job}
	for _, tallies := range lists {
		for i := range tallies {
			if t := &tallies[i]; filter.MatchesJob(job.Ref{App: t.app, Name: t.job}) && q.matchesDay(t.day) {
				c.of(scope{day: t.day}).add(&t.sums, 1)
			}
		}
	}
}

func checkScope(app, name string) error {
	if app == "" && name != "" {
		return job.Refuse(job.ErrInvalid, "job %q needs its app too", name)
	}
	return nil
}

func dayTable(name string) int {
	if name == "" {
		return totalDayTable
	}
	return jobDayTable
}

func (x *index) addDays(into *counter, q *DayQuery) error {
	p := pattern{mask: appBits | jobBits, want: nameKey(q.App, q.Job), statuses: 1}
	return x.scan(x.segments, dayTable(q.Job), func(v *view) {
		wanted := func(day int64) bool { return q.matchesDay(day) && x.counts(v.segment, day) }
		if !slices.ContainsFunc(v.segment.Days, wanted) || q.Job != "" && p.rulesOut(v.segment) {
			return
		}
		for _, row := range p.rows(nil, v.part(keyColumn)) {
			if t := decode(v, row, codeTally); t.app == q.App && t.job == q.Job && wanted(t.day) {
				into.of(scope{day: t.day}).add(&t.sums, 1)
			}
		}
	})
}

// counts reports whether a segment's tallies of a day still count.
func (x *index) counts(seg *segment, day int64) bool { return seg.ID >= x.recounted[day] }

// countRecent works out what the backlog will do to the counts.
func (x *index) countRecent(recent []record) (*counter, error) {
	var c counter
	return &c, x.replay(recent, c.count, c.amend)
}

// replay passes on the runs of the backlog. One that amends comes with what its earlier record counted for.
func (x *index) replay(recent []record, count func(*job.Run), amend func(*job.Run, *job.Day)) error {
	for i, rec := range recent {
		switch {
		case rec.amends:
			was, err := x.shareOf(rec.run.ID, recent[:i])
			if err != nil {
				return err
			}
			amend(rec.run, was)
		case rec.run != nil:
			count(rec.run)
		}
	}
	return nil
}

// shareOf returns what a run's latest record added to the counts, or nil if there is none.
func (x *index) shareOf(id int64, recent []record) (*job.Day, error) {
	run, _, err := x.find(id, recent)
	if run == nil {
		return nil, err
	}
	return share(run), nil
}
