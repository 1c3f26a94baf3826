package auth

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jetjob/jetjob/kvstore"
	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
)

func workerCredential(entry kvstore.Entry[record]) api.WorkerCredential {
	return api.WorkerCredential{ID: entry.Key, App: entry.Value.App, IssuedBy: entry.Value.IssuedBy, IssuedAt: entry.Value.IssuedAt}
}

// Workers lists the tokens of an app's workers, oldest first.
func (t *Tokens) Workers(ctx context.Context, app string) (all []api.WorkerCredential, err error) {
	err = t.bucket.Changes().Read(ctx, func(entry kvstore.Entry[record]) {
		if !entry.Deleted && entry.Value.App == app {
			all = append(all, workerCredential(entry))
		}
	})
	slices.SortFunc(all, func(a, b api.WorkerCredential) int { return a.IssuedAt.Compare(b.IssuedAt) })
	return all, err
}

// RevokeWorker returns once Verify refuses the token, on every scheduler that can read the bucket.
func (t *Tokens) RevokeWorker(ctx context.Context, app, id string, w Witness) error {
	if !isID(id) {
		return errNoSuchToken
	}
	entry, err := t.bucket.Get(ctx, id)
	if errors.Is(err, kvstore.ErrNotFound) || err == nil && entry.Value.App != app {
		err = errNoSuchToken
	}
	if err == nil {
		change := job.AuditChange{App: app, Target: id, Before: State(workerCredential(entry))}
		err = w(ctx, revocation(change), func(ctx context.Context) error { return t.bucket.Delete(ctx, id) })
	}
	if err == nil {
		time.Sleep(freshFor)
	}
	return err
}

// WatchRevoked calls revoked with the TokenID of each worker's token that has been revoked, and
// of each that is from now on, until ctx ends.
func (t *Tokens) WatchRevoked(ctx context.Context, revoked func(tokenID string)) error {
	return t.bucket.Watch(ctx, func(entry kvstore.Entry[record]) {
		if entry.Deleted && isID(entry.Key) {
			revoked(entry.Key)
		}
	}, nil)
}
