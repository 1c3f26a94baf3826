package worker_test

import (
	"context"
	"net/netip"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/test/harness"
	"github.com/jetjob/jetjob/worker"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	app      = "billing"
	token    = "good-token"
	patience = 20 * time.Second
)

// gate lets the leader do anything, and a worker with the token only what an app's account allows.
type gate struct {
	mu    sync.Mutex
	token string
}

func (g *gate) setToken(token string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.token = token
}

func (g *gate) Check(client server.ClientAuthentication) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if client.GetOpts().Token == "leader" {
		return true
	}
	const all = subjects.Any
	client.RegisterUser(&server.User{Permissions: &server.Permissions{
		Publish: &server.SubjectPermission{Allow: []string{
			subjects.Claims(app, all), subjects.Results(app, all), subjects.Logs(app, all), subjects.Heartbeats(app, all),
		}},
		Subscribe: &server.SubjectPermission{Allow: []string{subjects.Triggers(app, all), subjects.Signals(app, all), "_INBOX.>"}},
	}})
	return client.GetOpts().Token == g.token
}

// rig is a real NATS server, a worker, and the hands with which a test plays the leader.
type rig struct {
	testing.TB
	gate    gate
	options server.Options
	server  *server.Server
	url     string
	conn    *nats.Conn
	js      jetstream.JetStream
	claims  *nats.Subscription
	read    map[string]uint64 // the last message read, by stream
	results []subjects.Result // read, and not yet returned

	id      string
	said    *observer.ObservedLogs
	stop    context.CancelFunc
	stopped chan struct{}
	err     error
}

// newBareRig has a server with no streams.
func newBareRig(tb testing.TB) *rig {
	r := &rig{TB: tb, gate: gate{token: token}, read: map[string]uint64{}}
	address := netip.MustParseAddrPort(harness.Address(tb)) // which nothing else takes while the server is stopped
	r.options = server.Options{
		Host: address.Addr().String(), Port: int(address.Port()), JetStream: true, StoreDir: tb.TempDir(),
		NoSigs: true, NoLog: true, CustomClientAuthentication: &r.gate, AuthTimeout: patience.Seconds(),
	}
	r.startServer()
	tb.Cleanup(r.stopServer)
	return r
}

func newRig(tb testing.TB) *rig {
	r := newBareRig(tb)
	r.createStreams()
	return r
}

func (r *rig) startServer() {
	var err error
	options := r.options
	r.server, err = server.NewServer(&options)
	require.NoError(r, err)
	r.server.Start()
	require.True(r, r.server.ReadyForConnections(patience))
	r.url = r.server.ClientURL()

	r.conn, err = nats.Connect(r.url, nats.Token("leader"), nats.Timeout(patience))
	require.NoError(r, err)
	r.js, err = jetstream.New(r.conn)
	require.NoError(r, err)
	r.claims, err = r.conn.SubscribeSync(subjects.Claims(app, subjects.Any))
	require.NoError(r, err)
	require.NoError(r, r.conn.Flush())
}

func (r *rig) stopServer() {
	r.conn.Close()
	r.server.Shutdown()
	r.server.WaitForShutdown()
}

const heartbeatStream = "HEARTBEATS"

func (r *rig) createStreams() {
	r.putStream(jetstream.StreamConfig{Name: subjects.ResultStream, Subjects: []string{subjects.Results(app, subjects.Any)}})
	r.putStream(jetstream.StreamConfig{Name: subjects.LogStream, Subjects: []string{subjects.Logs(app, subjects.Any)}})
	r.putStream(jetstream.StreamConfig{Name: heartbeatStream, Subjects: []string{subjects.Heartbeats(app, subjects.Any)}})
}

func (r *rig) putStream(config jetstream.StreamConfig) {
	_, err := r.js.CreateOrUpdateStream(context.Background(), config)
	require.NoError(r, err)
}

// launch runs a worker in the background.
func (r *rig) launch(config worker.Config, handlers ...worker.Handler) {
	config.App = app
	if config.Conn == nil {
		config.URL, config.Token = r.url, token
	}
	core, said := observer.New(zap.WarnLevel)
	config.Logger, r.said = zap.New(core), said
	w, err := worker.New(config, handlers...)
	require.NoError(r, err)

	ctx, stop := context.WithCancel(context.Background())
	r.id, r.stop, r.stopped = w.ID(), stop, make(chan struct{})
	go func() {
		defer close(r.stopped)
		r.err = w.Run(ctx)
	}()
	r.Cleanup(func() {
		stop()
		<-r.stopped
	})
}

