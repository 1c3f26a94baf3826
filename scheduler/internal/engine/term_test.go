package engine

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/subjects/job"
)

func TestABacklogDoesNotProlongTheWaitForAClaim(t *testing.T) {
	held := &term{leader: newLeader(t), nudgedAt: time.Now()}
	for i := 0; held.leader.Backlog() < maxBacklog; i++ {
		script := &job.Script{Lang: "sh", Source: strings.Repeat("#", 60<<10)}
		_, err := held.leader.Apply(now(), core.Apply{Jobs: []*job.Spec{{App: "a", Name: fmt.Sprint("j", i), Script: script}}})
		require.NoError(t, err)
	}
	require.LessOrEqual(t, held.untilTick(false), claimWait)
}
