package job

// Route picks the worker for an attempt, among the live ones that may run the job.
// The zero value means RoutePool.
type Route string

// The routes.
const (
	RoutePool          Route = "pool"           // the worker with the most free slots
	RouteFirst         Route = "first"          // the first by name, or in the pinned order
	RouteLast          Route = "last"           // the last in that order
	RouteRoundRobin    Route = "round_robin"    // each in turn
	RouteRandom        Route = "random"         // any, evenly
	RouteHash          Route = "hash"           // always the same for a job, or for a trigger's route key
	RouteLeastFrequent Route = "least_frequent" // the one that has run this job least often
	RouteLeastRecent   Route = "least_recent"   // the one that ran this job longest ago
	RouteFailover      Route = "failover"       // the first that answers
	RouteBusyover      Route = "busyover"       // the first that is not running this job
	RouteBroadcast     Route = "broadcast"      // one shard on each
)

// Routes lists every route, the default first.
var Routes = []Route{
	RoutePool, RouteFirst, RouteLast, RouteRoundRobin, RouteRandom, RouteHash,
	RouteLeastFrequent, RouteLeastRecent, RouteFailover, RouteBusyover, RouteBroadcast,
}

// Overlap says what becomes of a run that is due while another of the same job is under way,
// anywhere in the fleet. The zero value means OverlapQueue.
type Overlap string

// The overlap policies.
const (
	OverlapQueue   Overlap = "queue"   // it waits its turn
	OverlapSkip    Overlap = "skip"    // it is skipped
	OverlapReplace Overlap = "replace" // the other is cancelled, and it starts once that has stopped
	OverlapAllow   Overlap = "allow"   // it starts
)

// Overlaps lists every overlap policy, the default first.
var Overlaps = []Overlap{OverlapQueue, OverlapSkip, OverlapReplace, OverlapAllow}

// Misfire says what becomes of fires that are late because no leader or no worker was there.
// The zero value means MisfireOnce.
type Misfire string

// The misfire policies.
const (
	MisfireOnce Misfire = "once" // only the newest runs
	MisfireSkip Misfire = "skip" // those that are too late are missed
	MisfireAll  Misfire = "all"  // all run, in order, as far back as the window
)

// Misfires lists every misfire policy, the default first.
var Misfires = []Misfire{MisfireOnce, MisfireSkip, MisfireAll}
