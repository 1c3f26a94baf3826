package job

import (
	"fmt"
	"strings"
)

// Ref names a job.
type Ref struct {
	App  string `json:"app"`
	Name string `json:"name"`
}

// ParseRef reads APP/JOB.
func ParseRef(text string) (Ref, error) {
	app, name, _ := strings.Cut(text, "/")
	if app == "" || name == "" || strings.Contains(name, "/") {
		return Ref{}, fmt.Errorf("%q does not name a job: write APP/JOB, such as billing/settle", text)
	}
	return Ref{App: app, Name: name}, nil
}

func (r Ref) String() string { return r.App + "/" + r.Name }
