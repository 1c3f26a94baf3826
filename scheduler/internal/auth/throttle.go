package auth

import (
	"net/netip"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/time/rate"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
)

type allowance struct {
	burst int
	every time.Duration
}

// Only failures count against a name. One address runs out long before the name does, so a single
// stranger cannot lock a user out.
var (
	perAddress       = allowance{30, 2 * time.Second}
	perNameAtAddress = allowance{5, time.Minute}
	perName          = allowance{30, 20 * time.Second}
)

const throttledKeys = 50_000

// Throttle limits the attempts to sign in on one scheduler.
type Throttle struct {
	mu       sync.Mutex
	limiters *simplelru.LRU[throttleKey, *rate.Limiter]
}

type throttleKey struct {
	name    string
	network netip.Prefix
}

// NewThrottle makes a Throttle that has seen no attempt.
func NewThrottle() *Throttle {
	limiters, _ := simplelru.NewLRU[throttleKey, *rate.Limiter](throttledKeys, nil) // it refuses only a size below one
	return &Throttle{limiters: limiters}
}

// Attempt counts an attempt before it is made, so that many at once gain nothing. name may be
// empty. Call forgive unless the password was wrong.
func (t *Throttle) Attempt(now time.Time, from netip.Addr, name string) (forgive func(), err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	// One IPv6 host can choose among all the addresses of its /64.
	network, _ := from.Prefix(min(from.BitLen(), 64))
	var charged []*rate.Reservation
	forgive = func() {
		for _, r := range charged {
			r.CancelAt(now)
		}
	}
	_, err = t.charge(now, throttleKey{network: network}, perAddress)
	if err != nil || name == "" {
		return forgive, err
	}
	r, err := t.charge(now, throttleKey{name, network}, perNameAtAddress)
	if err != nil {
		return nil, err
	}
	charged = append(charged, r)
	if r, err = t.charge(now, throttleKey{name: "*" + name}, perName); err != nil {
		forgive()
		return nil, err
	}
	charged = append(charged, r)
	return forgive, nil
}

func (t *Throttle) charge(now time.Time, key throttleKey, a allowance) (*rate.Reservation, error) {
	limiter, ok := t.limiters.Get(key)
	if !ok {
		limiter = rate.NewLimiter(rate.Every(a.every), a.burst)
		t.limiters.Add(key, limiter)
	}
	r := limiter.ReserveN(now, 1)
	if wait := r.DelayFrom(now); wait > 0 {
		r.CancelAt(now)
		return nil, job.Refuse(api.ErrThrottled, "too many attempts to sign in: try again in %s", wait.Truncate(time.Second)+time.Second)
	}
	return r, nil
}
