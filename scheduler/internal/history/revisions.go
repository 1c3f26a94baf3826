package history

import (
	"cmp"
	"context"
	"slices"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// listedRevisions bounds an answer, since each revision may hold a big script.
const listedRevisions = 100

// Revisions returns up to 100 revisions of a job, newest first. Their specs must not be changed.
func (s *Store) Revisions(ctx context.Context, uid int64) ([]job.Revision, error) {
	var (
		found  []job.Revision
		newest highest
	)
	err := s.read(ctx, func(recent []record) error {
		for _, rec := range recent {
			if rec.revision != nil && rec.revision.UID == uid {
				found = append(found, *rec.revision)
			}
		}
		return s.index.scan(s.index.newestFirst(), revisionTable, func(v *view) {
			uids := v.part(uidColumn)
			for row := v.Rows - 1; row >= 0; row-- {
				if uids.at(row) == uid && v.at(idColumn, row) != deletion && newest.offer(v.at(idColumn, row), listedRevisions) {
					found = append(found, *decodeRevision(v, row))
				}
			}
		})
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(found, func(a, b job.Revision) int { return cmp.Compare(b.Number, a.Number) })
	return found[:min(len(found), listedRevisions)], nil
}

func decodeRevision(v *view, row int) *job.Revision {
	var revision job.Revision
	if data := decode(v, row, text[string]); v.err == nil {
		v.err = subjects.Unmarshal([]byte(*data), &revision)
	}
	return &revision
}
