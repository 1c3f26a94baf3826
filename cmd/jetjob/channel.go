package main

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/jetjob/jetjob/cmd/internal/program"
	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects/job"
)

type channelCommands struct {
	Set    channelSet    `cmd:"" help:"Add a channel, or change the settings that are named." example:"jetjob channel set ops --kind slack --url-file slack.url --default\njetjob channel set mail --kind email --server smtp.example.com:587 --from jetjob@example.com --to ops@example.com --allow @example.com"`
	List   channelList   `cmd:"" help:"List the channels, without their secrets." example:"jetjob channel list"`
	Test   channelTest   `cmd:"" help:"Send a test message, and fail if it does not get through." example:"jetjob channel test ops"`
	Delete channelDelete `cmd:"" help:"Delete a channel." example:"jetjob channel delete ops"`
}

type channelName struct {
	Channel string `arg:"" help:"Letters, digits, - and _."`
}

type channelSet struct {
	channelName
	Kind       *api.ChannelKind `help:"email, webhook, slack, dingtalk, feishu or wecom."`
	URLFile    string           `name:"url-file" placeholder:"FILE" help:"A file with the URL to post to, in place of JETJOB_CHANNEL_URL."`
	SecretFile string           `placeholder:"FILE" help:"A file with the signing secret or the SMTP password, in place of JETJOB_CHANNEL_SECRET."`
	Default    *bool            `help:"Send here the alerts of apps and jobs that name no channels."`
	Language   *string          `help:"en or zh."`
	GroupWait  *job.Duration    `placeholder:"DURATION" help:"How long a first alert waits for others to join it. By default 3s."`

	Mail mailFlags `embed:"" group:"E-mail"`
}

type mailFlags struct {
	Server   *string `placeholder:"HOST:PORT" help:"The SMTP server."`
	Security *string `help:"starttls, which is the default, tls or none."`
	Username *string `help:"Who to sign in as."`
	From     *string `placeholder:"ADDRESS" help:"The sender."`
	To       *string `placeholder:"ADDRESS,..." help:"Who gets the channel's alerts."`
	Allow    *string `placeholder:"@DOMAIN,..." help:"The domains and addresses that jobs may add in alerts.email."`
}

func (s *channelSet) Run(ctx context.Context, c *client.Client, p *printer) error {
	channels, err := c.Channels(ctx)
	if err != nil {
		return err
	}
	spec, verb := api.ChannelSpec{ChannelSettings: api.ChannelSettings{Name: s.Channel}}, "created"
	if at := slices.IndexFunc(channels, func(c api.Channel) bool { return c.Name == s.Channel }); at >= 0 {
		spec.ChannelSettings, verb = channels[at].ChannelSettings, "updated"
	} else if s.Kind == nil {
		return errors.New("a new channel needs --kind: email, webhook, slack, dingtalk, feishu or wecom")
	}
	s.over(&spec.ChannelSettings)
	if spec.URL, err = program.Secret("--url-file", s.URLFile, "JETJOB_CHANNEL_URL"); err != nil {
		return err
	}
	if spec.Secret, err = program.Password("--secret-file", s.SecretFile, "JETJOB_CHANNEL_SECRET"); err != nil {
		return err
	}
	if verb == "created" && spec.Kind != api.ChannelEmail && spec.URL == "" {
		return errors.New("a new channel needs its URL, which is a secret: pass --url-file, or set JETJOB_CHANNEL_URL")
	}
	channel, err := c.SetChannel(ctx, spec)
	if err != nil {
		return err
	}
	return p.say(channel, "channel %s %s", channel.Name, verb)
}

func (s *channelSet) over(settings *api.ChannelSettings) {
	replace(&settings.Kind, s.Kind)
	replace(&settings.Default, s.Default)
	replace(&settings.Language, s.Language)
	replace(&settings.GroupWait, s.GroupWait)
	if s.Mail == (mailFlags{}) {
		return
	}
	mail := cmp.Or(settings.Mail, &api.Mail{})
	replace(&mail.Server, s.Mail.Server)
	replace(&mail.Security, s.Mail.Security)
	replace(&mail.Username, s.Mail.Username)
	replace(&mail.From, s.Mail.From)
	replaceList(&mail.To, s.Mail.To)
	replaceList(&mail.Allow, s.Mail.Allow)
	settings.Mail = mail
}

type channelList struct{}

func (*channelList) Run(ctx context.Context, c *client.Client, p *printer) error {
	channels, err := c.Channels(ctx)
	if err != nil {
		return err
	}
	return list(p, channels, "No channels, so no alert is sent. `jetjob channel set` adds one.",
		[]string{"CHANNEL", "KIND", "DEFAULT", "LANGUAGE", "HOST", "TO", "ALLOWS", "PROBLEM"},
		func(c *api.Channel) []string {
			mail := cmp.Or(c.Mail, &api.Mail{})
			return []string{
				c.Name, string(c.Kind), strconv.FormatBool(c.Default), cmp.Or(c.Language, "en"), c.Host,
				brief(strings.Join(mail.To, ",")), brief(strings.Join(mail.Allow, ",")), brief(c.Problem),
			}
		})
}

type channelTest struct{ channelName }

func (t *channelTest) Run(ctx context.Context, c *client.Client, p *printer) error {
	channel, err := c.TestChannel(ctx, t.Channel)
	if err != nil {
		return err
	}
	return p.say(channel, "%s took the test message of channel %s", channel.Host, channel.Name)
}

type channelDelete struct{ channelName }

func (d *channelDelete) Run(ctx context.Context, c *client.Client, p *printer) error {
	if err := c.DeleteChannel(ctx, d.Channel); err != nil {
		return err
	}
	return p.say(map[string]string{"name": d.Channel}, "channel %s deleted", d.Channel)
}
