package audit_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"github.com/jetjob/jetjob/scheduler/internal/audit"
	"github.com/jetjob/jetjob/scheduler/internal/natstest"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

func TestAFloodPushesOutOnlyItsOwnKind(t *testing.T) {
	_, js := natstest.Start(t)
	const maxBytes = 20_000
	var nodes [2]*audit.Trail
	for i := range nodes {
		var err error
		nodes[i], err = audit.Open(t.Context(), js, maxBytes)
		require.NoError(t, err)
	}
	for id := int64(1); id <= 60; id++ {
		entry := &job.AuditEntry{ID: id, At: time.Unix(id, 0), Action: audit.Trigger, Note: strings.Repeat("x", 1000)}
		if id%10 == 1 {
			entry.Action = "job.apply"
			_, err := js.Publish(t.Context(), subjects.AuditRoutine, []byte("foreign"))
			require.NoError(t, err)
		}
		for _, node := range nodes {
			node.Add([]*job.AuditEntry{entry})
		}
		require.NoError(t, nodes[id%2].Flush(t.Context()))
	}
	search := func(filter job.AuditFilter) (ids []int64) {
		for filter.Limit = 4; ; {
			found, next, err := nodes[1].Search(t.Context(), filter)
			require.NoError(t, err)
			for _, e := range found {
				ids = append(ids, e.ID)
			}
			if filter.Before = next; next == 0 {
				return ids
			}
		}
	}
	assert.Equal(t, []int64{51, 41, 31, 21, 11, 1}, search(job.AuditFilter{Action: "job"}))
	assert.Equal(t, []int64{31, 21, 11}, search(job.AuditFilter{Since: time.Unix(11, 0), Until: time.Unix(41, 0)}))
	assert.Equal(t, []int64{60, 59, 58}, search(job.AuditFilter{Since: time.Unix(58, 0)}))
	stream, err := js.Stream(t.Context(), subjects.AuditStream)
	require.NoError(t, err)
	assert.LessOrEqual(t, stream.CachedInfo().State.Bytes, uint64(maxBytes))
}

func TestACrowdOfEntriesIsArchivedUnasked(t *testing.T) {
	_, js := natstest.Start(t)
	trail, err := audit.Open(t.Context(), js, 0)
	require.NoError(t, err)
	defer trail.Start(t.Context(), zap.NewNop())()
	other, err := audit.Open(t.Context(), js, 0)
	require.NoError(t, err)
	var id int64
	for range 2 {
		for range 2000 {
			id++
			trail.Add([]*job.AuditEntry{{ID: id, Action: audit.Trigger}})
		}
		require.Eventually(t, func() bool {
			found, _, _ := other.Search(t.Context(), job.AuditFilter{Limit: 1})
			return len(found) == 1 && found[0].ID == id
		}, 30*time.Second, 10*time.Millisecond)
	}
}
