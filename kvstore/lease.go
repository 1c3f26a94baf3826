package kvstore

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/jetjob/jetjob/subjects"
)

// LeaseLife is how long a lease lasts after its last renewal.
const LeaseLife = 2 * time.Second

const (
	leaseKey       = "leader"
	renewInterval  = LeaseLife / 4
	requestTimeout = LeaseLife / 2
)

// Why a held lease ended, as [context.Cause] tells it.
var (
	ErrLeaseExpired = errors.New("the lease could not be renewed in time")
	ErrLeaseTaken   = errors.New("another scheduler has the lease")
)

// Lease decides which scheduler tries to lead. It is no fence: a holder that was frozen believes
// in its lease for a moment after it wakes. Each node times the lease by its own monotonic clock,
// so clocks need not agree.
type Lease struct {
	bucket *Bucket[tenant]
	self   tenant
	// hasHeld is set once this process has had the lease. From then on, another process under the same
	// node name is no dead predecessor but a live twin on a copied data folder, and gets its turn.
	hasHeld bool
}

type tenant struct {
	subjects.Header
	Node    string `json:"node"`
	Process string `json:"process"`
}

// NewLease opens the lease for a node. Only one live process should have the node's name.
func NewLease(ctx context.Context, js jetstream.JetStream, node string) (*Lease, error) {
	bucket, err := Open[tenant](ctx, js, subjects.LeaseBucket)
	if err != nil {
		return nil, err
	}
	return &Lease{bucket: bucket, self: tenant{Header: subjects.Current, Node: node, Process: rand.Text()}}, nil
}

// Holder names the node that has the lease, or is empty if none has.
func (l *Lease) Holder(ctx context.Context) (string, error) {
	entry, err := l.bucket.Get(ctx, leaseKey)
	if errors.Is(err, ErrNotFound) {
		return "", nil
	}
	return entry.Value.Node, err
}

// Acquire waits until this node has the lease, and then keeps renewing it. A lease that an earlier
// process of the same node left behind is taken at once. Acquire outlasts outages of NATS: it fails
// only when ctx ends or the connection is closed for good.
//
// held ends with ctx, with release, or with ErrLeaseExpired or ErrLeaseTaken as its cause.
// Call release in every case, and before the next Acquire. It hands the lease over at once.
func (l *Lease) Acquire(ctx context.Context) (held context.Context, release func(), err error) {
	revision, asked, err := l.await(ctx)
	if err != nil {
		return nil, nil, err
	}
	l.hasHeld = true

	held, end := context.WithCancelCause(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() { l.keep(held, end, revision, asked) })
	return held, sync.OnceFunc(func() {
		end(nil)
		renewing.Wait()
		l.vacate(context.WithoutCancel(ctx))
	}), nil
}

// await returns the revision that this process wrote, and a time before it did.
func (l *Lease) await(ctx context.Context) (revision uint64, asked time.Time, err error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)

	changes := make(chan Entry[tenant])
	go func() {
		stop(l.bucket.Watch(ctx, func(entry Entry[tenant]) {
			select {
			case changes <- entry:
			case <-ctx.Done():
			}
		}, nil))
	}()

	var seen uint64 // the revision that has had its life when the timer fires
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		select {
		case <-ctx.Done():
			return 0, time.Time{}, context.Cause(ctx)
		case entry := <-changes:
			if !entry.Deleted && !l.inherits(entry.Value) {
				seen = entry.Revision
				timer.Reset(LeaseLife)
				continue
			}
		case <-timer.C:
		}
		asked = time.Now()
		revision, err = l.take(ctx, func(entry Entry[tenant]) bool { return entry.Revision == seen || l.inherits(entry.Value) })
		switch {
		case err == nil:
			return revision, asked, nil
		case errors.Is(err, ErrLeaseTaken):
			seen = revision
			timer.Reset(LeaseLife)
		default:
			timer.Reset(retryDelay)
		}
	}
}

func (l *Lease) inherits(from tenant) bool {
	return from == l.self || from.Node == l.self.Node && !l.hasHeld
}

// take writes the lease if it is vacant, or if may allows it. With ErrLeaseTaken it returns the rival's revision.
func (l *Lease) take(ctx context.Context, may func(Entry[tenant]) bool) (uint64, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	switch entry, err := l.bucket.Get(ctx, leaseKey); {
	case errors.Is(err, ErrNotFound):
		return l.bucket.Create(ctx, leaseKey, l.self)
	case err != nil:
		return 0, err
	case may(entry):
		return l.bucket.Update(ctx, leaseKey, l.self, entry.Revision)
	default:
		return entry.Revision, ErrLeaseTaken
	}
}

func (l *Lease) keep(held context.Context, end context.CancelCauseFunc, revision uint64, asked time.Time) {
	expiry := time.AfterFunc(LeaseLife-time.Since(asked), func() { end(ErrLeaseExpired) })
	defer expiry.Stop()
	for wait := renewInterval; pause(held, wait-time.Since(asked)) == nil; {
		asked = time.Now()
		switch renewed, err := l.renew(held, revision); {
		case err == nil:
			revision, wait = renewed, renewInterval
			expiry.Reset(LeaseLife - time.Since(asked))
		case errors.Is(err, ErrLeaseTaken):
			end(err)
		default:
			wait = retryDelay
		}
	}
}

func (l *Lease) renew(ctx context.Context, revision uint64) (uint64, error) {
	request, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	revision, err := l.bucket.Update(request, leaseKey, l.self, revision)
	if errors.Is(err, ErrConflict) {
		// The change may be a renewal of ours whose answer was lost.
		return l.take(ctx, func(entry Entry[tenant]) bool { return entry.Value == l.self })
	}
	return revision, err
}

// vacate deletes the lease if it is still ours. Should that fail, the lease runs out by itself.
func (l *Lease) vacate(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	for l.bucket.conn.IsConnected() {
		entry, err := l.bucket.Get(ctx, leaseKey)
		if err != nil || entry.Value != l.self {
			return
		}
		// A conflict may be with our own last renewal, which was still on its way.
		if !errors.Is(l.bucket.DeleteAt(ctx, leaseKey, entry.Revision), ErrConflict) {
			return
		}
	}
}
