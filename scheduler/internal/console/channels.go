package console

import (
	"cmp"
	"slices"

	"github.com/jetjob/jetjob/scheduler/api"
)

const (
	byMail = "kind=email"
	byHTTP = "kind=webhook slack dingtalk feishu wecom"
)

var channelForm = form{
	{Name: "name", Label: "ui.name", Help: "ui.name_help", Required: true},
	{Name: "kind", Label: "ui.kind", Choices: []choice{
		{"webhook", "ui.channel.webhook"}, {"email", "ui.channel.email"}, {"slack", "ui.channel.slack"},
		{"dingtalk", "ui.channel.dingtalk"}, {"feishu", "ui.channel.feishu"}, {"wecom", "ui.channel.wecom"},
	}},
	{Name: "url", Label: "ui.url", Help: "ui.never_shown_again", Control: secret, When: byHTTP, Wide: true},
	{Name: "mail.server", Label: "ui.smtp_server", Example: "smtp.example.com:587", When: byMail, Required: true},
	{Name: "mail.security", Label: "ui.security", Choices: choicesOf("starttls", "tls", "none"), When: byMail},
	{Name: "mail.from", Label: "ui.sender", When: byMail, Required: true},
	{Name: "mail.to", Label: "ui.recipients", Help: "ui.commas", When: byMail},
	{Name: "mail.allow", Label: "ui.recipients_jobs_may_add", Example: "@example.com", When: byMail},
	{Name: "mail.username", Label: "ui.user_name", When: byMail},
	{Name: "secret", Label: "ui.signing_secret_or_password", Help: "ui.never_shown_again", Control: secret, When: "kind=email webhook dingtalk feishu", Wide: true},
	{Name: "language", Label: "ui.language", Choices: []choice{{"en", "ui.language.en"}, {"zh", "ui.language.zh"}}},
	{Name: "group_wait", Label: "ui.wait_for_more_alerts", Example: "3s"},
	{Name: "default", Label: "ui.use_for_apps_jobs", Control: check, Wide: true},
}

func (c *console) channelRoutes() {
	c.page("/alerts/channels", channelsPage)
	c.action("/alerts/channels", func(v *visit) (outcome, error) {
		var spec api.ChannelSpec
		err := v.read(channelForm, &spec)
		if err == nil && v.form.Has("_new") {
			var all []api.Channel
			if all, err = v.service.Channels(v.ctx, v.who); slices.ContainsFunc(all, func(c api.Channel) bool { return c.Name == spec.Name }) {
				err = v.wrong("name", "ui.there_already_channel_name")
			}
		}
		if err == nil {
			_, err = v.service.SetChannel(v.ctx, v.who, spec)
		}
		return v.doneAt("/alerts/channels", "ui.saved"), err
	})
	c.action("/alerts/channels/test", func(v *visit) (outcome, error) {
		_, err := v.service.TestChannel(v.ctx, v.who, v.text("name"))
		return v.done("ui.test_message_was_delivered"), err
	})
	c.action("/alerts/channels/delete", func(v *visit) (outcome, error) {
		return v.done("ui.deleted"), v.service.DeleteChannel(v.ctx, v.who, v.text("name"))
	})
}

type channelRow struct {
	api.Channel
	Form form
}

func channelsPage(v *visit) (*page, error) {
	d := struct {
		Channels   []channelRow
		Deliveries []api.Delivery
		Form       form
	}{Form: channelForm.filled(&api.ChannelSpec{ChannelSettings: api.ChannelSettings{Language: string(v.lang)}}, nil)}
	channels, channelsErr := v.service.Channels(v.ctx, v.who)
	for _, channel := range channels {
		fields := channelForm.filled(&api.ChannelSpec{ChannelSettings: channel.ChannelSettings}, nil)
		fields.named("name").ReadOnly = true
		fields.named("url").Help, fields.named("secret").Help = "ui.write_only", "ui.write_only"
		d.Channels = append(d.Channels, channelRow{channel, fields})
	}
	var err error
	if v.may("administer", "") {
		d.Deliveries, err = v.service.Deliveries(v.ctx, v.who)
		d.Deliveries = d.Deliveries[:min(len(d.Deliveries), pageLength)]
	}
	return &page{Template: "channels", Title: v.say("ui.channels"), Live: true, Data: d}, cmp.Or(channelsErr, err)
}
