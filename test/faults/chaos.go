package faults

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/test/faults/judge"
	"github.com/jetjob/jetjob/test/harness"
)

// Chaos is one trial: so many faults, spread over so many triggers.
type Chaos struct {
	Shape            Shape
	Seed             uint64
	Faults, Triggers int
	// Verbose logs each fault.
	Verbose bool
}

// Outcome is what came of a trial.
type Outcome struct {
	*judge.Verdict
	Faults map[Kind]int
}

// Run carries the trial out. It fails t if a promise is broken, or the installation does not recover.
func (c Chaos) Run(t harness.T) Outcome {
	// The journal is trimmed dozens of times, whatever the size of the trial.
	s := deploy(t, c.Shape, fmt.Sprint("--checkpoint-bytes=", max(64<<10, 8*c.Triggers)))
	for range immortal + 2 {
		s.addWorker()
	}
	s.awaitWorkers()
	user, specs := &caller{site: s}, mixedJobs()
	evidence := &judge.Evidence{Jobs: user.define(specs), GoneAfter: goneAfter}
	in := &injurer{site: s, verbose: c.Verbose, counts: map[Kind]int{}}
	c.rage(in, specs, evidence)
	evidence.Injuries = in.injuries

	leader := user.settle(specs, evidence.Jobs)
	journal, err := leader.Observe().Stream(t.Context(), subjects.JournalStream)
	require.NoError(t, err)
	require.Greater(t, journal.CachedInfo().State.FirstSeq, uint64(1), "the journal was never trimmed, so the trial is too small")
	evidence.Witness = s.witness.All()
	evidence.History = func(yield func(*job.Run) bool) {
		for run, err := range leader.Client.Runs(t.Context(), job.RunFilter{}) {
			require.NoError(t, err, "reading history")
			if !yield(run) {
				return
			}
		}
	}
	verdict := judge.Judge(evidence)
	for _, example := range verdict.Examples {
		t.Errorf("%s", example)
	}
	return Outcome{verdict, in.counts}
}

// rage keeps faults and triggers in step, so that they mix in the same way on a machine of any speed.
func (c Chaos) rage(in *injurer, specs []*job.Spec, evidence *judge.Evidence) {
	const submitters, lead, pace = 3, 3, 40 * time.Millisecond
	t, batches := in.t, (c.Triggers+batchSize-1)/batchSize
	evidence.Triggers = make([]judge.Trigger, batches*batchSize)
	var taken, acked, inflicted atomic.Int64
	await := func(what string, count *atomic.Int64, least int) {
		harness.Await(t, what, func() bool { return int(count.Load()) >= least || t.Failed() })
	}

	var load, editor sync.WaitGroup
	editing, stopEditing := context.WithCancel(t.Context())
	editor.Go(func() { evidence.Jobs[edited].Edits = (&caller{site: in.site, node: 1}).keepEditing(editing, specs) })
	ticks := time.Tick(pace)
	for node := range submitters {
		user := &caller{site: in.site, node: node}
		load.Go(func() {
			for batch := int(taken.Add(1)) - 1; batch < batches && !t.Failed(); batch = int(taken.Add(1)) - 1 {
				await("the next fault", &inflicted, batch*c.Faults/batches-lead)
				<-ticks
				copy(evidence.Triggers[batch*batchSize:], user.submit(batch*batchSize, true))
				acked.Add(1)
			}
		})
	}
	load.Go(func() {
		random := rand.New(rand.NewPCG(c.Seed, uint64(slices.Index(Shapes, c.Shape))))
		for i, f := range plan(random, c.Faults, len(in.servers) > 0) {
			if !f.hasty {
				await("triggers to be taken again", &acked, i*batches/c.Faults)
			}
			if !sleep(t.Context(), f.delay) || t.Failed() {
				return
			}
			in.inflict(f)
			inflicted.Add(1)
		}
	})
	load.Wait()
	in.healing.Wait()
	stopEditing()
	editor.Wait()
	require.NoError(t, t.Context().Err())
	if t.Failed() {
		t.FailNow()
	}
	// The keys of the first batch have been through every fault and checkpoint.
	require.Equal(t, evidence.Triggers[:batchSize], (&caller{site: in.site}).submit(0, true), "the receipts of a repeated batch")
}

// settle waits until all that has been due so far has ended and every result is in, and returns the leader.
func (c *caller) settle(specs []*job.Spec, jobs map[string]*judge.Job) *harness.Scheduler {
	until, live := time.Now(), []job.Status{job.Waiting, job.Running}
	for _, node := range c.nodes {
		node.AwaitReady()
	}
	c.awaitWorkers()
	for name, j := range jobs {
		if j.Grid != nil {
			if j.Grid.Until = until; j.Certain {
				harness.Await(c.t, name+" to catch up", func() bool {
					return c.hasRun(job.RunFilter{Job: name, Since: until}) && !c.hasRun(job.RunFilter{Job: name, Until: until.Add(time.Millisecond), Statuses: live})
				})
			}
		}
	}
	for _, spec := range specs {
		if spec.Schedule != nil {
			c.insist("pausing a job", func(ctx context.Context, to *client.Client) error {
				_, err := to.Pause(ctx, spec.Ref(), "")
				return err
			})
		}
	}
	harness.Await(c.t, "every run to end", func() bool { return !c.hasRun(job.RunFilter{Statuses: live}) })
	// A worker that stops stores its results first, and is forgotten only once they have been read.
	for _, w := range c.workers {
		w.Stop()
	}
	var leader int
	harness.Await(c.t, "the leader to forget the workers", func() bool {
		if leader = c.leader(); leader < 0 {
			return false
		}
		workers, err := c.nodes[leader].Client.Workers(c.t.Context(), app)
		return err == nil && len(workers) == 0
	})
	return c.nodes[leader]
}
