package job

import (
	"encoding/json"
	"time"
)

// Definition is a Revision as a scheduler holds it. Jobs that come in great numbers are made from
// a few patterns, so it keeps what tells them apart beside two parts that they can share.
// It is never changed.
type Definition struct {
	UID      int64           `json:"uid"`
	Number   int             `json:"revision"`
	AtMillis int64           `json:"saved_at"`
	Name     string          `json:"name"`
	Title    string          `json:"title,omitempty"`
	Schedule *Schedule       `json:"schedule,omitempty"`
	Params   json.RawMessage `json:"params,omitempty"`
	Profile  *Profile        `json:"profile"`
	Pattern  *Pattern        `json:"pattern"`
}

// Profile holds the fields of a Spec that are often a job's own, and as often those of many.
type Profile struct {
	Owner    string    `json:"owner,omitempty"`
	Tags     []string  `json:"tags,omitempty"`
	Runbook  string    `json:"runbook,omitempty"`
	XXLJobID int       `json:"xxl_job_id,omitempty"`
	Script   *Script   `json:"script,omitempty"`
	Command  []string  `json:"command,omitempty"`
	HTTP     *HTTPCall `json:"http,omitempty"`
}

// Pattern is the rest of a Revision. Its Spec lacks the fields of Definition and Profile.
type Pattern struct {
	Spec   Spec   `json:"spec"`
	Author string `json:"author,omitempty"`
	Note   string `json:"note,omitempty"`
}

// Definition splits the revision. The Profile and the Pattern are new, and not yet shared.
func (r *Revision) Definition() *Definition {
	s := r.Spec
	profile := &Profile{s.Owner, s.Tags, s.Runbook, s.XXLJobID, s.Script, s.Command, s.HTTP}
	d := &Definition{r.UID, r.Number, r.At.UnixMilli(), s.Name, s.Title, s.Schedule, s.Params, profile, &Pattern{*s, r.Author, r.Note}}
	(&Definition{Profile: &Profile{}}).fill(&d.Pattern.Spec)
	return d
}

func (d *Definition) fill(s *Spec) {
	p := d.Profile
	s.Name, s.Title, s.Schedule, s.Params = d.Name, d.Title, d.Schedule, d.Params
	s.Owner, s.Tags, s.Runbook, s.XXLJobID, s.Script, s.Command, s.HTTP = p.Owner, p.Tags, p.Runbook, p.XXLJobID, p.Script, p.Command, p.HTTP
}

// Revision puts the parts together again.
func (d *Definition) Revision() *Revision {
	return &Revision{UID: d.UID, Number: d.Number, Spec: d.Spec(), Author: d.Pattern.Author, Note: d.Pattern.Note, At: time.UnixMilli(d.AtMillis).UTC()}
}

// Spec returns a new copy of the whole spec.
func (d *Definition) Spec() *Spec {
	s := d.Pattern.Spec
	d.fill(&s)
	return &s
}

// HandlerName is Spec.HandlerName.
func (d *Definition) HandlerName() string {
	if handler := d.Pattern.Spec.Handler; handler != "" {
		return handler
	}
	return d.Spec().HandlerName()
}

// Ref names the job.
func (d *Definition) Ref() Ref { return Ref{App: d.Pattern.Spec.App, Name: d.Name} }
