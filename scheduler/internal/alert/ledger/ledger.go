// Package ledger decides what is worth an alert, and who is told when. It is pure: ended runs,
// sightings of live jobs and the time go in; letters to send and changes to store come out.
//
// No message is ever queued. An incident notes which receivers are owed its news, and a letter is
// written from the present state at each attempt. So a receiver that was away gets one letter.
package ledger

import (
	"maps"
	"slices"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
)

const (
	// flapWindow is how soon a new fault reopens an incident, and how long the job must then stay well.
	flapWindow = 10 * time.Minute
	// staleAfter is how long the end of an incident stays news.
	staleAfter = 24 * time.Hour
	// Ended incidents are kept for a time, and up to a number.
	keepFor   = 7 * 24 * time.Hour
	keepEnded = 10_000
	tidyEvery = time.Minute
)

// Ledger is for one goroutine at a time.
type Ledger struct {
	// noWorkersAfter is how long an app may be without workers.
	noWorkersAfter time.Duration

	head     Head
	channels map[string]api.ChannelSpec
	// names are those of all channels, and defaults those of the default ones, sorted.
	names, defaults []string
	silences        map[int64]api.Silence
	deliveries      []api.Delivery
	incidents       map[int64]*Incident
	receivers       map[Receiver]*mailbox
	lanes           map[string]lane // by channel
	apps            map[string]*watched

	// Of most jobs, only the revision need be known. The others have an incident or a rule about time.
	revisions map[int64]*job.Definition
	jobs      map[int64]*watched

	unsaved unsaved
	tidyAt  time.Time
	// surveyAt is the first time at which a rule or a reminder may fall due. It is zero for none.
	surveyAt time.Time
}

// watched is a job or an app.
type watched struct {
	app       *watched
	revision  *job.Revision // nil for an app
	incidents []*Incident   // the latest of each rule

	clock *Clock // of a job with a rule about time
	// endedGap is the last record of missed fires to end. A sighting of it may still be on its way.
	endedGap int64

	spec        job.AppSpec // of an app
	vacantSince time.Time
}

func (w *watched) rules() job.Alerts {
	if w.revision == nil {
		return (*job.Alerts)(nil).Over(w.spec.Alerts)
	}
	return w.revision.Spec.Alerts.Over(w.app.spec.Alerts)
}

func (w *watched) latest(rule api.Rule) *Incident {
	for _, inc := range w.incidents {
		if inc.Rule == rule {
			return inc
		}
	}
	return nil
}

func (w *watched) adopt(inc *Incident) {
	w.incidents = append(slices.DeleteFunc(w.incidents, func(old *Incident) bool { return old.Rule == inc.Rule }), inc)
	inc.of = w
}

// New takes over what was stored, for the jobs and apps that there are now.
func New(now time.Time, stored *Stored, roster []*job.Definition, apps []job.AppInfo, noWorkersAfter time.Duration) *Ledger {
	l := &Ledger{
		noWorkersAfter: noWorkersAfter, head: stored.head, channels: stored.channels, incidents: stored.incidents,
		receivers: map[Receiver]*mailbox{}, lanes: map[string]lane{}, jobs: map[int64]*watched{}, apps: map[string]*watched{},
		silences: stored.silences, deliveries: stored.deliveries, unsaved: newUnsaved(), revisions: make(map[int64]*job.Definition, len(roster)),
	}
	l.indexChannels()
	for _, app := range apps {
		l.appNamed(app.Name).spec = app.AppSpec
	}
	for _, revision := range roster {
		l.revise(now, revision)
	}
	for uid, clock := range stored.clocks {
		if w := l.watch(uid); w != nil {
			w.clock = clock
		}
	}
	for to, pace := range stored.paces {
		l.mailbox(to).Pace = *pace
	}
	for _, id := range slices.Sorted(maps.Keys(l.incidents)) {
		inc := l.incidents[id]
		for _, to := range inc.Owed {
			l.mailbox(to).add(now, inc)
		}
		if inc.Job == "" {
			l.appNamed(inc.App).adopt(inc)
		} else if w := l.watch(inc.UID); w != nil {
			w.adopt(inc)
		}
	}
	l.reconsiderAll(now)
	return l
}

func (l *Ledger) appNamed(name string) *watched {
	if l.apps[name] == nil {
		l.apps[name] = &watched{spec: job.AppSpec{Name: name}}
	}
	return l.apps[name]
}

// watch is nil for a job that is not known. The job is surveyed until SeeJobs finds no more cause to.
func (l *Ledger) watch(uid int64) *watched {
	w := l.jobs[uid]
	if w != nil {
		return w
	}
	if revision := l.revisions[uid]; revision != nil {
		w = &watched{app: l.appNamed(revision.Ref().App), revision: revision.Revision()}
		l.jobs[uid] = w
	}
	return w
}

func (l *Ledger) watchIfTimed(revision *job.Definition) {
	if rules := revision.Pattern.Spec.Alerts.Over(l.appNamed(revision.Ref().App).spec.Alerts); timed(&rules) {
		l.watch(revision.UID)
	}
}

// timed reports whether a rule can be broken with no run ending.
func timed(rules *job.Alerts) bool {
	return applies(api.RuleRunningLongerThan, rules) || applies(api.RuleNoSuccessFor, rules) || applies(api.RuleSucceedBy, rules)
}

// Jobs lists the uids of the jobs to survey, beside those that have a growing gap.
func (l *Ledger) Jobs() []int64 { return slices.Collect(maps.Keys(l.jobs)) }

// Tick ends silences, and forgets what is old.
func (l *Ledger) Tick(now time.Time) {
	l.dropSilences(now, func(s api.Silence) bool { return !s.Until.After(now) })
	if now.Before(l.tidyAt) {
		return
	}
	l.tidyAt = now.Add(tidyEvery)
	var settled []*Incident
	for _, inc := range l.incidents {
		if inc.open() {
			continue
		}
		if now.Sub(inc.EndedAt) > staleAfter {
			l.owe(now, inc, nil)
		}
		if len(inc.Owed) == 0 {
			settled = append(settled, inc)
		}
	}
	slices.SortFunc(settled, func(a, b *Incident) int { return b.EndedAt.Compare(a.EndedAt) })
	for i, inc := range settled {
		if i >= keepEnded || now.Sub(inc.EndedAt) > keepFor {
			l.forget(inc)
		}
	}
}

func (l *Ledger) forget(inc *Incident) {
	delete(l.incidents, inc.ID)
	l.unsaved.incidents[inc.ID] = true
	if inc.of != nil {
		inc.of.incidents = slices.DeleteFunc(inc.of.incidents, func(other *Incident) bool { return other == inc })
	}
}
