package history

import "github.com/jetjob/jetjob/subjects/job"

const (
	minuteSeconds = 60
	hourSeconds   = 60 * minuteSeconds
)

// slot is a minute or an hour of an app, or of everything (no app).
type slot struct {
	app   string
	start int64 // in Unix time
}

// beat sums up the runs that were scheduled in a slot.
type beat struct {
	slot
	sums
	fired, totalLag, maxLag int64
}

func (b *beat) add(other *beat) {
	b.sums.add(&other.sums, 1)
	b.fired, b.totalLag, b.maxLag = b.fired+other.fired, b.totalLag+other.totalLag, max(b.maxLag, other.maxLag)
}

func codeBeat(c *codec, b *beat) {
	text(c, &b.app)
	for i := range job.Statuses {
		number(c, &b.counts[i])
	}
	for _, n := range []*int64{&b.start, &b.started, &b.total, &b.longest, &b.fired, &b.totalLag, &b.maxLag} {
		number(c, n)
	}
}

// pulse adds up runs by slot. Unlike the daily counts, it is only in the index, and goes with its runs.
type pulse struct {
	beats  []*beat
	places map[slot]*beat
	last   *beat // runs come in rows of one app and minute, which so need no look-up
}

func (p *pulse) of(app string, at, length int64) *beat {
	s := slot{app, at - at%length}
	if p.last != nil && p.last.slot == s {
		return p.last
	}
	if p.last = p.places[s]; p.last == nil {
		if p.places == nil {
			p.places = map[slot]*beat{}
		}
		p.last = &beat{slot: s}
		p.places[s], p.beats = p.last, append(p.beats, p.last)
	}
	return p.last
}

func (p *pulse) count(r *job.Run) {
	b := p.of(r.App, r.ScheduledAt.Unix(), minuteSeconds)
	b.count(r)
	if r.Cause == job.CauseSchedule && !r.StartedAt.IsZero() {
		lag := max(r.StartedAt.UnixMilli()-r.ScheduledAt.UnixMilli(), 0)
		b.fired, b.totalLag, b.maxLag = b.fired+1, b.totalLag+lag, max(b.maxLag, lag)
	}
}

// amend counts a run in place of what it was, if that is known. Its lag has been counted.
func (p *pulse) amend(r *job.Run, was *job.Day) {
	if was != nil {
		b := p.of(r.App, r.ScheduledAt.Unix(), minuteSeconds)
		b.sums.add(new(sumsOf(was)), -1)
		b.count(r)
	}
}

// settlePulse turns the pulse into rows, for each app and for everything.
func (s *segment) settlePulse() {
	for kind, length := range map[int]int64{minuteTable: minuteSeconds, hourTable: hourSeconds} {
		var rows pulse
		for _, b := range s.pulse.beats {
			rows.of(b.app, b.start, length).add(b)
			rows.of("", b.start, length).add(b)
		}
		t := &s.Tables[kind]
		for _, b := range rows.beats {
			t.add(row{keyColumn: nameKey(b.app, ""), timeColumn: b.start, spanColumn: addBody(t, b, codeBeat)})
		}
	}
	s.pulse = pulse{}
}
