package service

import (
	"fmt"

	"github.com/jetjob/jetjob/subjects/job"
)

// maxAppDocuments bounds those of one apply.
const maxAppDocuments = 10_000

// checkAppDocuments leaves an app's settings to administrators, as UpdateApp does.
func checkAppDocuments(who Principal, documents []job.AppDocument, dryRun bool) error {
	if len(documents) > maxAppDocuments {
		return wrong("apps", "has %d items, and the limit is %d: split them", len(documents), maxAppDocuments)
	}
	needed, seen := administer, map[string]bool{}
	if dryRun {
		needed = view
	}
	for i, document := range documents {
		if err := who.may(needed, document.App); err != nil {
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
