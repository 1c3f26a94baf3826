package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"go.uber.org/zap"

	"github.com/jetjob/jetjob/worker"
)

var sampleHandlers = []worker.Handler{
	worker.Func("greet", sampleGreet), worker.Func("flaky", sampleFlaky), worker.Func("count", sampleCount), worker.Func("settle", sampleSettle),
}

type greeting struct {
	Name string `json:"name" doc:"Whom to greet."`
}

func sampleGreet(_ context.Context, run *worker.Run[greeting]) error {
	var parent greeting
	_ = json.Unmarshal(run.Input, &parent) // a parent is optional, and may have said anything
	words := "Hello, " + cmp.Or(run.Params.Name, parent.Name, "nobody")
	run.Log.Info(words)
	return run.SetOutput(words)
}

func sampleFlaky(ctx context.Context, run *worker.Run[json.RawMessage]) error {
	if err := pretendToWork(ctx, time.Duration(3+run.Shard.Index)*100*time.Millisecond); err != nil {
		return err
	}
	if run.Shard.Index == 1 && run.Attempt == 1 {
		return errors.New("this shard always fails its first attempt")
	}
	run.Log.Info("done")
	return nil
}

type counting struct {
	Items int64 `json:"items" doc:"Each takes a tenth of a second."`
}

func sampleCount(ctx context.Context, run *worker.Run[counting]) error {
	for done := int64(1); done <= run.Params.Items; done++ {
		if err := pretendToWork(ctx, 100*time.Millisecond); err != nil {
			return err
		}
		if run.Progress(done, run.Params.Items, "items"); done%5 == 0 {
			run.Log.Info("finished a batch", zap.Int64("items", done))
		}
	}
	return run.SetOutput(run.Params)
}

type settlement struct {
	Region string `json:"region" required:"true" doc:"Whose ledger to settle."`
	Limit  int    `json:"limit" doc:"The most payments to send. Left out, all."`
	DryRun bool   `json:"dry_run" doc:"Checks the ledger, and sends nothing."`
}

func sampleSettle(ctx context.Context, run *worker.Run[settlement]) error {
	run.Log.Info("checked the ledger", zap.String("region", run.Params.Region), zap.Int("limit", run.Params.Limit))
	if run.Params.DryRun {
		return nil
	}
	run.Log.Warn("the bank is slow to answer")
	return cmp.Or(pretendToWork(ctx, 400*time.Millisecond), fmt.Errorf("the bank of region %s did not answer", run.Params.Region))
}

func pretendToWork(ctx context.Context, length time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(length):
		return nil
	}
}
