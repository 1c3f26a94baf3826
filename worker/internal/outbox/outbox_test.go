package outbox_test

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/worker/internal/outbox"
)

// open makes an outbox whose reports are stored as the test receives them.
func open(t *testing.T, onRoom func()) (*outbox.Outbox, <-chan subjects.Report) {
	reports := make(chan subjects.Report)
	o := outbox.New(func(ctx context.Context, data []byte) error {
		var report subjects.Report
		assert.LessOrEqual(t, len(data), subjects.MaxMessageBytes)
		if err := subjects.Decode(data, &report); err != nil {
			return err
		}
		select {
		case reports <- report:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}, onRoom)
	return o, reports
}

func TestHeavyResultsNeitherOverflowNorDelayLightOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room := make(chan struct{}, 100)
		o, reports := open(t, func() { room <- struct{}{} })
		worst := strings.Repeat("\x01", job.MaxErrorBytes)
		var added int64
		for ; !o.Full(); added++ {
			o.Add(&subjects.Result{Attempt: added, Error: worst}, nil)
			synctest.Wait()
		}
		o.Add(&subjects.Result{Attempt: -1}, nil)

		first, second := <-reports, <-reports
		assert.Equal(t, int64(-1), second.Results[len(second.Results)-1].Attempt)
		synctest.Wait()
		assert.False(t, o.Full())
		assert.NotEmpty(t, room)

		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		assert.Equal(t, int(added)+1-len(first.Results)-len(second.Results), o.Close(ctx))
	})
}

func TestProgressGoesOnceASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o, reports := open(t, func() {})
		defer o.Close(t.Context())
		start := time.Now()
		o.SetProgress(0, job.Progress{})
		<-reports

		const attempts = 500 // more than one report holds
		progress := job.Progress{Message: strings.Repeat("\x01", subjects.MaxProgressBytes)}
		for round := range 2 {
			for attempt := range int64(attempts) {
				o.SetProgress(attempt, job.Progress{})
				o.SetProgress(attempt, progress)
			}
			for sent := 0; sent < attempts; {
				report := <-reports
				require.Equal(t, progress, report.Progress[0].Progress)
				sent += len(report.Progress)
			}
			assert.Equal(t, time.Duration(round+1)*time.Second, time.Since(start))
		}
	})
}
