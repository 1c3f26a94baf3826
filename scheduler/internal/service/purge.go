package service

import (
	"cmp"
	"context"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/history"
	"github.com/jetjob/jetjob/subjects/job"
)

// Purge removes the runs that ended before a time, and the log lines that were stored before it.
func (s *Service) Purge(ctx context.Context, who Principal, purge api.Purge) (api.Purged, error) {
	if err := cmp.Or(who.may(administer, purge.App), checkScope(purge.App, purge.Job), checkTime("before", purge.Before)); err != nil {
		return api.Purged{}, err
	}
	if purge.Before.IsZero() {
		return api.Purged{}, wrong("before", "is required: give the time before which runs are removed")
	}
	var purged api.Purged
	did := who.did("run.purge", "ended before "+purge.Before.UTC().Format(time.RFC3339))
	err := s.witnessed(ctx, did, job.AuditChange{App: purge.App, Job: purge.Job}, func(ctx context.Context) (err error) {
		if purged.Runs, err = s.cfg.History.Purge(ctx, history.Purge(purge)); err != nil {
			return err
		}
		if err := s.cfg.Logs.Purge(ctx, purge.App, purge.Job, purge.Before); err != nil {
			return job.Refuse(job.ErrUnavailable, "%d runs were removed, but not the logs, so purge again: %v", purged.Runs, err)
		}
		return nil
	})
	return purged, err
}
