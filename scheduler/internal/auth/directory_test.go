package auth

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/natstest"
)

func TestASteadyClientNeverWaitsAndALapsedLeaseIsRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var away atomic.Bool
		c := newCache(func(context.Context, string) (item, error) {
			if away.Load() {
				return item{}, errors.New("away")
			}
			time.Sleep(time.Millisecond)
			return item{User: &user{}}, nil
		})
		for i := range 100 {
			began := time.Now()
			_, err := c.get(t.Context(), "key")
			require.NoError(t, err)
			assert.Equal(t, i == 0, time.Since(began) > 0)
			time.Sleep(lease / 10)
		}
		away.Store(true)
		require.NoError(t, settle(nil))
		_, err := c.get(t.Context(), "key")
		require.EqualError(t, err, "away")
	})
}

func TestSweepLeavesOnlyWhatIsInUse(t *testing.T) {
	_, js := natstest.Start(t)
	ctx := t.Context()
	d, err := OpenDirectory(ctx, js)
	require.NoError(t, err)
	for _, name := range []string{"kept", "gone"} {
		_, err = d.AddUser(ctx, name, nil, Unwitnessed)
		require.NoError(t, err)
	}
	require.NoError(t, d.RemoveUser(ctx, "gone", Unwitnessed))
	require.NoError(t, d.Sweep(ctx, time.Now().Add(2*api.LinkLifetime)))
	left, err := d.all(ctx)
	require.NoError(t, err)
	assert.Len(t, left, 1)
	assert.Contains(t, left, userKey("kept"))
}

func TestAnEditThatIsOvertakenIsWitnessedAgain(t *testing.T) {
	_, js := natstest.Start(t)
	d, err := OpenDirectory(t.Context(), js)
	require.NoError(t, err)
	_, err = d.AddUser(t.Context(), "mei", nil, Unwitnessed)
	require.NoError(t, err)
	var seen []Change
	promotion := api.UserChange{Roles: &api.Roles{{App: api.EveryApp, Role: api.Admin}}}
	_, err = d.ChangeUser(t.Context(), "mei", promotion, func(ctx context.Context, change Change, write func(context.Context) error) error {
		if seen = append(seen, change); len(seen) == 1 {
			_, err := d.ChangeUser(ctx, "mei", api.UserChange{Disabled: new(true)}, Unwitnessed)
			require.NoError(t, err)
		}
		return write(ctx)
	})
	require.NoError(t, err)
	require.Len(t, seen, 2)
	assert.Contains(t, string(seen[1].Before), `"disabled":true`)
	assert.False(t, seen[1].Revokes)
}

func TestARevokedWorkerTokenFailsAndIsAnnounced(t *testing.T) {
	_, js := natstest.Start(t)
	ctx := t.Context()
	tokens, err := NewTokens(ctx, js)
	require.NoError(t, err)
	token, err := tokens.IssueWorker(ctx, "billing", AdminName, Unwitnessed)
	require.NoError(t, err)
	identity, err := tokens.Verify(ctx, token)
	require.NoError(t, err)
	revoked := make(chan string, 1)
	var watching sync.WaitGroup
	t.Cleanup(watching.Wait)
	watching.Go(func() { _ = tokens.WatchRevoked(ctx, func(id string) { revoked <- id }) })

	require.ErrorIs(t, tokens.RevokeWorker(ctx, "shop", identity.TokenID, Unwitnessed), errNoSuchToken)
	require.NoError(t, tokens.RevokeWorker(ctx, "billing", identity.TokenID, Unwitnessed))
	_, err = tokens.Verify(ctx, token)
	require.ErrorIs(t, err, ErrUnknownToken)
	assert.Equal(t, WorkerTokenID(token), <-revoked)
}
