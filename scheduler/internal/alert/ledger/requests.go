package ledger

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
)

// MaxSilences bounds the silences that are in force at once.
const MaxSilences = 200

// Query selects a page of incidents, newest first.
type Query struct {
	// Apps is nil for all.
	Apps   []string `json:"apps"`
	Job    string   `json:"job,omitempty"`
	Ended  bool     `json:"ended,omitempty"` // too
	Before int64    `json:"before,omitempty"`
	Limit  int      `json:"limit"`
}

// Incidents answers a Query.
func (l *Ledger) Incidents(_ time.Time, q Query) ([]api.Incident, error) {
	var ids []int64
	for id, inc := range l.incidents {
		if (q.Before == 0 || id < q.Before) && (q.Ended || inc.open()) && (q.Job == "" || q.Job == inc.Job) && (q.Apps == nil || slices.Contains(q.Apps, inc.App)) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	page := []api.Incident{}
	for _, id := range slices.Backward(ids[max(len(ids)-q.Limit, 0):]) {
		page = append(page, l.show(l.incidents[id]))
	}
	return page, nil
}

// Incident gets one incident.
func (l *Ledger) Incident(_ time.Time, id int64) (api.Incident, error) {
	if l.incidents[id] == nil {
		return api.Incident{}, job.Refuse(job.ErrNotFound, "there is no incident %d", id)
	}
	return l.show(l.incidents[id]), nil
}

func (l *Ledger) show(inc *Incident) api.Incident {
	shown := inc.Incident
	shown.Silenced = inc.open() && l.silenced(inc)
	return shown
}

// Acknowledgement says that someone is seeing to an incident.
type Acknowledgement struct {
	ID int64  `json:"id"`
	By string `json:"by"`
}

// Acknowledge stops an incident's reminders. Its end is still announced.
func (l *Ledger) Acknowledge(now time.Time, a Acknowledgement) (api.Incident, error) {
	if shown, err := l.Incident(now, a.ID); err != nil {
		return shown, err
	} else if shown.State != api.IncidentOpen {
		return api.Incident{}, job.Refuse(job.ErrConflict, "incident %d has already ended", a.ID)
	}
	inc := l.incidents[a.ID]
	inc.AcknowledgedBy = a.By
	l.unsaved.incidents[inc.ID] = true
	l.reconsider(now, inc)
	return l.show(inc), nil
}

func (l *Ledger) silenced(inc *Incident) bool {
	for _, s := range l.silences {
		if (s.App == "" || s.App == inc.App) && (s.Job == "" || s.Job == inc.Job) {
			return true
		}
	}
	return false
}

// AddSilence gives the silence its id.
func (l *Ledger) AddSilence(now time.Time, s api.Silence) (api.Silence, error) {
	if len(l.silences) >= MaxSilences {
		return api.Silence{}, job.Refuse(job.ErrConflict, "there are %d silences already: end some, or silence a whole app", MaxSilences)
	}
	s.ID = l.newID()
	l.silences[s.ID], l.unsaved.silences[s.ID] = s, true
	l.reconsiderAll(now)
	return s, nil
}

// EndSilence ends a silence early.
func (l *Ledger) EndSilence(now time.Time, id int64) (api.Silence, error) {
	s, ok := l.silences[id]
	if !ok {
		return s, job.Refuse(job.ErrNotFound, "there is no silence %d: it may have expired", id)
	}
	l.dropSilences(now, func(s api.Silence) bool { return s.ID == id })
	return s, nil
}

func (l *Ledger) dropSilences(now time.Time, over func(api.Silence) bool) {
	before := len(l.silences)
	for id, s := range l.silences {
		if over(s) {
			delete(l.silences, id)
			l.unsaved.silences[id] = true
		}
	}
	if len(l.silences) < before {
		l.reconsiderAll(now)
		l.surveyBy(now) // for the reminders that were held back
	}
}

// Silences lists those in force, oldest first.
func (l *Ledger) Silences(time.Time, struct{}) ([]api.Silence, error) {
	return slices.SortedFunc(maps.Values(l.silences), func(a, b api.Silence) int { return cmp.Compare(a.ID, b.ID) }), nil
}

// Deliveries lists those that are failing, and then the latest others, newest first.
func (l *Ledger) Deliveries(time.Time, struct{}) ([]api.Delivery, error) {
	all := l.failing()
	all = all[:min(len(all), maxDeliveries)]
	for _, delivery := range slices.Backward(l.deliveries) {
		all = append(all, delivery)
	}
	return all, nil
}

func (l *Ledger) failing() (all []api.Delivery) {
	for _, m := range l.receivers {
		if m.Failing != nil {
			all = append(all, *m.Failing)
		}
	}
	slices.SortFunc(all, func(a, b api.Delivery) int { return b.At.Compare(a.At) })
	return all
}
