package api

import (
	"time"

	"github.com/jetjob/jetjob/subjects/job"
)

// Rule is what an incident is about. Each is named like its field of job.Alerts.
type Rule string

// The rules.
const (
	RuleFailure           Rule = "failure"
	RuleMissed            Rule = "missed"
	RuleSucceedBy         Rule = "succeed_by"
	RuleNoSuccessFor      Rule = "no_success_for"
	RuleRunningLongerThan Rule = "running_longer_than"
	RuleNoWorkers         Rule = "no_workers"
	RuleCalendar          Rule = "calendar"
)

// Rules lists every rule.
var Rules = []Rule{RuleFailure, RuleMissed, RuleSucceedBy, RuleNoSuccessFor, RuleRunningLongerThan, RuleNoWorkers, RuleCalendar}

// IncidentState is how an incident stands.
type IncidentState string

// The states of an incident.
const (
	IncidentOpen      IncidentState = "open"
	IncidentRecovered IncidentState = "recovered"
	IncidentClosed    IncidentState = "closed" // its job or its rule no longer applies
)

// Incident is one stretch in which a job, or an app, breaks one rule.
type Incident struct {
	ID    int64         `json:"id"`
	Rule  Rule          `json:"rule"`
	State IncidentState `json:"state"`
	App   string        `json:"app"`
	Job   string        `json:"job,omitempty"`
	Limit string        `json:"limit,omitempty" doc:"The rule's duration or time of day, or a calendar's last date and name."`
	Count int64         `json:"count" doc:"How many runs, due times or deadlines broke the rule."`

	OpenedAt time.Time `json:"opened_at"`
	LastAt   time.Time `json:"last_at" doc:"When the count last rose."`
	EndedAt  time.Time `json:"ended_at,omitzero"`

	Run         int64       `json:"run,omitempty" doc:"The latest run that broke the rule."`
	Status      job.Status  `json:"status,omitempty"`
	Reason      *job.Reason `json:"reason,omitempty"`
	ScheduledAt time.Time   `json:"scheduled_at,omitzero"`

	AcknowledgedBy string `json:"acknowledged_by,omitempty"`
	Silenced       bool   `json:"silenced,omitempty"`
}

// IncidentFilter selects a page of incidents, newest first. Zero fields select all that are open.
type IncidentFilter struct {
	App    string
	Job    string // needs App
	All    bool   // also those that have ended
	Before int64  // the cursor: only lower ids
	Limit  int
}

// Silence holds back the alerts of a job, an app or everything until a time.
type Silence struct {
	ID    int64     `json:"id"`
	App   string    `json:"app,omitempty"`
	Job   string    `json:"job,omitempty"`
	Until time.Time `json:"until"`
	Note  string    `json:"note,omitempty"`
	By    string    `json:"by"`
}

// SilenceRequest asks for a Silence.
type SilenceRequest struct {
	App  string       `json:"app,omitempty" doc:"Left out, every app."`
	Job  string       `json:"job,omitempty" doc:"Left out, the whole app."`
	For  job.Duration `json:"for" doc:"At most 2160h, which is 90 days."`
	Note string       `json:"note,omitempty"`
}

// ChannelKind is how a channel delivers.
type ChannelKind string

// The kinds of channel.
const (
	ChannelEmail    ChannelKind = "email"
	ChannelWebhook  ChannelKind = "webhook"
	ChannelSlack    ChannelKind = "slack"
	ChannelDingTalk ChannelKind = "dingtalk"
	ChannelFeishu   ChannelKind = "feishu"
	ChannelWeCom    ChannelKind = "wecom"
)

// ChannelSpec is a channel as an administrator sets it.
type ChannelSpec struct {
	ChannelSettings
	URL    string `json:"url,omitempty" doc:"Where to post. It is never shown again. Left out, it stays as it is."`
	Secret string `json:"secret,omitempty" doc:"The signing secret or the SMTP password. It is never shown again. Left out, it stays as it is."`
}

// ChannelSettings is the part of a channel that is no secret.
type ChannelSettings struct {
	Name      string       `json:"name" required:"false"`
	Kind      ChannelKind  `json:"kind" doc:"email, webhook, slack, dingtalk, feishu or wecom."`
	Default   bool         `json:"default,omitempty" doc:"It gets the alerts of apps and jobs that name no channels."`
	Language  string       `json:"language,omitempty" doc:"en or zh. Default en."`
	GroupWait job.Duration `json:"group_wait,omitempty" doc:"How long a first alert waits for others to join it. Default 3s."`
	Mail      *Mail        `json:"mail,omitempty"`
}

// Mail holds the settings of an e-mail channel.
type Mail struct {
	Server   string   `json:"server" doc:"HOST:PORT of the SMTP server."`
	Security string   `json:"security,omitempty" doc:"starttls, tls or none. Default starttls."`
	Username string   `json:"username,omitempty"`
	From     string   `json:"from"`
	To       []string `json:"to,omitempty"`
	Allow    []string `json:"allow,omitempty" doc:"Addresses, or domains as @example.com, that jobs and apps may add in alerts.email."`
}

// Channel is a channel as it is shown.
type Channel struct {
	ChannelSettings
	Host      string `json:"host,omitempty" doc:"The host that it delivers to."`
	HasSecret bool   `json:"has_secret"`
	Problem   string `json:"problem,omitempty" doc:"Why a delivery is failing now."`
}

// DeliveryState is what became of a message.
type DeliveryState string

// The states of a delivery.
const (
	Delivered       DeliveryState = "delivered"
	DeliveryFailing DeliveryState = "failing" // it will be tried again
	DeliveryDropped DeliveryState = "dropped" // it had nothing left to say before it got through
)

// Delivery is a message to one receiver.
type Delivery struct {
	Channel   string        `json:"channel,omitempty" doc:"Empty for an address that no channel allows."`
	To        string        `json:"to,omitempty" doc:"The address of an e-mail."`
	State     DeliveryState `json:"state"`
	At        time.Time     `json:"at" doc:"The time of the last attempt."`
	Attempts  int           `json:"attempts"`
	Incidents int           `json:"incidents"`
	Error     string        `json:"error,omitempty"`
	RetryAt   time.Time     `json:"retry_at,omitzero"`
}

// AlertEvent is what a message says of an incident.
type AlertEvent string

// The events. An incident that ended before anyone was told of it has only its last.
const (
	AlertOpened    AlertEvent = "opened"
	AlertReminder  AlertEvent = "reminder"
	AlertRecovered AlertEvent = "recovered"
	AlertClosed    AlertEvent = "closed"
)

// AlertMessage is the body of a webhook's request.
type AlertMessage struct {
	// ID stays the same when the same news is sent again.
	ID   string `json:"id"`
	Test bool   `json:"test,omitempty"`
	// Title and Text are in the channel's language.
	Title string `json:"title"`
	Text  string `json:"text"`
	// Counts and Apps cover all of the message's incidents, and Alerts only the first.
	Counts map[AlertEvent]int `json:"counts"`
	Apps   map[string]int     `json:"apps"`
	Alerts []Alert            `json:"alerts"`
}

// Total is how many incidents the message is about.
func (m *AlertMessage) Total() (n int) {
	for _, count := range m.Counts {
		n += count
	}
	return n
}

// Alert is one incident in a message.
type Alert struct {
	Event AlertEvent `json:"event"`
	Incident
	Zone    string `json:"zone,omitempty"`
	Owner   string `json:"owner,omitempty"`
	Runbook string `json:"runbook,omitempty"`
	Link    string `json:"link,omitempty"`
}
