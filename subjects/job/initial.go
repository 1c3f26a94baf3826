package job

import (
	"cmp"
	"fmt"
)

// MaxPastScripts bounds Initial.Scripts.
const MaxPastScripts = 50

// Initial is how a job that comes from elsewhere starts out. It counts only in the apply that
// creates the job, so the file can be applied again without undoing what operators have done.
type Initial struct {
	Paused  bool         `json:"paused,omitempty" doc:"The job is created paused."`
	Note    string       `json:"note,omitempty" doc:"Kept with the job's definition, in place of the apply's note."`
	Scripts []PastScript `json:"scripts,omitempty" doc:"Earlier versions of the script, oldest first. Each becomes a revision."`
}

// PastScript is an earlier version of a job's script, in the same language.
type PastScript struct {
	Note   string `json:"note,omitempty"`
	Source string `json:"source"`
}

// WithSource is the definition of a script job with another text of its script.
func (s *Spec) WithSource(source string) *Spec {
	past := *s
	past.Script, past.Initial, past.Paused = (&Script{Lang: s.Script.Lang, Source: source}).normal(), nil, nil
	return &past
}

// checkInitial needs a spec that is otherwise valid.
func (s *Spec) checkInitial() *FieldError {
	switch i := s.Initial; {
	case i == nil:
		return nil
	case i.Paused && s.Paused != nil:
		return wrong("initial.paused", "cannot go with paused, which counts in every apply: remove one of them")
	case len(i.Scripts) > 0 && s.Script == nil:
		return wrong("initial.scripts", "are earlier versions of a script, and the job has none: remove them")
	case len(i.Scripts) > MaxPastScripts:
		return wrong("initial.scripts", "has %d entries, and the limit is %d: remove the oldest", len(i.Scripts), MaxPastScripts)
	}
	for n, script := range s.Initial.Scripts {
		past := s.WithSource(script.Source)
		if fault := cmp.Or(checkText("", script.Note, MaxTextBytes), past.Script.check(), past.checkSize()); fault != nil {
			fault.Field = fmt.Sprintf("initial.scripts[%d]", n)
			return fault
		}
	}
	return checkText("initial.note", s.Initial.Note, MaxTextBytes)
}
