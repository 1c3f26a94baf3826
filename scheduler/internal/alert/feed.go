package alert

import (
	"errors"
	"sync"

	"github.com/jetjob/jetjob/subjects"
)

// maxFed bounds the runs that wait in memory while the store keeps a session waiting.
const maxFed = 500_000

var errOverrun = errors.New("too many runs ended while the store was slow")

// feed hands facts from the engine to a session.
type feed struct {
	// moved is signalled when the journal has, even with no fact: a survey may find something new.
	moved chan struct{}

	mu       sync.Mutex
	position uint64
	open     bool
	facts    []subjects.Facts
	runs     int
	firstRun int64 // to end since it was opened
}

func (f *feed) add(facts subjects.Facts) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.position = facts.Position
	select {
	case f.moved <- struct{}{}:
	default:
	}
	if !f.open || facts.Empty() {
		return
	}
	if f.firstRun == 0 && len(facts.Ended) > 0 {
		f.firstRun = facts.Ended[0].ID
	}
	f.facts, f.runs = append(f.facts, facts), f.runs+len(facts.Ended)
	if f.runs > maxFed {
		f.open, f.facts = false, nil
	}
}

// reset empties the feed. If it is opened, it will have every fact after the position.
func (f *feed) reset(open bool) (position uint64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.open, f.facts, f.runs, f.firstRun = open, nil, 0, 0
	return f.position
}

func (f *feed) first() int64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.firstRun
}

func (f *feed) take() ([]subjects.Facts, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.open {
		return nil, errOverrun
	}
	facts := f.facts
	f.facts, f.runs = nil, 0
	return facts, nil
}
