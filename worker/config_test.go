package worker_test

import (
	"context"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/worker"
)

func TestNewRefusesBadInput(t *testing.T) {
	named := func(name string) []worker.Handler {
		return []worker.Handler{worker.Func(name, func(context.Context, *plainRun) error { return nil })}
	}
	good := worker.Config{App: app}
	for _, c := range []struct {
		config   worker.Config
		handlers []worker.Handler
		want     string
	}{
		{worker.Config{}, named("a"), "app"},
		{worker.Config{App: "a.>"}, named("a"), "app"},
		{worker.Config{App: app, Slots: -1}, named("a"), "negative"},
		{worker.Config{App: app, Name: "a\nb"}, named("a"), "worker name"},
		{worker.Config{App: app, Labels: map[string]string{"": "x"}}, named("a"), "label"},
		{worker.Config{App: app, Conn: &nats.Conn{}, Token: "x"}, named("a"), "either Conn"},
		{good, nil, "at least one handler"},
		{good, named(""), "1 to 128 bytes"},
		{good, named("a\tb"), "1 to 128 bytes"},
		{good, named(strings.Repeat("名", 43)), "1 to 128 bytes"},
		{good, named("a "), "no blank"},
		{good, named("a:b"), "colon"},
		{good, []worker.Handler{noop, noop}, `two handlers are named "noop"`},
		{good, []worker.Handler{worker.Func[int]("a", nil)}, "nil function"},
	} {
		_, err := worker.New(c.config, c.handlers...)
		require.ErrorContains(t, err, c.want)
	}
	_, err := worker.New(good, append(named(strings.Repeat("é", 64)), named(job.CommandHandler)...)...)
	require.NoError(t, err)
}

func TestBadAddressKeepsItsPassword(t *testing.T) {
	w, err := worker.New(worker.Config{App: app, URL: "nats://me:hunter2@127.0.0.1:port"}, noop)
	require.NoError(t, err)
	err = w.Run(t.Context())
	require.ErrorContains(t, err, "address is not valid")
	assert.NotContains(t, err.Error(), "hunter2")
	require.ErrorContains(t, w.Run(t.Context()), "already run")
}
