package monitoring_test

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/test/harness"
)

// watch follows events from now on. Each call of next gives one that is no bookmark.
func watch(t *testing.T, c *client.Client) (next func() (api.Event, error)) {
	ctx, cancel := context.WithTimeout(t.Context(), 3*harness.Patience)
	pull, stop := iter.Pull2(c.Events(ctx, api.EventQuery{Follow: true}))
	t.Cleanup(func() { cancel(); stop() })
	first, err, _ := pull()
	require.NoError(t, err)
	require.Equal(t, api.Bookmark, first.Kind)
	return func() (api.Event, error) {
		for {
			if event, err, _ := pull(); event.Kind != api.Bookmark {
				return event, err
			}
		}
	}
}

func TestEventsComeOnceAndInOrderThoughEverySchedulerIsKilled(t *testing.T) {
	t.Parallel()
	c := harness.StartCluster(t, harness.SchedulerConfig{Flags: []string{"--worker-gone-after=2m"}})
	harness.NewWitness(t).StartWorker(c.Nodes[0].Access("shop"))
	c.Nodes[0].Apply(`{app: shop, name: sell, handler: witness}`) // whose runs queue, and so end in the order of their ids
	next := watch(t, c.Client())
	var seen []api.Event
	for _, victim := range c.Nodes {
		receipts, err := victim.Client.TriggerMany(t.Context(), slices.Repeat([]job.Trigger{{App: "shop", Job: "sell"}}, 30))
		require.NoError(t, err)
		victim.AwaitEnd(receipts[10].Run) // which history has seldom stored yet
		victim.Kill()
		for _, receipt := range receipts {
			event, err := next()
			require.NoError(t, err)
			require.Equal(t, receipt.Run, event.Run.ID)
			seen = append(seen, event)
		}
		c.Start()
	}
	for _, node := range c.Nodes {
		again, err := client.Collect(node.Client.Events(t.Context(), api.EventQuery{Cursor: seen[4].Cursor}))
		require.NoError(t, err)
		assert.Equal(t, seen[5:], slices.DeleteFunc(again, func(e api.Event) bool { return e.Kind == api.Bookmark }))
	}
}

func TestWhoGetsWhichEvents(t *testing.T) {
	t.Parallel()
	s := harness.StartScheduler(t, harness.SchedulerConfig{})
	s.Apply(`{app: shop, name: sell, handler: h}`, `{app: vault, name: settle, handler: h}`)
	limited, err := client.New(client.Config{URL: s.URL, Token: viewer(t, s, "shop")})
	require.NoError(t, err)
	defer limited.Close()
	next := watch(t, limited)
	hidden, shown := s.Trigger(job.Trigger{App: "vault", Job: "settle"}), s.Trigger(job.Trigger{App: "shop", Job: "sell"})
	s.CLI("run", "cancel", fmt.Sprint(hidden))
	s.CLI("run", "cancel", fmt.Sprint(shown))
	event, err := next()
	require.NoError(t, err)
	assert.Equal(t, []any{api.RunEnded, shown, job.Cancelled}, []any{event.Kind, event.Run.ID, event.Run.Status})

	assert.Regexp(t, fmt.Sprintf("^%d  vault/settle  cancelled .*\n$", hidden), s.CLI("run", "watch", "--cursor=oldest", "--no-follow", "--app=vault"))
	assert.Regexp(t, `^(\{"kind":"bookmark".*\n)+$`, s.CLI("run", "watch", "--cursor=oldest", "--no-follow", "--status=failed", "-o", "json"))
	assert.Equal(t, []int64{hidden, shown}, runsInHistory(t, s))

	me, err := limited.Caller(t.Context())
	require.NoError(t, err)
	s.CLI("token", "revoke", me.Credential)
	_, err = next()
	require.ErrorIs(t, err, client.ErrUnauthorized)
}

// runsInHistory reads the ended runs from NATS with the observer's credential, as the manual says.
func runsInHistory(t *testing.T, s *harness.Scheduler) (runs []int64) {
	conn := s.Observe().Conn()
	for seq := uint64(1); ; {
		reply, err := conn.Request("$JS.API.STREAM.MSG.GET.JETJOB_HISTORY", fmt.Appendf(nil, `{"seq":%d,"next_by_subj":"jetjob.history.facts"}`, seq), harness.Patience)
		require.NoError(t, err)
		var answer struct {
			Message *struct {
				Seq  uint64
				Data []byte
			}
		}
		if require.NoError(t, json.Unmarshal(reply.Data, &answer)); answer.Message == nil {
			return runs
		}
		var frame subjects.Frame
		require.NoError(t, json.Unmarshal(answer.Message.Data, &frame))
		for _, run := range frame.Runs {
			runs = append(runs, run.ID)
		}
		seq = answer.Message.Seq + 1
	}
}
