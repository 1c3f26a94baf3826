package console

import (
	"slices"

	"github.com/jetjob/jetjob/subjects/job"
)

// section is a part of the job form. Those that most jobs do not need are folded.
type section struct {
	Title  string
	Folded bool
	Fields form
}

const (
	scheduled   = "_when=cron every fixed_delay at"
	recurring   = "_when=cron every"
	timeExample = "2030-01-02 15:04"
)

var scheduleFields = form{
	{Name: "_when", Label: "ui.schedule", Control: switcher, Wide: true, Choices: []choice{
		{"cron", "ui.cron"}, {"every", "ui.fixed_rate"}, {"fixed_delay", "ui.fixed_delay"}, {"at", "ui.once"}, {"none", "ui.none"},
	}},
	{Name: "schedule.cron", Label: "ui.cron_expression", Help: "ui.five_fields_as_in", Control: cron, Example: "0 2 * * *", When: "_when=cron", Required: true},
	{Name: "schedule.every", Label: "ui.every", Example: "30s", When: "_when=every", Required: true},
	{Name: "schedule.fixed_delay", Label: "ui.delay_after_each_run", Example: "30s", When: "_when=fixed_delay", Required: true},
	{Name: "schedule.at", Label: "ui.time", Example: timeExample, When: "_when=at", Required: true},
	{Name: "schedule.zone", Label: "ui.time_zone", Example: "UTC", List: "zones", When: scheduled},
}

var calendarRuleFields = form{
	{Name: "schedule.calendar", Label: "ui.calendar", Help: "ui.job_fires_only_on", List: "calendars", When: recurring},
	{Name: "schedule.on_excluded", Label: "ui.on_an_excluded_day", When: recurring, Choices: []choice{
		{"", "ui.skip_the_fire"}, {string(job.ExcludedNext), "ui.move_next_working_day"}, {string(job.ExcludedPrevious), "ui.move_previous_working_day"},
	}},
	{Name: "schedule.working_day", Label: "ui.working_day_month", Help: "ui.1_first_1_last", When: recurring},
	{Name: "schedule.jitter", Label: "ui.jitter", Help: "ui.holds_each_fire_back", Example: "0s", When: scheduled},
	{Name: "schedule.start", Label: "ui.not_before", Example: timeExample, When: scheduled},
	{Name: "schedule.end", Label: "ui.not_after", Example: timeExample, When: scheduled},
	{Name: "misfire", Label: "ui.when_fires_were_missed", Choices: policies("misfire", job.Misfires)},
	{Name: "misfire_window", Label: "ui.catch_up_as_far", Example: "24h", When: "misfire=all"},
}

// alertFields serves jobs and apps.
var alertFields = form{
	{Name: "alerts.enabled", Label: "ui.alerts_are_on", Choices: maybe},
	{Name: "alerts.channels", Label: "ui.channels", Help: "ui.commas", List: "channels"},
	{Name: "alerts.failure", Label: "ui.when_a_run_fails", Choices: maybe},
	{Name: "alerts.missed", Label: "ui.when_run_missed", Choices: maybe},
	{Name: "alerts.succeed_by", Label: "ui.must_have_succeeded_by", Help: "ui.time_day_in_jobs", Example: "05:00"},
	{Name: "alerts.no_success_for", Label: "ui.longest_time_without_success", Example: "25h"},
	{Name: "alerts.running_longer_than", Label: "ui.running_for_longer_than", Example: "1h"},
	{Name: "alerts.remind_every", Label: "ui.remind_every", Example: "4h"},
	{Name: "alerts.email", Label: "ui.more_e_mail_recipients", Help: "ui.commas", Wide: true},
}

