package core

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

func saveDaily(s *State, uid int64, name string) {
	spec := &job.Spec{App: "a", Name: name, Handler: "h", Params: []byte(`{"n":1}`), Schedule: &job.Schedule{Cron: fmt.Sprint(uid%60, " 3 * * *")}}
	s.saveJob(1, &job.Revision{UID: uid, Number: 1, Spec: spec})
}

func TestJobsStayInOrderThroughChanges(t *testing.T) {
	s, random := NewState(), rand.New(rand.NewPCG(1, 2))
	a := s.appNamed("a")
	for uid := range int64(5000) {
		if name := fmt.Sprint("job-", random.IntN(50)); a.jobs[name] == nil {
			saveDaily(s, uid+1, name)
		} else {
			s.deleteJob(a.jobs[name], "")
		}
		require.LessOrEqual(t, len(a.byName.sorted)+len(a.byName.added), 2*len(a.jobs), "deleted jobs are let go")
		if random.IntN(20) == 0 {
			want := []*jobState{}
			for _, name := range slices.Sorted(maps.Keys(a.jobs)) {
				want = append(want, a.jobs[name])
			}
			require.True(t, slices.Equal(want, a.sortedJobs()))
		}
	}
}

// BenchmarkTakeover is the core's share of a restart with 200,000 jobs.
func BenchmarkTakeover(b *testing.B) {
	s := NewState()
	for uid := range int64(200_000) {
		saveDaily(s, uid+1, fmt.Sprint("job-", uid))
	}
	var chunks [][]byte
	require.NoError(b, s.Snapshot().Encode(func(chunk []byte) error {
		chunks = append(chunks, chunk)
		return nil
	}))
	b.ReportAllocs()
	for b.Loop() {
		restorer := NewRestorer()
		for _, data := range chunks {
			var chunk Snapshot
			require.NoError(b, subjects.Decode(data, &chunk))
			require.NoError(b, restorer.Add(&chunk))
		}
		_, err := NewLeader(restorer.State(), DefaultConfig(), "node", 0, 2)
		require.NoError(b, err)
	}
}
