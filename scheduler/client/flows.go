package client

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
)

// Flow gets the flow of any of its runs.
func (c *Client) Flow(ctx context.Context, run int64) (api.Flow, error) {
	return call[api.Flow](ctx, c, get(nil, runPath(run, "flow")...))
}

// AwaitFlow returns a run's flow once it has ended, however it did: look at its Status.
// It waits out a scheduler's absence, for as long as ctx allows.
func (c *Client) AwaitFlow(ctx context.Context, run int64) (api.Flow, error) {
	for {
		flow, err := persist(ctx, func() (api.Flow, error) {
			return call[api.Flow](ctx, c, get(query{"wait": pollFor}, runPath(run, "flow")...))
		})
		if err != nil || flow.Status.Ended() {
			return flow, err
		}
	}
}

// ResumeFlow repeats what did not succeed of each step at which a run's flow stopped. The steps
// that were skipped for them then follow.
func (c *Client) ResumeFlow(ctx context.Context, run int64) (api.Flow, error) {
	return call[api.Flow](ctx, c, post(nil, runPath(run, "flow", "resume")...))
}

// CancelFlow stops every live run of a run's flow, and lets no further step start.
func (c *Client) CancelFlow(ctx context.Context, run int64) (api.Flow, error) {
	return call[api.Flow](ctx, c, post(nil, runPath(run, "flow", "cancel")...))
}

// Mark declares that a run which ended otherwise has succeeded.
func (c *Client) Mark(ctx context.Context, run int64, reason string, startDependants bool) (*job.Run, error) {
	return call[*job.Run](ctx, c, post(api.Mark{Reason: reason, StartDependants: &startDependants}, runPath(run, "mark")...))
}

// StartBackfill runs a job for its due times in a past range, or previews that.
func (c *Client) StartBackfill(ctx context.Context, ref job.Ref, start api.StartBackfill) (job.Backfill, error) {
	r := post(start, "jobs", ref.App, ref.Name, "backfills")
	r.repeatable = start.Preview
	return call[job.Backfill](ctx, c, r)
}

// Backfills lists a job's recent backfills, newest first.
func (c *Client) Backfills(ctx context.Context, ref job.Ref) ([]job.Backfill, error) {
	return items[job.Backfill](ctx, c, get(nil, "jobs", ref.App, ref.Name, "backfills"))
}

// CancelBackfill stops a backfill and its live runs.
func (c *Client) CancelBackfill(ctx context.Context, ref job.Ref, id int64) (job.Backfill, error) {
	r := post(nil, "jobs", ref.App, ref.Name, "backfills", strconv.FormatInt(id, 10), "cancel")
	r.repeatable = true
	return call[job.Backfill](ctx, c, r)
}

// AwaitBackfill returns a backfill once it has ended, and shows it to progress, if that is not nil,
// at most a second apart. It waits out a scheduler's absence, for as long as ctx allows.
func (c *Client) AwaitBackfill(ctx context.Context, ref job.Ref, id int64, progress func(job.Backfill)) (job.Backfill, error) {
	for pause := 50 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		all, err := persist(ctx, func() ([]job.Backfill, error) { return c.Backfills(ctx, ref) })
		if err != nil {
			return job.Backfill{}, err
		}
		i := slices.IndexFunc(all, func(b job.Backfill) bool { return b.ID == id })
		if i < 0 {
			return job.Backfill{}, job.Refuse(job.ErrNotFound, "job %s has no backfill %d", ref, id)
		}
		if progress != nil {
			progress(all[i])
		}
		if all[i].Status.Ended() {
			return all[i], nil
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return all[i], ctx.Err()
		}
	}
}
