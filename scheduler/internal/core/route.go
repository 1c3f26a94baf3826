package core

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/jetjob/jetjob/subjects/job"
)

// routing is what some routes remember of a job. It starts afresh with each leader, except for
// the place in the rotation.
type routing struct {
	picks   int64
	usage   map[*worker]usage
	holders []*shard // for busyover: the shards that have, or had, a worker
	parked  lane     // for busyover: the shards that found every worker busy
}

type usage struct{ count, lastPick int64 }

func (j *jobState) routes() *routing {
	if j.routing == nil {
		// The uid keeps jobs that were created together from all starting on the same worker.
		j.routing = &routing{picks: j.starts + j.uid(), parked: lane{app: j.app, routed: true}}
		j.routing.recount(j)
	}
	return j.routing
}

// recount finds the running shards that busyover must know of.
func (rt *routing) recount(j *jobState) {
	if rt == nil || j.pattern().Route != job.RouteBusyover {
		return
	}
	rt.holders = nil
	for r := range j.admitted.forward() {
		for i := 0; r.running > 0 && i < len(r.shards); i++ {
			if r.shards[i].on != nil {
				rt.holders = append(rt.holders, &r.shards[i])
			}
		}
	}
}

// pick applies the job's route to the workers, of which there is at least one. Nil means any of
// them, except for busyover, where it means none for now.
func pick(sh *shard, workers []*worker) *worker {
	j := sh.run.job
	switch j.pattern().Route {
	case job.RouteFirst, job.RouteFailover:
		return workers[0]
	case job.RouteLast:
		return workers[len(workers)-1]
	case job.RouteRoundRobin:
		j.routes().picks++
		return workers[j.routing.picks%int64(len(workers))]
	case job.RouteRandom:
		return workers[scramble(uint64(sh.run.id), uint64(sh.index)<<32|uint64(len(sh.attempts)))%uint64(len(workers))]
	case job.RouteHash:
		return byHash(cmp.Or(sh.run.particular().RouteKey, j.definition.Name), sh.index, workers)
	case job.RouteLeastFrequent:
		return j.routes().least(workers, func(u usage) int64 { return u.count })
	case job.RouteLeastRecent:
		return j.routes().least(workers, func(u usage) int64 { return u.lastPick })
	case job.RouteBusyover:
		return j.routes().hold(sh, workers)
	case job.RouteBroadcast:
		return preferred(sh.prefers, workers)
	default:
		return nil
	}
}

// byHash is rendezvous hashing: when a worker comes or goes, only its own keys move. It goes by
// name, so they stay put when the worker restarts.
func byHash(key string, shard int, workers []*worker) *worker {
	seed := scramble(xxhash.Sum64String(key), uint64(shard))
	return slices.MaxFunc(workers, func(a, b *worker) int {
		return cmp.Compare(scramble(seed, a.nameHash), scramble(seed, b.nameHash))
	})
}

// least picks the worker with the lowest measure. Ties go round.
func (rt *routing) least(workers []*worker, measure func(usage) int64) *worker {
	rt.enrol(workers)
	rt.picks++
	var best *worker
	for i := range workers {
		w := workers[(rt.picks+int64(i))%int64(len(workers))]
		if best == nil || measure(rt.usage[w]) < measure(rt.usage[best]) {
			best = w
		}
	}
	rt.usage[best] = usage{rt.usage[best].count + 1, rt.picks}
	return best
}

// enrol starts a newcomer level with the least used worker, or it would take every run until it had caught up.
func (rt *routing) enrol(workers []*worker) {
	known, floor := 0, int64(0)
	for _, w := range workers {
		if u, ok := rt.usage[w]; ok {
			if known++; known == 1 || u.count < floor {
				floor = u.count
			}
		}
	}
	if known == len(workers) && known == len(rt.usage) {
		return
	}
	maps.DeleteFunc(rt.usage, func(w *worker, _ usage) bool { return w.state() != job.WorkerReady })
	if rt.usage == nil {
		rt.usage = map[*worker]usage{}
	}
	for _, w := range workers {
		if _, ok := rt.usage[w]; !ok {
			rt.usage[w] = usage{count: floor}
		}
	}
}

// firstIdle is the first of the workers that neither runs a shard of the job nor is about to.
func (rt *routing) firstIdle(workers []*worker) *worker {
	rt.holders = slices.DeleteFunc(rt.holders, func(sh *shard) bool { return sh.holder() == nil })
	for _, w := range workers {
		if !slices.ContainsFunc(rt.holders, func(sh *shard) bool { return sh.holder() == w }) {
			return w
		}
	}
	return nil
}

func (rt *routing) hold(sh *shard, workers []*worker) *worker {
	w := rt.firstIdle(workers)
	if w != nil {
		rt.holders = append(rt.holders, sh)
	}
	return w
}

func (sh *shard) holder() *worker {
	if sh.lane != nil && len(sh.lane.workers) > 0 {
		return sh.lane.workers[0]
	}
	return sh.on
}

// preferred is the worker that a broadcast meant a shard for, or its successor of the same name.
// If neither is there, any other runs the shard, so that the whole range is covered.
func preferred(id string, workers []*worker) *worker {
	var namesake *worker
	for _, w := range workers {
		if w.id == id {
			return w
		}
		if stem(w.id) == stem(id) {
			namesake = w
		}
	}
	return namesake
}

// stem is a worker's id without the part that differs for each start.
func stem(id string) string { return id[:strings.LastIndexByte(id, '-')+1] }
