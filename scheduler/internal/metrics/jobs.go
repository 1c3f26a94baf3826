package metrics

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/jetjob/jetjob/scheduler/internal/engine"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// A job with the tag has series of its own, within the caps.
const (
	tag           = "metrics"
	maxJobs       = 1000
	maxJobsPerApp = 100
)

// rest bounds how often the leader's loop is asked for all its jobs.
const rest = time.Second

func tagged(tags []string) bool { return slices.Contains(tags, tag) }

// Lead keeps up with the tags, and finds in history the successes that this node has not seen.
func (m *Meter) Lead(ctx context.Context, e *engine.Engine) {
	m.mu.Lock()
	m.terms++
	m.mu.Unlock()
	recalled := map[job.Ref]bool{}
	for {
		err := m.refresh(ctx, e, recalled)
		select {
		case <-time.After(rest):
		case <-ctx.Done():
			return
		}
		if err != nil {
			continue // the engine and history report their own troubles
		}
		select {
		case <-m.retagged:
		case <-ctx.Done():
			return
		}
	}
}

// mindTags needs the lock.
func (m *Meter) mindTags(f *subjects.Facts) {
	metered := func(uid int64) bool { return m.jobs[uid] != nil }
	if slices.ContainsFunc(f.Deleted, metered) || slices.ContainsFunc(f.Revisions, func(r *job.Revision) bool { return tagged(r.Spec.Tags) != metered(r.UID) }) {
		select {
		case m.retagged <- struct{}{}:
		default:
		}
	}
}

// refresh notes in recalled the apps and jobs whose last success it has looked up in this term.
func (m *Meter) refresh(ctx context.Context, e *engine.Engine, recalled map[job.Ref]bool) error {
	roster, err := engine.Roster.Do(ctx, e, struct{}{})
	if err != nil {
		return err
	}
	wanted := map[job.Ref]bool{}
	for _, r := range roster {
		wanted[job.Ref{App: r.Ref().App}] = true
	}
	for _, ref := range m.choose(roster) {
		wanted[ref] = true
	}
	for ref := range recalled {
		if !wanted[ref] {
			delete(recalled, ref)
		}
	}
	for ref := range wanted {
		if recalled[ref] {
			continue
		}
		last, err := m.config.History.List(ctx, job.RunFilter{App: ref.App, Job: ref.Name, Statuses: []job.Status{job.Succeeded}, Limit: 1})
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if recalled[ref] = true; len(last) > 0 {
			m.mu.Lock()
			m.noteSuccess(last[0])
			m.mu.Unlock()
		}
	}
	return nil
}

// choose gives series to the oldest of the tagged jobs, so that every leader picks the same.
func (m *Meter) choose(roster []*job.Definition) (chosen []job.Ref) {
	roster = slices.DeleteFunc(roster, func(r *job.Definition) bool { return !tagged(r.Profile.Tags) })
	slices.SortFunc(roster, func(a, b *job.Definition) int { return cmp.Compare(a.UID, b.UID) })
	m.mu.Lock()
	defer m.mu.Unlock()
	jobs, perApp := map[int64]*jobCounts{}, map[string]int{}
	for _, r := range roster {
		if perApp[r.Ref().App]++; perApp[r.Ref().App] <= maxJobsPerApp && len(jobs) < maxJobs {
			jobs[r.UID] = cmp.Or(m.jobs[r.UID], &jobCounts{Ref: r.Ref()})
			chosen = append(chosen, r.Ref())
		}
	}
	m.jobs, m.unmetered = jobs, len(roster)-len(jobs)
	return chosen
}
