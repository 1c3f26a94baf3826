package ledger

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// rig plays the engine, the store and the receivers, on a clock of its own.
type rig struct {
	*Ledger
	t   *testing.T
	now time.Time

	app       job.AppInfo
	revisions map[string]*job.Revision
	sightings map[string]core.Sighting
	lastRun   int64
	surveys   int
	disk      [][]byte

	down map[string]error // by channel or address
	sent []*Letter
}

func newRig(t *testing.T) *rig {
	r := &rig{
		t: t, now: time.Date(2030, 1, 7, 12, 0, 0, 0, time.UTC), // a Monday
		app:       job.AppInfo{AppSpec: job.AppSpec{Name: "shop"}, Jobs: 1, LiveWorkers: 1},
		revisions: map[string]*job.Revision{}, sightings: map[string]core.Sighting{}, down: map[string]error{},
	}
	r.load()
	r.channel(api.ChannelSettings{Name: "ops", Kind: api.ChannelWebhook, Default: true})
	return r
}

func (r *rig) channel(settings api.ChannelSettings) {
	spec := api.ChannelSpec{ChannelSettings: settings}
	if settings.Mail == nil {
		spec.URL = "http://127.0.0.1/hook"
	}
	_, err := r.SetChannel(r.now, spec)
	require.NoError(r.t, err)
}

func (r *rig) save() {
	records, whole := r.Changes(false)
	if whole {
		r.disk = nil
	}
	for _, record := range records {
		data, err := subjects.Marshal(record)
		require.NoError(r.t, err)
		r.disk = append(r.disk, data)
	}
}

func (r *rig) load() {
	stored := NewStored()
	for _, data := range r.disk {
		var record Record
		require.NoError(r.t, subjects.Unmarshal(data, &record))
		stored.Fold(record)
	}
	var roster []*job.Definition
	for _, revision := range r.revisions {
		roster = append(roster, revision.Definition())
	}
	r.Ledger = New(r.now, stored, roster, []job.AppInfo{r.app}, 30*time.Second)
}

func (r *rig) restart() {
	r.save()
	r.load()
}

func (r *rig) put(spec job.Spec) {
	spec.App = "shop"
	revision := &job.Revision{UID: int64(len(r.revisions) + 1), Number: 1, Spec: &spec}
	if old := r.revisions[spec.Name]; old != nil {
		revision.UID, revision.Number = old.UID, old.Number+1
	}
	r.revisions[spec.Name] = revision
	r.Digest(r.now, &subjects.Facts{Revisions: []*job.Revision{revision}})
}

func (r *rig) run(name string, status job.Status) *job.Run {
	if r.revisions[name] == nil {
		r.put(job.Spec{Name: name})
	}
	r.lastRun++
	return &job.Run{ID: r.lastRun, App: "shop", Job: name, JobUID: r.revisions[name].UID, Status: status, ScheduledAt: r.now, EndedAt: r.now}
}

func (r *rig) ends(name string, status job.Status) *job.Run {
	run := r.run(name, status)
	r.Digest(r.now, &subjects.Facts{Ended: []*job.Run{run}})
	return run
}

// pass lets time pass, in steps of a second or, over hours, of half a minute. After the first, which
// sees what the test has changed, the ledger is woken only when it has asked to be.
func (r *rig) pass(d time.Duration) {
	step := time.Second
	if d > time.Hour {
		step = 30 * time.Second
	}
	for i := range d / step {
		if r.now = r.now.Add(step); i > 0 && r.now.Before(r.NextTick()) {
			continue
		}
		if r.TakeSurveyDue(r.now) || i == 0 {
			r.survey()
		}
		r.deliver()
	}
}

func (r *rig) survey() {
	r.surveys++
	r.SeeApps(r.now, []job.AppInfo{r.app})
	for name, revision := range r.revisions {
		sighting := r.sightings[name]
		if sighting.UID = revision.UID; sighting.Gap != nil || slices.Contains(r.Jobs(), revision.UID) {
			r.SeeJobs(r.now, []core.Sighting{sighting})
		}
	}
}

func (r *rig) deliver() {
	r.Tick(r.now)
	for _, letter := range r.Letters(r.now) {
		err := r.down[letter.Channel.Name+letter.To]
		if r.Outcome(r.now, letter, err, 0); err == nil {
			r.sent = append(r.sent, letter)
		}
	}
}

// expect lets time pass, and requires exactly these alerts to have been delivered since the last call.
func (r *rig) expect(d time.Duration, want ...string) {
	r.t.Helper()
	r.pass(d)
	var got []string
	for _, letter := range r.sent {
		for _, a := range letter.Message.Alerts {
			got = append(got, fmt.Sprintf("%s%s: %s %s %s x%d", letter.Channel.Name, letter.To, a.Event, a.Rule, a.Job, a.Count))
		}
	}
	r.sent = nil
	require.ElementsMatch(r.t, want, got)
}

func duration(d time.Duration) *job.Duration { return new(job.Duration(d)) }
