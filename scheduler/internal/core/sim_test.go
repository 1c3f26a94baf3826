package core_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/subjects/job"
)

var (
	seedCount = flag.Uint64("seeds", 40, "how many seeds the simulation tries")
	firstSeed = flag.Uint64("seed", 1, "the first of them")
)

func TestPromisesHoldUnderFaults(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seedCount; seed++ {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			w, broken := simulate(seed, noBug)
			require.Empty(t, broken, "replay it with: make simulate SEED=%d SEEDS=1", seed)
			require.NotEmpty(t, w.oracle.witness, "nothing ran, so nothing was shown")
		})
	}
}

func TestASeedReplays(t *testing.T) {
	t.Parallel()
	first, _ := simulate(7, noBug)
	second, _ := simulate(7, noBug)
	require.True(t, slices.EqualFunc(first.journal, second.journal, func(a, b stored) bool { return string(a.data) == string(b.data) }))
}

func TestSimulationFindsPlantedBugs(t *testing.T) {
	for name, c := range map[string]struct {
		plant bug
		found string
	}{
		"no fence":          {noFence, "replaced leader|promise"},
		"ack before commit": {ackBeforeCommit, "promise 4"},
		"cursor off by one": {cursorOffByOne, "promise 1"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var broken violation
			for seed := uint64(1); !regexp.MustCompile(c.found).MatchString(string(broken)) && seed <= 40; seed++ {
				_, broken = simulate(seed, c.plant)
			}
			require.Regexp(t, c.found, broken)
		})
	}
}

func simulate(seed uint64, plant bug) (w *world, broken violation) {
	defer func() {
		if r := recover(); r != nil {
			var ok bool
			if broken, ok = r.(violation); !ok {
				panic(fmt.Sprintf("seed %d: %v", seed, r))
			}
		}
	}()
	w = newWorld(seed, 3)
	w.plant = plant
	w.config.MaxWaitingFires = 5 + w.rand.IntN(20)
	w.network = network{lose: w.rand.Float64() / 20, repeat: w.rand.Float64() / 20, maxDelay: 3000}
	m := &mischief{world: w}
	m.keepGoing()
	m.applyFile(core.Apply{Calendars: []*job.Calendar{m.someCalendar()}})
	for range 8 {
		m.edit()
	}
	for range 300 {
		w.advance(time.Duration(w.rand.IntN(2000)) * time.Millisecond)
		if m.operate(); w.chance(0.2) {
			m.fault()
		}
	}
	m.calmDown()
	w.oracle.checkAtRest()
	for _, acked := range m.acknowledged {
		acked()
	}
	return w, ""
}

// mischief plays operators and faults at random.
type mischief struct {
	*world
	calm         bool
	acknowledged []func() // checks that what was acknowledged has lasted
}

var (
	simApps    = []string{"a", "b"}
	simWorkers = []string{"w1", "w2", "w3"}
)

func oneOf[T any](w *world, items ...T) T { return items[w.rand.IntN(len(items))] }

// keepGoing stands in for the lease and for a process supervisor, neither of which is in a hurry.
func (m *mischief) keepGoing() {
	if !slices.ContainsFunc(m.nodes, func(n *node) bool { return n.leader != nil && m.now >= n.frozenUntil }) {
		if n := oneOf(m.world, m.nodes...); m.now >= max(n.frozenUntil, n.cutUntil) {
			n.campaign()
		}
	}
	for _, app := range simApps {
		for i, name := range simWorkers {
			up := slices.ContainsFunc(m.workers, func(w *simWorker) bool { return w.address.App == app && w.beat.Name == name && !w.dead })
			if !up && (m.calm || m.chance(0.1)) {
				m.startWorker(app, name, 1+3*i, func(w *simWorker) {
					if w.handle = m.behave; name == "w2" {
						shared(w)
					}
				})
			}
		}
	}
	m.in(1000, m.keepGoing)
}

func (m *mischief) behave(*execution) behaviour {
	if m.calm {
		return behaviour{}
	}
	return behaviour{
		Takes: oneOf[millis](m.world, 0, 0, 5, 300, 2000, 12_000, 45_000), Fails: oneOf(m.world, 0, 0, 0, 9),
		Permanent: m.chance(0.1), RetryAfter: oneOf[millis](m.world, 0, 0, 4000), StopsIn: oneOf[millis](m.world, 0, 3000),
		Output: json.RawMessage(oneOf(m.world, `"out"`, `[1,2,3]`, `[4]`, `[]`)),
	}
}

