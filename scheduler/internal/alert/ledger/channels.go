package ledger

import (
	"cmp"
	"slices"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
)

// MaxChannels bounds the channels of an installation.
const MaxChannels = 100

// SetChannel adds a channel or replaces one, whose URL and secret stay if they are left out.
// The spec is checked here, and not before, because only here is it whole.
func (l *Ledger) SetChannel(now time.Time, spec api.ChannelSpec) (api.Channel, error) {
	old, exists := l.channels[spec.Name]
	switch {
	case !exists && len(l.channels) >= MaxChannels:
		return api.Channel{}, job.Refuse(job.ErrConflict, "there are %d channels already: delete one", MaxChannels)
	case exists && old.Kind != spec.Kind:
		return api.Channel{}, job.Refuse(job.ErrConflict, "channel %s is of kind %s, which cannot change: delete it first", spec.Name, old.Kind)
	case exists:
		spec.URL = cmp.Or(spec.URL, old.URL)
		// A password is sent to the server, so it must not follow the channel to another, or into the clear.
		if was, is := old.Mail, spec.Mail; was == nil || is != nil && is.Server == was.Server && is.Security == was.Security && is.Username == was.Username {
			spec.Secret = cmp.Or(spec.Secret, old.Secret)
		}
	}
	if err := spec.Validate(); err != nil {
		return api.Channel{}, err
	}
	l.channels[spec.Name] = spec
	l.channelChanged(now, spec.Name)
	return spec.Shown(), nil
}

// DeleteChannel removes a channel. The alerts of jobs that still name it fail visibly.
func (l *Ledger) DeleteChannel(now time.Time, name string) (struct{}, error) {
	if _, err := l.Channel(name); err != nil {
		return struct{}{}, err
	}
	delete(l.channels, name)
	l.channelChanged(now, name)
	return struct{}{}, nil
}

// channelChanged has failing deliveries tried again at once, since the change may be their mend.
func (l *Ledger) channelChanged(now time.Time, name string) {
	l.unsaved.channels = true
	l.indexChannels()
	retired := func(to Receiver) bool { return l.retired(to, name) }
	for _, inc := range l.incidents {
		inc.Told = slices.DeleteFunc(slices.Clone(inc.Told), retired)
		l.owe(now, inc, slices.DeleteFunc(slices.Clone(inc.Owed), retired))
		l.reconsider(now, inc)
	}
	for to, m := range l.receivers {
		if m.Failing != nil && (to.Channel == name || to.Channel == "") {
			m.Next = now
		}
	}
}

// Channel gets a channel with its secrets.
func (l *Ledger) Channel(name string) (api.ChannelSpec, error) {
	spec, ok := l.channels[name]
	if !ok {
		return spec, job.Refuse(job.ErrNotFound, "there is no channel %s", name)
	}
	return spec, nil
}

// Channels lists the channels by name, without their secrets.
func (l *Ledger) Channels(time.Time, struct{}) ([]api.Channel, error) {
	all, failing := []api.Channel{}, l.failing()
	for _, name := range l.names {
		channel := new(l.channels[name]).Shown()
		if at := slices.IndexFunc(failing, func(d api.Delivery) bool { return d.Channel == name }); at >= 0 {
			channel.Problem = failing[at].Error
		}
		all = append(all, channel)
	}
	return all, nil
}
