package core

import "github.com/jetjob/jetjob/subjects/job"

// sharer lets the many jobs that have something in common keep one copy of it.
type sharer[K comparable, V any] map[K]*V

// share returns the known value of a key, or else the given one.
func (s sharer[K, V]) share(key K, value *V) *V {
	const most = 8192
	if known := s[key]; known != nil {
		return known
	}
	if len(s) >= most {
		clear(s)
	}
	s[key] = value
	return value
}

// maxSharedPattern bounds what is remembered of jobs that may be gone.
const maxSharedPattern = 2 << 10

func (s *State) define(revision *job.Revision) *job.Definition {
	d := revision.Definition()
	if d.Schedule != nil {
		d.Schedule = s.schedules.share(*d.Schedule, d.Schedule)
	}
	if key := encoded(d.Pattern); len(key) <= maxSharedPattern {
		d.Pattern = s.patterns.share(string(key), d.Pattern)
	}
	return d
}
