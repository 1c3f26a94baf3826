package ledger

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
)

// Receiver is a channel, or one address of an e-mail channel, so that a bad address holds up no
// other. An address that a job or an app adds has no channel: any that allows it may carry it.
type Receiver struct {
	Channel string `json:"channel,omitempty"`
	To      string `json:"to,omitempty"`
}

// receiversOf keeps names and addresses that lead nowhere, so that their deliveries fail visibly.
func (l *Ledger) receiversOf(rules *job.Alerts) (all []Receiver) {
	names := rules.Channels
	if len(names) == 0 {
		names = l.defaults
	}
	for _, name := range names {
		if mail := l.channels[name].Mail; mail != nil {
			for _, address := range mail.To {
				all = append(all, Receiver{Channel: name, To: address})
			}
		} else {
			all = append(all, Receiver{Channel: name})
		}
	}
	for _, address := range rules.Email {
		if !slices.ContainsFunc(all, func(to Receiver) bool { return strings.EqualFold(to.To, address) }) {
			all = append(all, Receiver{To: address})
		}
	}
	return all
}

// indexChannels follows a change of the channels.
func (l *Ledger) indexChannels() {
	l.names = slices.Sorted(maps.Keys(l.channels))
	l.defaults = slices.DeleteFunc(slices.Clone(l.names), func(name string) bool { return !l.channels[name].Default })
}

// carrier finds the channel for a receiver.
func (l *Ledger) carrier(to Receiver) (api.ChannelSpec, error) {
	if to.Channel != "" {
		channel, ok := l.channels[to.Channel]
		if !ok {
			return channel, fmt.Errorf("there is no channel %s: an administrator can add it with `jetjob channel set`", to.Channel)
		}
		return channel, nil
	}
	for _, name := range l.names {
		if mail := l.channels[name].Mail; mail != nil && allows(mail.Allow, to.To) {
			return l.channels[name], nil
		}
	}
	return api.ChannelSpec{}, fmt.Errorf("no e-mail channel allows %s: an administrator can allow it with `jetjob channel set --allow`", to.To)
}

// allows takes no address by its domain that a mail server could read as a route to another.
func allows(allowed []string, address string) bool {
	at := strings.LastIndexByte(address, '@')
	return slices.ContainsFunc(allowed, func(entry string) bool {
		return strings.EqualFold(entry, address) || at > 0 && strings.EqualFold(entry, address[at:]) && !strings.ContainsAny(address[:at], "%!@")
	})
}

// retired reports whether an administrator has taken the receiver away.
func (l *Ledger) retired(to Receiver, channel string) bool {
	now, exists := l.channels[channel]
	return to.Channel == channel && (!exists || now.Mail != nil && !slices.Contains(now.Mail.To, to.To))
}
