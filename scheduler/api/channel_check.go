package api

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jetjob/jetjob/subjects/job"
)

const (
	maxChannelText = 2 << 10 // of a URL or a secret
	maxMailBytes   = 4 << 10 // of all addresses
	maxGroupWait   = 10 * time.Minute
	// webhookKeyPrefix marks a secret in base64, as Standard Webhooks writes them.
	webhookKeyPrefix = "whsec_"
)

// ChannelKinds lists every kind of channel.
var ChannelKinds = []ChannelKind{ChannelEmail, ChannelWebhook, ChannelSlack, ChannelDingTalk, ChannelFeishu, ChannelWeCom}

// Shown leaves out the secrets, of which the URL is one.
func (c *ChannelSpec) Shown() Channel {
	shown := Channel{ChannelSettings: c.ChannelSettings, HasSecret: c.Secret != ""}
	if c.Mail != nil {
		shown.Host = c.Mail.Server
	} else if target, err := url.Parse(c.URL); err == nil {
		shown.Host = target.Host
	}
	return shown
}

// WebhookKey is the key that a webhook's secret stands for.
func (c *ChannelSpec) WebhookKey() ([]byte, error) {
	if encoded, ok := strings.CutPrefix(c.Secret, webhookKeyPrefix); ok {
		return base64.StdEncoding.DecodeString(encoded)
	}
	return []byte(c.Secret), nil
}

func wrongField(field, format string, args ...any) error {
	return &job.FieldError{Field: field, Message: fmt.Sprintf(format, args...)}
}

// Validate returns a *job.FieldError for the first thing wrong with a channel. It quotes no secret.
func (c *ChannelSpec) Validate() error {
	if err := job.ValidateName(c.Name); err != nil {
		return err
	}
	switch {
	case !slices.Contains(ChannelKinds, c.Kind):
		return wrongField("kind", "%.40q is not known: use email, webhook, slack, dingtalk, feishu or wecom", c.Kind)
	case !slices.Contains([]string{"", "en", "zh"}, c.Language):
		return wrongField("language", "%.40q is not known: use en or zh", c.Language)
	case c.GroupWait < 0 || c.GroupWait.Std() > maxGroupWait:
		return wrongField("group_wait", "%s is out of range: use a positive duration of at most %s", c.GroupWait, job.Duration(maxGroupWait))
	case len(c.Secret) > maxChannelText:
		return wrongField("secret", "is longer than %d bytes", maxChannelText)
	case c.Kind == ChannelEmail:
		return c.checkMail()
	}
	target, err := url.Parse(c.URL)
	switch key, keyErr := c.WebhookKey(); {
	case c.Mail != nil:
		return wrongField("mail", "is only for a channel of kind email: remove it")
	case err != nil || target.Hostname() == "" || target.Scheme != "https" && target.Scheme != "http" || len(c.URL) > maxChannelText:
		return wrongField("url", "must be a URL that starts with https:// or http://, of at most %d bytes", maxChannelText)
	case c.Secret != "" && (c.Kind == ChannelSlack || c.Kind == ChannelWeCom):
		return wrongField("secret", "is not used by %s, whose URL is the secret: remove it", c.Kind)
	case c.Secret != "" && c.Kind == ChannelWebhook && (keyErr != nil || len(key) == 0):
		return wrongField("secret", "starts with %s, so the rest must be base64", webhookKeyPrefix)
	}
	return nil
}

func (c *ChannelSpec) checkMail() error {
	m := c.Mail
	if m == nil {
		return wrongField("mail", "is required for a channel of kind email: give its server and its from address")
	}
	switch _, port := m.HostPort(); {
	case c.URL != "":
		return wrongField("url", "is not used by e-mail: remove it")
	case port == 0:
		return wrongField("mail.server", "must be HOST:PORT, such as smtp.example.com:587")
	case !slices.Contains([]string{"", "starttls", "tls", "none"}, m.Security):
		return wrongField("mail.security", "%.40q is not known: use starttls, tls or none", m.Security)
	case (m.Username == "") != (c.Secret == ""):
		return wrongField("secret", "goes with mail.username: give both or neither, and give the password again when the server, its security or the user changes")
	case job.ValidateAddress(m.From) != nil:
		return wrongField("mail.from", "%.80q is not an e-mail address: write one bare address, such as jetjob@example.com", m.From)
	case len(m.To)+len(m.Allow) == 0:
		return wrongField("mail.to", "is empty, and so is mail.allow: name the recipients, or the addresses that jobs may add")
	case len(m.To) > job.MaxAlertTargets || len(strings.Join(slices.Concat(m.To, m.Allow), ","))+len(m.Server)+len(m.Username) > maxMailBytes:
		return wrongField("mail", "is too long: keep to %d recipients and %d bytes, with a mailing list or whole domains", job.MaxAlertTargets, maxMailBytes)
	}
	for i, address := range m.To {
		if job.ValidateAddress(address) != nil || slices.Contains(m.To[:i], address) {
			return wrongField(fmt.Sprintf("mail.to[%d]", i), "%.80q is not an e-mail address, or is listed twice: write bare addresses, such as ops@example.com", address)
		}
	}
	for i, entry := range m.Allow {
		if job.ValidateAddress(entry) != nil && (!strings.HasPrefix(entry, "@") || job.ValidateAddress("anyone"+entry) != nil) {
			return wrongField(fmt.Sprintf("mail.allow[%d]", i), "%.80q is neither an address nor a domain: write ops@example.com or @example.com", entry)
		}
	}
	return nil
}

// HostPort splits Server. The port is zero if that is not valid.
func (m *Mail) HostPort() (host string, port int) {
	server, err := url.Parse("//" + m.Server)
	if err != nil || server.Host != m.Server || server.Hostname() == "" {
		return "", 0
	}
	number, err := strconv.ParseUint(server.Port(), 10, 16)
	if err != nil {
		return "", 0
	}
	return server.Hostname(), int(number)
}
