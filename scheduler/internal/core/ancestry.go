package core

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jetjob/jetjob/subjects/job"
)

// ancestry checks that the jobs' parents exist and form no cycle, as they will be after an Apply.
type ancestry struct {
	state *State
	batch map[job.Ref]*job.Spec
	sound map[job.Ref]bool // false while it is on the path
	roots map[job.Ref][]job.Ref
	path  []string
	sight Sight
}

func (a *ancestry) check(spec *job.Spec) error {
	ref := spec.Ref()
	sound, seen := a.sound[ref]
	if spec.After == nil || sound {
		return nil
	}
	a.path = append(a.path, a.sight.name(ref))
	if seen {
		return &job.FieldError{Field: "after.jobs", Message: "makes a cycle: " + job.Cut(strings.Join(a.path, " after "), 500)}
	}
	a.sound[ref] = false
	for _, name := range parentsOf(spec) {
		parent := a.specOf(name)
		if parent == nil {
			return &job.FieldError{Field: "after.jobs", Message: fmt.Sprintf("there is no job %s for %s to run after: create it first, or in the same apply", name, ref)}
		}
		if err := a.check(parent); err != nil {
			return err
		}
	}
	a.sound[ref], a.path = true, a.path[:len(a.path)-1]
	return nil
}

func (a *ancestry) specOf(ref job.Ref) *job.Spec {
	if j := a.state.jobNamed(ref); a.batch[ref] == nil && j != nil {
		return j.definition.Spec()
	}
	return a.batch[ref]
}

// checkJoin refuses a join that could never be met. It needs an ancestry that is sound.
func (a *ancestry) checkJoin(spec *job.Spec) error {
	after := spec.After
	if after == nil {
		return nil
	}
	if _, err := zoneOf(after); err != nil {
		return &job.FieldError{Field: "after.zone", Message: fmt.Sprintf("%q is not a time zone: use an IANA name such as Asia/Shanghai", after.Zone)}
	}
	if len(after.Jobs) == 1 || after.Wait == job.WaitAny || after.ByPeriod() {
		return nil
	}
	// Parents that have an ancestor in common have a root in common.
	reached := map[job.Ref]int{}
	for _, parent := range parentsOf(spec) {
		for _, root := range a.rootsOf(parent) {
			if reached[root]++; reached[root] == len(after.Jobs) {
				return nil
			}
		}
	}
	return &job.FieldError{Field: "after.jobs", Message: "do not descend from one job, so no flow has them all: " +
		"set after.match to day or hour to join them by scheduled time, or after.wait to any"}
}

// rootsOf lists the jobs that follow no other in a flow, and from whose runs a flow leads to this one.
func (a *ancestry) rootsOf(ref job.Ref) []job.Ref {
	if roots, known := a.roots[ref]; known {
		return roots
	}
	roots := []job.Ref{ref}
	if spec := a.specOf(ref); spec.After != nil && !spec.After.ByPeriod() {
		parents := parentsOf(spec)
		if roots = a.rootsOf(parents[0]); len(parents) > 1 {
			all := map[job.Ref]bool{}
			for _, parent := range parents {
				for _, root := range a.rootsOf(parent) {
					all[root] = true
				}
			}
			roots = slices.Collect(maps.Keys(all))
		}
	}
	a.roots[ref] = roots
	return roots
}
