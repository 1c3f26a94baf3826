package main

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// horizon is how many due seconds a fireLog can hold.
const horizon = 3600

// A fireLog holds when each job's handler started for each due second. Noting a start takes
// no lock and no allocation, so that it costs far less than any system's run.
type fireLog struct {
	jobs    int
	first   int64 // the Unix time of seconds[0]
	seconds [horizon]dueSecond
	fired   atomic.Bool
}

type dueSecond struct {
	allocate     sync.Once
	starts       []atomic.Int64 // by job, in Unix nanoseconds
	ran, doubled atomic.Int64
}

// A window is the due seconds from the first, up to but without the last.
type window struct{ from, to int64 }

// nextWindow leaves one to two seconds to warm up.
func nextWindow(seconds int) window {
	from := time.Now().Unix() + 2
	return window{from, from + int64(seconds)}
}

func newFireLog(jobs int) *fireLog { return &fireLog{jobs: jobs, first: time.Now().Unix() - 1} }

// note is a handler.
func (l *fireLog) note(job int, due time.Time) { l.add(job, due.Unix(), time.Now().UnixNano()) }

func (l *fireLog) add(job int, due, start int64) {
	s := &l.seconds[due-l.first]
	s.allocate.Do(func() {
		s.starts = make([]atomic.Int64, l.jobs)
		l.fired.Store(true)
	})
	if s.starts[job].CompareAndSwap(0, start) {
		s.ran.Add(1)
	} else {
		s.doubled.Add(1)
	}
}

func (l *fireLog) awaitFirst(ctx context.Context) error {
	return until(ctx, "the first fire", l.fired.Load)
}

// awaitLast takes a fire for missed if it has not started five seconds after the window.
func (l *fireLog) awaitLast(ctx context.Context, w window) error {
	return until(ctx, "the last fires", func() bool { return l.missed(w) == 0 || time.Now().Unix() >= w.to+5 })
}

// ran counts the different fires that have started.
func (l *fireLog) ran(w window) (n int) {
	for due := w.from; due < w.to; due++ {
		n += int(l.seconds[due-l.first].ran.Load())
	}
	return n
}

func (l *fireLog) missed(w window) int { return l.jobs*int(w.to-w.from) - l.ran(w) }

// counts tells how many fires did not start, and how many starts were one too many.
func (l *fireLog) counts(w window) []figure {
	var extra int64
	for due := w.from; due < w.to; due++ {
		extra += l.seconds[due-l.first].doubled.Load()
	}
	return []figure{{missed, float64(l.missed(w))}, {doubled, float64(extra)}}
}

// lags describes the time from due to start, of the fires that started.
func (l *fireLog) lags(w window) []figure {
	var lags []time.Duration
	l.each(w, func(due, start time.Time) { lags = append(lags, start.Sub(due)) })
	return percentiles(lags)
}

// longestGap is the longest time without a start, between the first one and end.
func (l *fireLog) longestGap(end time.Time) (gap time.Duration) {
	all := []time.Time{end}
	l.each(window{l.first, l.first + horizon}, func(_, start time.Time) { all = append(all, start) })
	slices.SortFunc(all, time.Time.Compare)
	for i := 1; i < len(all); i++ {
		gap = max(gap, all[i].Sub(all[i-1]))
	}
	return gap
}

func (l *fireLog) each(w window, visit func(due, start time.Time)) {
	for due := w.from; due < w.to; due++ {
		s := &l.seconds[due-l.first]
		if s.ran.Load() == 0 {
			continue
		}
		for job := range s.starts {
			if start := s.starts[job].Load(); start != 0 {
				visit(time.Unix(due, 0), time.Unix(0, start))
			}
		}
	}
}
