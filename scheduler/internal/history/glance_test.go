package history

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// Like lists, these must not depend on where a record is: in the backlog, the open segment or a file.
func TestGlancesAndTrendsMatchANaiveModel(t *testing.T) {
	t.Parallel()
	const ids, jobs = 2000, 12
	r, w := rand.New(rand.NewPCG(3, 4)), newWorld(t)
	n := w.start(Config{MaxBytes: 5 << 20})
	for id := int64(1); id <= ids; id += 50 {
		var f subjects.Facts
		for i := range int64(50) {
			f.Ended = append(f.Ended, randomRun(r, id+i))
		}
		if id > 100 {
			late := clone(w.runs[id-70])
			late.Status, late.Gap = job.Succeeded, nil
			f.Amended = append(f.Amended, late)
		}
		w.emit(f, n)
	}
	check := func() {
		infos := make([]job.Info, jobs)
		for i := range infos {
			uid := int64(i + 1)
			infos[i] = job.Info{App: refOf(uid).App, Name: refOf(uid).Name, Revision: job.Revision{UID: uid}}
		}
		strips, err := n.Strips(t.Context(), infos, 7)
		require.NoError(t, err)
		for i, info := range infos {
			var want, got [][2]any
			for _, run := range slices.Backward(w.list(job.RunFilter{App: info.App, Job: info.Name, Limit: 7})) {
				want = append(want, [2]any{run.ID, run.Status})
			}
			for _, o := range strips[i].Outcomes {
				got = append(got, [2]any{o.Run, o.Status})
			}
			require.Equal(t, want, got, info.Name)
		}
		checkTrends(t, w, n.Store, ids)
	}
	check()
	n.lead().settle()
	require.Greater(t, len(n.index.segments), 3)
	check()

	for range 100 {
		filter := randomFilter(r, ids)
		filter.Since, filter.Until = filter.Since.Truncate(time.Millisecond), filter.Until.Truncate(time.Millisecond) // as the index has times
		counts, err := n.Count(t.Context(), filter)
		require.NoError(t, err)
		for _, status := range job.Statuses {
			filter.Statuses, filter.Before, filter.Limit = []job.Status{status}, 0, ids
			require.Len(t, w.list(filter), int(counts.ByStatus[status]), "%+v", filter)
		}
	}
}

func TestASieveKeepsItsJobsAndFewOthers(t *testing.T) {
	const jobs = 20_000
	var keys table
	for uid := range int64(jobs) {
		keys.add(row{keyColumn: nameKey(refOf(uid).App, refOf(uid).Name) | statusKey(job.Failed)})
	}
	sieve, strangers := sieveOf(keys.parts[keyColumn]), 0
	for uid := range int64(jobs) {
		require.True(t, sieve.mayHave(nameKey(refOf(uid).App, refOf(uid).Name)))
		if other := refOf(uid + jobs); sieve.mayHave(nameKey(other.App, other.Name)) {
			strangers++
		}
	}
	require.Less(t, strangers, jobs/100)
}

func checkTrends(t *testing.T, w *world, n *Store, ids int) {
	for _, q := range []TrendQuery{{[]string{""}, today.Add(-48 * time.Hour), 6 * time.Hour, 12}, {[]string{"app0", "app2"}, today, 5 * time.Minute, 60}} {
		periods, err := n.Trend(t.Context(), q)
		require.NoError(t, err)
		require.Len(t, periods, q.Count)
		for _, period := range periods {
			want := map[job.Status]int64{}
			for _, run := range w.list(job.RunFilter{Since: period.Date, Until: period.Date.Add(q.Step), Limit: ids}) {
				if q.Apps[0] == "" || slices.Contains(q.Apps, run.App) {
					want[run.Status] += cmp.Or(run.Gap, &job.Gap{Count: 1}).Count
				}
			}
			require.Equal(t, want, period.Counts, period.Date)
		}
	}
}
