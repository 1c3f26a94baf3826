package client

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

func TestLeanBatchIsABatch(t *testing.T) {
	triggers := []job.Trigger{{App: "shop", Job: "sell", Key: "k"}, {At: time.Date(2027, 1, 2, 3, 4, 5, 6, time.UTC)}}
	want, err := json.Marshal(api.Batch{Triggers: triggers})
	require.NoError(t, err)
	got, err := subjects.Marshal(leanBatchOf(triggers))
	require.NoError(t, err)
	require.JSONEq(t, string(want), string(got))
}
