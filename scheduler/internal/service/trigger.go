package service

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jetjob/jetjob/scheduler/internal/audit"
	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/scheduler/internal/engine"
	"github.com/jetjob/jetjob/subjects/job"
)

// TriggerMany makes one run for each trigger: all of them or none. It keeps the triggers.
func (s *Service) TriggerMany(ctx context.Context, who Principal, triggers []job.Trigger) ([]job.Receipt, error) {
	if err := checkBatchLength("triggers", len(triggers)); err != nil || len(triggers) == 0 {
		return nil, err
	}
	submitted, err := s.submit(ctx, who, triggers)
	return submitted.Receipts, err
}

func (s *Service) submit(ctx context.Context, who Principal, triggers []job.Trigger) (engine.Submitted, error) {
	var scratch bytes.Buffer
	now := time.Now()
	for i := range triggers {
		if err := cmp.Or(who.mayTrigger(&triggers[i]), prepareTrigger(&triggers[i], now, &scratch)); err != nil {
			return engine.Submitted{}, &job.ItemError{Index: i, Err: err}
		}
	}
	if err := s.checkTriggerParams(ctx, triggers, now); err != nil {
		return engine.Submitted{}, err
	}
	return engine.Submit.Do(ctx, s.cfg.Engine, core.Submit{Triggers: triggers, Traceparent: traceparent(ctx), By: who.Name, Audit: who.did(audit.Trigger, "")})
}

// Trigger makes one run and returns it, once it has ended or wait has passed.
func (s *Service) Trigger(ctx context.Context, who Principal, trigger job.Trigger, wait time.Duration) (*job.Run, error) {
	if err := checkWait(wait); err != nil {
		return nil, err
	}
	submitted, err := s.submit(ctx, who, []job.Trigger{trigger})
	if err != nil {
		return nil, alone(err)
	}
	if submitted.Run != nil && wait == 0 {
		return shown(submitted.Run), nil
	}
	return s.made(ctx, who, submitted.Receipts[0], wait)
}

// Rerun repeats a run that has ended, or only the shards of it that did not succeed.
func (s *Service) Rerun(ctx context.Context, who Principal, id int64, failedOnly bool) (*job.Run, error) {
	past, err := s.runFor(ctx, who, operate, id)
	if err != nil {
		return nil, err
	}
	again, err := core.RerunOf(past, failedOnly, who.Name)
	if err != nil {
		return nil, err
	}
	again.Audit = who.did("run.rerun", fmt.Sprintf("repeats run %d", id))
	receipt, err := engine.Rerun.Do(ctx, s.cfg.Engine, again)
	if err != nil {
		return nil, alone(err)
	}
	return s.made(ctx, who, receipt, 0)
}

// made reads the run of a receipt. Its error must not be taken to mean that there is no run.
func (s *Service) made(ctx context.Context, who Principal, receipt job.Receipt, wait time.Duration) (*job.Run, error) {
	run, err := s.Run(ctx, who, receipt.Run, wait)
	if err != nil {
		return nil, fmt.Errorf("run %d was made, but cannot be read: %w", receipt.Run, err)
	}
	return run, nil
}

// Cancel stops a run and returns it as it then stands. Cancelling it again changes nothing.
func (s *Service) Cancel(ctx context.Context, who Principal, id int64) (*job.Run, error) {
	if _, err := s.runFor(ctx, who, operate, id); err != nil {
		return nil, err
	}
	_, err := engine.Cancel.Do(ctx, s.cfg.Engine, core.Cancel{Run: id, By: who.Name, Audit: who.did("run.cancel", "")})
	over := errors.Is(err, job.ErrNotFound) // the engine forgets a run as it ends
	if err != nil && !over {
		return nil, err
	}
	run, err := s.Run(ctx, who, id, 0)
	if err == nil && over && run.Status != job.Cancelled {
		return nil, job.Refuse(job.ErrConflict, "run %d has already ended: its status is %s", id, run.Status)
	}
	return run, err
}
