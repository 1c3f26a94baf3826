package xxljob

import (
	"maps"
	"sync"
)

// lane admits one attempt at a time to an executor. With two runs of a job there, a kill of one
// would take both, and the executor could not be asked about either.
type lane struct {
	// taken holds a value while an attempt has the lane. Those that wait get it in order.
	taken chan struct{}
	// idleJob is a job that the executor has just reported on, and so is not running. Whoever has the lane owns it.
	idleJob int32
	users   int
}

func (l *lane) tryTake() bool {
	select {
	case l.taken <- struct{}{}:
		return true
	default:
		return false
	}
}

// laneKey is a job. For a Go executor it is a handler, since that reports all overlapping runs of one as the newest.
type laneKey struct {
	job     int32
	handler string
}

type lanes struct {
	mu  sync.Mutex
	all map[laneKey]*lane
}

func (l *lanes) join(key laneKey) *lane {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.all == nil {
		l.all = map[laneKey]*lane{}
	}
	joined := l.all[key]
	if joined == nil {
		joined = &lane{taken: make(chan struct{}, 1)}
		l.all[key] = joined
	}
	joined.users++
	return joined
}

func (l *lanes) leave(joined *lane) {
	l.mu.Lock()
	defer l.mu.Unlock()
	joined.users--
}

// sweep forgets the lanes that nobody uses, and with them that their jobs were idle.
func (l *lanes) sweep() {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.all, func(_ laneKey, unused *lane) bool { return unused.users == 0 })
}
