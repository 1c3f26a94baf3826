package faults

import (
	"log"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/test/faults/judge"
	"github.com/jetjob/jetjob/test/harness"
)

// Role is a kind of process.
type Role string

// The roles. An embedded NATS suffers with its scheduler.
const (
	Worker    Role = "worker"
	Scheduler Role = "scheduler"
	Server    Role = "nats"
)

// Kind is what was done to what.
type Kind struct {
	Role Role
	Harm judge.Harm
}

// fault is one step of a plan. The seed decides all of it but who leads, and whether there is a connection to cut.
type fault struct {
	Kind
	pick   int  // which process of the role
	leader bool // rather the scheduler that leads
	// hasty faults do not wait for the load to advance, so they hit a recovery.
	hasty       bool
	delay, hold time.Duration
}

func plan(random *rand.Rand, count int, servers bool) []fault {
	// Roles and harms are dealt from a deck, so that even a short plan has some of each.
	var deck []Kind
	roles := []Role{Worker, Worker, Worker, Scheduler}
	if servers {
		roles = append(roles, Server)
	}
	for _, role := range roles {
		deck = append(deck, Kind{role, judge.Kill}, Kind{role, judge.Freeze}, Kind{role, judge.Cut})
	}
	between := func(least, most time.Duration) time.Duration {
		return least + time.Duration(random.Int64N(int64(most-least)))
	}
	faults := make([]fault, count)
	for i := range faults {
		if i%len(deck) == 0 {
			random.Shuffle(len(deck), func(a, b int) { deck[a], deck[b] = deck[b], deck[a] })
		}
		f := fault{
			Kind: deck[i%len(deck)], pick: random.IntN(1 << 20), leader: random.IntN(3) > 0, hasty: random.IntN(3) == 0,
			delay: between(0, 300*time.Millisecond), hold: between(20*time.Millisecond, 600*time.Millisecond),
		}
		if random.IntN(6) == 0 { // long enough to lose the lease, to misfire, or to be given up
			f.hold = between(goneAfter, goneAfter+3*time.Second)
		}
		faults[i] = f
	}
	return faults
}

// injurer carries faults out. They overlap, but a process suffers one at a time.
type injurer struct {
	*site
	verbose bool
	healing sync.WaitGroup
	counts  map[Kind]int

	mu       sync.Mutex
	injuries []judge.Injury
}

// immortal is how many workers are never killed, so that no result of theirs has an excuse.
const immortal = 2

func (in *injurer) aim(f fault) *target {
	switch {
	case f.Role == Server:
		return in.servers[f.pick%len(in.servers)]
	case f.Role == Worker && f.Harm == judge.Kill:
		return in.workers[immortal+f.pick%(len(in.workers)-immortal)]
	case f.Role == Worker:
		return in.workers[f.pick%len(in.workers)]
	}
	if leader := in.leader(); f.leader && leader >= 0 {
		return in.schedulers[leader]
	}
	return in.schedulers[f.pick%len(in.schedulers)]
}

// inflict returns once the fault has begun.
func (in *injurer) inflict(f fault) {
	victim := in.aim(f)
	victim.busy.Lock()
	require.True(in.t, victim.Running(), "%s ended by itself", victim.name)
	if f.Harm == judge.Cut && !slices.ContainsFunc(victim.links, (*harness.Proxy).InUse) {
		// There is nothing to cut. A worker may be immortal, and the low bits of pick chose the victim.
		f.Harm = judge.Freeze
		if f.Role != Worker && (f.pick>>10)%2 == 0 {
			f.Harm = judge.Kill
		}
	}
	if in.counts[f.Kind]++; in.verbose {
		log.Printf("%s %s for %s", f.Harm, victim.name, f.hold.Round(time.Millisecond))
	}
	injury := judge.Injury{Harm: f.Harm, PID: victim.PID(), From: time.Now()}
	heal := victim.suffer(f.Harm)
	in.healing.Go(func() {
		defer victim.busy.Unlock()
		sleep(in.t.Context(), f.hold)
		heal()
		if injury.Until = time.Now(); f.Role == Worker {
			injury.Worker = victim.name
		}
		if f.Role != Scheduler || len(in.servers) == 0 { // it touched a worker, or a NATS server
			in.mu.Lock()
			defer in.mu.Unlock()
			in.injuries = append(in.injuries, injury)
		}
	})
}

func (victim *target) suffer(harm judge.Harm) (heal func()) {
	switch harm {
	case judge.Kill:
		victim.Kill()
		return victim.Start
	case judge.Freeze:
		victim.Freeze()
		return victim.Thaw
	default:
		for _, link := range victim.links {
			link.Cut()
		}
		return func() {
			for _, link := range victim.links {
				link.Mend()
			}
		}
	}
}
