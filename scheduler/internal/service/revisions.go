package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
)

// Revisions lists the revisions that are kept of a job, the current one first.
func (s *Service) Revisions(ctx context.Context, who Principal, ref job.Ref) ([]job.Revision, error) {
	info, err := s.Job(ctx, who, ref)
	if err != nil {
		return nil, err
	}
	kept, err := s.cfg.History.Revisions(ctx, info.UID)
	if err != nil {
		return nil, err
	}
	revisions := []job.Revision{info.Revision}
	for _, revision := range kept {
		if revision.Number < info.Number {
			revisions = append(revisions, revision)
		}
	}
	return revisions, nil
}

// Revision gets one revision of a job.
func (s *Service) Revision(ctx context.Context, who Principal, ref job.Ref, number int) (job.Revision, error) {
	revisions, err := s.Revisions(ctx, who, ref)
	if err != nil {
		return job.Revision{}, err
	}
	return findRevision(revisions, number)
}

func findRevision(revisions []job.Revision, number int) (job.Revision, error) {
	if at := slices.IndexFunc(revisions, func(r job.Revision) bool { return r.Number == number }); at >= 0 {
		return revisions[at], nil
	}
	newest, oldest := revisions[0], revisions[len(revisions)-1]
	return job.Revision{}, job.Refuse(job.ErrNotFound, "job %s has no revision %d: it has %d to %d",
		newest.Spec.Ref(), number, oldest.Number, newest.Number)
}

// Rollback saves an earlier definition of a job as its next revision.
func (s *Service) Rollback(ctx context.Context, who Principal, ref job.Ref, to api.Rollback) (job.Change, error) {
	if to.Revision < 1 {
		return job.Change{}, wrong("revision", "is required: give the number of the revision to go back to")
	}
	revisions, err := s.Revisions(ctx, who, ref)
	if err != nil {
		return job.Change{}, err
	}
	past, err := findRevision(revisions, to.Revision)
	if err != nil {
		return job.Change{}, err
	}
	return s.PutJob(ctx, who, api.PutJob{
		Spec:   past.Spec,
		Expect: cmp.Or(to.Expect, revisions[0].Number),
		Note:   cmp.Or(to.Note, fmt.Sprintf("back to revision %d", past.Number)),
	})
}