func (m *mischief) fault() {
	n, spell := oneOf(m.world, m.nodes...), oneOf[millis](m.world, 100, 3000, 25_000, 45_000, 120_000)
	w := m.workers[max(len(m.workers)-1-m.rand.IntN(6), 0):]
	switch m.rand.IntN(12) {
	case 0:
		n.crash()
	case 1:
		n.frozenUntil = m.now + spell
	case 2:
		n.cutUntil = m.now + spell
	case 3:
		if m.now >= n.frozenUntil {
			n.campaign()
		}
	case 4:
		n.skew = oneOf[millis](m.world, 0, 0, 1500, -1500, 40_000, -40_000)
	case 5:
		for _, n := range m.nodes {
			n.crash()
			n.frozenUntil = m.now + min(spell, 45_000)
		}
	default:
		if len(w) > 0 && w[0].holder != "" && m.chance(0.7) {
			w[0].do(w[0].replaceStandIn)
		} else if len(w) > 0 && !w[0].dead {
			oneOf(m.world, func(millis) { w[0].kill() }, w[0].freeze, w[0].cut, w[0].cut, func(d millis) { w[0].do(func() { w[0].drain(d / 10) }) })(spell)
		}
	}
}

func simJob(i int) job.Ref { return job.Ref{App: simApps[i%2], Name: fmt.Sprint("job", i)} }

func (m *mischief) ref() job.Ref { return simJob(m.rand.IntN(6)) }

// request goes to any node that believes it leads. What acked returns is checked at the end.
func (m *mischief) request(operation func(l *core.Leader, now millis) (lasted func(), err error)) {
	for _, i := range m.rand.Perm(len(m.nodes)) {
		if n := m.nodes[i]; n.leader != nil {
			n.request(func(l *core.Leader, now millis) func() {
				lasted, err := operation(l, now)
				return func() {
					if err == nil && lasted != nil {
						m.acknowledged = append(m.acknowledged, lasted)
					}
				}
			})
			return
		}
	}
}

func (m *mischief) edit() { m.applyFile(core.Apply{Jobs: []*job.Spec{m.someSpec(m.ref())}}) }

func (m *mischief) someSpec(ref job.Ref) *job.Spec {
	seconds := func(choices ...int) job.Duration {
		return job.Duration(oneOf(m.world, choices...)) * job.Duration(time.Second)
	}
	spec := &job.Spec{
		App: ref.App, Name: ref.Name, Handler: "work", Route: oneOf(m.world, job.Routes...), Overlap: oneOf(m.world, job.Overlaps...),
		Misfire: oneOf(m.world, job.Misfires...), Priority: m.rand.IntN(2), Timeout: seconds(0, 0, 1, 20), StartDeadline: seconds(0, 0, 0, 10),
		PauseAfterFailures: oneOf(m.world, 0, 0, 0, 3), Workers: oneOf(m.world, nil, nil, nil, []string{"w3", "w1"}),
		Schedule: oneOf(m.world, nil, &job.Schedule{FixedDelay: seconds(3)},
			&job.Schedule{Cron: "*/1 * * * * *"}, &job.Schedule{Cron: "*/5 * * * * *", Jitter: seconds(0, 3)}, &job.Schedule{Cron: "*/20 * * * * *"}),
		Retry: oneOf(m.world, nil, &job.Retry{Count: 2, Delay: seconds(0, 3), OnLost: new(m.chance(0.7))}),
	}
	if spec.Route != job.RouteBroadcast {
		spec.Shards = oneOf(m.world, 0, 0, 3)
	}
	if spec.Overlap == job.OverlapAllow {
		spec.MaxRunning = oneOf(m.world, 0, 2)
	}
	if spec.Misfire == job.MisfireAll {
		spec.MisfireWindow = seconds(0, 40)
	}
	if m.chance(0.5) {
		m.follow(spec)
	}
	m.embellish(spec)
	return spec
}

