package worker_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"
	"time"

	"go.uber.org/zap"

	"github.com/jetjob/jetjob/worker"
	"github.com/jetjob/jetjob/worker/workertest"
)

func Example() {
	type Params struct {
		Region string `json:"region"`
	}
	settle := worker.Func("settle", func(_ context.Context, run *worker.Run[Params]) error {
		run.Log.Info("settling", zap.String("region", run.Params.Region), zap.Time("day", run.ScheduledAt))
		return run.SetOutput(map[string]int{"accounts": 42})
	})

	w, err := worker.New(worker.Config{App: "billing", Token: os.Getenv("JETJOB_WORKER_TOKEN")}, settle)
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := w.Run(ctx); err != nil { // serve, then drain
		log.Print(err)
	}
}

func ExampleFunc() {
	wait := worker.Func("wait", func(ctx context.Context, _ *worker.Run[struct{}]) error {
		<-ctx.Done()
		fmt.Println("timeout:", errors.Is(context.Cause(ctx), worker.ErrTimeout))
		return nil
	})

	outcome, _ := workertest.Run(context.Background(), wait, workertest.Attempt{Timeout: 500 * time.Millisecond})
	fmt.Println(outcome.Status)
	// Output:
	// timeout: true
	// timed_out
}

func ExampleStatefulFunc() {
	export := worker.StatefulFunc("export", worker.JobState[string]{
		Open: func(_ context.Context, run *worker.Info) (string, error) {
			fmt.Println("open a session for", run.Job)
			return "session of " + run.Job, nil
		},
		Close: func(_ context.Context, session string) error {
			fmt.Println("close the", session)
			return nil
		},
	}, func(_ context.Context, _ *worker.Run[struct{}], session string) error {
		fmt.Println("use the", session)
		return nil
	},
		worker.OnInit(func(context.Context) error { fmt.Println("connect"); return nil }),
		worker.OnDestroy(func(context.Context) error { fmt.Println("disconnect"); return nil }),
	)

	_, _ = workertest.Run(context.Background(), export, workertest.Attempt{Job: "invoices"})
	// Output:
	// connect
	// open a session for invoices
	// use the session of invoices
	// close the session of invoices
	// disconnect
}

func ExampleRetryAfter() {
	fetch := worker.Func("fetch", func(context.Context, *worker.Run[struct{}]) error {
		return worker.RetryAfter(errors.New("rate limited"), time.Minute)
	})

	outcome, _ := workertest.Run(context.Background(), fetch, workertest.Attempt{})
	fmt.Println(outcome.Status, outcome.Error, outcome.RetryAfter)
	// Output: failed rate limited 1m0s
}

func ExampleMiddleware() {
	tagged := func(next worker.Next) worker.Next {
		return func(ctx context.Context, run *worker.Info) error {
			run.Log = run.Log.With(zap.String("key", run.IdempotencyKey()))
			return next(ctx, run)
		}
	}
	greet := worker.Func("greet", func(_ context.Context, run *worker.Run[string]) error {
		run.Log.Info("hello, " + run.Params)
		return nil
	})

	outcome, _ := workertest.Run(context.Background(), greet, workertest.Attempt{Params: "world", Middleware: []worker.Middleware{tagged}})
	fmt.Print(outcome.Text("info"))
	// Output: hello, world {"key": "1-r1-0"}
}
