package alert

import (
	"strconv"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/internal/alert/ledger"
	"github.com/jetjob/jetjob/scheduler/internal/natstest"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

const jobs = 1500 // whose incidents take several frames

func open(t *testing.T, js jetstream.JetStream) (*store, *ledger.Ledger) {
	s, stored, err := openStore(t.Context(), js)
	require.NoError(t, err)
	if stored == nil {
		stored = ledger.NewStored()
	}
	var roster []*job.Definition
	for uid := range int64(jobs) {
		roster = append(roster, (&job.Revision{UID: uid, Spec: &job.Spec{App: "shop", Name: strconv.FormatInt(uid, 10)}}).Definition())
	}
	return s, ledger.New(now(), stored, roster, nil, time.Minute)
}

func failAll(l *ledger.Ledger) {
	for uid := range int64(jobs) {
		l.Digest(now(), &subjects.Facts{Ended: []*job.Run{{JobUID: uid, Status: job.Failed}}})
	}
}

func requireCounts(t *testing.T, js jetstream.JetStream, want int64) {
	_, l := open(t, js)
	incidents, _ := l.Incidents(now(), ledger.Query{Limit: 2 * jobs})
	require.Len(t, incidents, jobs)
	for _, inc := range incidents {
		require.Equal(t, want, inc.Count)
	}
}

func TestTheStoreIsBoundedFencedAndAllOrNone(t *testing.T) {
	_, js := natstest.Start(t)
	old, l := open(t, js)
	for range 8 {
		failAll(l)
		require.NoError(t, old.save(t.Context(), l))
	}
	requireCounts(t, js, 8)
	info, err := old.stream.Info(t.Context())
	require.NoError(t, err)
	assert.Less(t, int(info.State.Bytes), 4*old.whole)

	successor, theirs := open(t, js)
	require.NoError(t, successor.save(t.Context(), theirs))
	failAll(l)
	require.Error(t, old.save(t.Context(), l))
	requireCounts(t, js, 8)

	// A leader that dies in the middle of a batch leaves all but its last frame.
	successor.whole = successor.bytes
	failAll(theirs)
	require.NoError(t, successor.save(t.Context(), theirs))
	requireCounts(t, js, 9)
	require.NoError(t, successor.stream.DeleteMsg(t.Context(), successor.last))
	_, err = js.Publish(t.Context(), subjects.AlertState, []byte("not a frame"))
	require.NoError(t, err)
	requireCounts(t, js, 8)
}
