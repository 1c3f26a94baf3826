package core

import "github.com/jetjob/jetjob/subjects/job"

// childTable finds the jobs that run after a job. Any of them leaves in constant time.
type childTable struct {
	of    map[job.Ref][]*jobState // in no order
	place map[childLink]int       // in those
}

type childLink struct {
	parent job.Ref
	child  *jobState
}

func newChildTable() childTable {
	return childTable{of: map[job.Ref][]*jobState{}, place: map[childLink]int{}}
}

func (t childTable) add(child *jobState) {
	if child.deleted() {
		return
	}
	for _, parent := range parentsOf(child.pattern()) {
		t.place[childLink{parent, child}] = len(t.of[parent])
		t.of[parent] = append(t.of[parent], child)
	}
}

// remove does nothing the second time.
func (t childTable) remove(child *jobState) {
	for _, parent := range parentsOf(child.pattern()) {
		at, linked := t.place[childLink{parent, child}]
		if !linked {
			continue
		}
		siblings := t.of[parent]
		last := len(siblings) - 1
		t.place[childLink{parent, siblings[last]}] = at
		delete(t.place, childLink{parent, child})
		siblings[at], siblings[last] = siblings[last], nil
		if t.of[parent] = siblings[:last]; last == 0 {
			delete(t.of, parent)
		}
	}
}

func parentsOf(spec *job.Spec) (parents []job.Ref) {
	if spec.After != nil {
		for _, name := range spec.After.Jobs {
			if ref, err := job.ParseRef(name); err == nil {
				parents = append(parents, ref)
			}
		}
	}
	return parents
}
