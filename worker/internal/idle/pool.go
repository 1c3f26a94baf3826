// Package idle keeps state that is set up on first use, and retired when it has long been unused.
package idle

import (
	"context"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/jetjob/jetjob/worker/internal/guard"
)

// Key names the state of a handler, or of one job that uses it.
type Key struct {
	Handler string
	PerJob  bool
	Job     int64
}

// State is a value, and how to retire it.
type State struct {
	Value any
	Close func(context.Context) error // may be nil
}

// Pool holds at most one State for a key: the old one is closed before the next is opened.
type Pool struct {
	base  context.Context
	grace time.Duration
	log   *zap.Logger

	mu       sync.Mutex
	idle     time.Duration
	leases   map[Key]*Lease
	retiring int
	retired  chan struct{} // hints that retiring fell
}

// Lease keeps a State open until it is released. Those who use the state share one.
type Lease struct {
	State
	pool   *Pool
	key    Key
	parent *Lease

	busy     chan struct{} // set while the state is opened or closed, and closed afterwards
	users    int
	lastUsed time.Time
	timer    *time.Timer
}

// NewPool makes a pool that retires state once it was unused for idle, and gives each Close the grace.
func NewPool(base context.Context, idle, grace time.Duration, log *zap.Logger) *Pool {
	return &Pool{base: base, idle: idle, grace: grace, log: log, leases: make(map[Key]*Lease), retired: make(chan struct{}, 1)}
}

// Acquire returns the key's state, and calls open if there is none. The parent, if any, must be
// held by the caller, and is not retired before this state is.
func (p *Pool) Acquire(ctx context.Context, key Key, parent *Lease, open func() (State, error)) (*Lease, error) {
	for {
		p.mu.Lock()
		lease := p.leases[key]
		if lease == nil {
			lease = &Lease{pool: p, key: key, parent: parent, busy: make(chan struct{}), users: 1}
			p.leases[key] = lease
			if parent != nil {
				parent.users++
			}
			p.mu.Unlock()
			return lease, lease.open(open)
		}
		busy := lease.busy
		if busy == nil {
			lease.users++
			p.mu.Unlock()
			return lease, nil
		}
		p.mu.Unlock()
		select {
		case <-busy:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (l *Lease) open(open func() (State, error)) (err error) {
	opened := false
	defer func() { // open may panic
		l.pool.mu.Lock()
		defer l.pool.mu.Unlock()
		if !opened {
			l.remove()
			return
		}
		close(l.busy)
		l.busy = nil
	}()
	l.State, err = open()
	opened = err == nil
	return err
}

// Release ends one use.
func (l *Lease) Release() {
	l.pool.mu.Lock()
	defer l.pool.mu.Unlock()
	l.lastUsed = time.Now()
	l.users--
	l.review()
}

// review retires the state if it is due, or sees that it is looked at again. The pool is locked.
func (l *Lease) review() {
	if l.users > 0 || l.busy != nil {
		return
	}
	switch wait := l.pool.idle - time.Since(l.lastUsed); {
	case wait <= 0:
		if l.timer != nil {
			l.timer.Stop()
		}
		l.busy = make(chan struct{})
		l.pool.retiring++
		go l.retire()
	case l.timer == nil:
		l.timer = time.AfterFunc(wait, func() {
			l.pool.mu.Lock()
			defer l.pool.mu.Unlock()
			l.timer = nil
			l.review()
		})
	}
}

func (l *Lease) retire() {
	p := l.pool
	ctx, cancel := context.WithTimeout(p.base, p.grace)
	defer cancel()
	complain := func(err error) {
		if err != nil {
			p.log.Error("cannot retire a handler's state", zap.String("handler", l.key.Handler), zap.Error(err))
		}
	}
	guard.Call(func() {
		if l.Close != nil {
			complain(l.Close(ctx))
		}
	}, func(crash error) {
		complain(crash)
		p.mu.Lock()
		defer p.mu.Unlock()
		l.remove()
		p.retiring--
		select {
		case p.retired <- struct{}{}:
		default:
		}
	})
}

// remove frees the key for another state. The pool is locked.
func (l *Lease) remove() {
	delete(l.pool.leases, l.key)
	close(l.busy)
	if l.parent != nil {
		l.parent.users--
		l.parent.review()
	}
}

// Close retires all unused state, and waits up to the grace for that. State that is still in use
// is retired when it is released.
func (p *Pool) Close() {
	timeout := time.After(p.grace)
	p.mu.Lock()
	p.idle = 0
	for _, lease := range p.leases {
		lease.review()
	}
	for p.retiring > 0 {
		p.mu.Unlock()
		select {
		case <-p.retired:
		case <-timeout:
			p.log.Error("a hook that retires state ignores its context, and is left running")
			return
		}
		p.mu.Lock()
	}
	p.mu.Unlock()
}
