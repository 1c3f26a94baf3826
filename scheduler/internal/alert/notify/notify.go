// Package notify words an alert message and delivers it, in the format of a channel's provider.
package notify

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/words"
	"github.com/jetjob/jetjob/subjects/job"
)

// Timeout bounds one attempt to deliver.
const Timeout = 10 * time.Second

const maxErrorBytes = 300

// Sender delivers messages. It is safe for concurrent use.
type Sender struct {
	// PublicURL is where people reach the console.
	PublicURL string
}

// provider is what differs between the kinds of channel.
type provider struct {
	// textBytes is the room for the title and the text together.
	textBytes int
	escape    *strings.Replacer
	send      func(ctx context.Context, channel *api.ChannelSpec, to string, m *api.AlertMessage) error
}

var (
	verbatim = strings.NewReplacer()
	// noTags is for providers that read mentions in angle brackets even in plain text, and have no escape for them.
	noTags = strings.NewReplacer("<", "‹", ">", "›")

	providers = map[api.ChannelKind]provider{
		api.ChannelEmail:    {64 << 10, verbatim, sendMail},
		api.ChannelWebhook:  {16 << 10, verbatim, postWebhook},
		api.ChannelSlack:    {4000, strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;"), postSlack},
		api.ChannelDingTalk: {4000, verbatim, postDingTalk},
		api.ChannelFeishu:   {4000, noTags, postFeishu}, // as JSON, well within its 20 KB
		api.ChannelWeCom:    {2048, noTags, postWeCom},
	}
)

// Send makes one attempt. Its error holds no secret, and retryAfter is how long the receiver
// asked to be left alone.
func (s Sender) Send(ctx context.Context, channel api.ChannelSpec, to string, m api.AlertMessage) (retryAfter time.Duration, err error) {
	p, ok := providers[channel.Kind]
	if !ok {
		return 0, fmt.Errorf("this release cannot deliver to %s", channel.Kind)
	}
	m.Alerts = append([]api.Alert{}, m.Alerts...)
	for i, alert := range m.Alerts {
		if alert.Run != 0 && s.PublicURL != "" {
			m.Alerts[i].Link = fmt.Sprintf("%s/runs/%d", strings.TrimSuffix(s.PublicURL, "/"), alert.Run)
		}
		if alert.Reason != nil {
			m.Alerts[i].Reason = new(*alert.Reason)
			m.Alerts[i].Reason.Message = words.Language(channel.Language).Reason(alert.Reason)
		}
	}
	if w := (writer{words.Language(channel.Language), p.escape}); m.Test {
		m.Title, m.Text = titlePrefix+w.Say("alert.test", words.Args{"Name": channel.Name}), w.Say("alert.test_text", nil)
	} else {
		m.Title = w.title(&m)
		m.Text = w.text(&m, p.textBytes-len(m.Title)-len("\n"))
	}

	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	switch err = p.send(ctx, &channel, to, &m); {
	case err == nil:
		return 0, nil
	case ctx.Err() != nil:
		return 0, fmt.Errorf("%s did not answer in time", channel.Shown().Host)
	}
	if refused, ok := errors.AsType[*refusalError](err); ok {
		retryAfter = refused.retryAfter
	}
	return retryAfter, errors.New(job.Cut(oneLine(redact(err.Error(), &channel)), maxErrorBytes))
}

// Test sends a message that says it is a test, to each of the channel's own receivers.
func (s Sender) Test(ctx context.Context, channel api.ChannelSpec) error {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	receivers := []string{""}
	if channel.Mail != nil {
		if receivers = channel.Mail.To; len(receivers) == 0 {
			receivers = []string{channel.Mail.From}
		}
	}
	for _, to := range receivers {
		m := api.AlertMessage{ID: "msg_" + rand.Text(), Test: true, Counts: map[api.AlertEvent]int{}, Apps: map[string]int{}}
		if _, err := s.Send(ctx, channel, to, m); err != nil {
			return err
		}
	}
	return nil
}

// minSecretPart keeps words like "hook" and "v2" readable.
const minSecretPart = 6

// redact allows for receivers that quote the request in their refusal.
func redact(text string, channel *api.ChannelSpec) string {
	var parts []string
	if target, err := url.Parse(channel.URL); err == nil {
		password, _ := target.User.Password()
		parts = strings.FieldsFunc(target.EscapedPath()+"/"+target.Path+"/"+target.RawQuery, func(r rune) bool { return strings.ContainsRune("/&=", r) })
		for _, values := range target.Query() {
			parts = append(parts, values...)
		}
		parts = append(slices.DeleteFunc(parts, func(part string) bool { return len(part) < minSecretPart }), password, target.User.Username())
	}
	parts = append(parts, channel.URL, channel.Secret)
	slices.SortFunc(parts, func(a, b string) int { return len(b) - len(a) })
	for _, part := range parts {
		if part != "" {
			text = strings.ReplaceAll(text, part, "***")
		}
	}
	return text
}
