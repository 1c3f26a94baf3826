package core

import (
	"maps"
	"slices"

	"github.com/jetjob/jetjob/subjects/job"
)

// checkPrune finds the jobs of an Apply's apps that it leaves out, but for those that workers declare.
func (l *Leader) checkPrune(req Apply) (dropped []*jobState, err error) {
	if !req.Prune {
		return nil, nil
	}
	apps, kept, doomed := map[string]bool{}, make(map[job.Ref]bool, len(req.Jobs)), map[job.Ref]bool{}
	for _, spec := range req.Jobs {
		apps[spec.App], kept[spec.Ref()] = true, true
	}
	for _, name := range slices.Sorted(maps.Keys(apps)) {
		for _, a := range l.appsNamed(name) {
			for _, j := range a.sortedJobs() {
				if ref := j.ref(); !kept[ref] && j.lineage == nil {
					dropped, doomed[ref] = append(dropped, j), true
				}
			}
		}
	}
	for i, spec := range req.Jobs {
		parents := parentsOf(spec)
		if at := slices.IndexFunc(parents, func(parent job.Ref) bool { return doomed[parent] }); at >= 0 {
			return nil, &job.ItemError{Index: i, Err: &job.FieldError{Field: "after.jobs", Message: parents[at].String() + " would be pruned: keep it in the files, or take it out of here"}}
		}
	}
	for _, j := range dropped {
		orphans := slices.DeleteFunc(slices.Clone(l.children.of[j.ref()]), func(child *jobState) bool {
			return doomed[child.ref()] || kept[child.ref()]
		})
		if len(orphans) > 0 {
			return nil, job.Refuse(job.ErrConflict, "%s would be pruned, and has dependants (%s): keep it in the files, or change their `after` first", j.ref(), nameSome(orphans, req.Sight))
		}
	}
	return dropped, nil
}

func (l *Leader) prune(req Apply, dropped []*jobState) (changes []job.Change) {
	for _, j := range dropped {
		changes = append(changes, job.Change{App: j.pattern().App, Name: j.definition.Name, Kind: job.Pruned, Revision: j.definition.Number})
		if !req.DryRun {
			l.children.remove(j) // first, so that the end of a parent's run starts none of them
		}
	}
	if !req.DryRun {
		for _, j := range dropped {
			l.remove(j, req.By)
		}
	}
	return changes
}

func (d *draft) addPruned(dropped []*jobState) {
	for _, j := range dropped {
		c := job.AuditChange{App: j.pattern().App, Job: j.definition.Name, FromRevision: j.definition.Number}
		if d.hasRoom() {
			c = deletionChange(j)
		}
		c.Kind = job.Pruned
		d.add(c)
	}
}
