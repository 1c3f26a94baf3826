package harness

import (
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"
)

// Observe connects to the scheduler's NATS as the nats CLI would.
func (s *Scheduler) Observe() jetstream.JetStream {
	s.t.Helper()
	if !s.embedded {
		return Connect(s.t, s.NATSURL)
	}
	var context struct {
		URL, Token  string
		InboxPrefix string `json:"inbox_prefix"`
	}
	data, err := os.ReadFile(filepath.Join(s.Data, "nats-observer.json"))
	require.NoError(s.t, err)
	require.NoError(s.t, json.Unmarshal(data, &context))
	return Connect(s.t, context.URL, nats.Token(context.Token), nats.CustomInboxPrefix(context.InboxPrefix))
}
