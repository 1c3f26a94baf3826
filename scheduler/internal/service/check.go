package service

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/goccy/go-json"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/schedule"
	"github.com/jetjob/jetjob/subjects/job"
)

func wrong(field, format string, args ...any) error {
	return &job.FieldError{Field: field, Message: fmt.Sprintf(format, args...)}
}

// alone drops the index from an error about a batch of one.
func alone(err error) error {
	if item, ok := errors.AsType[*job.ItemError](err); ok {
		return item.Err
	}
	return err
}

// checkBatchLength refuses too many jobs or triggers.
func checkBatchLength(field string, length int) error {
	if length > api.MaxBatchLength {
		return wrong(field, "has %d items, and the limit is %d: send them in parts", length, api.MaxBatchLength)
	}
	return nil
}

func checkName(field, name string) error {
	if fault, ok := errors.AsType[*job.FieldError](job.ValidateName(name)); ok {
		return wrong(field, "%s", fault.Message)
	}
	return nil
}

func checkRef(ref job.Ref) error {
	return cmp.Or(checkName("app", ref.App), checkName("job", ref.Name))
}

// checkScope allows all apps, one app or one job.
func checkScope(app, name string) error {
	switch {
	case app == allApps && name != "":
		return wrong("job", "needs an app: name that too")
	case app == allApps:
		return nil
	case name == "":
		return checkName("app", app)
	default:
		return checkRef(job.Ref{App: app, Name: name})
	}
}

func checkText(field, text string, maxBytes int) error {
	switch {
	case len(text) > maxBytes:
		return wrong(field, "is %d bytes long, and the limit is %d: shorten it", len(text), maxBytes)
	case !utf8.ValidString(text):
		return wrong(field, "is not valid UTF-8: convert it")
	}
	return nil
}

func checkNote(note string) error { return checkText("note", note, job.MaxTextBytes) }

func checkNotNegative[N int | int64](field string, n N) error {
	if n < 0 {
		return wrong(field, "%d is out of range: it cannot be negative", n)
	}
	return nil
}

func checkWait(wait time.Duration) error {
	if wait < 0 || wait > api.MaxWait {
		return wrong("wait", "%s is out of range: wait up to %s, and ask again", job.Duration(wait), job.Duration(api.MaxWait))
	}
	return nil
}

func checkLimit(limit int) error {
	if limit < 0 || limit > api.MaxPageSize {
		return wrong("limit", "%d is out of range: use 1 to %d, and the cursor for more", limit, api.MaxPageSize)
	}
	return nil
}

// checkTime keeps a time within the years that count in nanoseconds.
func checkTime(field string, t time.Time) error {
	if year := t.UTC().Year(); !t.IsZero() && (year < 1970 || year > 2200) {
		return wrong(field, "the year %d is out of range: use 1970 to 2200", year)
	}
	return nil
}

func checkSpan(since, until time.Time) error {
	if !until.IsZero() && until.Before(since) {
		return wrong("until", "is before since: swap them")
	}
	return cmp.Or(checkTime("since", since), checkTime("until", until))
}

func checkFilter(f *job.RunFilter) error {
	for _, status := range f.Statuses {
		if !slices.Contains(job.Statuses, status) {
			return wrong("status", "%.40q is not known: use any of %v", status, job.Statuses)
		}
	}
	return cmp.Or(
		checkScope(f.App, f.Job), checkText("worker", f.Worker, job.MaxLabelLength), checkSpan(f.Since, f.Until),
		checkNotNegative("cursor", f.Before), checkLimit(f.Limit),
	)
}

// prepareSpec gives a normalized copy of a valid spec.
func prepareSpec(given *job.Spec, now time.Time) (*job.Spec, error) {
	spec := *given
	spec.Normalize()
	if err := spec.Validate(); err != nil {
		return nil, err
	}
	if spec.Schedule != nil {
		if _, err := schedule.Compile(*spec.Schedule, now); err != nil {
			return nil, err
		}
	}
	return &spec, nil
}

// prepareTrigger checks a trigger and compacts its parameters. It allocates nothing for most.
func prepareTrigger(t *job.Trigger, now time.Time, scratch *bytes.Buffer) error {
	if err := cmp.Or(
		checkRef(job.Ref{App: t.App, Name: t.Job}),
		checkText("key", t.Key, job.MaxKeyLength),
		checkText("route_key", t.RouteKey, job.MaxKeyLength),
		checkHold(t, now),
	); err != nil {
		return err
	}
	if len(t.Workers) > 0 {
		// A trigger's pins stand in for the app's, so the same rule holds.
		if err := (&job.AppSpec{Name: t.App, Workers: t.Workers}).Validate(); err != nil {
			return err
		}
	}
	if len(t.Params) == 0 {
		return nil
	}
	// Compact also proves the value well-formed. The journal takes it on trust from here on.
	scratch.Reset()
	if err := json.Compact(scratch, t.Params); err != nil {
		return wrong("params", "is not valid JSON: put text in double quotes")
	}
	if scratch.Len() != len(t.Params) {
		t.Params = bytes.Clone(scratch.Bytes())
	}
	if err := job.CheckValue(t.Params, job.MaxParamsBytes); err != nil {
		return wrong("params", "%v", err)
	}
	return nil
}

func checkHold(t *job.Trigger, now time.Time) error {
	switch {
	case t.Delay < 0 || t.Delay.Std() > job.MaxDuration:
		return wrong("delay", "%s is out of range: use a positive duration of at most ten years", t.Delay)
	case t.At.IsZero():
		return nil
	case t.Delay != 0:
		return wrong("delay", "cannot go with at: remove one of them")
	case t.At.Sub(now).Abs() > job.MaxDuration:
		return wrong("at", "%s is out of range: use a time within ten years of now", t.At.Format(time.RFC3339))
	}
	return nil
}
