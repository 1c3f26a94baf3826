package workerprom_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/worker"
	"github.com/jetjob/jetjob/worker/workerprom"
	"github.com/jetjob/jetjob/worker/workertest"
)

func TestAttemptsAreCountedAsTheSchedulerHearsOfThem(t *testing.T) {
	registry, config := prometheus.NewRegistry(), worker.Config{App: "shop"}
	require.NoError(t, workerprom.Instrument(&config, registry))
	handler := worker.Func("h", func(ctx context.Context, run *worker.Run[string]) error {
		switch run.Params {
		case "fail":
			return errors.New("no")
		case "panic":
			panic("no")
		case "hang":
			<-ctx.Done()
		}
		return nil
	})
	synctest.Test(t, func(t *testing.T) {
		for _, params := range []string{"succeed", "fail", "panic", "hang"} {
			_, err := workertest.Run(t.Context(), handler, workertest.Attempt{Params: params, Timeout: time.Minute, Middleware: config.Middleware})
			require.NoError(t, err)
		}
	})
	require.NoError(t, testutil.GatherAndCompare(registry, strings.NewReader(`
# HELP jetjob_worker_attempts_running Attempts under way.
# TYPE jetjob_worker_attempts_running gauge
jetjob_worker_attempts_running{app="shop"} 0
# HELP jetjob_worker_attempts_total Attempts that have ended.
# TYPE jetjob_worker_attempts_total counter
jetjob_worker_attempts_total{app="shop",handler="h",status="cancelled"} 0
jetjob_worker_attempts_total{app="shop",handler="h",status="failed"} 2
jetjob_worker_attempts_total{app="shop",handler="h",status="succeeded"} 1
jetjob_worker_attempts_total{app="shop",handler="h",status="timed_out"} 1
`), "jetjob_worker_attempts_total", "jetjob_worker_attempts_running"))
}

func TestHandlerNamesAreCapped(t *testing.T) {
	registry, config := prometheus.NewRegistry(), worker.Config{App: "shop"}
	require.NoError(t, workerprom.Instrument(&config, registry))
	call := config.Middleware[0](func(context.Context, *worker.Info) error { return nil })
	for i := range 1000 {
		require.NoError(t, call(t.Context(), &worker.Info{Handler: fmt.Sprint(i)}))
	}
	count, err := testutil.GatherAndCount(registry, "jetjob_worker_attempt_duration_seconds")
	require.NoError(t, err)
	require.Equal(t, 201, count)
}
