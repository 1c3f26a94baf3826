package embedded_test

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/jetjob/jetjob/scheduler/internal/auth"
	"github.com/jetjob/jetjob/scheduler/internal/embedded"
	"github.com/jetjob/jetjob/scheduler/internal/streams"
)

const patience = 30 * time.Second

// fixture is a server, wired as the scheduler does it.
type fixture struct {
	*testing.T
	dir    string
	server *embedded.Server
	conn   *nats.Conn
	js     jetstream.JetStream
	tokens atomic.Pointer[auth.Tokens]
	logs   *observer.ObservedLogs
}

func start(t *testing.T, dir string) *fixture {
	t.Helper()
	core, logs := observer.New(zap.InfoLevel)
	f := &fixture{T: t, dir: dir, logs: logs}
	var err error
	f.server, err = embedded.Start(t.Context(), embedded.Config{
		Dir: dir, Listen: "127.0.0.1:0", Name: "test", Log: zap.New(core),
		Authenticate: func(token string) (auth.Identity, bool) {
			tokens := f.tokens.Load()
			if tokens == nil {
				return auth.Identity{}, false
			}
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			defer cancel()
			identity, err := tokens.Verify(ctx, token)
			return identity, err == nil
		},
	})
	require.NoError(t, err)
	t.Cleanup(f.stop)
	f.conn, err = f.server.Connect()
	require.NoError(t, err)
	f.js, err = jetstream.New(f.conn, jetstream.WithDefaultTimeout(patience))
	require.NoError(t, err)
	require.NoError(t, streams.Ensure(t.Context(), f.js, streams.Config{}))
	tokens, err := auth.NewTokens(t.Context(), f.js)
	require.NoError(t, err)
	f.tokens.Store(tokens)
	return f
}

func (f *fixture) stop() {
	f.conn.Close()
	f.server.Shutdown()
}

func (f *fixture) token(app string) string {
	token, err := f.tokens.Load().IssueWorker(f.Context(), app, "test", auth.Unwitnessed)
	require.NoError(f, err)
	return token
}

func (f *fixture) dial(url string, options ...nats.Option) *nats.Conn {
	conn, err := nats.Connect(url, append(options, nats.Timeout(patience), nats.ReconnectWait(time.Millisecond),
		nats.PermissionErrOnSubscribe(true), nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}))...)
	require.NoError(f, err)
	f.Cleanup(conn.Close)
	return conn
}

func (f *fixture) worker(app string) *nats.Conn {
	return f.dial(f.server.URL(), nats.Token(f.token(app)))
}

type cliContext struct {
	URL         string `json:"url"`
	Token       string `json:"token"`
	InboxPrefix string `json:"inbox_prefix"`
}

func (f *fixture) observerFile() (file cliContext) {
	content, err := os.ReadFile(filepath.Join(f.dir, embedded.ObserverFile))
	require.NoError(f, err)
	require.NoError(f, json.Unmarshal(content, &file))
	return file
}

func (f *fixture) observer() (*nats.Conn, jetstream.JetStream) {
	file := f.observerFile()
	conn := f.dial(file.URL, nats.Token(file.Token), nats.CustomInboxPrefix(file.InboxPrefix))
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(patience))
	require.NoError(f, err)
	return conn, js
}

func (f *fixture) subscribe(conn *nats.Conn, subject string) *nats.Subscription {
	sub, err := conn.SubscribeSync(subject)
	require.NoError(f, err)
	require.NoError(f, conn.Flush())
	return sub
}

func (f *fixture) next(sub *nats.Subscription) *nats.Msg {
	f.Helper()
	msg, err := sub.NextMsg(patience)
	require.NoError(f, err)
	return msg
}

func (f *fixture) store(subject, data string) {
	_, err := f.js.Publish(f.Context(), subject, []byte(data))
	require.NoError(f, err)
}

// stored counts the messages of all streams by subject.
func (f *fixture) stored() map[string]uint64 {
	counts := make(map[string]uint64)
	names := f.js.StreamNames(f.Context())
	for name := range names.Name() {
		stream, err := f.js.Stream(f.Context(), name)
		require.NoError(f, err)
		info, err := stream.Info(f.Context(), jetstream.WithSubjectFilter(">"))
		require.NoError(f, err)
		maps.Copy(counts, info.State.Subjects)
	}
	require.NoError(f, names.Err())
	return counts
}
