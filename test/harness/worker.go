package harness

import (
	"errors"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects/job"
)

// Access is what a worker needs to serve an app. Change its URL to go through a [Proxy].
type Access struct {
	URL, App string
	Token    string // empty on an existing NATS
}

// Access creates the app unless it exists, and gets a credential for its workers.
func (s *Scheduler) Access(app string) Access {
	s.t.Helper()
	if _, err := s.Client.CreateApp(s.t.Context(), job.AppSpec{Name: app}); !errors.Is(err, job.ErrConflict) {
		require.NoError(s.t, err)
	}
	access := Access{URL: s.NATSURL, App: app}
	if s.embedded {
		token, err := s.Client.WorkerToken(s.t.Context(), app)
		require.NoError(s.t, err)
		access.Token = token.Token
	}
	return access
}

// StartWorker starts a jetjob-worker, and does not wait for it to join.
func StartWorker(t T, access Access, flags ...string) *Process {
	t.Helper()
	return startWorker(t, "jetjob-worker", access, flags)
}

func startWorker(t T, name string, access Access, flags []string) *Process {
	t.Helper()
	p := NewProcess(t, name, append([]string{"--nats-url=" + access.URL, "--app=" + access.App}, flags...)...)
	p.Env = []string{"JETJOB_WORKER_TOKEN=" + access.Token}
	p.Start()
	return p
}