// start launches a worker, and waits until it has announced itself.
func (r *rig) start(config worker.Config, handlers ...worker.Handler) subjects.Heartbeat {
	r.launch(config, handlers...)
	return r.heartbeat()
}

func (r *rig) wait() error {
	await(r, r.stopped)
	return r.err
}

func await[T any](tb testing.TB, c <-chan T) (value T) {
	tb.Helper()
	select {
	case value = <-c:
	case <-time.After(patience):
		require.FailNow(tb, "nothing came")
	}
	return value
}

func (r *rig) awaitComplaint(snippet string) {
	r.Helper()
	require.Eventually(r, func() bool { return r.said.FilterMessageSnippet(snippet).Len() > 0 }, patience, 5*time.Millisecond)
}

func (r *rig) send(subject string, message subjects.Message) {
	data, err := subjects.Marshal(message)
	require.NoError(r, err)
	require.NoError(r, r.conn.Publish(subject, data))
}

func (r *rig) signal(signal subjects.Signal) {
	signal.Header = subjects.Current
	r.send(subjects.Signals(app, r.id), signal)
}

func (r *rig) trigger(claim subjects.Claim, work ...subjects.Work) {
	r.send(subjects.Triggers(app, r.id), subjects.Trigger{Header: subjects.Current, Claim: claim.Number, Work: work})
}

func (r *rig) claim() (claim subjects.Claim) {
	r.Helper()
	msg, err := r.claims.NextMsg(patience)
	require.NoError(r, err)
	require.NoError(r, subjects.Decode(msg.Data, &claim))
	return claim
}

func (r *rig) nudge() subjects.Claim {
	r.Helper()
	r.signal(subjects.Signal{Claim: true})
	return r.claim()
}

func work(handler string, attempts ...int64) subjects.Work {
	w := subjects.Work{Job: "settle", UID: 7, Revision: 3, Handler: handler}
	for _, id := range attempts {
		w.Starts = append(w.Starts, subjects.Start{ID: id, Run: 1000 + id, ScheduledAt: 1_700_000_000_000})
	}
	return w
}

// next waits for the stream's next message.
func (r *rig) next(name string) (msg *jetstream.RawStreamMsg) {
	r.Helper()
	stream, err := r.js.Stream(context.Background(), name)
	require.NoError(r, err)
	r.read[name]++
	if msg, err = stream.GetMsg(context.Background(), r.read[name]); err != nil {
		require.Eventually(r, func() bool {
			msg, err = stream.GetMsg(context.Background(), r.read[name])
			return err == nil
		}, patience, 2*time.Millisecond, "nothing more in %s", name)
	}
	return msg
}

func (r *rig) heartbeat() (beat subjects.Heartbeat) {
	r.Helper()
	require.NoError(r, subjects.Decode(r.next(heartbeatStream).Data, &beat))
	return beat
}

func (r *rig) report() (report subjects.Report) {
	r.Helper()
	require.NoError(r, subjects.Decode(r.next(subjects.ResultStream).Data, &report))
	return report
}

func (r *rig) chunk() (chunk subjects.LogChunk) {
	r.Helper()
	require.NoError(r, subjects.Decode(r.next(subjects.LogStream).Data, &chunk))
	return chunk
}

func (r *rig) result() subjects.Result {
	r.Helper()
	for len(r.results) == 0 {
		r.results = r.report().Results
	}
	result := r.results[0]
	r.results = r.results[1:]
	return result
}

type plainRun = worker.Run[struct{}]

var noop = worker.Func("noop", func(context.Context, *plainRun) error { return nil })

// held is a handler whose attempts say that they have started, and end when they are released.
type held struct {
	worker.Handler
	started chan int64
	release chan struct{}
}

func newHeld(heedsContext bool) held {
	h := held{started: make(chan int64, 100), release: make(chan struct{})}
	h.Handler = worker.Func("held", func(ctx context.Context, run *plainRun) error {
		h.started <- run.Fence
		if !heedsContext {
			ctx = context.WithoutCancel(ctx)
		}
		select {
		case <-h.release:
		case <-ctx.Done():
		}
		return nil
	})
	return h
}
