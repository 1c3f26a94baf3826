package job

import (
	"encoding/json"
	"slices"
	"time"
)

// Group is the jobs of an app, those with a tag, or those of an app with a tag.
type Group struct {
	App string `json:"app,omitempty" doc:"Left out, every app."`
	Tag string `json:"tag,omitempty"`
}

// Has tells whether a job is in the group.
func (g Group) Has(app string, tags []string) bool {
	return (g.App == "" || g.App == app) && (g.Tag == "" || slices.Contains(tags, g.Tag))
}

func (g Group) String() string {
	switch {
	case g.Tag == "":
		return "app " + g.App
	case g.App == "":
		return "tag " + g.Tag
	default:
		return "app " + g.App + " and tag " + g.Tag
	}
}

// Hold is the pause of a group, as each of its jobs keeps it.
type Hold struct {
	Group
	By   string    `json:"by"`
	Note string    `json:"note,omitempty"`
	At   time.Time `json:"at"`
}

// Limits on pausing groups.
const (
	MaxHolds         = 8 // of one job
	MaxHoldNoteBytes = 256
)

// GroupChange is what pausing or resuming a group did.
type GroupChange struct {
	Changed int `json:"changed" doc:"How many jobs it paused or resumed."`
	Kept    int `json:"kept" doc:"How many were paused before it, and still are."`
}

// Filter selects jobs. Zero fields select everything.
type Filter struct {
	Group
	Owner   string `json:"owner,omitempty"`
	Handler string `json:"handler,omitempty"`
	Paused  *bool  `json:"paused,omitempty"`
	// Search is looked for, in any case, in APP/JOB, the title, the owner, the handler and the tags.
	Search string `json:"search,omitempty"`
}

// ParamSchemas says which parameters the live workers take for a handler.
type ParamSchemas struct {
	Handler string            `json:"handler,omitempty"`
	Schemas []json.RawMessage `json:"schemas" doc:"A JSON Schema for each way that live workers read the parameters, the newest worker's first. Parameters must fit one. If there are none, any will do."`
}
