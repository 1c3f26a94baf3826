package history

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

func anyRun(*job.Run) bool { return true }

func (n *node) feed(cursor string) *Feed {
	f, err := n.Feed(n.w.Context(), cursor)
	require.NoError(n.w, err)
	return f
}

func (n *node) events(cursor string) []api.Event {
	all := []api.Event{}
	for f := n.feed(cursor); !f.CaughtUp(); {
		events, err := f.Read(n.w.Context(), anyRun)
		require.NoError(n.w, err)
		all = append(all, events...)
	}
	return all
}

func TestTheFeedResumesFromEveryEventOnAnyNode(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a, b := w.start(Config{}).lead(), w.start(Config{})
	empty := b.feed("").Cursor()
	w.create(3, a, b)
	w.succeed(3, 3, a, b)
	a.settle()
	_, err := a.Purge(t.Context(), Purge{App: "app1", Before: today.Add(oneDay)}) // which writes kept runs again
	require.NoError(t, err)
	_, err = w.js.Publish(t.Context(), subjects.HistoryFacts, []byte("not a frame"))
	require.NoError(t, err)
	a.stop()

	big := newRun(5, 1, job.Failed)
	for len(big.Attempts) < 40 {
		big.Attempts = append(big.Attempts, job.Attempt{Shard: len(big.Attempts), Error: strings.Repeat("e", job.MaxErrorBytes)})
	}
	w.emit(subjects.Facts{Ended: []*job.Run{big, newRun(4, 1, job.Lost)}}, b)
	w.emit(subjects.Facts{Amended: []*job.Run{newRun(4, 1, job.Succeeded)}}, b)
	b.lead().settle()

	all := b.events(api.OldestCursor)
	var ids []int64
	for i, event := range all {
		ids = append(ids, event.Run.ID)
		assert.Equal(t, i == 5, event.Kind == api.RunAmended)
		assert.Equal(t, all[i+1:], b.events(event.Cursor))
	}
	require.Equal(t, []int64{1, 2, 3, 5, 4, 4}, ids)
	assert.Len(t, all[3].Run.Attempts, 40)
	assert.Equal(t, all, b.events(empty))
	assert.Empty(t, b.events(""))
}

func TestTheFeedRefusesToGoOnPastALoss(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	n := w.start(Config{}).lead()
	w.create(1, n)
	w.succeed(2, 1, n)
	n.settle()
	first := n.events(api.OldestCursor)[0].Cursor
	slow := n.feed(first)

	other := newWorld(t)
	o := other.start(Config{}).lead()
	_, err := o.Feed(t.Context(), first)
	require.ErrorIs(t, err, errCursorForeign)
	for range 3 {
		other.succeed(2, 1, o)
		o.settle()
	}
	_, err = o.Feed(t.Context(), first)
	require.ErrorIs(t, err, errCursorForeign)

	_, err = n.Purge(t.Context(), Purge{Before: today.Add(oneDay)})
	require.NoError(t, err)
	_, err = n.Feed(t.Context(), first)
	require.ErrorIs(t, err, errCursorExpired)
	_, err = slow.Read(t.Context(), anyRun)
	require.ErrorIs(t, err, errCursorExpired)
	assert.Empty(t, n.events(api.OldestCursor))

	for _, cursor := range []string{"x", "1", "1-0--1", "0-0-1", first + " "} {
		_, err = n.Feed(t.Context(), cursor)
		assert.ErrorIs(t, err, job.ErrInvalid, cursor)
	}
}
