package notify

import (
	"context"
	"crypto/tls"
	"errors"
	"net"

	"github.com/wneessen/go-mail"

	"github.com/jetjob/jetjob/scheduler/api"
)

// sendMail sends plain text alone, in which nothing of a user's can be markup.
func sendMail(ctx context.Context, channel *api.ChannelSpec, to string, m *api.AlertMessage) error {
	settings := channel.Mail
	message := mail.NewMsg(mail.WithNoDefaultUserAgent())
	if err := errors.Join(message.From(settings.From), message.To(to)); err != nil {
		return err
	}
	message.Subject(m.Title)
	message.SetGenHeader("Auto-Submitted", "auto-generated")
	message.SetBodyString(mail.TypeTextPlain, m.Text+"\n")

	host, port := settings.HostPort()
	options := []mail.Option{mail.WithPort(port), mail.WithTimeout(Timeout), mail.WithDialContextFunc(dialer(ctx, settings.Security == "tls"))}
	if settings.Security == "tls" || settings.Security == "none" {
		options = append(options, mail.WithTLSPolicy(mail.NoTLS)) // which is about STARTTLS alone
	}
	if settings.Username != "" {
		options = append(options, mail.WithUsername(settings.Username), mail.WithPassword(channel.Secret),
			mail.WithOpportunisticSMTPAuth(mail.SMTPAuthPlain, mail.SMTPAuthLogin, mail.SMTPAuthCramMD5))
	}
	server, err := mail.NewClient(host, options...)
	if err != nil {
		return err
	}
	if err := server.DialAndSendWithContext(ctx, message); !message.IsDelivered() {
		return err
	}
	return nil
}

// dialer closes its connection when ctx ends. The library heeds a context only while it dials.
func dialer(ctx context.Context, secure bool) mail.DialContextFunc {
	dial := new(net.Dialer).DialContext
	if secure {
		dial = new(tls.Dialer).DialContext
	}
	return func(dialing context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(dialing, network, address)
		if err == nil {
			context.AfterFunc(ctx, func() { _ = conn.Close() })
		}
		return conn, err
	}
}
