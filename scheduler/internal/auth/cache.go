package auth

import (
	"context"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"
)

const (
	// lease is how long a scheduler may rely on what it has read, counted from before it asked.
	// So once a write is this old, no scheduler relies on anything older, whether or not it can be reached.
	lease       = 500 * time.Millisecond
	cachedItems = 10_000
)

// cache answers for the bucket while a lease runs, and renews the leases that are in use in the
// background. A steady client therefore never waits for NATS. It never answers from a lapsed lease.
type cache struct {
	fetch   func(ctx context.Context, key string) (item, error)
	items   *lru.Cache[string, leased]
	flights singleflight.Group
}

type leased struct {
	item
	asked time.Time
}

func newCache(fetch func(context.Context, string) (item, error)) *cache {
	items, _ := lru.New[string, leased](cachedItems) // it refuses only a size below one
	return &cache{fetch: fetch, items: items}
}

func (c *cache) get(ctx context.Context, key string) (item, error) {
	now := time.Now()
	if held, ok := c.items.Get(key); ok && now.Sub(held.asked) < lease {
		if now.Sub(held.asked) > lease/2 {
			c.renew(key)
		}
		return held.item, nil
	}
	for {
		select {
		case <-ctx.Done():
			return item{}, context.Cause(ctx)
		case result := <-c.renew(key):
			// A read that was already under way may have been asked too long ago.
			if got := result.Val.(leased); result.Err != nil || now.Sub(got.asked) < lease {
				return got.item, result.Err
			}
		}
	}
}

func (c *cache) renew(key string) <-chan singleflight.Result {
	return c.flights.DoChan(key, func() (_ any, err error) {
		got := leased{asked: time.Now()}
		got.item, err = c.fetch(context.Background(), key)
		switch {
		case err != nil:
		case got.item == item{}:
			c.items.Remove(key) // absence is not kept, so that a new session works at once everywhere
		default:
			c.items.Add(key, got)
		}
		return got, err
	})
}

// settle follows a write, and outlasts every lease on what was there before it.
func settle(err error) error {
	if err == nil {
		time.Sleep(lease + lease/50) // clocks may run at slightly different speeds
	}
	return err
}
