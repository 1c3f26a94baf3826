package console

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
)

func (c *console) jobFormRoutes() {
	c.page("/jobs/new", newJobPage)
	c.page("/jobs/{app}/{job}/edit", func(v *visit) (*page, error) {
		head, err := v.jobHead("edit")
		if err != nil {
			return nil, err
		}
		return v.jobForm(head, head.Spec)
	})
	c.action("/jobs/save", saveJob)
	c.action("/jobs/preview", previewSchedule)
}

// suggestions are what a form's fields offer.
type suggestions struct {
	Apps, Calendars, Channels []string
	Handlers                  map[string][]string // by app
}

func (v *visit) suggestions() (suggestions, error) {
	s := suggestions{Handlers: map[string][]string{}}
	apps, appsErr := v.service.Apps(v.ctx, v.who)
	workers, workersErr := v.service.Workers(v.ctx, v.who, "")
	calendars, calendarsErr := v.service.Calendars(v.ctx, v.who)
	channels, channelsErr := v.service.Channels(v.ctx, v.who)
	for _, app := range apps {
		if v.may("edit", app.Name) {
			s.Apps = append(s.Apps, app.Name)
		}
	}
	for _, w := range workers {
		s.Handlers[w.App] = append(s.Handlers[w.App], w.Handlers...)
	}
	for app, handlers := range s.Handlers {
		slices.Sort(handlers)
		s.Handlers[app] = slices.DeleteFunc(slices.Compact(handlers), func(h string) bool { return job.IsBuiltin(h) || h == job.AnyHandler })
	}
	for _, calendar := range calendars {
		s.Calendars = append(s.Calendars, calendar.Name)
	}
	for _, channel := range channels {
		s.Channels = append(s.Channels, channel.Name)
	}
	return s, cmp.Or(appsErr, workersErr, calendarsErr, channelsErr)
}

func newJobPage(v *visit) (*page, error) {
	spec := job.Spec{App: v.text("app"), Schedule: &job.Schedule{}}
	if v.zone != time.UTC {
		spec.Schedule.Zone = v.zone.String()
	}
	if ref, err := job.ParseRef(v.text("copy")); err == nil {
		original, err := v.service.Job(v.ctx, v.who, ref)
		if err != nil {
			return nil, err
		}
		spec = *original.Spec
		spec.Name, spec.XXLJobID = "", 0
	}
	return v.jobForm(nil, &spec)
}

// jobForm has no head for a new job.
func (v *visit) jobForm(head *jobHead, spec *job.Spec) (*page, error) {
	if head != nil && !v.may("edit", head.App) || !v.mayAnywhere("edit") {
		return nil, job.Refuse(api.ErrForbidden, "%s", v.say("ui.creating_editing_jobs_needs"))
	}
	offered, err := v.suggestions()
	sections, kinds := slices.Clone(jobSections), url.Values{"_action": {actionOf(spec)}, "_when": {timingOf(spec.Schedule)}}
	for i := range sections {
		sections[i].Fields = sections[i].Fields.filled(spec, kinds)
	}
	title, app, name := v.say("ui.new_job"), sections[0].Fields.named("app"), sections[0].Fields.named("name")
	if head != nil {
		title, app.ReadOnly, name.ReadOnly, name.Help = head.Spec.Ref().String(), true, true, ""
	} else if len(offered.Apps) == 1 {
		app.Value = cmp.Or(app.Value, offered.Apps[0])
	}
	return &page{Template: "job-form", Title: title, Data: struct {
		Head     *jobHead
		Sections []section
		Offered  suggestions
	}{head, sections, offered}}, err
}

func actionOf(spec *job.Spec) string {
	switch {
	case spec.Script != nil:
		return "script"
	case spec.Command != nil:
		return "command"
	case spec.HTTP != nil:
		return "http"
	}
	return "handler"
}

func timingOf(s *job.Schedule) string {
	switch {
	case s == nil:
		return "none"
	case s.Every != 0:
		return "every"
	case s.FixedDelay != 0:
		return "fixed_delay"
	case !s.At.IsZero():
		return "at"
	}
	return "cron"
}

func saveJob(v *visit) (outcome, error) {
	var spec job.Spec
	if err := v.read(allJobFields(), &spec); err != nil {
		return outcome{}, err
	}
	if v.form.Has("paused") {
		spec.Paused = new(true)
	}
	return v.doneAt(jobPath(spec.App, spec.Name), "ui.saved"), v.putJob(&spec)
}

// putJob saves over the revision that the form was made from. If there is a newer one, the
// refusal shows what it has changed, and offers to save over that.
func (v *visit) putJob(spec *job.Spec) error {
	base := int(v.number("expect"))
	_, err := v.service.PutJob(v.ctx, v.who, api.PutJob{Spec: spec, Expect: cmp.Or(int(v.number("overwrite")), base), Note: v.text("note")})
	if !errors.Is(err, job.ErrConflict) {
		return err
	}
	revisions, readErr := v.service.Revisions(v.ctx, v.who, spec.Ref())
	switch {
	case readErr != nil || revisions[0].Number == base:
		return err
	case base == 0:
		return v.wrong("name", "ui.app_already_has_job")
	}
	was := cmp.Or(revisionIn(revisions, base), &revisions[len(revisions)-1])
	html, renderErr := v.render("conflict", comparison{From: was, To: &revisions[0], Lines: diffSpecs(was.Spec, revisions[0].Spec)})
	return cmp.Or(renderErr, error(explained{job.Refuse(job.ErrConflict, "%s", v.say("ui.someone_else_has_saved")), html}))
}

type schedulePreview struct {
	Words, Problem string
	Times          []time.Time
}

func previewSchedule(v *visit) (outcome, error) {
	var spec job.Spec
	var preview schedulePreview
	err := v.read(slices.Concat(scheduleFields, calendarRuleFields), &spec)
	if err == nil && v.text("schedule."+v.text("_when")) != "" && spec.Schedule != nil {
		preview.Words = v.describe(&spec)
		preview.Times, err = v.service.PreviewSchedule(v.ctx, v.who, *spec.Schedule)
		moveTo(zoneOf(&spec), preview.Times)
	}
	if err != nil {
		_, r := v.refusalOf(err)
		preview = schedulePreview{Problem: capital(r.Detail)}
	}
	return v.fragment("schedule-preview", preview)
}
