package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/scheduler/internal/engine"
	"github.com/jetjob/jetjob/subjects/job"
)

// ResumeFlow repeats what did not succeed of each step at which a run's flow stopped.
func (s *Service) ResumeFlow(ctx context.Context, who Principal, run int64) (api.Flow, error) {
	flow, err := s.flowFor(ctx, who, view, run)
	if err != nil {
		return api.Flow{}, err
	}
	stopped := slices.DeleteFunc(slices.Clone(flow.Steps), func(r *job.Run) bool { return !core.Resumable(r) })
	if err := flow.mayMoveOrAny(who, stopped); err != nil {
		return api.Flow{}, err
	}
	if err := s.checkIntact(ctx, flow); err != nil {
		return api.Flow{}, err
	}
	resume := core.Resume{Flow: core.PastFlowOf(flow.Flow), Audit: who.did("flow.resume", "")}
	for _, step := range stopped {
		past, err := s.find(ctx, step.ID)
		if err != nil {
			return api.Flow{}, err
		}
		again, err := core.RerunOf(past, true, who.Name)
		if err != nil {
			return api.Flow{}, err
		}
		resume.Steps = append(resume.Steps, again)
	}
	if _, err := engine.Resume.Do(ctx, s.cfg.Engine, resume); err != nil {
		return api.Flow{}, err
	}
	return s.moved(ctx, who, run, "resumed")
}

// CancelFlow stops every live run of a run's flow, and lets no further step start.
func (s *Service) CancelFlow(ctx context.Context, who Principal, run int64) (api.Flow, error) {
	flow, err := s.flowFor(ctx, who, view, run)
	if err != nil {
		return api.Flow{}, err
	}
	live := slices.DeleteFunc(slices.Clone(flow.Steps), func(r *job.Run) bool { return r.Status.Ended() })
	if err := flow.mayMoveOrAny(who, live); err != nil {
		return api.Flow{}, err
	}
	if len(live) == 0 { // whatever has come to life since was not checked
		return api.Flow{}, job.Refuse(job.ErrConflict, "flow %d has no run that is waiting or running", flow.ID)
	}
	if _, err := engine.CancelFlow.Do(ctx, s.cfg.Engine, core.CancelFlow{Flow: flow.ID, By: who.Name, Audit: who.did("flow.cancel", "")}); err != nil {
		return api.Flow{}, err
	}
	return s.moved(ctx, who, run, "cancelled")
}

// mayMoveOrAny refuses someone who operates none of the flow even if there is nothing to move.
func (f *wholeFlow) mayMoveOrAny(who Principal, steps []*job.Run) error {
	if len(steps) == 0 && !slices.ContainsFunc(f.Steps, func(r *job.Run) bool { return who.has(operate, r.App) }) {
		return job.Refuse(api.ErrForbidden, "this needs the role %s in the flow's apps, which %s lacks", operate, who.Name)
	}
	return f.mayMove(who, steps)
}

// moved reads a flow after a change. Its error must not be taken to mean that there was none.
func (s *Service) moved(ctx context.Context, who Principal, run int64, how string) (api.Flow, error) {
	flow, err := s.Flow(ctx, who, run, 0)
	if err != nil {
		return flow, fmt.Errorf("the flow was %s, but cannot be read: %w", how, err)
	}
	return flow, nil
}

// Mark declares that a run which ended otherwise has succeeded.
func (s *Service) Mark(ctx context.Context, who Principal, id int64, mark api.Mark) (*job.Run, error) {
	flow, err := s.flowFor(ctx, who, operate, id)
	if err != nil {
		return nil, err
	}
	if err := checkMark(mark); err != nil {
		return nil, err
	}
	run, err := s.find(ctx, id)
	if err == nil && *mark.StartDependants {
		err = cmp.Or(flow.mayMove(who, []*job.Run{run}), s.checkIntact(ctx, flow))
	}
	if err != nil {
		return nil, err
	}
	if !run.Status.Ended() {
		return nil, job.Refuse(job.ErrConflict, "run %d is still %s: wait for its end, or cancel it", id, run.Status)
	}
	marked, err := engine.MarkSucceeded.Do(ctx, s.cfg.Engine, core.MarkSucceeded{
		Run: run, Flow: core.PastFlowOf(flow.Flow), Reason: mark.Reason, StartDependants: *mark.StartDependants,
		By: who.Name, Audit: who.did("run.mark", mark.Reason),
	})
	if err != nil {
		return nil, err
	}
	return shown(marked), nil
}

// checkIntact refuses to move a flow of which history has lost a part: a step that has no record
// would be taken for one that never ran, and run again. The root is the oldest, so it goes first.
func (s *Service) checkIntact(ctx context.Context, flow *wholeFlow) error {
	root, err := s.find(ctx, flow.ID)
	if err != nil && !errors.Is(err, job.ErrNotFound) {
		return err
	}
	intact, known := err == nil && !root.SummaryOnly, map[int64]bool{}
	for _, run := range slices.Concat(flow.Steps, flow.Earlier) {
		known[run.ID] = true
	}
	for _, step := range flow.Steps {
		for _, parent := range step.Parents {
			intact = intact && (known[parent.Run] || step.JobUID == root.JobUID)
		}
	}
	if !intact {
		return job.Refuse(job.ErrConflict, "some runs of flow %d have expired or been purged, so going on could repeat a step: trigger the remaining jobs instead", flow.ID)
	}
	return nil
}

func checkMark(mark api.Mark) error {
	switch {
	case strings.TrimSpace(mark.Reason) == "":
		return wrong("reason", "is required: say why the run counts as succeeded")
	case mark.StartDependants == nil:
		return wrong("start_dependants", "is required: say whether the steps after the run start now")
	}
	return checkText("reason", mark.Reason, job.MaxTextBytes)
}
