package xxlimport

import "fmt"

// Verdict is how well something came across.
type Verdict string

// The verdicts, from best to worst.
const (
	Same        Verdict = "same"
	Changed     Verdict = "changed"
	Unsupported Verdict = "unsupported" // it is left out, or its schedule is
)

// Line is the report on one app, job or user.
type Line struct {
	ID int `json:"xxl_job_id"`
	// Name is the one in jetjob. It is empty if an import leaves the thing out.
	Name    string   `json:"name,omitempty"`
	Title   string   `json:"title,omitempty"`
	Verdict Verdict  `json:"verdict"`
	Notes   []string `json:"notes,omitempty"`
}

func (l *Line) change(format string, args ...any) {
	if l.Notes = append(l.Notes, fmt.Sprintf(format, args...)); l.Verdict != Unsupported {
		l.Verdict = Changed
	}
}

func (l *Line) refuse(format string, args ...any) {
	l.change(format, args...)
	l.Verdict = Unsupported
}

// Report accounts for every app and job.
type Report struct {
	Apps []Line `json:"apps"`
	Jobs []Line `json:"jobs"`
	// Notes concern the whole.
	Notes []string `json:"notes,omitempty"`
}

func (r *Report) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// Count is the number of jobs with a verdict.
func (r *Report) Count(verdict Verdict) (n int) {
	for _, line := range r.Jobs {
		if line.Verdict == verdict {
			n++
		}
	}
	return n
}
