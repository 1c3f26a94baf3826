package auth

import (
	"context"
	"errors"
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
		_, _, err = d.AddUser(ctx, name, nil)
		require.NoError(t, err)
	}
	_, err = d.RemoveUser(ctx, "gone")
	require.NoError(t, err)
	require.NoError(t, d.Sweep(ctx, time.Now().Add(2*api.LinkLifetime)))
	left, err := d.all(ctx)
	require.NoError(t, err)
	assert.Len(t, left, 1)
	assert.Contains(t, left, userKey("kept"))
}

func TestARevokedWorkerTokenFailsAndIsAnnounced(t *testing.T) {
	_, js := natstest.Start(t)
	ctx := t.Context()
	tokens, err := NewTokens(ctx, js)
	require.NoError(t, err)
	token, err := tokens.IssueWorker(ctx, "billing", AdminName)
	require.NoError(t, err)
	identity, err := tokens.Verify(ctx, token)
	require.NoError(t, err)
	revoked := make(chan string, 1)
	go func() { _ = tokens.WatchRevoked(ctx, func(id string) { revoked <- id }) }()

	_, err = tokens.RevokeWorker(ctx, "shop", identity.TokenID)
	require.ErrorIs(t, err, errNoSuchToken)
	_, err = tokens.RevokeWorker(ctx, "billing", identity.TokenID)
	require.NoError(t, err)
	_, err = tokens.Verify(ctx, token)
	require.ErrorIs(t, err, ErrUnknownToken)
	assert.Equal(t, WorkerTokenID(token), <-revoked)
}
