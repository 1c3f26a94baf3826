package console

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/service"
	"github.com/jetjob/jetjob/subjects/job"
)

// A span is a range of the charts, up to now.
type span struct {
	Name, Label string
	step        time.Duration
	count       int
}

var spans = []span{
	{"15m", "ui.15_min", time.Minute, 15},
	{"1h", "ui.1_h", time.Minute, 60},
	{"6h", "ui.6_h", 10 * time.Minute, 36},
	{"24h", "ui.24_h", time.Hour, 24},
	{"7d", "ui.7_days", 4 * time.Hour, 42},
	{"30d", "ui.30_days", day, 30},
}

// troubleLength is how many of each kind of trouble the home page lists.
const troubleLength = 6

type homeData struct {
	Status    api.Status
	Apps      []job.AppInfo
	Totals    job.AppInfo   // of the chosen app, or else of all
	Unserved  []job.AppInfo // they have jobs and no workers
	Ailing    []api.Replica
	Channels  []api.Channel // those that fail
	Incidents api.List[api.Incident]
	Late      []*job.Run
	Failures  []*job.Run

	Spans                  []span
	Span                   span
	Outcomes, Lag, Lengths chart
}

// Troubled reports whether anything needs attention.
func (d *homeData) Troubled() bool {
	return !d.Status.Ready || len(d.Unserved)+len(d.Ailing)+len(d.Channels)+len(d.Incidents.Items)+len(d.Late)+len(d.Status.RunningOut) > 0
}

func (c *console) homeRoutes() {
	c.pageAtAnyTime("/{$}", homePage)
	c.pageAtAnyTime("/cluster", func(v *visit) (*page, error) {
		status, err := v.service.Status(v.ctx, v.who)
		return &page{Template: "cluster", Title: v.say("ui.cluster"), Live: true, Data: struct {
			api.Status
			Ailing []api.Replica
			URLs   []string
		}{status, ailing(status.Replicas), strings.SplitAfter(status.NATSURL, ",")}}, err
	})
}

func ailing(replicas []api.Replica) []api.Replica {
	return slices.DeleteFunc(slices.Clone(replicas), func(r api.Replica) bool { return r.State == "leader" || r.State == "current" })
}

func homePage(v *visit) (_ *page, err error) {
	if v.resumeAfterSSO() {
		return nil, nil
	}
	d := &homeData{Spans: spans, Span: spans[1]}
	if at := slices.IndexFunc(spans, func(s span) bool { return s.Name == v.text("range") }); at >= 0 {
		d.Span = spans[at]
	}
	d.Status, err = v.service.Status(v.ctx, v.who)
	d.Ailing = ailing(d.Status.Replicas)
	if err == nil && d.Status.Ready {
		err = cmp.Or(d.findTrouble(v), d.drawCharts(v))
	}
	return &page{Template: "home", Title: v.say("ui.overview"), Live: true, Data: d}, err
}

func (d *homeData) findTrouble(v *visit) error {
	app := v.text("app")
	apps, appsErr := v.service.Apps(v.ctx, v.who)
	incidents, incidentsErr := v.service.Incidents(v.ctx, v.who, api.IncidentFilter{App: app, Limit: troubleLength})
	late, lateErr := v.service.LateRuns(v.ctx, v.who, app)
	channels, channelsErr := v.service.Channels(v.ctx, v.who)
	failures, failuresErr := v.service.Runs(v.ctx, v.who, job.RunFilter{
		App: app, Statuses: []job.Status{job.Failed, job.TimedOut, job.Lost, job.Missed}, Since: v.now.Add(-day), Limit: troubleLength,
	})
	d.Totals = job.AppInfo{Jobs: d.Status.Jobs, LiveWorkers: d.Status.Workers, Running: d.Status.Running, Waiting: d.Status.Waiting}
	for _, a := range apps {
		if a.Name == app {
			d.Totals = a
		}
		if a.Jobs > 0 && a.LiveWorkers == 0 && (app == "" || app == a.Name) && len(d.Unserved) < troubleLength {
			d.Unserved = append(d.Unserved, a)
		}
	}
	incidents.Items = slices.DeleteFunc(incidents.Items, func(i api.Incident) bool {
		return i.Rule == api.RuleNoWorkers && slices.ContainsFunc(d.Unserved, func(a job.AppInfo) bool { return a.Name == i.App })
	})
	d.Apps, d.Incidents, d.Late, d.Failures = apps, incidents, late[:min(len(late), troubleLength)], failures.Items
	d.Channels = slices.DeleteFunc(channels, func(c api.Channel) bool { return c.Problem == "" })
	return cmp.Or(appsErr, incidentsErr, lateErr, channelsErr, failuresErr)
}

func (d *homeData) drawCharts(v *visit) error {
	// Periods begin on the visitor's clock, as far as whole hours of UTC can.
	_, seconds := v.now.In(v.zone).Zone()
	offset := (time.Duration(seconds) * time.Second).Truncate(time.Hour)
	from := v.now.Add(offset).Truncate(d.Span.step).Add(-offset - d.Span.step*time.Duration(d.Span.count-1))
	periods, err := v.service.Trend(v.ctx, v.who, v.text("app"), from, d.Span.step, d.Span.count)
	// A new installation would have one thin bar in an hour's width.
	young := err == nil && v.text("range") == "" &&
		!slices.ContainsFunc(periods[:len(periods)-spans[0].count], func(p service.Period) bool { return len(p.Counts) > 0 })
	if young {
		d.Span, periods = spans[0], periods[len(periods)-spans[0].count:]
	}
	if err == nil {
		d.Outcomes, d.Lag, d.Lengths = v.outcomeChart(periods, d.Span.step), v.lagChart(periods), v.lengthChart(periods)
	}
	return err
}
