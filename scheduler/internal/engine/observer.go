package engine

import (
	"context"
	"time"

	"github.com/jetjob/jetjob/subjects"
)

// Commit is what this node has just stored as the leader. It is shared, and must not be changed.
type Commit struct {
	Entries []*subjects.Entry
	Facts   subjects.Facts
	Took    time.Duration
}

// Observer hears of each commit on the node that made it, and on no other. A replay tells it nothing.
type Observer interface {
	// Committed is called beside the leader's loop, but before the next commit, so it must be quick.
	Committed(Commit)
	// Lead works for one term, which ends with ctx.
	Lead(ctx context.Context, e *Engine)
}

func (t *term) startObservers(ctx context.Context) {
	for _, o := range t.config.Observers {
		t.group.Go(func() error {
			o.Lead(ctx, t.Engine)
			return nil
		})
	}
}

func (t *term) observe(c *commit) {
	for _, o := range t.config.Observers {
		o.Committed(Commit{Entries: c.out.Entries, Facts: c.out.Facts, Took: c.took})
	}
}
