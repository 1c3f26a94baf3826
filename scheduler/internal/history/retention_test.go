package history

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

const (
	chattyJobs = 6
	rareJob    = chattyJobs + 1
	goneJob    = chattyJobs + 2
)

func queryOf(uid int64) DayQuery { return DayQuery{App: refOf(uid).App, Job: refOf(uid).Name} }

func filterOf(uid int64, limit int) job.RunFilter {
	return job.RunFilter{App: refOf(uid).App, Job: refOf(uid).Name, Limit: limit}
}

// begin emits a rare job with 35 revisions and 30 runs, of which run 1 is the last failure, and a
// job that is deleted after its run 31.
func (w *world) begin(nodes ...*node) {
	w.create(goneJob, nodes...)
	var f subjects.Facts
	for number := 2; number <= 35; number++ {
		f.Revisions = append(f.Revisions, newRevision(rareJob, number))
	}
	for id := int64(1); id <= 30; id++ {
		run := newRun(id, rareJob, job.Succeeded)
		run.ScheduledAt = today.Add(-time.Duration(id%3) * oneDay)
		f.Ended = append(f.Ended, run)
	}
	f.Ended[0].Status, f.Ended[1].Status = job.Failed, job.Lost
	late := *f.Ended[1]
	late.Status = job.Succeeded
	f.Ended, f.Deleted = append(f.Ended, newRun(31, goneJob, job.Failed)), []int64{goneJob}
	w.emit(f, nodes...)
	w.emit(subjects.Facts{Amended: []*job.Run{&late}}, nodes...)
}

// requireKept checks what is left of begin once its runs have been removed.
func (n *node) requireKept() {
	w := n.w
	w.Helper()
	require.Equal(w, append(w.list(filterOf(rareJob, keptRuns)), summarize(w.runs[1])), n.list(filterOf(rareJob, 100)))
	require.Equal(w, w.list(filterOf(1, keptRuns)), n.list(filterOf(1, keptRuns)))
	require.Empty(w, n.list(filterOf(goneJob, 100)))

	failure, err := n.Get(w.Context(), 1)
	require.NoError(w, err)
	marked := summarize(w.runs[1])
	marked.SummaryOnly = true
	require.Equal(w, marked, failure)
	_, err = n.Get(w.Context(), 2)
	require.ErrorIs(w, err, job.ErrNotFound)
	require.ErrorContains(w, err, "probably expired")

	revisions, err := n.Revisions(w.Context(), rareJob)
	require.NoError(w, err)
	require.Len(w, revisions, keptRevisions)
	for i, revision := range revisions {
		require.Equal(w, *newRevision(rareJob, 35-i), revision)
	}
	for _, q := range []DayQuery{{}, {App: refOf(goneJob).App}, queryOf(rareJob), queryOf(1)} {
		require.Equal(w, w.counts(q), n.counts(q), "%+v", q)
	}
}

// pass does what a leader does at each interval, and reports whether that wrote anything.
func (n *node) pass() (wrote bool) {
	before, t := n.w.state().LastSeq, &term{Store: n.Store}
	require.NoError(n.w, n.inTurn(n.w.Context(), func(ctx context.Context) error { return t.fenced(ctx, t.retain) }))
	return n.w.state().LastSeq > before
}

func (n *node) diskBytes() int64 {
	total := int64(n.w.state().Bytes)
	files, err := n.index.files()
	require.NoError(n.w, err)
	for _, file := range files {
		info, err := os.Stat(file)
		require.NoError(n.w, err)
		total += info.Size()
	}
	return total
}

func TestSizeLevelsOff(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	cfg := Config{MaxBytes: 1 << 20}
	leader, standby, absent := w.start(cfg), w.start(cfg), w.start(cfg)
	w.begin(leader)
	for i := range 60 {
		w.succeed(250, chattyJobs, leader)
		leader.pass()
		require.LessOrEqual(t, leader.diskBytes(), cfg.MaxBytes)
		standby.follow()
		if i == 2 {
			absent.follow()
			absent.stop()
		}
	}
	require.Greater(t, leader.diskBytes(), cfg.MaxBytes/2)
	require.False(t, leader.pass())

	leader.stop()
	for _, n := range []*node{standby, w.start(leader.cfg), w.start(absent.cfg), w.start(cfg)} {
		n.requireKept()
		require.Equal(t, leader.list(everything), n.list(everything))
		require.Empty(t, n.counts(queryOf(goneJob)))
	}
}

