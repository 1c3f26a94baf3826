package core

import (
	"bytes"

	"github.com/jetjob/jetjob/subjects/job"
)

// applyApps saves the apps of an Apply. They have been checked, and no state can make them wrong.
func (l *Leader) applyApps(req Apply) (changes []job.Change) {
	for _, document := range req.Apps {
		var before job.AppSpec
		change := job.Change{App: document.App, Kind: job.Created}
		if a := l.state.apps[document.App]; a != nil && a.declared {
			before, change.Kind, change.Revision = a.spec, job.Updated, a.spec.Revision
		}
		save := SaveApp{Spec: document.Over(before), Create: change.Kind == job.Created}
		if bytes.Equal(encoded(before), encoded(save.Spec)) {
			change.Kind = job.Unchanged
		} else {
			change.Revision++
		}
		if changes = append(changes, change); req.DryRun || change.Kind == job.Unchanged {
			continue
		}
		if req.Audit != nil {
			save.Audit = new(*req.Audit)
			if save.Audit.Action = "app.update"; save.Create {
				save.Audit.Action = "app.create"
			}
		}
		must(l.SaveApp(l.now, save))
	}
	return changes
}
