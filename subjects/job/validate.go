package job

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
)

// Validate returns a *FieldError for the first thing wrong with a normalized spec.
// The cron text and the zone are left to the package that reads them.
func (s *Spec) Validate() error {
	fault := cmp.Or(
		checkName("app", s.App),
		checkName("name", s.Name),
		s.checkDescription(),
		s.Schedule.check(),
		s.checkAfter(),
		s.checkAction(),
		checkParams(s.Params),
		s.checkPlacement(),
		s.checkPolicies(),
		s.Retry.check(),
		s.Alerts.checkForJob(),
	)
	if fault == nil {
		fault = cmp.Or(s.checkSize(), s.checkInitial())
	}
	return fault.orNil()
}

// Validate returns a *FieldError for the first thing wrong with an app's settings.
func (a *AppSpec) Validate() error { return a.check().orNil() }

func (a *AppSpec) check() *FieldError {
	return cmp.Or(
		checkName("name", a.Name),
		checkLine("title", a.Title, MaxTextBytes),
		checkList("workers", a.Workers, checkLabel),
		checkRange("max_running", a.MaxRunning, 0, maxCount),
		a.Alerts.check(),
		checkRange("xxl_job_id", a.XXLJobID, 0, math.MaxInt32),
		checkLine("xxl_job_name", a.XXLJobName, MaxTextBytes),
	)
}

// ValidateName returns a *FieldError unless name can be that of an app or a job.
func ValidateName(name string) error { return checkName("name", name).orNil() }

func (s *Spec) checkDescription() *FieldError {
	return cmp.Or(
		checkLine("title", s.Title, MaxTextBytes),
		checkLine("owner", s.Owner, MaxLabelLength),
		checkList("tags", s.Tags, func(field, tag string) *FieldError { return checkWord(field, tag, MaxNameLength) }),
		checkText("runbook", s.Runbook, MaxTextBytes),
		checkRange("xxl_job_id", s.XXLJobID, 0, math.MaxInt32),
	)
}

func checkParams(params json.RawMessage) *FieldError {
	if len(params) == 0 {
		return nil
	}
	if err := CheckValue(params, MaxParamsBytes); err != nil {
		return wrong("params", "%v", err)
	}
	if !json.Valid(params) {
		return wrong("params", "is not valid JSON: put text in double quotes")
	}
	return nil
}

func (s *Spec) checkPlacement() *FieldError {
	if s.Shards > 0 && s.Route == RouteBroadcast {
		return wrong("shards", "cannot go with route broadcast, which makes one shard for each worker: remove one of them")
	}
	return cmp.Or(
		checkMap("labels", s.Labels, func(field, key, value string) *FieldError {
			return cmp.Or(checkLabel(field, key), checkLine(field, value, MaxLabelLength))
		}),
		checkList("workers", s.Workers, checkLabel),
		checkChoice("route", s.Route, Routes),
		checkRange("shards", s.Shards, 0, MaxShards),
		checkRange("priority", s.Priority, -MaxPriority, MaxPriority),
	)
}

func (s *Spec) checkPolicies() *FieldError {
	if fault := cmp.Or(
		checkChoice("overlap", s.Overlap, Overlaps),
		checkRange("max_running", s.MaxRunning, 0, maxCount),
		checkChoice("misfire", s.Misfire, Misfires),
		checkDuration("misfire_window", s.MisfireWindow),
		checkDuration("start_deadline", s.StartDeadline),
		checkDuration("timeout", s.Timeout),
		checkRange("pause_after_failures", s.PauseAfterFailures, 0, maxCount),
	); fault != nil {
		return fault
	}
	switch {
	case s.MaxRunning != 0 && s.Overlap != OverlapAllow:
		return wrong("max_running", "applies only when runs may overlap: set overlap to allow, or remove max_running")
	case s.MisfireWindow != 0 && s.Misfire != MisfireAll:
		return wrong("misfire_window", "applies only when all late fires run: set misfire to all, or remove misfire_window")
	}
	return nil
}

func (r *Retry) check() *FieldError {
	if r == nil {
		return nil
	}
	if fault := cmp.Or(
		checkRange("retry.count", r.Count, 0, MaxRetries),
		checkDuration("retry.delay", r.Delay),
		checkDuration("retry.max_delay", r.MaxDelay),
	); fault != nil {
		return fault
	}
	if r.MaxDelay != 0 && r.MaxDelay < r.Delay {
		return wrong("retry.max_delay", "is shorter than retry.delay: make it %s or more", r.Delay)
	}
	return nil
}

// checkSize catches what the limits of single fields let through, since escapes make text longer.
func (s *Spec) checkSize() *FieldError {
	field, stored := s.actions()[0], *s
	stored.Initial = nil
	encoded, err := json.Marshal(&stored)
	if err != nil {
		return wrong(field, "the job cannot be written as JSON: %v", err)
	}
	if len(encoded) > MaxSpecBytes {
		return wrong(field, "the job is %d bytes of JSON, and the limit is %d KiB: keep large content on the worker", len(encoded), MaxSpecBytes>>10)
	}
	return nil
}

// checkList checks the length of a list and each of its items, which must all differ.
func checkList(field string, items []string, checkItem func(field, item string) *FieldError) *FieldError {
	if len(items) > MaxListLength {
		return tooMany(field, len(items))
	}
	for i, item := range items {
		itemField := fmt.Sprintf("%s[%d]", field, i)
		if fault := checkItem(itemField, item); fault != nil {
			return fault
		}
		if slices.Contains(items[:i], item) {
			return wrong(itemField, "%q is listed twice: remove one", item)
		}
	}
	return nil
}

// checkMap checks entries in the order of their keys, so that a spec always gives the same error.
func checkMap(field string, entries map[string]string, checkEntry func(field, key, value string) *FieldError) *FieldError {
	if len(entries) > MaxListLength {
		return tooMany(field, len(entries))
	}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		entryField := field
		if checkLabel(field, key) == nil {
			entryField += "." + key
		}
		if fault := checkEntry(entryField, key, entries[key]); fault != nil {
			return fault
		}
	}
	return nil
}

func tooMany(field string, n int) *FieldError {
	return wrong(field, "has %d entries, and the limit is %d: remove some", n, MaxListLength)
}
