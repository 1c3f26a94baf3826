package core

import (
	"fmt"
	"strings"

	"github.com/jetjob/jetjob/subjects/job"
)

// ancestry checks that the jobs' parents exist and form no cycle, as they will be after an Apply.
type ancestry struct {
	state *State
	batch map[job.Ref]*job.Spec
	sound map[job.Ref]bool // false while it is on the path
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
		return j.spec()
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
	descendants := map[job.Ref]int{} // how many of the parents a flow that starts at each job can reach
	for _, parent := range parentsOf(spec) {
		seen := map[job.Ref]bool{}
		a.climb(parent, seen)
		for ancestor := range seen {
			if descendants[ancestor]++; descendants[ancestor] == len(after.Jobs) {
				return nil
			}
		}
	}
	return &job.FieldError{Field: "after.jobs", Message: "do not descend from one job, so no flow has them all: " +
		"set after.match to day or hour to join them by scheduled time, or after.wait to any"}
}

// climb gathers a job and those from whose runs a flow leads to it.
func (a *ancestry) climb(ref job.Ref, seen map[job.Ref]bool) {
	if seen[ref] {
		return
	}
	seen[ref] = true
	if spec := a.specOf(ref); spec.After != nil && !spec.After.ByPeriod() {
		for _, parent := range parentsOf(spec) {
			a.climb(parent, seen)
		}
	}
}
