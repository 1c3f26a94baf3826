package service

import (
	"context"
	"io"

	"github.com/jetjob/jetjob/scheduler/internal/backup"
)

// OpenBackup checks a request for a backup, so that a face can refuse it before it begins to stream.
// A backup needs no leader. If write fails, what it has written says why.
func (s *Service) OpenBackup(ctx context.Context, who Principal, withLogs bool) (write func(io.Writer) error, err error) {
	if err := who.may(administer, allApps); err != nil {
		return nil, err
	}
	return func(w io.Writer) error {
		entry := *who.did("backup.take", "")
		s.recordOrLog(ctx, entry) // a backup is needed most when there is no leader
		return s.recordFailure(ctx, entry, backup.Write(ctx, s.cfg.Engine.JetStream(), w, backup.Options{Release: s.cfg.Version, NoLogs: !withLogs}))
	}, nil
}