var jobSections = []section{
	{Title: "ui.job", Fields: form{
		{Name: "app", Label: "ui.app", List: "apps", Required: true},
		{Name: "name", Label: "ui.name", Help: "ui.name_help", Required: true},
		{Name: "title", Label: "ui.title", Wide: true},
	}},
	{Title: "ui.what_it_runs", Fields: form{
		{Name: "_action", Label: "ui.kind", Control: switcher, Wide: true, Choices: []choice{
			{"handler", "ui.handler"}, {"script", "ui.script"}, {"command", "ui.command"}, {"http", "ui.http_call"},
		}},
		{Name: "handler", Label: "ui.handler", Help: "ui.suggestions_are_those_apps", List: "handlers", When: "_action=handler", Required: true},
		{Name: "script.lang", Label: "ui.language", Choices: choicesOf(job.Langs...), When: "_action=script"},
		{Name: "script.source", Label: "ui.script", Control: code, When: "_action=script", Wide: true},
		{Name: "command", Label: "ui.program_and_arguments", Help: "ui.one_on_each_line", Control: source, When: "_action=command", Wide: true, Required: true},
		{Name: "http.url", Label: "ui.url", Example: "https://", When: "_action=http", Wide: true, Required: true},
		{Name: "http.method", Label: "ui.method", Help: "ui.get_or_post_if", When: "_action=http"},
		{Name: "http.expect", Label: "ui.statuses_that_mean_success", Help: "ui.left_empty_any_2xx", When: "_action=http"},
		{Name: "http.headers", Label: "ui.headers", Help: "ui.one_name_value_on", Control: source, When: "_action=http"},
		{Name: "http.body", Label: "ui.body", Help: "ui.left_empty_the_parameters", Control: source, When: "_action=http"},
		{Name: "params", Label: "ui.parameters", Help: "ui.any_json_value", Control: source, Wide: true},
		{Name: "secrets", Label: "ui.secrets", Help: "ui.names_worker_resolves_with", When: "_action=script command http", Wide: true},
	}},
	{Title: "ui.when_it_runs", Fields: scheduleFields},
	{Title: "ui.calendar_limits_and_misfires", Folded: true, Fields: calendarRuleFields},
	{Title: "ui.after_other_jobs", Folded: true, Fields: form{
		{Name: "after.jobs", Label: "ui.parents", Help: "ui.as_app_job_with", Wide: true},
		{Name: "after.wait", Label: "ui.wait_for", Choices: policies("wait", job.Waits)},
		{Name: "after.on", Label: "ui.they_must_end_in", Choices: policies("on", job.Ons)},
		{Name: "after.match", Label: "ui.runs_belong_together_by", Choices: policies("match", job.Matches)},
		{Name: "after.zone", Label: "ui.time_zone", Example: "UTC", List: "zones", When: "after.match=day hour"},
		{Name: "after.within", Label: "ui.wait_for_missing_parent", When: "after.match=day hour"},
		{Name: "after.fan_out", Label: "ui.one_shard_for_each", Control: check, Wide: true},
	}},
	{Title: "ui.overlap_timeout_and_retries", Folded: true, Fields: form{
		{Name: "overlap", Label: "ui.while_another_run_under", Choices: policies("overlap", job.Overlaps)},
		{Name: "max_running", Label: "ui.most_runs_at_time", When: "overlap=allow"},
		{Name: "timeout", Label: "ui.timeout", Help: "ui.longest_one_attempt_may", Example: "10m"},
		{Name: "start_deadline", Label: "ui.start_deadline", Help: "ui.run_has_not_started", Example: "1h"},
		{Name: "retry.count", Label: "ui.retries", Example: "0"},
		{Name: "retry.delay", Label: "ui.first_retry_after", Help: "ui.it_doubles_each_time", Example: "10s"},
		{Name: "retry.max_delay", Label: "ui.longest_wait_between_attempts", Example: "1h"},
		{Name: "retry.on_lost", Label: "ui.retry_a_lost_attempt", Help: "ui.may_have_run_default", Choices: maybe},
		{Name: "pause_after_failures", Label: "ui.pause_after_failures_in"},
	}},
	{Title: "ui.workers_and_shards", Folded: true, Fields: form{
		{Name: "route", Label: "ui.route", Choices: policies("route", job.Routes)},
		{Name: "shards", Label: "ui.shards", Example: "1"},
		{Name: "labels", Label: "ui.only_workers_with_these", Example: "region=eu, gpu=yes"},
		{Name: "workers", Label: "ui.only_these_workers", Help: "ui.commas"},
		{Name: "priority", Label: "ui.priority", Help: "ui.within_app_higher_starts", Example: "0"},
		{Name: "xxl_job_id", Label: "ui.xxl_job_id", Help: "ui.number_by_which_xxl"},
	}},
	{Title: "ui.alerts", Folded: true, Fields: alertFields},
	{Title: "ui.owner_tags_and_runbook", Folded: true, Fields: form{
		{Name: "owner", Label: "ui.owner"},
		{Name: "tags", Label: "ui.tags", Help: "ui.commas"},
		{Name: "runbook", Label: "ui.runbook", Help: "ui.what_do_when_job", Control: lines, Wide: true},
	}},
}

func allJobFields() (all form) {
	for _, s := range jobSections {
		all = slices.Concat(all, s.Fields)
	}
	return all
}
