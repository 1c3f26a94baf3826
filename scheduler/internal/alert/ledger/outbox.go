package ledger

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
)

const (
	// DefaultGroupWait is how long the first alert after a calm waits for others.
	DefaultGroupWait = 3 * time.Second
	// While news keeps coming, the pause after a letter starts at some group waits, and doubles.
	firstPause   = 5
	longestPause = 5 * time.Minute

	firstRetry   = time.Second
	longestRetry = 5 * time.Minute

	maxListed     = 50 // incidents in a letter
	maxDeliveries = 200
)

// spacing is the least time between two letters of a channel, by its provider's rate limit.
var spacing = map[api.ChannelKind]time.Duration{
	api.ChannelSlack:    time.Second,            // one a second
	api.ChannelFeishu:   600 * time.Millisecond, // 100 a minute
	api.ChannelDingTalk: 4 * time.Second,        // 20 a minute, less room for tests
	api.ChannelWeCom:    4 * time.Second,        // the same
}

// Pace is when a receiver may next be written to.
type Pace struct {
	Receiver
	Next  time.Time     `json:"next,omitzero"`
	Pause time.Duration `json:"pause,omitempty"`
	// Attempts counts those since the last that got through, and Failing describes the last of them.
	Attempts int           `json:"attempts,omitempty"`
	Failing  *api.Delivery `json:"failing,omitempty"`
}

// mailbox is what a receiver is owed.
type mailbox struct {
	Pace
	owed    map[int64]*Incident
	since   time.Time // when the oldest of them came
	sending bool
}

// lane is a channel, which carries one letter at a time.
type lane struct {
	busy bool
	next time.Time
}

func (l *Ledger) mailbox(to Receiver) *mailbox {
	if l.receivers[to] == nil {
		l.receivers[to] = &mailbox{Pace: Pace{Receiver: to}, owed: map[int64]*Incident{}}
	}
	return l.receivers[to]
}

func (m *mailbox) add(now time.Time, inc *Incident) {
	if len(m.owed) == 0 {
		m.since = now
	}
	m.owed[inc.ID] = inc
}

// Letter is one attempt to tell a receiver all that it is owed. The ledger awaits its Outcome.
type Letter struct {
	Channel api.ChannelSpec
	To      string
	Message api.AlertMessage

	box  *mailbox
	said []statement
}

type statement struct {
	incident *Incident
	event    api.AlertEvent
}

// Letters returns those that are due. Send them only once the next Changes are stored, which
// shows that no other leader has taken over.
func (l *Ledger) Letters(now time.Time) (letters []*Letter) {
	var due []*mailbox
	for _, m := range l.receivers {
		if len(m.owed) == 0 && !m.sending {
			l.rest(now, m)
		} else if !m.sending && !now.Before(m.Next) {
			due = append(due, m)
		}
	}
	slices.SortFunc(due, func(a, b *mailbox) int { return cmp.Or(a.Attempts-b.Attempts, a.since.Compare(b.since)) })
	for _, m := range due {
		channel, err := l.carrier(m.Receiver)
		if at, free := l.sendableAt(m, &channel); !free || now.Before(at) {
			continue
		}
		m.Attempts++
		l.unsaved.paces[m.Receiver] = true
		if err != nil {
			l.failed(now, m, api.Delivery{Channel: m.Channel, To: m.To, Incidents: len(m.owed)}, err, 0)
			continue
		}
		m.sending, l.lanes[channel.Name] = true, lane{busy: true}
		letters = append(letters, m.write(channel))
	}
	return letters
}

// sendableAt is when a receiver may be written to, if its channel is free.
func (l *Ledger) sendableAt(m *mailbox, channel *api.ChannelSpec) (at time.Time, free bool) {
	way := l.lanes[channel.Name]
	return slices.MaxFunc([]time.Time{m.Next, m.since.Add(groupWait(channel)), way.next}, time.Time.Compare), !way.busy
}

func groupWait(channel *api.ChannelSpec) time.Duration {
	return cmp.Or(channel.GroupWait.Std(), DefaultGroupWait)
}

// rest forgets a receiver that has had a calm as long as its pause, so that it starts afresh.
func (l *Ledger) rest(now time.Time, m *mailbox) {
	if m.Failing != nil {
		dropped := *m.Failing
		dropped.State, dropped.RetryAt = api.DeliveryDropped, time.Time{}
		l.note(dropped)
		m.Pace = Pace{Receiver: m.Receiver}
	}
	if !now.Before(m.Next.Add(m.Pause)) {
		delete(l.receivers, m.Receiver)
		l.unsaved.paces[m.Receiver] = true
	}
}

