package kvstore

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/jetjob/jetjob/subjects"
)

// LeaseLife is how long a lease lasts after its last renewal.
const LeaseLife = 1500 * time.Millisecond

const (
	leaseKey       = "leader"
	renewInterval  = LeaseLife / 6
	requestTimeout = LeaseLife / 3
)

// ErrLeaseTaken is why a held lease ended, as [context.Cause] tells it.
var ErrLeaseTaken = errors.New("another scheduler has the lease")

// Lease decides which scheduler tries to lead. It is no fence: a holder that was frozen believes
// in its lease for a moment after it wakes. Each node times the lease by its own monotonic clock,
// so clocks need not agree.
type Lease struct {
	bucket *Bucket[tenant]
	self   tenant
	// hasHeld is set once this process has had the lease. From then on, another process under the same
	// node name is no dead predecessor but a live twin on a copied data folder, and gets its turn.
	hasHeld bool
	last    atomic.Pointer[renewal]
}

// renewal is a write of the lease that succeeded.
type renewal struct {
	asked  time.Time
	tenure uint64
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
// held ends with ctx, with release, or with ErrLeaseTaken as its cause. It goes on while the bucket
// cannot be reached, as during its election, when the journal may well be. See Tenure.
// Call release in every case, and before the next Acquire. It hands the lease over at once.
func (l *Lease) Acquire(ctx context.Context) (held context.Context, release func(), err error) {
	revision, err := l.await(ctx)
	if err != nil {
		return nil, nil, err
	}
	l.hasHeld = true

	held, end := context.WithCancelCause(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() { l.keep(held, end, revision) })
	return held, sync.OnceFunc(func() {
		end(nil)
		renewing.Wait()
		l.vacate(context.WithoutCancel(ctx))
	}), nil
}

// Tenure is zero unless the lease was renewed so lately that no other node can have it. For as
// long as it stays the same, no other node can have had it either.
func (l *Lease) Tenure() uint64 {
	last := l.last.Load()
	// The wall clock goes on while the machine sleeps.
	if last == nil || max(time.Since(last.asked), time.Since(last.asked.Round(0))) >= LeaseLife {
		return 0
	}
	return last.tenure
}

// await returns the revision that this process wrote. It polls, because a watcher would fall
// silent with the server that it is on, which is just when it is needed.
func (l *Lease) await(ctx context.Context) (revision uint64, err error) {
	var seen uint64
	var since time.Time
	for {
		revision, err = l.take(ctx, func(entry Entry[tenant]) bool {
			if entry.Revision != seen {
				seen, since = entry.Revision, time.Now()
			}
			return l.inherits(entry.Value) || time.Since(since) >= LeaseLife
		})
		if err == nil || errors.Is(err, nats.ErrConnectionClosed) {
			return revision, err
		}
		if err := pause(ctx, busyInterval); err != nil {
			return 0, err
		}
	}
}

func (l *Lease) inherits(from tenant) bool {
	return from.Node == l.self.Node && !l.hasHeld
}

// take writes the lease if it is vacant, or if may allows it.
func (l *Lease) take(ctx context.Context, may func(Entry[tenant]) bool) (uint64, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	switch entry, err := l.bucket.Get(ctx, leaseKey); {
	case errors.Is(err, ErrNotFound):
		return l.bucket.Create(ctx, leaseKey, l.self)
	case err != nil:
		return 0, err
	case entry.Value == l.self: // a write of ours whose answer was lost
		return entry.Revision, nil
	case may(entry):
		return l.bucket.Update(ctx, leaseKey, l.self, entry.Revision)
	default:
		return 0, ErrLeaseTaken
	}
}

func (l *Lease) keep(held context.Context, end context.CancelCauseFunc, revision uint64) {
	defer l.last.Store(nil)
	for wait := time.Duration(0); pause(held, wait) == nil; {
		asked := time.Now()
		renewed, err := l.renew(held, revision)
		if err == nil {
			l.last.Store(&renewal{asked: asked, tenure: cmp.Or(l.Tenure(), renewed)})
			revision, wait = renewed, renewInterval-time.Since(asked)
			continue
		}
		if errors.Is(err, ErrConflict) { // it has expired, is another's, or has a renewal whose answer was lost
			renewed, err = l.take(held, func(Entry[tenant]) bool { return false })
		}
		switch wait = busyInterval; {
		case err == nil:
			revision = renewed
		case errors.Is(err, ErrLeaseTaken), errors.Is(err, nats.ErrConnectionClosed):
			end(err)
		}
	}
}

func (l *Lease) renew(ctx context.Context, revision uint64) (uint64, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return l.bucket.Update(ctx, leaseKey, l.self, revision)
}

// vacate deletes the lease if it is still ours. Should that fail, the lease runs out by itself.
func (l *Lease) vacate(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	for l.bucket.js.Conn().IsConnected() {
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
