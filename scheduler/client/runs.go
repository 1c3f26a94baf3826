package client

import (
	"context"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
)

// pollFor is the length of one long poll: below the idle timeout of common proxies.
const pollFor = "25s"

// Trigger makes a run, and returns it once it is stored. If the trigger's key is known, it returns
// the run that the key made before.
func (c *Client) Trigger(ctx context.Context, trigger job.Trigger) (*job.Run, error) {
	r := post(trigger, "runs")
	r.repeatable = trigger.Key != ""
	return call[*job.Run](ctx, c, r)
}

// TriggerMany makes one run for each trigger, all of them or none, and gives their receipts in the
// same order. A *job.ItemError says which trigger was refused. A few thousand in a call is fastest.
func (c *Client) TriggerMany(ctx context.Context, triggers []job.Trigger) ([]job.Receipt, error) {
	r := post(leanBatchOf(triggers), "runs", "batch")
	r.repeatable = !slices.ContainsFunc(triggers, func(t job.Trigger) bool { return t.Key == "" })
	return items[job.Receipt](ctx, c, r)
}

// Runs walks the runs that the filter selects, newest first: as many as its Limit, or all if that
// is zero. They come without parameters, inputs, errors and outputs, which Run gives.
func (c *Client) Runs(ctx context.Context, filter job.RunFilter) iter.Seq2[*job.Run, error] {
	return pages[*job.Run](ctx, c, filter.Limit, func() request {
		return get(query{
			"app": filter.App, "job": filter.Job, "status": statusList(filter.Statuses), "worker": filter.Worker,
			"since": instant(filter.Since), "until": instant(filter.Until), "flow": number(filter.Flow), "cursor": number(filter.Before),
		}, "runs")
	})
}

func statusList(statuses []job.Status) string {
	names := make([]string, len(statuses))
	for i, status := range statuses {
		names[i] = string(status)
	}
	return strings.Join(names, ",")
}

// Run gets one run.
func (c *Client) Run(ctx context.Context, id int64) (*job.Run, error) {
	return call[*job.Run](ctx, c, get(nil, runPath(id)...))
}

// Await returns a run once it has ended, however it did: look at its Status.
// It waits out a scheduler's absence, for as long as ctx allows.
func (c *Client) Await(ctx context.Context, id int64) (*job.Run, error) {
	for {
		run, err := persist(ctx, func() (*job.Run, error) {
			return call[*job.Run](ctx, c, get(query{"wait": pollFor}, runPath(id)...))
		})
		if err != nil || run.Status.Ended() {
			return run, err
		}
	}
}

// Cancel stops a run and returns it. One that is running stays so until its handler has stopped.
func (c *Client) Cancel(ctx context.Context, id int64) (*job.Run, error) {
	return call[*job.Run](ctx, c, post(nil, runPath(id, "cancel")...))
}

// Rerun repeats a run that has ended, with its time and parameters, and returns the new run.
// With failedOnly, the shards that succeeded are left out.
func (c *Client) Rerun(ctx context.Context, id int64, failedOnly bool) (*job.Run, error) {
	return call[*job.Run](ctx, c, post(api.Rerun{FailedOnly: failedOnly}, runPath(id, "rerun")...))
}

// Days gives the counts and durations of runs for each day in UTC. They outlive the runs.
func (c *Client) Days(ctx context.Context, q api.DayQuery) ([]job.Day, error) {
	return items[job.Day](ctx, c, get(query{"app": q.App, "job": q.Job, "since": instant(q.Since), "until": instant(q.Until)}, "days"))
}

// Purge removes ended runs and their logs.
func (c *Client) Purge(ctx context.Context, purge api.Purge) (api.Purged, error) {
	return call[api.Purged](ctx, c, post(purge, "purge"))
}

func runPath(id int64, rest ...string) []string {
	return append([]string{"runs", strconv.FormatInt(id, 10)}, rest...)
}
