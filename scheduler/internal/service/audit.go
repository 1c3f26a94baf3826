package service

import (
	"cmp"
	"context"
	"encoding/json"
	"strconv"
	"time"

	"go.uber.org/zap"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/engine"
	"github.com/jetjob/jetjob/subjects"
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

// recordTimeout outlasts a change of leader.
const recordTimeout = 20 * time.Second

// record audits what has been done outside the journal. That cannot be undone, and a revocation
// must not fail for want of a leader, so an entry that the journal does not take goes to the log.
func (s *Service) record(ctx context.Context, entry *job.AuditEntry, changes ...job.AuditChange) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordTimeout)
	defer cancel()
	entry.Changes = changes
	if _, err := engine.Audit.Do(ctx, s.cfg.Engine, *entry); err != nil {
		s.cfg.Access.Log.Error("an action may be missing from the audit trail", zap.Reflect("entry", entry), zap.Error(err))
	}
}

// state is the before or the after of a change.
func state[T any](value T) json.RawMessage {
	data, _ := subjects.Marshal(value) // the API's types can always be encoded
	return data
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
