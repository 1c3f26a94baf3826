package history

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

const (
	eventually = time.Minute
	often      = 5 * time.Millisecond
)

// today is recent, so that its daily counts are kept.
var today = time.Now().UTC().Truncate(oneDay)

// world is a NATS server with the history stream, and the facts that a journal would have made.
type world struct {
	testing.TB
	options *server.Options
	server  *server.Server
	js      jetstream.JetStream
	stream  jetstream.Stream
	journal []subjects.Facts
	runs    map[int64]*job.Run // the latest record of each
}

func newWorld(tb testing.TB) *world {
	w := &world{TB: tb, runs: map[int64]*job.Run{}}
	w.options = &server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, JetStream: true, StoreDir: tb.TempDir(), NoSigs: true}
	w.startServer()
	tb.Cleanup(w.stopServer)
	w.options.Port = w.server.Addr().(*net.TCPAddr).Port
	conn, err := nats.Connect(w.server.ClientURL(), nats.Timeout(eventually), nats.ReconnectWait(often), nats.ReconnectJitter(0, 0), nats.MaxReconnects(-1))
	require.NoError(tb, err)
	tb.Cleanup(conn.Close)
	w.js, err = jetstream.New(conn)
	require.NoError(tb, err)
	w.createStream()
	return w
}

func (w *world) startServer() {
	var err error
	w.server, err = server.NewServer(w.options.Clone())
	require.NoError(w, err)
	w.server.Start()
	require.True(w, w.server.ReadyForConnections(eventually))
}

func (w *world) stopServer() {
	w.server.Shutdown()
	w.server.WaitForShutdown()
}

func (w *world) createStream() {
	var err error
	w.stream, err = w.js.CreateStream(w.Context(), jetstream.StreamConfig{
		Name: subjects.HistoryStream, Subjects: []string{subjects.AllHistory}, AllowDirect: true, MaxMsgSize: subjects.MaxMessageBytes + 100,
	})
	require.NoError(w, err)
}

func (w *world) state() jetstream.StreamState {
	info, err := w.stream.Info(w.Context())
	require.NoError(w, err)
	return info.State
}

// emit hands the next facts of the journal to the nodes.
func (w *world) emit(f subjects.Facts, nodes ...*node) {
	f.Position = uint64(len(w.journal) + 1)
	w.journal = append(w.journal, f)
	for _, run := range slices.Concat(f.Ended, f.Amended) {
		w.runs[run.ID] = run
	}
	for _, n := range nodes {
		n.Add(f)
	}
}

// list is what List should return.
func (w *world) list(f job.RunFilter) []*job.Run {
	runs := []*job.Run{}
	for _, run := range w.runs {
		if f.Matches(run) {
			runs = append(runs, run)
		}
	}
	slices.SortFunc(runs, func(a, b *job.Run) int { return cmp.Compare(b.ID, a.ID) })
	runs = runs[:min(len(runs), f.Limit)]
	for i, run := range runs {
		runs[i] = summarize(run)
	}
	return runs
}

// counts is what the Counts of Days should be.
func (w *world) counts(q DayQuery) map[time.Time]map[job.Status]int64 {
	days := map[time.Time]map[job.Status]int64{}
	for _, run := range w.runs {
		if f := (job.RunFilter{App: q.App, Job: q.Job}); f.Matches(run) {
			day := run.ScheduledAt.Truncate(oneDay)
			if days[day] == nil {
				days[day] = map[job.Status]int64{}
			}
			days[day][run.Status] += cmp.Or(run.Gap, &job.Gap{Count: 1}).Count
		}
	}
	return days
}

// node is a scheduler's store, running.
type node struct {
	*Store
	w      *world
	stop   func()
	resign func()
}

func background(tb testing.TB, f func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(tb.Context())
	var wg sync.WaitGroup
	wg.Go(func() { f(ctx) })
	stop = func() { cancel(); wg.Wait() }
	tb.Cleanup(stop)
	return stop
}

