package service

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/alert"
	"github.com/jetjob/jetjob/scheduler/internal/alert/ledger"
	"github.com/jetjob/jetjob/scheduler/internal/auth"
	"github.com/jetjob/jetjob/subjects/job"
)

// These keep each answer of the leader within one message.
const (
	maxIncidentPage = 250
	maxSilenceNote  = 500
)

const longestSilence = job.Duration(90 * 24 * time.Hour)

// Incidents gives a page of incidents, newest first.
func (s *Service) Incidents(ctx context.Context, who Principal, filter api.IncidentFilter) (api.List[api.Incident], error) {
	apps, err := who.scopes(filter.App)
	if err := cmp.Or(err, checkScope(filter.App, filter.Job), checkNotNegative("cursor", filter.Before), checkLimit(filter.Limit)); err != nil {
		return api.List[api.Incident]{}, err
	}
	if slices.Contains(apps, allApps) {
		apps = nil
	}
	limit := min(cmp.Or(filter.Limit, api.DefaultPageSize), maxIncidentPage)
	found, err := alert.Incidents.Do(ctx, s.cfg.Engine, ledger.Query{Apps: apps, Job: filter.Job, Ended: filter.All, Before: filter.Before, Limit: limit + 1})
	for i := range found {
		found[i] = worded(found[i])
	}
	return page(found, limit, func(inc api.Incident) string { return strconv.FormatInt(inc.ID, 10) }), err
}

func worded(inc api.Incident) api.Incident {
	if inc.Reason != nil {
		inc.Reason.Message = inc.Reason.String()
	}
	return inc
}

// Incident gives the same answer for another app's incident as for none.
func (s *Service) Incident(ctx context.Context, who Principal, id int64) (api.Incident, error) {
	inc, err := alert.Incident.Do(ctx, s.cfg.Engine, id)
	if err == nil && !who.has(view, inc.App) || errors.Is(err, job.ErrNotFound) {
		return api.Incident{}, job.Refuse(job.ErrNotFound, "there is no incident %d in the apps that you may see", id)
	}
	return worded(inc), err
}

// Acknowledge stops the reminders of an open incident. Its end is still announced.
func (s *Service) Acknowledge(ctx context.Context, who Principal, id int64) (api.Incident, error) {
	inc, err := s.Incident(ctx, who, id)
	if err := cmp.Or(err, who.may(operate, inc.App)); err != nil {
		return api.Incident{}, err
	}
	change := job.AuditChange{App: inc.App, Job: inc.Job, Target: strconv.FormatInt(id, 10), Run: inc.Run}
	inc, err = askWitnessed(ctx, s, who.did("incident.acknowledge", ""), change, alert.Acknowledge, ledger.Acknowledgement{ID: id, By: who.Name})
	return worded(inc), err
}

// Silence holds back alerts for a time. An app or a job that it names must exist.
func (s *Service) Silence(ctx context.Context, who Principal, wanted api.SilenceRequest) (api.Silence, error) {
	err := cmp.Or(who.may(operate, wanted.App), checkScope(wanted.App, wanted.Job), checkText("note", wanted.Note, maxSilenceNote))
	switch {
	case err != nil:
	case wanted.For <= 0 || wanted.For > longestSilence:
		err = wrong("for", "%s is out of range: use a positive duration of at most %s", wanted.For, longestSilence)
	case wanted.Job != "":
		_, err = s.Job(ctx, who, job.Ref{App: wanted.App, Name: wanted.Job})
	case wanted.App != "":
		_, err = s.App(ctx, who, wanted.App)
	}
	if err != nil {
		return api.Silence{}, err
	}
	change := job.AuditChange{App: wanted.App, Job: wanted.Job, After: auth.State(wanted)}
	return askWitnessed(ctx, s, who.did("silence.create", wanted.Note), change, alert.AddSilence, api.Silence{
		App: wanted.App, Job: wanted.Job, Until: time.Now().UTC().Add(wanted.For.Std()).Truncate(time.Millisecond), Note: wanted.Note, By: who.Name,
	})
}

// Silences lists those in force over the apps that the caller may see.
func (s *Service) Silences(ctx context.Context, who Principal) ([]api.Silence, error) {
	all, err := alert.Silences.Do(ctx, s.cfg.Engine, struct{}{})
	return slices.DeleteFunc(all, func(silence api.Silence) bool { return silence.App != allApps && !who.has(view, silence.App) }), err
}

// EndSilence ends a silence early. Incidents that are open and untold are then announced.
func (s *Service) EndSilence(ctx context.Context, who Principal, id int64) error {
	all, err := s.Silences(ctx, who)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(all, func(silence api.Silence) bool { return silence.ID == id })
	if at < 0 {
		return job.Refuse(job.ErrNotFound, "there is no silence %d in the apps that you may see: it may have expired", id)
	}
	if err := who.may(operate, all[at].App); err != nil {
		return err
	}
	change := job.AuditChange{App: all[at].App, Job: all[at].Job, Target: strconv.FormatInt(id, 10), Before: auth.State(all[at])}
	_, err = askWitnessed(ctx, s, who.did("silence.end", ""), change, alert.EndSilence, id)
	return err
}
