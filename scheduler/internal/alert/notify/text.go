package notify

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/words"
	"github.com/jetjob/jetjob/scheduler/schedule"
	"github.com/jetjob/jetjob/subjects/job"
)

const (
	// titlePrefix also serves as the keyword of a chat robot that asks for one.
	titlePrefix = "[jetjob] "
	maxApps     = 5
	// maxFieldBytes bounds a user's text, so that an alert fits the smallest provider's message.
	maxFieldBytes = 500
	// moreBytes is kept for the line that says how many alerts were left out.
	moreBytes = 100
)

// writer words messages for one channel. A title holds only names and numbers, never free text.
type writer struct {
	words.Language
	// escape keeps a user's text from being read as the provider's markup.
	escape *strings.Replacer
}

func (w writer) with(id, text string) string { return w.Say("alert."+id, words.Args{"Text": text}) }

func (w writer) title(m *api.AlertMessage) string {
	if m.Total() == 1 {
		return titlePrefix + w.headline(&m.Alerts[0])
	}
	var parts []string
	for _, event := range []api.AlertEvent{api.AlertOpened, api.AlertReminder, api.AlertRecovered, api.AlertClosed} {
		if n := m.Counts[event]; n > 0 {
			parts = append(parts, w.Say("alert.group_"+string(event), words.Args{"Count": n}))
		}
	}
	return titlePrefix + w.Say("alert.group", words.Args{"Count": m.Total(), "Text": strings.Join(parts, w.Say("alert.comma", nil))})
}

func (w writer) headline(a *api.Alert) string {
	name := a.App
	if a.Job != "" {
		name += "/" + a.Job
	}
	text := w.Say("alert."+string(a.Rule), words.Args{
		"Name": name, "Status": w.Status(a.Status), "Lost": a.Status == job.Lost, "Limit": a.Limit, "Zone": cmp.Or(a.Zone, "UTC"),
	})
	return w.with(string(a.Event), w.Say("alert.times", words.Args{"Text": text, "Count": a.Count}))
}

// text lists as many alerts as fit in limit bytes, and counts the rest.
func (w writer) text(m *api.AlertMessage, limit int) string {
	if m.Total() == 1 {
		return job.Cut(w.details(&m.Alerts[0]), limit)
	}
	text, left := w.apps(m.Apps), m.Total()
	for i := range m.Alerts {
		entry := "\n\n" + w.headline(&m.Alerts[i]) + "\n" + w.details(&m.Alerts[i])
		room := limit - moreBytes - len(text)
		if len(entry) > room && i > 0 {
			break
		}
		text, left = text+job.Cut(entry, room), left-1
	}
	if left > 0 {
		text += "\n\n" + w.Say("alert.more", words.Args{"Count": left})
	}
	return text
}

func (w writer) apps(counts map[string]int) string {
	names := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	var parts []string
	for _, name := range names[:min(len(names), maxApps)] {
		parts = append(parts, fmt.Sprintf("%s (%d)", name, counts[name]))
	}
	if len(names) > maxApps {
		parts = append(parts, "…")
	}
	return w.with("apps", strings.Join(parts, w.Say("alert.comma", nil)))
}

// details puts what is short and sure first, in case the end is cut.
func (w writer) details(a *api.Alert) string {
	zone, err := schedule.Location(job.Schedule{Zone: a.Zone})
	if err != nil {
		zone = time.UTC
	}
	moment := func(t time.Time) string { return t.In(zone).Format("2006-01-02 15:04:05 -07:00 ") + zone.String() }
	lines := []string{w.Say("alert.incident", words.Args{"ID": a.ID, "Text": moment(a.OpenedAt)})}
	add := func(id, text string) {
		if text != "" {
			lines = append(lines, w.with(id, w.escape.Replace(job.Cut(oneLine(text), maxFieldBytes))))
		}
	}
	if !a.ScheduledAt.IsZero() {
		add("scheduled", moment(a.ScheduledAt))
	}
	if a.Run != 0 {
		add("run", cmp.Or(a.Link, strconv.FormatInt(a.Run, 10)))
	}
	if a.Reason != nil {
		reason, label := *a.Reason, "reason"
		if reason.Shards = nil; reason.Code == job.ReasonError {
			label = "error"
		}
		add(label, w.Reason(&reason))
		add("shards", strings.Trim(fmt.Sprint(a.Reason.Shards), "[]"))
	}
	add("owner", a.Owner)
	add("runbook", a.Runbook)
	return strings.Join(lines, "\n")
}

// oneLine keeps a user's text from passing for further lines of the message, or reordering them.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	}), " ")
}