func (m *mischief) operate() {
	ref := m.ref()
	switch m.rand.IntN(16) {
	case 12, 13:
		m.redefine()
	case 9, 10:
		m.mendFlow()
	case 11:
		m.backfill(ref)
	case 0:
		m.edit()
	case 1, 2:
		m.setPaused(ref, m.chance(0.3))
	case 3, 4, 5:
		m.trigger(ref)
	case 6:
		m.cancel()
	case 7:
		m.rerun()
	case 8:
		m.request(func(l *core.Leader, now millis) (_ func(), err error) {
			switch m.rand.IntN(4) {
			case 0:
				_, err = l.Delete(now, core.Delete{Job: ref, By: "operator"})
			case 1:
				_, err = l.Drain(now, core.Drain{App: ref.App, Worker: oneOf(m.world, simWorkers...)})
			default:
				_, err = l.SaveApp(now, core.SaveApp{Spec: job.AppSpec{Name: ref.App, MaxRunning: oneOf(m.world, 0, 0, 4), Workers: oneOf(m.world, nil, nil, []string{"w2"})}})
			}
			return nil, err
		})
	}
}

func (m *mischief) setPaused(ref job.Ref, paused bool) {
	m.request(func(l *core.Leader, now millis) (func(), error) {
		_, err := l.SetPaused(now, core.SetPaused{Job: ref, Paused: paused, By: "operator"})
		return nil, err
	})
}

func (m *mischief) trigger(ref job.Ref) {
	t := job.Trigger{
		App: ref.App, Job: ref.Name, Key: oneOf(m.world, "", "", "k1", "k2"), Delay: oneOf(m.world, 0, 0, job.Duration(7*time.Second)),
		Workers: oneOf(m.world, nil, nil, []string{"w1"}), RouteKey: oneOf(m.world, "", "x"),
	}
	m.request(func(l *core.Leader, now millis) (func(), error) {
		receipts, err := l.Submit(now, core.Submit{Triggers: []job.Trigger{t, t}, By: "operator"})
		return func() {
			m.check((receipts[0].Run == receipts[1].Run) == (t.Key != ""), "a key did not make two triggers one")
			run := m.oracle.history[receipts[0].Run]
			m.check(run != nil && run.Cause == job.CauseManual && run.Ref() == ref, "promise 4: acknowledged run %d is not in history", receipts[0].Run)
		}, err
	})
}

func (m *mischief) cancel() {
	m.request(func(l *core.Leader, now millis) (func(), error) {
		live, err := l.Runs(now, job.RunFilter{Limit: 1000})
		if len(live) == 0 {
			return nil, err
		}
		for _, run := range live {
			m.check(run.Status != job.Waiting || run.Reason.String() != "", "run %d waits and does not say why", run.ID)
		}
		id := oneOf(m.world, live...).ID
		_, err = l.Cancel(now, core.Cancel{Run: id, By: "operator"})
		return func() {
			m.check(m.oracle.runs[id] != nil && m.oracle.runs[id].cancelled, "promise 4: the acknowledged cancel of run %d was forgotten", id)
		}, err
	})
}

func (m *mischief) rerun() {
	if len(m.oracle.witness) == 0 {
		return
	}
	past := m.oracle.history[oneOf(m.world, m.oracle.witness...).Run]
	if past == nil {
		return
	}
	if again, err := core.RerunOf(past, m.chance(0.5), "operator"); err == nil {
		m.request(func(l *core.Leader, now millis) (func(), error) {
			_, err := l.Rerun(now, again)
			return nil, err
		})
	}
}

// calmDown ends the faults, lets every job catch up, pauses it, and waits for the last run.
func (m *mischief) calmDown() {
	m.calm, m.network = true, network{}
	m.advance(3 * time.Minute)
	leaders := slices.DeleteFunc(slices.Clone(m.nodes), func(n *node) bool { return n.leader == nil || n.position != len(m.journal) && !n.inFlight })
	m.check(len(leaders) > 0, "nobody leads")
	leader := leaders[0]
	for _, j := range m.oracle.jobs {
		m.check(j.period == 0 || j.paused || j.deleted || j.next() > leader.clock()-1000, "promise 2: %s has stopped firing", j.revision.Spec.Name)
		m.check(j.schedule.FixedDelay == 0 || !j.schedule.End.IsZero() || j.paused || j.deleted || j.cursor > leader.clock()-60_000,
			"promise 2: the fixed delay of %s has stopped", j.revision.Spec.Name)
	}
	for range 3 { // a node that was replaced finds out when it next writes
		for i := range 6 {
			m.setPaused(simJob(i), true)
		}
		m.advance(5 * time.Second)
	}
	m.advance(time.Minute)
	for _, j := range m.oracle.jobs {
		m.checkBackfillsOver(j)
	}
	m.advance(time.Second)
}
