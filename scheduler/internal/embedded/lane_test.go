package embedded_test

import (
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects"
)

// ahead floods a subject of one app, and counts how much of that the scheduler gets before a message of another.
func (f *fixture) ahead(subject func(app, worker string) string, flood int) (count int, took time.Duration) {
	noisy, quiet := f.worker("noisy"), f.worker("quiet")
	// The flood is counted as it comes, as a slow machine would pass on more than a synchronous subscription holds.
	heard, overtaken := 0, make(chan int, 1)
	_, err := f.conn.Subscribe(subject(subjects.Any, "w1"), func(msg *nats.Msg) {
		if msg.Subject == subject("quiet", "w1") {
			overtaken <- heard
		}
		heard++
	})
	require.NoError(f, err)
	require.NoError(f, f.conn.Flush())

	began := time.Now()
	for range flood {
		require.NoError(f, noisy.PublishRequest(subject("noisy", "w1"), "_INBOX.x", nil))
	}
	require.NoError(f, noisy.FlushTimeout(patience))
	require.NoError(f, quiet.Publish(subject("quiet", "w1"), nil))
	select {
	case count = <-overtaken:
	case <-time.After(patience):
		require.Fail(f, "the quiet app's message never came")
	}
	return count, time.Since(began)
}

func TestAnAppHasFewMessagesUnanswered(t *testing.T) {
	f := start(t, t.TempDir())
	count, took := f.ahead(subjects.Outputs, 50_000) // nothing answers these here
	assert.LessOrEqual(t, count, 64*(1+int(took/(3*time.Second))))
	require.Eventually(t, func() bool { return f.logs.FilterMessageSnippet("more than their share").Len() == 1 }, patience, time.Millisecond)
}

func TestAnAppsClaimsArePaced(t *testing.T) {
	count, took := start(t, t.TempDir()).ahead(subjects.Claims, 100_000)
	assert.LessOrEqual(t, float64(count), 2048+16384*took.Seconds())
}

func TestOddSubjectsDoNotStopTheRelay(t *testing.T) {
	f := start(t, t.TempDir())
	worker := f.worker("billing")
	require.NoError(t, worker.PublishRequest(subjects.Results("billing", strings.Repeat("w", 4050)), "_INBOX.x", nil))
	require.NoError(t, worker.PublishRequest(subjects.Results("billing", "w1"), "_INBOX..>", nil))
	answer, err := worker.RequestMsg(&nats.Msg{Subject: subjects.Results("billing", "w1")}, patience)
	require.NoError(t, err)
	assert.Contains(t, string(answer.Data), `"seq":2`)
}
