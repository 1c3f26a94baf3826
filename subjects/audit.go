package subjects

import "github.com/jetjob/jetjob/subjects/job"

// Where people and their actions are kept.
const (
	AccessBucket = "jetjob_access" // users, and hashes of their sessions and tokens
	AuditStream  = "JETJOB_AUDIT"  // AuditFrame messages

	AllAudit     = "jetjob.audit.*"
	AuditChanges = "jetjob.audit.changes"
	// AuditRoutine holds what comes in floods, so that it can be trimmed first.
	AuditRoutine = "jetjob.audit.routine"
)

// AuditFrame archives consecutive entries of the audit trail.
type AuditFrame struct {
	Header
	Entries []*job.AuditEntry `json:"entries"`
}
