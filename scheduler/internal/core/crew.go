package core

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/jetjob/jetjob/subjects/job"
)

// crew is the ready workers that meet one set of needs. Jobs with the same needs share it.
type crew struct {
	handler string
	labels  map[string]string
	pinned  []string

	workers      []*worker // in the pinned order, or by name
	starvedSince Millis    // 0 while it has workers
	pool         lanePair
	jobs         int
}

func (c *crew) starved() bool { return len(c.workers) == 0 }

func (c *crew) offers(w *worker) bool {
	_, byName := slices.BinarySearch(w.beat.Handlers, c.handler)
	_, offersAny := slices.BinarySearch(w.beat.Handlers, job.AnyHandler)
	return byName || offersAny && !job.IsBuiltin(c.handler)
}

func (c *crew) matches(w *worker) bool {
	for key, value := range c.labels {
		if has, ok := w.beat.Labels[key]; !ok || has != value {
			return false
		}
	}
	return true
}

func (c *crew) muster(a *app, now Millis) {
	c.workers = nil
	for _, w := range a.ready {
		if c.offers(w) && c.matches(w) && (c.pinned == nil || slices.Contains(c.pinned, w.beat.Name)) {
			c.workers = append(c.workers, w)
		}
	}
	slices.SortStableFunc(c.workers, func(x, y *worker) int {
		return slices.Index(c.pinned, x.beat.Name) - slices.Index(c.pinned, y.beat.Name)
	})
	c.pool.init(a, c.workers, false)
	if c.starvedSince = cmp.Or(c.starvedSince, now); !c.starved() {
		c.starvedSince = 0
	}
}

// crewFor finds who may run a job. A trigger's pins go before the job's, and those before the app's.
func (a *app) crewFor(d *job.Definition, pinned []string, now Millis) *crew {
	spec := &d.Pattern.Spec
	for _, fallback := range [][]string{spec.Workers, a.spec.Workers, nil} {
		if len(pinned) == 0 {
			pinned = fallback
		}
	}
	key := d.HandlerName()
	if len(spec.Labels)+len(pinned) > 0 {
		key = fmt.Sprintf("%q %q %q", key, spec.Labels, pinned)
	}
	c := a.crews[key]
	if c == nil {
		c = &crew{handler: d.HandlerName(), labels: spec.Labels, pinned: pinned}
		c.muster(a, now)
		if a.crews == nil {
			a.crews = map[string]*crew{}
		}
		a.crews[key] = c
	}
	return c
}

func (l *Leader) crewOf(r *run) *crew {
	if pinned := r.particular().Workers; len(pinned) > 0 {
		return r.job.app.crewFor(r.job.definition, pinned, l.now)
	}
	return r.job.crew
}

// dropIdleCrews forgets the needs of edited jobs and past triggers.
func (a *app) dropIdleCrews() {
	maps.DeleteFunc(a.crews, func(_ string, c *crew) bool {
		return c.jobs == 0 && c.pool[0].live+c.pool[1].live+a.offered == 0
	})
}

// regroup brings an app's crews up to date with its fleet, and routes waiting shards afresh.
func (l *Leader) regroup(a *app) {
	if !a.fleetChanged {
		return
	}
	a.fleetChanged = false
	a.ready, a.slots = nil, 0
	for _, w := range a.sortedWorkers() {
		if w.state() == job.WorkerReady {
			a.ready = append(a.ready, w)
			a.slots += w.beat.Slots
		}
	}
	relieved := map[*crew]Millis{}
	for _, c := range a.crews {
		since := c.starvedSince
		if c.muster(a, l.now); since != 0 && !c.starved() {
			relieved[c] = since
		}
	}
	if len(relieved) > 0 {
		for _, j := range a.sortedJobs() {
			if since, ok := relieved[j.crew]; ok {
				l.misfire(j, since, job.ReasonNoWorker)
				l.closeGapIfOver(j)
				l.wakeIfHeld(j)
			}
		}
	}
	l.reroute(a)
}

// whyStarved says which need no worker meets.
func (c *crew) whyStarved(a *app) *job.Reason {
	var offering, matching bool
	var handlers []string
	for _, w := range a.ready {
		offering = offering || c.offers(w)
		matching = matching || c.offers(w) && c.matches(w)
		handlers = append(handlers, w.beat.Handlers...)
	}
	switch {
	case matching:
		return &job.Reason{Code: job.ReasonPinned, Names: c.pinned}
	case offering:
		var labels []string
		for _, key := range slices.Sorted(maps.Keys(c.labels)) {
			labels = append(labels, key+"="+c.labels[key])
		}
		return &job.Reason{Code: job.ReasonLabels, Names: labels}
	default:
		slices.Sort(handlers)
		handlers = slices.Compact(handlers)
		return &job.Reason{Code: job.ReasonHandler, Text: c.handler, Names: handlers[:min(len(handlers), maxReasonNames)]}
	}
}