var eventOrder = []api.AlertEvent{api.AlertOpened, api.AlertReminder, api.AlertRecovered, api.AlertClosed}

func (m *mailbox) write(channel api.ChannelSpec) *Letter {
	message := api.AlertMessage{Counts: map[api.AlertEvent]int{}, Apps: map[string]int{}}
	byEvent := map[api.AlertEvent][]statement{}
	for _, id := range slices.Sorted(maps.Keys(m.owed)) {
		inc := m.owed[id]
		event := inc.eventFor(m.Receiver)
		byEvent[event] = append(byEvent[event], statement{inc, event})
		message.Counts[event]++
		message.Apps[inc.App]++
	}
	letter := &Letter{Channel: channel, To: m.To, box: m}
	for _, event := range eventOrder {
		letter.said = append(letter.said, byEvent[event]...)
	}
	identity := sha256.New()
	fmt.Fprintln(identity, m.Receiver, message.Counts)
	for _, s := range letter.said[:min(len(letter.said), maxListed)] {
		fmt.Fprintln(identity, s.incident.ID, s.event, s.incident.RemindedAt.UnixMilli())
		message.Alerts = append(message.Alerts, s.incident.alert(s.event))
	}
	message.ID = fmt.Sprintf("msg_%x", identity.Sum(nil)[:12])
	letter.Message = message
	return letter
}

func (inc *Incident) eventFor(to Receiver) api.AlertEvent {
	switch {
	case inc.State == api.IncidentRecovered:
		return api.AlertRecovered
	case inc.State == api.IncidentClosed:
		return api.AlertClosed
	case slices.Contains(inc.Told, to):
		return api.AlertReminder
	default:
		return api.AlertOpened
	}
}

func (inc *Incident) alert(event api.AlertEvent) api.Alert {
	alert := api.Alert{Event: event, Incident: inc.Incident}
	if inc.of != nil && inc.of.revision != nil {
		spec := inc.of.revision.Spec
		alert.Owner, alert.Runbook = spec.Owner, spec.Runbook
		if spec.Schedule != nil {
			alert.Zone = spec.Schedule.Zone
		}
	}
	return alert
}

// Outcome takes what became of a letter, and how long its receiver asked to be left alone.
// The error must hold no secret. It reports whether it is the first failure in a row.
func (l *Ledger) Outcome(now time.Time, letter *Letter, err error, retryAfter time.Duration) (firstFailure bool) {
	m := letter.box
	m.sending = false
	l.lanes[letter.Channel.Name] = lane{next: now.Add(spacing[letter.Channel.Kind])}
	l.unsaved.paces[m.Receiver] = true
	delivery := api.Delivery{Channel: letter.Channel.Name, To: m.To, Incidents: len(letter.said)}
	if err != nil {
		firstFailure = m.Failing == nil
		l.failed(now, m, delivery, err, retryAfter)
		return firstFailure
	}
	delivery.State, delivery.At, delivery.Attempts = api.Delivered, now, m.Attempts
	l.note(delivery)
	pause := min(max(2*m.Pause, firstPause*groupWait(&letter.Channel)), longestPause)
	m.Pace = Pace{Receiver: m.Receiver, Next: now.Add(pause), Pause: pause}
	for _, s := range letter.said {
		l.heard(now, s, m.Receiver)
	}
	return false
}

// heard allows for the incident having changed while the letter was on its way.
func (l *Ledger) heard(now time.Time, s statement, to Receiver) {
	inc, saidOpen := s.incident, s.event == api.AlertOpened || s.event == api.AlertReminder
	l.unsaved.incidents[inc.ID] = true
	if inc.Told = without(inc.Told, to); saidOpen {
		inc.Told = append(inc.Told, to)
	}
	switch {
	case saidOpen == inc.open():
		l.owe(now, inc, without(inc.Owed, to))
	case saidOpen:
		l.owe(now, inc, union(inc.Owed, []Receiver{to}))
	default:
		l.reconsider(now, inc)
	}
}

func (l *Ledger) failed(now time.Time, m *mailbox, delivery api.Delivery, err error, retryAfter time.Duration) {
	m.Next = now.Add(max(retryAfter, min(firstRetry<<min(max(m.Attempts-1, 0), 16), longestRetry)))
	delivery.State, delivery.At, delivery.Attempts, delivery.Error, delivery.RetryAt = api.DeliveryFailing, now, m.Attempts, err.Error(), m.Next
	m.Failing = &delivery
}

func (l *Ledger) note(delivery api.Delivery) {
	l.deliveries = append(l.deliveries[max(len(l.deliveries)+1-maxDeliveries, 0):], delivery)
	l.unsaved.deliveries = append(l.unsaved.deliveries, delivery)
}
