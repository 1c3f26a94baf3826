package job

import (
	"cmp"
	"strings"
)

func (s *Spec) checkAfter() *FieldError {
	a := s.After
	if a == nil {
		return nil
	}
	if len(a.Jobs) == 0 || len(a.Jobs) > MaxParents {
		return wrong("after.jobs", "names %d jobs: name from 1 to %d parents, as APP/JOB", len(a.Jobs), MaxParents)
	}
	if fault := cmp.Or(
		checkList("after.jobs", a.Jobs, s.checkParent),
		checkChoice("after.wait", a.Wait, Waits),
		checkChoice("after.on", a.On, Ons),
		checkChoice("after.match", a.Match, Matches),
		checkLine("after.zone", a.Zone, MaxLabelLength),
		checkDuration("after.within", a.Within),
	); fault != nil {
		return fault
	}
	switch {
	case !a.ByPeriod() && (a.Zone != "" || a.Within != 0):
		return wrong("after.match", "must be day or hour for after.zone and after.within to mean anything: set it, or remove those")
	case a.FanOut && (len(a.Jobs) > 1 || a.On == OnFailure || a.On == OnEither):
		return wrong("after.fan_out", "takes the list that one parent returns on success: name one parent, and remove after.on")
	case a.FanOut && (s.Shards > 0 || s.Route == RouteBroadcast):
		return wrong("after.fan_out", "makes one shard for each item: remove shards, and choose another route than broadcast")
	}
	return nil
}

func (s *Spec) checkParent(field, parent string) *FieldError {
	app, name, _ := strings.Cut(parent, "/")
	if cmp.Or(checkName(field, app), checkName(field, name)) != nil {
		return wrong(field, "%.140q does not name a job: write APP/JOB, such as billing/extract", parent)
	}
	if (Ref{App: app, Name: name}) == s.Ref() {
		return wrong(field, "a job cannot follow itself: to repeat it, use schedule.fixed_delay")
	}
	return nil
}
