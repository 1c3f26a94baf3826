package metrics

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/prometheus/common/expfmt"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/internal/engine"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

var everything = Sight{App: func(string) bool { return true }, Whole: true}

// ended waited for 2 s, and ran for 3 s.
func ended(app string, uid int64, status job.Status) *job.Run {
	return &job.Run{
		App: app, JobUID: uid, Status: status, Attempts: []job.Attempt{{Number: 1}, {Number: 2}},
		ScheduledAt: time.Unix(50, 0), CreatedAt: time.Unix(100, 0), StartedAt: time.Unix(102, 0), EndedAt: time.Unix(105, 0),
	}
}

func TestWhatACommitCounts(t *testing.T) {
	m := New(Config{})
	m.Committed(engine.Commit{
		Entries: []*subjects.Entry{{Records: []subjects.Record{
			{At: 1200, Fired: &subjects.Fires{Due: 1000, Jobs: []int64{1, 2, 3}}},
			{Passed: []subjects.Pass{{Status: job.Missed, Count: 9}, {Status: job.Skipped, Count: 1}}},
		}}},
		Facts: subjects.Facts{
			Ended:   []*job.Run{ended("a", 1, job.Failed), ended("a", 1, job.Lost), {App: "a", Status: job.Missed, Gap: &job.Gap{Count: 9}}},
			Amended: []*job.Run{ended("a", 1, job.Succeeded)},
		},
	})
	text, err := testutil.CollectAndFormat(m.counted(nil, true, everything), expfmt.TypeTextPlain,
		"jetjob_runs_total", "jetjob_retries_total", "jetjob_misses_total", "jetjob_fire_lag_seconds", "jetjob_run_wait_seconds",
		"jetjob_run_duration_seconds", "jetjob_last_success_timestamp_seconds")
	require.NoError(t, err)
	assert.Subset(t, strings.Split(string(text), "\n"), []string{
		`jetjob_runs_total{app="a",status="succeeded"} 0`, `jetjob_runs_total{app="a",status="lost"} 1`, `jetjob_runs_total{app="a",status="missed"} 9`,
		`jetjob_retries_total{app="a"} 2`, `jetjob_misses_total{status="missed"} 9`, `jetjob_misses_total{status="skipped"} 1`,
		`jetjob_fire_lag_seconds_bucket{le="0.1"} 0`, `jetjob_fire_lag_seconds_bucket{le="0.25"} 3`, `jetjob_fire_lag_seconds_sum 0.6`,
		`jetjob_run_wait_seconds_sum{app="a"} 4`, `jetjob_run_duration_seconds_sum{app="a"} 3`, `jetjob_last_success_timestamp_seconds{app="a"} 105`,
	})
}

func TestSeriesAreBoundedThoughEveryJobIsTagged(t *testing.T) {
	const appCount, jobCount = 1000, 100_000
	m, apps := New(Config{}), make([]job.AppInfo, appCount)
	for i := range apps {
		apps[i].Name = fmt.Sprint("app", i)
	}
	var (
		roster []*job.Definition
		commit engine.Commit
	)
	for uid := range int64(jobCount) {
		app := apps[max(uid-5000, 0)%appCount].Name // the first app has the oldest 5,000
		roster = append(roster, (&job.Revision{UID: uid, Spec: &job.Spec{App: app, Name: fmt.Sprint("job", uid), Tags: []string{tag}}}).Definition())
		commit.Facts.Ended = append(commit.Facts.Ended, ended(app, uid, job.Succeeded))
	}
	chosen := m.choose(roster)
	require.Len(t, chosen, maxJobs)
	assert.Equal(t, "app1", chosen[maxJobsPerApp].App)
	assert.Equal(t, jobCount-maxJobs, m.unmetered)

	m.Committed(commit)
	// Each app has 14 plain metrics and two histograms, and each chosen job has 9. The whole has 6.
	assert.Equal(t, 16*appCount+9*maxJobs+6, testutil.CollectAndCount(m.counted(apps, true, everything)))
	assert.Equal(t, 8*appCount+5, testutil.CollectAndCount(New(Config{}).counted(apps, false, everything)), "a standby")
}

// BenchmarkCommitted reports the time for one run.
func BenchmarkCommitted(b *testing.B) {
	m := New(Config{})
	var commit engine.Commit
	for uid := range int64(1000) {
		commit.Facts.Ended = append(commit.Facts.Ended, ended(fmt.Sprint("app", uid/100), uid, job.Succeeded))
	}
	for range b.N / len(commit.Facts.Ended) {
		m.Committed(commit)
	}
}
