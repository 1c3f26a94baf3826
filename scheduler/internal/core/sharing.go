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

func shareByJSON[V any](s sharer[string, V], value *V) *V {
	const most = 2 << 10 // which bounds what is remembered of jobs that may be gone
	if key := encoded(value); len(key) <= most {
		return s.share(string(key), value)
	}
	return value
}

func (s *State) define(revision *job.Revision) *job.Definition {
	d := revision.Definition()
	if d.Schedule != nil {
		d.Schedule = s.schedules.share(*d.Schedule, d.Schedule)
	}
	d.Profile, d.Pattern = shareByJSON(s.profiles, d.Profile), shareByJSON(s.patterns, d.Pattern)
	return d
}
