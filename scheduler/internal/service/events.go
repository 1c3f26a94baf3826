package service

import (
	"cmp"
	"context"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/history"
	"github.com/jetjob/jetjob/subjects/job"
)

// bookmarkEvery keeps the cursor of a reader with few events from expiring, and proxies from hanging up.
const bookmarkEvery = 15 * time.Second

// Events is a request for events that has been checked.
type Events struct {
	service *Service
	who     Principal
	filter  job.RunFilter
	follow  bool
	feed    *history.Feed
}

// OpenEvents checks a request for events, so that a face can refuse it before it begins to stream.
func (s *Service) OpenEvents(ctx context.Context, who Principal, q api.EventQuery) (*Events, error) {
	filter := job.RunFilter{App: q.App, Job: q.Job, Statuses: q.Statuses}
	_, err := who.scopes(q.App)
	if err := cmp.Or(err, checkFilter(&filter)); err != nil {
		return nil, err
	}
	for _, status := range q.Statuses {
		if !status.Ended() {
			return nil, wrong("status", "no event has the status %s: there is one when a run ends", status)
		}
	}
	feed, err := s.cfg.History.Feed(ctx, q.Cursor)
	if err != nil {
		return nil, fromStore(err)
	}
	return &Events{service: s, who: who, filter: filter, follow: q.Follow, feed: feed}, nil
}

// Read gives emit the events of the apps that the caller may view at the time, a few at once.
// An error from emit ends it, and so does the loss of the credential.
func (e *Events) Read(ctx context.Context, emit func([]api.Event) error) error {
	var marked time.Time
	for {
		done := !e.follow && e.feed.CaughtUp()
		if done || time.Since(marked) >= bookmarkEvery {
			if err := emit([]api.Event{{Kind: api.Bookmark, Cursor: e.feed.Cursor()}}); err != nil || done {
				return err
			}
			marked = time.Now()
		}
		events, err := e.next(ctx)
		if err == nil && len(events) > 0 {
			err = emit(events)
		}
		if err != nil {
			return err
		}
	}
}

func (e *Events) next(ctx context.Context) ([]api.Event, error) {
	who, err := e.service.Reauthenticate(ctx, e.who)
	if err == nil {
		_, err = who.scopes(e.filter.App)
	}
	if err != nil {
		return nil, err
	}
	events, err := e.feed.Read(ctx, func(run *job.Run) bool { return e.filter.Matches(run) && who.has(view, run.App) })
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	for i := range events {
		events[i].Run = shown(events[i].Run)
	}
	return events, fromStore(err)
}
