// Package cluster_test runs three real schedulers, injures them, and judges them by what workers really ran.
package cluster_test

import (
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/test/harness"
)

const app = "shop"

func TestMain(m *testing.M) {
	// These tests mostly wait for elections, so more of them fit than there are cores.
	if err := flag.Set("test.parallel", "4"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// patient keeps a loaded machine from making misfires, or lost workers, of an ordinary takeover.
var patient = []string{"--misfire-after=5m", "--worker-gone-after=2m"}

// site is a cluster with a witness.
type site struct {
	*testing.T
	*harness.Cluster
	witness *harness.Witness
}

// startSite gives each of two workers the address of one scheduler only.
func startSite(t *testing.T, config harness.SchedulerConfig) site {
	s := site{t, harness.StartCluster(t, config), harness.NewWitness(t)}
	s.witness.StartWorker(s.Nodes[0].Access(app), "--name=a")
	s.witness.StartWorker(s.Nodes[1].Access(app), "--name=b")
	s.Nodes[2].AwaitWorkers(app, "a", "b")
	return s
}

// onEitherNATS runs a test on the embedded cluster, and on schedulers whose NATS stays up.
func onEitherNATS(t *testing.T, test func(site)) {
	t.Parallel()
	t.Run("embedded", func(t *testing.T) {
		t.Parallel()
		test(startSite(t, harness.SchedulerConfig{Flags: patient}))
	})
	t.Run("existing", func(t *testing.T) {
		t.Parallel()
		test(startSite(t, harness.SchedulerConfig{NATSURL: harness.StartNATS(t).URL, Flags: patient}))
	})
}

func everySecond(name, more string) string {
	return fmt.Sprintf("{app: %s, name: %s, handler: witness, schedule: {every: 1s}, %s}", app, name, more)
}

// awaitFire waits for an execution that is due after now.
func (s site) awaitFire(name string) {
	s.Helper()
	s.awaitFireAfter(name, time.Now())
}

// dueTimes lists those of a job's executions, in order.
func (s site) dueTimes(name string) (times []time.Time) {
	for _, e := range s.witness.Of(name) {
		times = append(times, e.ScheduledAt)
	}
	slices.SortFunc(times, time.Time.Compare)
	return times
}

// endedRuns lists the runs that a filter selects, once all of them have ended.
func (s site) endedRuns(node *harness.Scheduler, filter job.RunFilter) (runs []*job.Run) {
	s.Helper()
	harness.Await(s, "every run to end", func() bool {
		runs = node.Runs(filter)
		return !slices.ContainsFunc(runs, func(r *job.Run) bool { return !r.Status.Ended() })
	})
	return runs
}

// audit requires of jobs that fire each second that every due time until now ran once, and that
// the history of every scheduler says so.
func (s site) audit(names ...string) {
	s.Helper()
	until := time.Now()
	harness.Await(s, "every job to fire once more", func() bool {
		fired := map[string]bool{}
		for _, e := range s.witness.All() {
			fired[e.Job] = fired[e.Job] || e.ScheduledAt.After(until)
		}
		return !slices.ContainsFunc(names, func(name string) bool { return !fired[name] })
	})
	for _, node := range s.Nodes {
		recorded := map[string][]int64{}
		for _, run := range s.endedRuns(node, job.RunFilter{App: app, Until: until}) {
			require.Equal(s, job.Succeeded, run.Status, "%s due at %s: %v", run.Job, run.ScheduledAt, run.Reason)
			recorded[run.Job] = append(recorded[run.Job], run.ScheduledAt.UnixMilli())
		}
		witnessed := map[string][]int64{}
		for _, e := range s.witness.All() {
			if e.ScheduledAt.Before(until) {
				witnessed[e.Job] = append(witnessed[e.Job], e.ScheduledAt.UnixMilli())
			}
		}
		for _, name := range names {
			times := slices.Sorted(slices.Values(witnessed[name]))
			require.NotEmpty(s, times, name)
			for i, due := range times {
				require.Equal(s, times[0]+int64(i)*1000, due, "%s missed or doubled a second", name)
			}
			require.GreaterOrEqual(s, times[len(times)-1], until.UnixMilli()-1000, name)
			require.ElementsMatch(s, times, recorded[name], "the history of %s", name)
		}
	}
	s.Logf("the longest time between starts was %s", s.longestGap())
}

func (s site) awaitFireAfter(name string, after time.Time) {
	s.Helper()
	harness.Await(s, "a fire of "+name, func() bool { return slices.ContainsFunc(s.dueTimes(name), after.Before) })
}

func (s site) longestGap() (longest time.Duration) {
	all := s.witness.All()
	for i := 1; i < len(all); i++ {
		longest = max(longest, all[i].Start.Sub(all[i-1].Start))
	}
	return longest.Round(time.Millisecond)
}

// get returns status 0 if nothing answers.
func get(t *testing.T, url string) (status int, body string) {
	t.Helper()
	response, err := (&http.Client{Timeout: harness.Patience}).Get(url)
	if err != nil {
		return 0, ""
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(text)
}