func TestTrimsEndWhenTheKeptExceedsTheAllowance(t *testing.T) {
	t.Parallel()
	const jobs = 30
	w := newWorld(t)
	n := w.start(Config{MaxBytes: 128 << 10})
	w.create(jobs, n)
	var sizes []int64
	for range 16 {
		w.succeed(10*jobs, jobs, n)
		for passes := 0; n.pass(); passes++ {
			require.Less(t, passes, 20)
		}
		sizes = append(sizes, n.diskBytes())
	}
	require.Less(t, sizes[15], 3*sizes[1], "%v", sizes)
	require.Equal(t, w.list(job.RunFilter{Limit: keptRuns * jobs}), n.list(job.RunFilter{Limit: keptRuns * jobs}))
}

func TestAge(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	n := w.start(Config{MaxAge: time.Hour})
	w.begin(n)
	w.succeed(300, chattyJobs, n)
	n.pass()
	n.requireWhole()

	n = w.start(Config{MaxAge: time.Nanosecond})
	require.True(t, n.pass())
	n.requireKept()
	require.EqualValues(t, keptRuns*(chattyJobs+1)+1, n.Usage().Runs)
	require.False(t, n.pass(), "what is kept is not written again and again")
}

// A leader may die after any message of a trim, or before it removes the messages.
func TestTrimCutShort(t *testing.T) {
	t.Parallel()
	source := newWorld(t)
	n := source.start(Config{})
	source.begin(n)
	source.succeed(200, chattyJobs, n)
	n.pass()
	facts := source.state().LastSeq
	require.NoError(t, n.inTurn(t.Context(), func(ctx context.Context) error {
		return (&term{Store: n.Store}).raiseFloor(ctx, len(n.index.segments))
	}))
	require.Greater(t, source.state().LastSeq, facts)

	for last := facts + 1; last <= source.state().LastSeq; last++ {
		w := newWorld(t)
		w.runs = source.runs
		for seq := range last {
			msg, err := source.stream.GetMsg(t.Context(), seq+1)
			require.NoError(t, err)
			_, err = w.js.Publish(t.Context(), msg.Subject, msg.Data)
			require.NoError(t, err)
		}
		next := w.start(Config{MaxAge: time.Nanosecond})
		require.Equal(t, w.counts(DayQuery{}), next.counts(DayQuery{}))
		next.pass()
		require.Greater(t, w.state().FirstSeq, facts)
		next.requireKept()
		w.start(Config{}).requireKept()
	}
}

func TestPurge(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	cfg := Config{MaxBytes: 4 << 20}
	leader, standby := w.start(cfg), w.start(cfg)
	w.begin(leader, standby)
	w.succeed(1200, chattyJobs, leader, standby)
	all := Purge{Before: today.Add(oneDay)}

	_, err := standby.Purge(t.Context(), all)
	require.ErrorIs(t, err, job.ErrUnavailable)
	for _, p := range []Purge{{}, {Job: "job1", Before: today}} {
		_, err = standby.Purge(t.Context(), p)
		require.ErrorIs(t, err, job.ErrInvalid)
	}
	leader.lead().settle()
	require.NoError(t, w.js.Conn().Flush())

	one := Purge{App: refOf(1).App, Job: refOf(1).Name, Before: w.runs[600].EndedAt}
	want := []*job.Run{}
	for _, run := range w.list(everything) {
		if run.JobUID != 1 || run.ID >= 600 {
			want = append(want, run)
		}
	}
	removed, err := standby.Purge(t.Context(), one)
	require.NoError(t, err)
	require.EqualValues(t, len(w.runs)-len(want), removed)
	for _, n := range []*node{standby, leader, w.start(cfg)} {
		require.Equal(t, want, n.list(everything))
	}
	run, err := standby.Get(t.Context(), 500)
	require.NoError(t, err)
	require.Equal(t, w.runs[500], run, "its neighbours keep their details")

	before := leader.diskBytes()
	removed, err = standby.Purge(t.Context(), all)
	require.NoError(t, err)
	require.EqualValues(t, len(want)-keptRuns*(chattyJobs+1)-1, removed)
	require.Less(t, leader.diskBytes(), before/4)
	standby.stop()
	for _, n := range []*node{leader, standby, w.start(standby.cfg), w.start(cfg)} {
		n.requireKept()
	}
	removed, err = leader.Purge(t.Context(), all)
	require.NoError(t, err)
	require.Zero(t, removed)
	leader.requireKept()
}
