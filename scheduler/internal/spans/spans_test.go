package spans

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/jetjob/jetjob/scheduler/internal/engine"
	"github.com/jetjob/jetjob/subjects/job"
)

type hanging struct{ sdk.SpanExporter }

func (hanging) ExportSpans(ctx context.Context, _ []sdk.ReadOnlySpan) error {
	<-ctx.Done()
	return ctx.Err()
}

func TestAHangingCollectorHoldsUpNeitherCommitsNorAStop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		core, logs := observer.New(zap.WarnLevel)
		e := New(Config{Exporter: hanging{}, Ratio: 1, Log: zap.New(core)})
		ctx, stop := context.WithCancel(t.Context())
		stopped := make(chan error)
		go func() { stopped <- e.Run(ctx) }()

		var commit engine.Commit
		for id := range int64(1000) {
			commit.Facts.Ended = append(commit.Facts.Ended, &job.Run{ID: id + 1, Attempts: make([]job.Attempt, 99)})
		}
		began := time.Now()
		e.Committed(commit)
		synctest.Wait()
		assert.Zero(t, time.Since(began))
		assert.LessOrEqual(t, e.queued.Load(), int64(maxQueued))
		assert.Equal(t, 1, logs.FilterMessageSnippet("dropping spans").Len())

		stop()
		require.NoError(t, <-stopped)
		assert.Equal(t, stopGrace, time.Since(began))
		assert.Equal(t, 1, logs.FilterMessageSnippet("cannot export").Len())
	})
}
