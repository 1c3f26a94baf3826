package history

import (
	"time"

	"github.com/jetjob/jetjob/subjects/job"
)

const oneDay = 24 * time.Hour

// dayOf is the Unix time of the midnight, in UTC, that begins t's day.
func dayOf(t time.Time) int64 { return t.Truncate(oneDay).Unix() }

// sums is a job.Day in a form that is cheap to add up.
type sums struct {
	counts                  [statusBits + 1]int64 // by statusKey
	started, total, longest int64
}

func sumsOf(d *job.Day) sums {
	s := sums{started: d.Started, total: d.TotalMillis, longest: d.MaxMillis}
	for status, n := range d.Counts {
		s.counts[statusKey(status)] += n
	}
	return s
}

func (s *sums) onDay(day int64) job.Day {
	d := job.Day{
		Date: time.Unix(day, 0).UTC(), Counts: map[job.Status]int64{},
		Started: s.started, TotalMillis: s.total, MaxMillis: s.longest,
	}
	for i, status := range job.Statuses {
		if s.counts[i] != 0 {
			d.Counts[status] = s.counts[i]
		}
	}
	return d
}

func (s *sums) count(r *job.Run) {
	n := int64(1)
	if r.Gap != nil {
		n = r.Gap.Count
	}
	s.counts[statusKey(r.Status)] += n
	// A lost run ends when it is given up, which says nothing of how long it ran.
	if !r.StartedAt.IsZero() && r.Status != job.Lost {
		millis := max(r.EndedAt.UnixMilli()-r.StartedAt.UnixMilli(), 0)
		s.started, s.total, s.longest = s.started+1, s.total+millis, max(s.longest, millis)
	}
}

// add adds other, or with sign -1 takes it away. The longest duration cannot be taken back.
func (s *sums) add(other *sums, sign int64) {
	for i, n := range other.counts {
		s.counts[i] += sign * n
	}
	s.started += sign * other.started
	s.total += sign * other.total
	s.longest = max(s.longest, sign*other.longest)
}

// share is what one run adds to its day.
func share(r *job.Run) *job.Day {
	var s sums
	s.count(r)
	return new(s.onDay(dayOf(r.ScheduledAt)))
}

// scope is a day of a job, of an app (no job) or of everything (no app).
type scope struct {
	app, job string
	uid, day int64
}

type tally struct {
	scope
	sums
}

func codeTally(c *codec, t *tally) {
	text(c, &t.app)
	text(c, &t.job)
	number(c, &t.uid)
	number(c, &t.day)
	for i := range job.Statuses {
		number(c, &t.counts[i])
	}
	number(c, &t.started)
	number(c, &t.total)
	number(c, &t.longest)
}

// counter adds up sums by scope.
type counter struct {
	tallies []tally
	places  map[scope]int
}

// of is valid until the next call.
func (c *counter) of(s scope) *sums {
	i, ok := c.places[s]
	if !ok {
		if c.places == nil {
			c.places = map[scope]int{}
		}
		i = len(c.tallies)
		c.places[s], c.tallies = i, append(c.tallies, tally{scope: s})
	}
	return &c.tallies[i].sums
}

func (c *counter) count(r *job.Run) {
	c.of(scope{r.App, r.Job, r.JobUID, dayOf(r.ScheduledAt)}).count(r)
}

// amend counts a run in place of what it was. If that is not known, the counts stay.
func (c *counter) amend(r *job.Run, was *job.Day) {
	if was != nil {
		c.of(scope{r.App, r.Job, r.JobUID, dayOf(was.Date)}).add(new(sumsOf(was)), -1)
		c.count(r)
	}
}

// totals adds the tallies of jobs up to those of their apps and of everything.
func (c *counter) totals() []tally {
	var apps, all counter
	for i := range c.tallies {
		t := &c.tallies[i]
		apps.of(scope{app: t.app, day: t.day}).add(&t.sums, 1)
	}
	for _, t := range apps.tallies {
		all.of(scope{day: t.day}).add(&t.sums, 1)
	}
	return append(apps.tallies, all.tallies...)
}