func (w *world) start(cfg Config) *node {
	if cfg.JS = w.js; cfg.Dir == "" {
		cfg.Dir = w.TempDir()
	}
	store, err := Open(cfg)
	require.NoError(w, err)
	n := &node{Store: store, w: w, resign: func() {}}
	stop := background(w, func(ctx context.Context) { _ = store.Run(ctx) })
	n.stop = func() { n.resign(); stop() }
	return n
}

func (n *node) lead() *node {
	n.resign = background(n.w, n.Lead)
	return n
}

func (n *node) replay() *node {
	for _, f := range n.w.journal {
		n.Add(f)
	}
	return n
}

// settle waits until the whole journal is archived, and the node has indexed the stream.
func (n *node) settle() {
	ctx, cancel := context.WithTimeout(n.w.Context(), eventually)
	defer cancel()
	require.NoError(n.w, n.Flush(ctx, uint64(len(n.w.journal))))
	n.follow()
}

func (n *node) follow() { require.NoError(n.w, n.inTurn(n.w.Context(), n.catchUp)) }

func (n *node) list(f job.RunFilter) []*job.Run {
	runs, err := n.List(n.w.Context(), f)
	require.NoError(n.w, err)
	return runs
}

func (n *node) counts(q DayQuery) map[time.Time]map[job.Status]int64 {
	days, err := n.Days(n.w.Context(), q)
	require.NoError(n.w, err)
	counts := map[time.Time]map[job.Status]int64{}
	for _, day := range days {
		counts[day.Date] = day.Counts
	}
	return counts
}

var everything = job.RunFilter{Limit: 1 << 30}

// requireWhole checks that the node has each run of the journal once.
func (n *node) requireWhole() {
	n.w.Helper()
	require.Equal(n.w, n.w.list(everything), n.list(everything))
	require.Equal(n.w, n.w.counts(DayQuery{}), n.counts(DayQuery{}))
}

func refOf(uid int64) job.Ref {
	return job.Ref{App: fmt.Sprint("app", uid%3), Name: fmt.Sprint("job", uid)}
}

func newRevision(uid int64, number int) *job.Revision {
	spec := &job.Spec{App: refOf(uid).App, Name: refOf(uid).Name, Script: &job.Script{Source: fmt.Sprint("echo ", number)}}
	return &job.Revision{UID: uid, Number: number, Spec: spec, At: today}
}

// newRun makes a run that took 10 ms, and ended id+10 ms into today.
func newRun(id, uid int64, status job.Status) *job.Run {
	at := today.Add(time.Duration(id) * time.Millisecond)
	end := at.Add(10 * time.Millisecond)
	return &job.Run{
		ID: id, App: refOf(uid).App, Job: refOf(uid).Name, JobUID: uid, Revision: 1, Status: status, Cause: job.CauseSchedule,
		ScheduledAt: at, CreatedAt: at, StartedAt: at, EndedAt: end, Params: json.RawMessage(`{"n":1}`),
		Attempts: []job.Attempt{{ID: id, Number: 1, Revision: 1, Worker: "w0", Status: status, StartedAt: at, EndedAt: end}},
	}
}

// create emits the first revision of each job from 1 to jobs.
func (w *world) create(jobs int64, nodes ...*node) {
	var f subjects.Facts
	for uid := range jobs {
		f.Revisions = append(f.Revisions, newRevision(uid+1, 1))
	}
	w.emit(f, nodes...)
}

// succeed emits runs, dealt in turn to each job from 1 to jobs.
func (w *world) succeed(runs int, jobs int64, nodes ...*node) {
	var f subjects.Facts
	for i := range runs {
		id := int64(len(w.runs) + i + 1)
		f.Ended = append(f.Ended, newRun(id, id%jobs+1, job.Succeeded))
	}
	w.emit(f, nodes...)
}
