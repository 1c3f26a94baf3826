package harness

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/client"
)

// SchedulerConfig describes a scheduler. The zero value is a fresh installation with the defaults.
type SchedulerConfig struct {
	// NATSURL names an existing NATS. Left empty, the scheduler embeds one.
	NATSURL string
	// AdminToken is put into the data folder before the first start, so that schedulers can share one.
	AdminToken string
	// Flags are further arguments, such as "--misfire-after=2s".
	Flags []string
}

// Scheduler is a jetjob-scheduler. Its addresses and its data stay the same across restarts.
type Scheduler struct {
	*Process
	URL     string
	NATSURL string
	Data    string
	// Token and Client are the administrator's. The first AwaitReady sets them.
	Token  string
	Client *client.Client

	embedded bool
}

// StartScheduler starts a scheduler and waits until it is ready.
func StartScheduler(t T, config SchedulerConfig) *Scheduler {
	t.Helper()
	s := NewScheduler(t, config)
	s.Start()
	return s
}

// NewScheduler prepares a scheduler and does not start it.
func NewScheduler(t T, config SchedulerConfig) *Scheduler {
	t.Helper()
	http := Address(t)
	s := &Scheduler{URL: "http://" + http, NATSURL: config.NATSURL, embedded: config.NATSURL == ""}
	bus := "--nats-url=" + config.NATSURL
	if s.embedded {
		address := Address(t)
		s.NATSURL, bus = "nats://"+address, "--nats-listen="+address
	}
	s.Process = NewProcess(t, "jetjob-scheduler", append([]string{"--data=data", "--http=" + http, bus}, config.Flags...)...)
	s.Data = filepath.Join(s.Dir, "data")
	if config.AdminToken != "" {
		require.NoError(t, os.Mkdir(s.Data, 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(s.Data, "admin.token"), []byte(config.AdminToken+"\n"), 0o600))
	}
	return s
}

// Start starts the scheduler and waits until it is ready. Process.Start does not wait.
func (s *Scheduler) Start() {
	s.t.Helper()
	s.Process.Start()
	s.AwaitReady()
}

// AwaitReady waits until the scheduler says that it is ready.
func (s *Scheduler) AwaitReady() {
	s.t.Helper()
	if s.Client == nil {
		s.await("the admin token", func() bool {
			token, _ := os.ReadFile(filepath.Join(s.Data, "admin.token"))
			s.Token = strings.TrimSpace(string(token))
			return s.Token != ""
		})
		var err error
		s.Client, err = client.New(client.Config{URL: s.URL, Token: s.Token})
		require.NoError(s.t, err)
		s.t.Cleanup(s.Client.Close)
	}
	ctx, cancel := context.WithTimeout(s.t.Context(), Patience)
	defer cancel()
	s.await("the scheduler to be ready", func() bool {
		status, err := s.Client.Status(ctx)
		return err == nil && status.Ready
	})
}
