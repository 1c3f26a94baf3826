package main

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// A system is what the workloads need of jetjob and of each peer.
type system interface {
	// Work starts the workers, which run until the process exits.
	Work(ctx context.Context, h handler) error
	// Submit submits run number i.
	Submit(ctx context.Context, i int) error
	// SubmitMany submits runs 0 to n-1 by the fastest route. They are due at the time, or now if it is zero.
	SubmitMany(ctx context.Context, n int, at time.Time) error
	// Schedule makes jobs 0 to n-1 fire.
	Schedule(ctx context.Context, n int, c cadence) error
	// Completed counts the runs that are recorded as completed.
	Completed(ctx context.Context) (int, error)
	// Servers are the processes that the system has besides this one.
	Servers() []*process
}

// A handler is called as a run starts, with the number of the run or the job. Only a fire has a due time.
type handler func(i int, due time.Time)

type cadence int

const (
	everySecond cadence = iota // on whole seconds
	daily                      // and not within the next hours
)

const (
	jetjobName = "jetjob"
	riverName  = "river"
	asynqName  = "asynq"
)

var (
	systemNames = []string{jetjobName, riverName, asynqName}
	jetjobAlone = []string{jetjobName}
)

var systems = map[string]struct {
	installed func(*options) error
	start     func(context.Context, *trial, layout) (system, error)
}{
	jetjobName: {jetjobInstalled, startJetjob},
	riverName:  {postgresInstalled, startRiver},
	asynqName:  {redisInstalled, startAsynq},
}

func need(program, mend string) error {
	if _, err := exec.LookPath(program); err != nil {
		return fmt.Errorf("%s is missing: %s", program, mend)
	}
	return nil
}

// arguments are about 100 B as JSON.
type arguments struct {
	Job int    `json:"job"`
	Pad string `json:"pad"`
}

var padding = strings.Repeat("x", 78)

// inBatches submits runs 0 to n-1 as River does it fastest: 5,000 in a call, four calls at a time.
func inBatches(n int, submit func(first, count int) error) error {
	const batch = 5000
	var g errgroup.Group
	g.SetLimit(4)
	for first := 0; first < n; first += batch {
		g.Go(func() error { return submit(first, min(batch, n-first)) })
	}
	return g.Wait()
}
