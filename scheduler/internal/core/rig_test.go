package core_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/scheduler/jobfile"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// rig is the simulated world with no faults but those that a test makes. The oracle still checks every step.
// Its clock starts at midnight, and its jobs are of app "a" with handler "work" unless they say otherwise.
type rig struct {
	*world
	t    *testing.T
	node *node
}

func newRig(t *testing.T, workers ...string) *rig {
	t.Parallel()
	r := &rig{world: newWorld(1, 1), t: t}
	r.node = r.nodes[0]
	r.now -= 2000
	r.node.campaign()
	for _, name := range workers {
		r.startWorker("a", name, 8)
	}
	r.advance(2 * time.Second)
	return r
}

// outage stops the scheduler for a while, and starts it again.
func (r *rig) outage(d time.Duration) {
	r.node.crash()
	r.advance(d)
	r.node.campaign()
	r.advance(10 * time.Millisecond)
}

// changeLeader does so once from the journal and once from a checkpoint.
func (r *rig) changeLeader() {
	r.outage(time.Millisecond)
	do(r, (*core.Leader).Summary, struct{}{})
	r.node.saveCheckpoint(r.chunks(r.node.leader.Snapshot()))
	r.outage(time.Millisecond)
}

func try[Request, Response any](r *rig, op func(*core.Leader, millis, Request) (Response, error), request Request) (response Response, err error) {
	acked := false
	r.node.request(func(l *core.Leader, now millis) func() {
		response, err = op(l, now, request)
		return func() { acked = true }
	})
	for i := 0; !acked; i++ {
		require.Less(r.t, i, 1000, "the request was never answered")
		r.advance(time.Millisecond)
	}
	return response, err
}

func do[Request, Response any](r *rig, op func(*core.Leader, millis, Request) (Response, error), request Request) Response {
	r.t.Helper()
	response, err := try(r, op, request)
	require.NoError(r.t, err)
	return response
}

// specs reads jobs written as the insides of YAML flow mappings.
func (r *rig) specs(jobs ...string) (specs []*job.Spec) {
	for _, fields := range jobs {
		for _, usual := range []string{"app: a", "name: j", "handler: work"} {
			if key, _, _ := strings.Cut(usual, " "); !strings.Contains(fields, key) && (key != "handler:" || !strings.Contains(fields, "script:")) {
				fields = usual + ", " + fields
			}
		}
		file, err := jobfile.Read("jobs.yaml", strings.NewReader("{"+fields+"}"))
		require.NoError(r.t, err)
		specs = append(specs, &file.Jobs[0])
	}
	return specs
}

func (r *rig) apply(jobs ...string) []job.Change {
	r.t.Helper()
	return do(r, (*core.Leader).Apply, core.Apply{Jobs: r.specs(jobs...), By: "ops"})
}

func ref(name string) job.Ref { return job.Ref{App: "a", Name: name} }

func (r *rig) submit(triggers ...job.Trigger) (ids []int64) {
	r.t.Helper()
	for i := range triggers {
		triggers[i].App, triggers[i].Job = cmp.Or(triggers[i].App, "a"), cmp.Or(triggers[i].Job, "j")
	}
	for _, receipt := range do(r, (*core.Leader).Submit, core.Submit{Triggers: triggers, By: "ops"}) {
		ids = append(ids, receipt.Run)
	}
	return ids
}

// trigger runs job j, with the job's own parameters or with those given.
func (r *rig) trigger(params ...string) int64 {
	r.t.Helper()
	var t job.Trigger
	if len(params) > 0 {
		t.Params = json.RawMessage(params[0])
	}
	return r.submit(t)[0]
}

func (r *rig) setPaused(paused bool) {
	do(r, (*core.Leader).SetPaused, core.SetPaused{Job: ref("j"), Paused: paused, By: "ops"})
}

func (r *rig) cancel(id int64) { do(r, (*core.Leader).Cancel, core.Cancel{Run: id, By: "ops"}) }

func (r *rig) info(name string) job.Info { return do(r, (*core.Leader).Job, ref(name)) }

func (r *rig) found(filter job.Filter) string {
	var names []string
	for _, info := range do(r, (*core.Leader).Jobs, core.JobQuery{Filter: filter, Limit: 100}) {
		names = append(names, info.Name)
	}
	return strings.Join(names, " ")
}

func (r *rig) run(id int64) *job.Run {
	r.t.Helper()
	if live, err := try(r, (*core.Leader).Run, id); err == nil {
		return live
	}
	require.Contains(r.t, r.oracle.history, id)
	return r.oracle.history[id]
}

// state is a run's status and reason.
func (r *rig) state(id int64) string {
	r.t.Helper()
	run := r.run(id)
	return strings.TrimSuffix(fmt.Sprintf("%s: %s", run.Status, run.Reason), ": ")
}

// runsOf is every run of a job, oldest first.
func (r *rig) runsOf(name string) []*job.Run {
	all := maps.Clone(r.oracle.history)
	for _, live := range do(r, (*core.Leader).Runs, job.RunFilter{Limit: 100_000}) {
		all[live.ID] = live
	}
	runs := slices.DeleteFunc(slices.Collect(maps.Values(all)), func(run *job.Run) bool { return run.Job != name })
	slices.SortFunc(runs, func(a, b *job.Run) int { return cmp.Or(a.ScheduledAt.Compare(b.ScheduledAt), cmp.Compare(a.ID, b.ID)) })
	return runs
}

func second(t time.Time) int { return int(t.Sub(genesis) / time.Second) }

// story tells what became of each due time of a job, by the second: "10 succeeded, 20-40 missed (no_leader)".
func (r *rig) story(name string) string {
	var parts []string
	for _, run := range r.runsOf(name) {
		part := fmt.Sprint(second(run.ScheduledAt))
		if run.Gap != nil {
			part += fmt.Sprintf("-%d×%d", second(run.Gap.Through), run.Gap.Count)
		}
		if part += " " + string(run.Status); run.Reason != nil && run.Status.Ended() {
			part += fmt.Sprintf(" (%s)", run.Reason.Code)
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}

// seen maps what the handlers saw, in the order that they started.
func seen[T any](r *rig, what func(*execution) T) (all []T) {
	for _, e := range r.oracle.witness {
		all = append(all, what(e))
	}
	return all
}

func jobName(e *execution) string    { return e.work.Job }
func workerName(e *execution) string { return e.worker.beat.Name }
func runID(e *execution) int64       { return e.Run }
func beganAt(e *execution) int       { return second(e.began.Time()) }
func dueAt(e *execution) int         { return second(e.ScheduledAt.Time()) }

func tally[T comparable](items []T) map[T]int {
	counts := map[T]int{}
	for _, item := range items {
		counts[item]++
	}
	return counts
}

func ms(d time.Duration) millis { return subjects.Span(d) }
