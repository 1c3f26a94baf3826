package core

import (
	"cmp"
	"iter"
	"slices"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// Link says that a job runs after another, in the same flow.
type Link struct {
	Parent job.Ref `json:"parent"`
	Child  job.Ref `json:"child"`
	On     job.On  `json:"on"`
}

// Links lists all the ways by which a flow leads on from some jobs, as they are defined now.
func (l *Leader) Links(now Millis, from []job.Ref) ([]Link, error) {
	l.now = now
	links, seen := []Link{}, map[job.Ref]bool{}
	for queue := slices.Clone(from); len(queue) > 0; queue = queue[1:] {
		parent := queue[0]
		if seen[parent] {
			continue
		}
		seen[parent] = true
		for _, child := range l.children.of[parent] {
			if after := child.pattern().After; !after.ByPeriod() {
				links, queue = append(links, Link{parent, child.ref(), cmp.Or(after.On, job.OnSuccess)}), append(queue, child.ref())
			}
		}
	}
	return links, nil
}

// liveInFlow walks a flow's live runs, newest first, without passing those of other flows.
func (s *State) liveInFlow(id int64) iter.Seq[*run] {
	ids := []int64{id}
	if sc := s.scopes[subjects.Scope{Flow: id}]; sc != nil {
		for _, step := range sc.sortedSteps() {
			ids = append(ids, step.Run)
		}
	}
	return func(yield func(*run) bool) {
		for _, id := range slices.Backward(slices.Compact(ids)) {
			if r := s.runs.get(id); r != nil && !yield(r) {
				return
			}
		}
	}
}
