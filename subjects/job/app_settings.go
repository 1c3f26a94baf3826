package job

import "cmp"

// AppDocument sets an app's settings from a job file, and creates the app if need be.
type AppDocument struct {
	App      string       `json:"app"`
	Settings *AppSettings `json:"settings"`
}

// AppSettings are those of an AppSpec. One that is left out stays as it is.
type AppSettings struct {
	Title      string   `json:"title,omitempty"`
	XXLJobID   int      `json:"xxl_job_id,omitempty"`
	XXLJobName string   `json:"xxl_job_name,omitempty"`
	Workers    []string `json:"workers,omitempty"`
	MaxRunning int      `json:"max_running,omitempty"`
	Alerts     *Alerts  `json:"alerts,omitempty"`
}

// Over gives an app's settings once the document has been applied to them.
func (d AppDocument) Over(spec AppSpec) AppSpec {
	s := cmp.Or(d.Settings, &AppSettings{})
	spec.Name, spec.Title, spec.MaxRunning = d.App, cmp.Or(s.Title, spec.Title), cmp.Or(s.MaxRunning, spec.MaxRunning)
	spec.XXLJobID, spec.XXLJobName = cmp.Or(s.XXLJobID, spec.XXLJobID), cmp.Or(s.XXLJobName, spec.XXLJobName)
	spec.Alerts = cmp.Or(s.Alerts.Normal(), spec.Alerts)
	if len(s.Workers) > 0 {
		spec.Workers = s.Workers
	}
	return spec
}

// Validate returns a *FieldError for the first thing wrong with the document.
func (d AppDocument) Validate() error {
	if fault := checkName("app", d.App); fault != nil {
		return fault
	}
	spec := d.Over(AppSpec{})
	fault := spec.check()
	if fault != nil {
		fault.Field = "settings." + fault.Field
	}
	return fault.orNil()
}
