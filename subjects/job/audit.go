package job

import (
	"encoding/json"
	"slices"
	"time"
)

// AuditEntry records one change or manual action. It holds no secret.
type AuditEntry struct {
	ID         int64     `json:"id" doc:"Rises with every entry."`
	At         time.Time `json:"at"`
	Who        string    `json:"who"`
	Credential string    `json:"credential,omitempty" doc:"The id of the session or the token that was used."`
	From       string    `json:"from,omitempty" doc:"The client's address."`
	Action     string    `json:"action" doc:"The kind of thing and what was done to it, such as job.pause."`
	Note       string    `json:"note,omitempty"`

	Changes []AuditChange `json:"changes,omitempty"`
	Omitted int           `json:"omitted,omitempty" doc:"How many more changes there were than an entry can list."`
	// OmittedApps lets a search by app find an entry that does not list its change.
	OmittedApps []string `json:"omitted_apps,omitempty" doc:"The apps of the omitted changes, or * for too many to name."`
}

// AuditChange is what an action did to one thing.
type AuditChange struct {
	App string `json:"app,omitempty"`
	Job string `json:"job,omitempty"`
	// Target is empty if App and Job say it all.
	Target string     `json:"target,omitempty" doc:"The user, token or worker."`
	Kind   ChangeKind `json:"change,omitempty"`
	Run    int64      `json:"run,omitempty" doc:"The run, or the first of several."`
	Count  int64      `json:"count,omitempty" doc:"How many runs."`

	FromRevision int `json:"from_revision,omitempty"`
	ToRevision   int `json:"to_revision,omitempty"`
	// Before and After are left out once an entry holds MaxAuditDetailBytes of them.
	Before json.RawMessage `json:"before,omitempty"`
	After  json.RawMessage `json:"after,omitempty"`
}

// What one AuditEntry may hold.
const (
	MaxAuditChanges     = 500
	MaxAuditDetailBytes = 192 << 10
)

// AuditFilter selects a page of entries, newest first. Zero fields select everything.
type AuditFilter struct {
	Who    string // a user, with the tokens that they own
	Action string // such as job.pause, or job for all of that kind
	App    string
	Job    string // needs App
	Since  time.Time
	Until  time.Time
	Before int64 // the cursor: only lower ids
	Limit  int
}

// Matches reports whether the filter selects the entry, whatever its Limit. An entry with omitted
// changes matches every job of their apps.
func (f *AuditFilter) Matches(e *AuditEntry) bool {
	return (f.Before == 0 || e.ID < f.Before) && !e.At.Before(f.Since) && (f.Until.IsZero() || e.At.Before(f.Until)) &&
		within(e.Who, f.Who, '/') && within(e.Action, f.Action, '.') &&
		(f.App == "" || slices.Contains(e.OmittedApps, f.App) || slices.Contains(e.OmittedApps, "*") ||
			slices.ContainsFunc(e.Changes, func(c AuditChange) bool { return c.App == f.App && (f.Job == "" || c.Job == f.Job) }))
}

// within reports whether name is group, or one of its members.
func within(name, group string, separator byte) bool {
	return group == "" || name == group || len(name) > len(group) && name[:len(group)] == group && name[len(group)] == separator
}
