package service

import (
	"cmp"
	"context"
	"strconv"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
)

// did begins an audit entry. Given with a request to the engine, it is completed and stored with its effects.
func (p Principal) did(action, note string) *job.AuditEntry {
	entry := &job.AuditEntry{Who: p.Name, Credential: p.bearer.ID, Action: action, Note: note}
	if p.From.IsValid() {
		entry.From = p.From.String()
	}
	return entry
}

// Audit gives a page of the audit trail, newest first. A page may be short and still have a next.
func (s *Service) Audit(ctx context.Context, who Principal, filter job.AuditFilter) (api.List[*job.AuditEntry], error) {
	if err := cmp.Or(
		who.may(administer, allApps), checkScope(filter.App, filter.Job), checkSpan(filter.Since, filter.Until),
		checkNotNegative("cursor", filter.Before), checkLimit(filter.Limit),
	); err != nil {
		return api.List[*job.AuditEntry]{}, err
	}
	filter.Limit = cmp.Or(filter.Limit, api.DefaultPageSize)
	found, next, err := s.cfg.Engine.SearchAudit(ctx, filter)
	if err != nil {
		return api.List[*job.AuditEntry]{}, fromStore(err)
	}
	list := api.List[*job.AuditEntry]{Items: append([]*job.AuditEntry{}, found...)}
	if next != 0 {
		list.Next = strconv.FormatInt(next, 10)
	}
	return list, nil
}
