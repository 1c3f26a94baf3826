package kvstore_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/kvstore"
	"github.com/jetjob/jetjob/subjects"
)

const leaseKey = "leader"

var leaseBucket = jetstream.KeyValueConfig{Bucket: subjects.LeaseBucket}

// candidate is a process. Closing its connection is as good as killing it.
type candidate struct {
	*kvstore.Lease
	t    *testing.T
	conn *nats.Conn
}

type term struct {
	held    context.Context
	release func()
}

func (n *node) candidate(name string) candidate {
	js := n.connect()
	lease, err := kvstore.NewLease(n.t.Context(), js, name)
	require.NoError(n.t, err)
	return candidate{lease, n.t, js.Conn()}
}

func (c candidate) stand() <-chan term {
	won := make(chan term, 1)
	go func() {
		if held, release, err := c.Acquire(c.t.Context()); err == nil {
			won <- term{held, release}
		}
	}()
	return won
}

func (c candidate) holder() string {
	holder, err := c.Holder(c.t.Context())
	require.NoError(c.t, err)
	return holder
}

func stored(t *testing.T, kv jetstream.KeyValue) jetstream.KeyValueEntry {
	t.Helper()
	entry, err := kv.Get(t.Context(), leaseKey)
	require.NoError(t, err)
	return entry
}

func awaitRenewal(t *testing.T, kv jetstream.KeyValue, after uint64) {
	t.Helper()
	require.Eventually(t, func() bool {
		entry, err := kv.Get(t.Context(), leaseKey)
		return err == nil && entry.Revision() > after
	}, patience, 10*time.Millisecond)
}

func (c candidate) awaitTenure() (tenure uint64) {
	c.t.Helper()
	require.Eventually(c.t, func() bool {
		tenure = c.Tenure()
		return tenure != 0
	}, patience, 10*time.Millisecond)
	return tenure
}

func TestALeaseLastsUntilItIsReleased(t *testing.T) {
	n, _ := withBucket(t, leaseBucket)
	a, b := n.candidate("a"), n.candidate("b")
	assert.Empty(t, b.holder())
	first := receive(t, a.stand())

	waiting := b.stand()
	require.Never(t, func() bool { return len(waiting) > 0 || first.held.Err() != nil }, kvstore.LeaseLife*3/2, 10*time.Millisecond)
	assert.Equal(t, "a", b.holder())

	first.release()
	second := receive(t, waiting)
	require.Error(t, first.held.Err())
	assert.Equal(t, "b", a.holder())

	second.release()
	assert.Empty(t, a.holder())
}

// A busy machine can slow one handover. A lease that was left to run out would slow them all.
func TestAReleasedLeaseIsNotWaitedOut(t *testing.T) {
	n, kv := withBucket(t, leaseBucket)
	holder, next := n.candidate("a"), n.candidate("b")
	current := receive(t, holder.stand())
	took := make([]time.Duration, 5)
	for i := range took {
		waiting := next.stand()
		awaitRenewal(t, kv, stored(t, kv).Revision()) // by when the candidate has found the lease taken
		released := time.Now()
		current.release()
		current = receive(t, waiting)
		took[i], holder, next = time.Since(released), next, holder
	}
	slices.Sort(took)
	assert.Less(t, took[len(took)/2], kvstore.LeaseLife/2, took)
}

func TestADeadHolderIsReplaced(t *testing.T) {
	n, kv := withBucket(t, leaseBucket)
	a := n.candidate("a")
	first := receive(t, a.stand())
	waiting := n.candidate("b").stand()

	renewed := stored(t, kv).Created()
	a.conn.Close()
	killed := time.Now()
	receive(t, waiting)
	assert.WithinRange(t, time.Now(), renewed.Add(kvstore.LeaseLife), killed.Add(2*kvstore.LeaseLife))
	receive(t, first.held.Done())
	assert.Zero(t, a.Tenure())
}

func TestARestartedNodeTakesItsLeaseBackAndATwinDoesNotFight(t *testing.T) {
	n, _ := withBucket(t, leaseBucket)
	old := n.candidate("a")
	first := receive(t, old.stand())

	// The old process goes on renewing, so the new one cannot have won by waiting.
	second := receive(t, n.candidate("a").stand())
	receive(t, first.held.Done())
	require.ErrorIs(t, context.Cause(first.held), kvstore.ErrLeaseTaken)

	first.release()
	again := old.stand()
	require.Never(t, func() bool { return len(again) > 0 || second.held.Err() != nil }, kvstore.LeaseLife/2, 10*time.Millisecond)
}

func TestALeaseRidesOutOutages(t *testing.T) {
	n, kv := withBucket(t, leaseBucket)
	a := n.candidate("a")
	first := receive(t, a.stand())

	// A renewal whose answer was lost looks like this.
	unknown, err := kv.Put(t.Context(), leaseKey, stored(t, kv).Value())
	require.NoError(t, err)
	awaitRenewal(t, kv, unknown)
	require.NoError(t, first.held.Err())

	before := a.awaitTenure()
	n.stop()
	require.Eventually(t, func() bool { return a.Tenure() == 0 }, patience, 10*time.Millisecond)
	n.start()
	assert.NotEqual(t, before, a.awaitTenure(), "another node could have led in between")
	require.NoError(t, first.held.Err())
}

func TestAcquireEndsWithItsContextOrItsConnection(t *testing.T) {
	n, _ := withBucket(t, leaseBucket)
	receive(t, n.candidate("a").stand())
	b := n.candidate("b")

	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	_, _, err := b.Acquire(ctx)
	require.ErrorIs(t, err, context.DeadlineExceeded)

	b.conn.Close()
	_, _, err = b.Acquire(t.Context())
	require.ErrorIs(t, err, nats.ErrConnectionClosed)
}
