package service

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/scheduler/internal/engine"
	"github.com/jetjob/jetjob/subjects/job"
)

// Flow gets the flow of any run, once that flow has ended or wait has passed.
func (s *Service) Flow(ctx context.Context, who Principal, run int64, wait time.Duration) (api.Flow, error) {
	if err := checkWait(wait); err != nil {
		return api.Flow{}, err
	}
	whole, err := s.flowFor(ctx, who, view, run)
	if err != nil {
		return api.Flow{}, err
	}
	if seen, err := whole.shownTo(who); err != nil || wait == 0 || seen.Status.Ended() {
		return seen, err
	}
	if err := s.awaitFlow(ctx, whole.ID, wait); err != nil {
		return api.Flow{}, err
	}
	if who, err = s.Reauthenticate(ctx, who); err != nil {
		return api.Flow{}, err
	}
	return s.Flow(ctx, who, run, 0)
}

// awaitFlow returns once the flow has no live run, or wait has passed. A step opens in the same
// commit as its parent ends, so there is no such moment before the end.
func (s *Service) awaitFlow(ctx context.Context, id int64, wait time.Duration) error {
	waiting, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	for waiting.Err() == nil {
		live, err := engine.Runs.Do(ctx, s.cfg.Engine, job.RunFilter{Flow: id, Statuses: []job.Status{job.Waiting, job.Running}, Limit: 1})
		if err != nil || len(live) == 0 {
			return err
		}
		ended, stop := s.cfg.History.Watch(live[0].ID)
		if _, err := engine.Run.Do(ctx, s.cfg.Engine, live[0].ID); err == nil { // it did not end before the watch
			select {
			case <-ended:
			case <-waiting.Done():
			}
		}
		stop()
	}
	return ctx.Err()
}

// wholeFlow is a flow in every app, with the links that lead on from its steps.
type wholeFlow struct {
	job.Flow
	links []core.Link
}

// flowFor reads the flow of a run in whose app the principal has a role.
func (s *Service) flowFor(ctx context.Context, who Principal, needed api.Role, id int64) (*wholeFlow, error) {
	run, err := engine.Run.Do(ctx, s.cfg.Engine, id)
	if errors.Is(err, job.ErrNotFound) {
		run, err = s.cfg.History.Summary(ctx, id)
	}
	if run, err = who.admit(needed, id, run, err); err != nil {
		return nil, err
	}
	runs, err := s.liveAndEnded(ctx, job.RunFilter{Flow: run.FlowID(), Limit: math.MaxInt32})
	if err != nil {
		return nil, err
	}
	if len(runs) == 0 {
		return nil, job.Refuse(job.ErrNotFound, "run %d has just expired or been purged", id)
	}
	whole := &wholeFlow{Flow: job.FlowOf(runs)}
	whole.links, err = engine.Links.Do(ctx, s.cfg.Engine, refsOf(whole.Steps))
	return whole, err
}

func refsOf(runs []*job.Run) []job.Ref {
	refs := make([]job.Ref, len(runs))
	for i, run := range runs {
		refs[i] = run.Ref()
	}
	return refs
}

// shownTo leaves out other apps' runs and jobs. The status is that of what remains.
func (f *wholeFlow) shownTo(who Principal) (api.Flow, error) {
	var runs []*job.Run
	for _, run := range slices.Concat(f.Steps, f.Earlier) {
		if who.has(view, run.App) {
			runs = append(runs, summary(run))
		}
	}
	if runs == nil {
		return api.Flow{}, job.Refuse(job.ErrNotFound, "flow %d has no run left in the apps that you may see", f.ID)
	}
	seen := job.FlowOf(runs)
	flow := api.Flow{ID: f.ID, Status: seen.Status, Steps: seen.Steps, Earlier: seen.Earlier, Pending: []string{}}
	drawn := map[string]bool{}
	for _, step := range flow.Steps {
		drawn[step.Ref().String()] = true
	}
	if !f.Status.Ended() {
		live := slices.DeleteFunc(slices.Clone(f.Steps), func(r *job.Run) bool { return r.Status.Ended() })
		for _, ref := range f.ahead(live) {
			if !who.has(view, ref.App) {
				continue
			}
			if flow.Status.Ended() {
				flow.Status = job.Waiting // for another app's step
			}
			if !drawn[ref.String()] {
				flow.Pending, drawn[ref.String()] = append(flow.Pending, ref.String()), true
			}
		}
	}
	flow.Edges = slices.DeleteFunc(f.edges(), func(e api.Edge) bool { return !drawn[e.From] || !drawn[e.To] })
	return flow, nil
}

// edges are those of the jobs as they are now, and those that runs followed before an edit.
func (f *wholeFlow) edges() []api.Edge {
	edges := make([]api.Edge, 0, len(f.links))
	for _, link := range f.links {
		edges = append(edges, api.Edge{From: link.Parent.String(), To: link.Child.String(), On: link.On})
	}
	for _, step := range f.Steps {
		for _, parent := range step.Parents {
			edges = append(edges, api.Edge{From: parent.Job, To: step.Ref().String()})
		}
	}
	byEnds := func(a, b api.Edge) int { return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To)) }
	slices.SortStableFunc(edges, byEnds)
	return slices.CompactFunc(edges, func(a, b api.Edge) bool { return byEnds(a, b) == 0 })
}

// ahead lists the jobs that may yet run in the flow because of these steps, nearest first.
func (f *wholeFlow) ahead(steps []*job.Run) []job.Ref {
	children, passed := map[job.Ref][]job.Ref{}, map[job.Ref]bool{}
	for _, link := range f.links {
		children[link.Parent] = append(children[link.Parent], link.Child)
	}
	for _, step := range f.Steps {
		passed[step.Ref()] = !step.Unmet()
	}
	queue := refsOf(steps)
	for i := 0; i < len(queue); i++ {
		for _, child := range children[queue[i]] {
			if !passed[child] {
				queue, passed[child] = append(queue, child), true
			}
		}
	}
	return queue[len(steps):]
}

// mayMove needs an operator of the steps' apps, and of all that may run because of them.
func (f *wholeFlow) mayMove(who Principal, steps []*job.Run) error {
	for _, ref := range append(refsOf(steps), f.ahead(steps)...) {
		if !who.has(view, ref.App) {
			return job.Refuse(api.ErrForbidden, "this would reach steps in an app that %s may not see: ask an operator of all the flow's apps", who.Name)
		}
		if err := who.may(operate, ref.App); err != nil {
			return err
		}
	}
	return nil
}
