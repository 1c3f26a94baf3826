package job

import (
	"encoding/json"
	"time"
)

// Definition is a Revision as a scheduler holds it. Jobs that come in great numbers are made from
// a few patterns, so it keeps what tells them apart beside a part that they can share.
// It is never changed.
type Definition struct {
	UID      int64           `json:"uid"`
	Number   int             `json:"revision"`
	AtMillis int64           `json:"saved_at"`
	Name     string          `json:"name"`
	Title    string          `json:"title,omitempty"`
	Schedule *Schedule       `json:"schedule,omitempty"`
	Params   json.RawMessage `json:"params,omitempty"`
	Pattern  *Pattern        `json:"pattern"`
}

// Pattern is the rest of a Revision. Its Spec has no Name, Title, Schedule or Params.
type Pattern struct {
	Spec   Spec   `json:"spec"`
	Author string `json:"author,omitempty"`
	Note   string `json:"note,omitempty"`
}

// Definition splits the revision. The Pattern is new, and not yet shared.
func (r *Revision) Definition() *Definition {
	p, s := &Pattern{*r.Spec, r.Author, r.Note}, r.Spec
	p.Spec.Name, p.Spec.Title, p.Spec.Schedule, p.Spec.Params = "", "", nil, nil
	return &Definition{r.UID, r.Number, r.At.UnixMilli(), s.Name, s.Title, s.Schedule, s.Params, p}
}

// Revision puts the parts together again.
func (d *Definition) Revision() *Revision {
	return &Revision{UID: d.UID, Number: d.Number, Spec: d.Spec(), Author: d.Pattern.Author, Note: d.Pattern.Note, At: time.UnixMilli(d.AtMillis).UTC()}
}

// Spec returns a new copy of the whole spec.
func (d *Definition) Spec() *Spec {
	s := d.Pattern.Spec
	s.Name, s.Title, s.Schedule, s.Params = d.Name, d.Title, d.Schedule, d.Params
	return &s
}

// Ref names the job.
func (d *Definition) Ref() Ref { return Ref{App: d.Pattern.Spec.App, Name: d.Name} }
