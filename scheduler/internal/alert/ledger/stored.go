package ledger

import (
	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects"
)

// Head is the ledger's counters.
type Head struct {
	Reached subjects.Bookmark `json:"reached"`
	LastID  int64             `json:"last_id"`
}

// Record is one thing to store. Exactly one field is set, beside Gone.
type Record struct {
	Head     *Head            `json:"head,omitempty"`
	Channel  *api.ChannelSpec `json:"channel,omitempty"`
	Silence  *api.Silence     `json:"silence,omitempty"`
	Incident *Incident        `json:"incident,omitempty"`
	Clock    *Clock           `json:"clock,omitempty"`
	Pace     *Pace            `json:"pace,omitempty"`
	Delivery *api.Delivery    `json:"delivery,omitempty"`
	// Gone removes the thing, of which only the key is given.
	Gone bool `json:"gone,omitempty"`
}

// Stored is a fold over records.
type Stored struct {
	head       Head
	channels   map[string]api.ChannelSpec
	silences   map[int64]api.Silence
	incidents  map[int64]*Incident
	clocks     map[int64]*Clock
	paces      map[Receiver]*Pace
	deliveries []api.Delivery
}

// NewStored returns the fold of no records.
func NewStored() *Stored {
	return &Stored{
		channels: map[string]api.ChannelSpec{}, silences: map[int64]api.Silence{}, incidents: map[int64]*Incident{},
		clocks: map[int64]*Clock{}, paces: map[Receiver]*Pace{},
	}
}

// Fold takes a record over.
func (s *Stored) Fold(r Record) {
	switch {
	case r.Head != nil:
		s.head = *r.Head
	case r.Channel != nil:
		s.channels[r.Channel.Name] = *r.Channel
	case r.Silence != nil:
		put(s.silences, r.Silence.ID, *r.Silence, r.Gone)
	case r.Incident != nil:
		put(s.incidents, r.Incident.ID, r.Incident, r.Gone)
	case r.Clock != nil:
		put(s.clocks, r.Clock.UID, r.Clock, r.Gone)
	case r.Pace != nil:
		put(s.paces, r.Pace.Receiver, r.Pace, r.Gone)
	case r.Delivery != nil:
		s.deliveries = append(s.deliveries[max(len(s.deliveries)+1-maxDeliveries, 0):], *r.Delivery)
	}
}

func put[K comparable, V any](all map[K]V, key K, value V, gone bool) {
	if all[key] = value; gone {
		delete(all, key)
	}
}

// unsaved holds the keys of what has changed.
type unsaved struct {
	head, channels              bool
	silences, incidents, clocks map[int64]bool
	paces                       map[Receiver]bool
	deliveries                  []api.Delivery
}

func newUnsaved() unsaved {
	return unsaved{silences: map[int64]bool{}, incidents: map[int64]bool{}, clocks: map[int64]bool{}, paces: map[Receiver]bool{}}
}

// Unsaved reports whether Changes has anything to say.
func (l *Ledger) Unsaved() bool {
	u := &l.unsaved
	return u.head || u.channels || len(u.silences)+len(u.incidents)+len(u.clocks)+len(u.paces)+len(u.deliveries) > 0
}

// Changes returns what has changed since the last call, to be stored all or none before the ledger
// is used again. With whole set, the records replace all earlier ones. That is so when asked for,
// and after a change of a channel, so that no old secret stays behind.
func (l *Ledger) Changes(all bool) (records []Record, whole bool) {
	u := l.unsaved
	l.unsaved = newUnsaved()
	records = []Record{{Head: new(l.head)}}
	if whole = all || u.channels; whole {
		u = l.everything()
		for _, channel := range l.channels {
			records = append(records, Record{Channel: &channel})
		}
	}
	for id := range u.silences {
		silence, ok := l.silences[id]
		silence.ID = id
		records = append(records, Record{Silence: &silence, Gone: !ok})
	}
	for id := range u.incidents {
		if inc := l.incidents[id]; inc != nil {
			records = append(records, Record{Incident: inc})
		} else {
			records = append(records, Record{Incident: &Incident{Incident: api.Incident{ID: id}}, Gone: true})
		}
	}
	for uid := range u.clocks {
		if w := l.jobs[uid]; w != nil && w.clock != nil {
			records = append(records, Record{Clock: w.clock})
		} else {
			records = append(records, Record{Clock: &Clock{UID: uid}, Gone: true})
		}
	}
	for to := range u.paces {
		if m := l.receivers[to]; m != nil {
			records = append(records, Record{Pace: &m.Pace})
		} else {
			records = append(records, Record{Pace: &Pace{Receiver: to}, Gone: true})
		}
	}
	for _, delivery := range u.deliveries {
		records = append(records, Record{Delivery: &delivery})
	}
	return records, whole
}

func (l *Ledger) everything() unsaved {
	u := newUnsaved()
	u.deliveries = l.deliveries
	for id := range l.silences {
		u.silences[id] = true
	}
	for id := range l.incidents {
		u.incidents[id] = true
	}
	for uid, w := range l.jobs {
		if w.clock != nil {
			u.clocks[uid] = true
		}
	}
	for to := range l.receivers {
		u.paces[to] = true
	}
	return u
}
