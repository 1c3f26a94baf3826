package job

import (
	"cmp"
	"net/mail"
	"time"
)

// Alerts says what is worth telling people, and where. An app's are the defaults of its jobs,
// and each field that a job sets replaces the app's.
type Alerts struct {
	Enabled  *bool    `json:"enabled,omitempty" doc:"False turns every rule off. Default true."`
	Channels []string `json:"channels,omitempty" doc:"Where alerts go. Left out, to the app's channels, or else to the default ones."`
	// Email is not checked against the channels when it is saved, so jobs can be applied first.
	Email []string `json:"email,omitempty" doc:"More recipients, by e-mail. Each needs an e-mail channel that allows the address."`

	Failure   *bool `json:"failure,omitempty" doc:"A run failed, timed out or was lost, with no retry left. Default true."`
	Missed    *bool `json:"missed,omitempty" doc:"A run was missed. Default true."`
	NoWorkers *bool `json:"no_workers,omitempty" doc:"The app has jobs and no workers. Only for an app. Default true."`
	Calendar  *bool `json:"calendar,omitempty" doc:"A calendar of the app's jobs is running out. Only for an app. Default true."`

	SucceedBy         string    `json:"succeed_by,omitempty" doc:"A time of day in the job's zone, such as 05:00, by which it must have succeeded; or off."`
	NoSuccessFor      *Duration `json:"no_success_for,omitempty" doc:"The longest time without a success. 0s is off."`
	RunningLongerThan *Duration `json:"running_longer_than,omitempty" doc:"A run has gone on for this long. It is not stopped. 0s is off."`

	RemindEvery *Duration `json:"remind_every,omitempty" doc:"The time between reminders of an open incident. Default 4h. 0s is never."`
}

// Bounds and defaults of Alerts.
const (
	DefaultRemindEvery = 4 * time.Hour
	MaxAlertTargets    = 20 // of channels, or of addresses
	// SucceedByOff is how a job turns off its app's SucceedBy.
	SucceedByOff = "off"

	minAlertDuration = time.Second
	maxAddressLength = 254
)

// Over fills in what a leaves out from defaults. Either may be nil.
func (a *Alerts) Over(defaults *Alerts) Alerts {
	own, d := cmp.Or(a, &noAlerts), cmp.Or(defaults, &noAlerts)
	merged := Alerts{
		Enabled: cmp.Or(own.Enabled, d.Enabled), Channels: own.Channels, Email: own.Email,
		Failure: cmp.Or(own.Failure, d.Failure), Missed: cmp.Or(own.Missed, d.Missed), NoWorkers: d.NoWorkers, Calendar: d.Calendar,
		SucceedBy: cmp.Or(own.SucceedBy, d.SucceedBy), NoSuccessFor: cmp.Or(own.NoSuccessFor, d.NoSuccessFor),
		RunningLongerThan: cmp.Or(own.RunningLongerThan, d.RunningLongerThan), RemindEvery: cmp.Or(own.RemindEvery, d.RemindEvery),
	}
	if len(merged.Channels) == 0 {
		merged.Channels = d.Channels
	}
	if len(merged.Email) == 0 {
		merged.Email = d.Email
	}
	return merged
}

var noAlerts Alerts

// Deadline reads SucceedBy. It reports false if there is none.
func (a *Alerts) Deadline() (hour, minute int, ok bool) {
	if a.SucceedBy == "" {
		return 0, 0, false
	}
	at, err := time.Parse("15:04", a.SucceedBy)
	return at.Hour(), at.Minute(), err == nil
}

// Normal is the canonical form, which is nil if nothing is set.
func (a *Alerts) Normal() *Alerts {
	if a == nil {
		return nil
	}
	n := *a
	n.Channels, n.Email = nilIfEmpty(a.Channels), nilIfEmpty(a.Email)
	if n.Channels == nil && n.Email == nil && n.SucceedBy == "" &&
		cmp.Or(n.Enabled, n.Failure, n.Missed, n.NoWorkers, n.Calendar) == nil && cmp.Or(n.NoSuccessFor, n.RunningLongerThan, n.RemindEvery) == nil {
		return nil
	}
	return &n
}

func (a *Alerts) checkForJob() *FieldError {
	const ofTheApp = "is a setting of the app, not of a job: remove it, and use `jetjob alert rules`"
	if a != nil && a.NoWorkers != nil {
		return wrong("alerts.no_workers", ofTheApp)
	}
	if a != nil && a.Calendar != nil {
		return wrong("alerts.calendar", ofTheApp)
	}
	return a.check()
}

func (a *Alerts) check() *FieldError {
	if a == nil {
		return nil
	}
	if _, _, ok := a.Deadline(); !ok && a.SucceedBy != "" && a.SucceedBy != SucceedByOff {
		return wrong("alerts.succeed_by", "%.40q is not a time of day: write hours and minutes, such as 05:00, or off", a.SucceedBy)
	}
	return cmp.Or(
		checkTargets("alerts.channels", a.Channels, checkName),
		checkTargets("alerts.email", a.Email, checkAddress),
		checkAlertDuration("alerts.no_success_for", a.NoSuccessFor),
		checkAlertDuration("alerts.running_longer_than", a.RunningLongerThan),
		checkAlertDuration("alerts.remind_every", a.RemindEvery),
	)
}

func checkTargets(field string, items []string, checkItem func(field, item string) *FieldError) *FieldError {
	if len(items) > MaxAlertTargets {
		return wrong(field, "has %d entries, and the limit is %d: remove some", len(items), MaxAlertTargets)
	}
	return checkList(field, items, checkItem)
}

func checkAlertDuration(field string, d *Duration) *FieldError {
	if d != nil && *d != 0 && (d.Std() < minAlertDuration || d.Std() > MaxDuration) {
		return wrong(field, "%s is out of range: use %s to %s, or 0s for off", *d, minAlertDuration, Duration(MaxDuration))
	}
	return nil
}

// ValidateAddress returns a *FieldError unless address can be among Alerts.Email.
func ValidateAddress(address string) error { return checkAddress("email", address).orNil() }

func checkAddress(field, address string) *FieldError {
	if parsed, err := mail.ParseAddress(address); err != nil || parsed.Address != address || len(address) > maxAddressLength {
		return wrong(field, "%.80q is not an e-mail address: write one bare address, such as ops@example.com", address)
	}
	return nil
}
