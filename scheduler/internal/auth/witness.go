package auth

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// Change is what a write is about to do. It holds no secret.
type Change struct {
	job.AuditChange
	// Revokes says that it gives nobody any access that they lacked.
	Revokes bool
}

// Witness stands between a change that has passed its checks and the store. It either calls write
// and returns its error, or refuses the change.
type Witness func(ctx context.Context, change Change, write func(context.Context) error) error

// Unwitnessed lets every change through.
func Unwitnessed(ctx context.Context, _ Change, write func(context.Context) error) error {
	return write(ctx)
}

// State is the before or the after of a change.
func State[T any](value T) json.RawMessage {
	data, _ := subjects.Marshal(value) // the API's types can always be encoded
	return data
}

// givingAccess is for a change that may look like a revocation, but opens a way in: a new password, or a link.
func (w Witness) givingAccess(ctx context.Context, change Change, write func(context.Context) error) error {
	change.Revokes = false
	return w(ctx, change, write)
}

func userAdded(u *user) Change {
	return Change{AuditChange: job.AuditChange{Target: u.Name, After: State(u.shown())}}
}

func userEdited(before, after *user) Change {
	change := userAdded(after)
	change.Before = State(before.shown())
	change.Revokes = (after.Disabled || !before.Disabled) && slices.Equal(after.Roles.Within(before.Roles).Tidy(), after.Roles.Tidy())
	return change
}

func revocation(change job.AuditChange) Change { return Change{AuditChange: change, Revokes: true} }
