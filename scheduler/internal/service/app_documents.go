package service

import (
	"context"
	"fmt"

	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/scheduler/internal/engine"
	"github.com/jetjob/jetjob/subjects/job"
)

// maxAppDocuments bounds those of one apply.
const maxAppDocuments = 10_000

func checkAppDocuments(who Principal, documents []job.AppDocument) error {
	if len(documents) > maxAppDocuments {
		return wrong("apps", "has %d items, and the limit is %d: split them", len(documents), maxAppDocuments)
	}
	seen := map[string]bool{}
	for i, document := range documents {
		if err := who.may(view, document.App); err != nil {
			return fmt.Errorf("the settings of app %.80q: %w", document.App, err)
		}
		if err := document.Validate(); err != nil {
			return wrong(fmt.Sprintf("apps[%d]", i), "%v", err)
		}
		if seen[document.App] {
			return wrong(fmt.Sprintf("apps[%d]", i), "%s is defined twice: remove one", document.App)
		}
		seen[document.App] = true
	}
	return nil
}

// addApps puts an apply's app documents in its request. Settings are left to administrators, as in UpdateApp.
// Anyone else may bring only those that stay as they are, as the export of an app does, and these
// are left out so that they cannot undo an edit made meanwhile.
func (s *Service) addApps(ctx context.Context, who Principal, request *core.Apply, documents []job.AppDocument) error {
	refusal := who.may(administer, allApps)
	if refusal == nil || request.DryRun || len(documents) == 0 {
		request.Apps = documents
		return nil
	}
	changes, err := engine.Apply.Do(ctx, s.cfg.Engine, core.Apply{Apps: documents, DryRun: true})
	for _, change := range changes {
		if change.Kind != job.Unchanged {
			return fmt.Errorf("the settings of app %q: %w", change.App, refusal)
		}
	}
	return err
}
