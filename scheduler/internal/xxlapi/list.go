package xxlapi

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/jetjob/jetjob/scheduler/xxlimport"
	"github.com/jetjob/jetjob/subjects/job"
)

// bareList is a page up to 3.2, which stands in no reply.
type bareList struct {
	Total    int `json:"recordsTotal"`
	Filtered int `json:"recordsFiltered"`
	Rows     any `json:"data"`
}

type list struct {
	Rows   any `json:"data"`
	Total  int `json:"total"`
	Offset int `json:"offset"`
	Size   int `json:"pagesize"`
}

// maxPageBytes bounds the scripts and parameters of one page.
const maxPageBytes = job.MaxRequestBytes

// window is the part of the items that the request asks for.
func window[T any](c *call, items []T) []T {
	from := min(max(c.number(0, "start", "offset"), 0), len(items))
	return items[from:][:min(max(c.number(10, "length", "pagesize"), 0), len(items)-from)]
}

func (c *call) page(rows any, total int) (any, error) {
	if c.admin.Version < 303 {
		return bareList{total, total, rows}, c.fault
	}
	return list{Rows: rows, Total: total}, c.fault
}

// matches ignores case, as the collation of XXL-JOB's tables does.
func (c *call) matches(text string, names ...string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(c.text(names...)))
}

// jobRow has the fields of every version.
type jobRow struct {
	ID           int    `json:"id"`
	App          int    `json:"jobGroup"`
	Title        string `json:"jobDesc"`
	Name         string `json:"name,omitempty"`
	Author       string `json:"author"`
	AlarmEmail   string `json:"alarmEmail"`
	Cron         string `json:"jobCron,omitempty"`
	ScheduleType string `json:"scheduleType"`
	ScheduleConf string `json:"scheduleConf"`
	Misfire      string `json:"misfireStrategy"`
	Route        string `json:"executorRouteStrategy"`
	Handler      string `json:"executorHandler"`
	Param        string `json:"executorParam"`
	Block        string `json:"executorBlockStrategy"`
	Timeout      int    `json:"executorTimeout"`
	Retries      int    `json:"executorFailRetryCount"`
	GlueType     string `json:"glueType"`
	GlueSource   string `json:"glueSource"`
	GlueRemark   string `json:"glueRemark"`
	Children     string `json:"childJobId"`
	AddedAt      string `json:"addTime"`
	UpdatedAt    string `json:"updateTime"`
	GlueSavedAt  string `json:"glueUpdatetime"`
	Status       int    `json:"triggerStatus"`
	LastFire     int64  `json:"triggerLastTime"`
	NextFire     int64  `json:"triggerNextTime"`
}

func statusOf(info *job.Info) int {
	if info.NextFire.IsZero() && (info.Paused || info.Spec.Schedule == nil || info.Spec.Schedule.FixedDelay == 0) {
		return 0
	}
	return 1
}

func (c *call) listJobs() (any, error) {
	jobs, errJobs := c.jobs()
	infos, errApps := c.service.Apps(c.ctx, c.who)
	if err := cmp.Or(errJobs, errApps); err != nil {
		return nil, err
	}
	apps, group, status := map[string]*job.AppSpec{}, c.number(0, "jobGroup"), c.number(-1, "triggerStatus")
	for i := range infos {
		if app := &infos[i].AppSpec; group <= 0 || xxlimport.AppOf(app).ID == group {
			apps[app.Name] = app
		}
	}
	children := xxlimport.ChildLists(jobs)
	jobs = slices.DeleteFunc(jobs, func(info job.Info) bool {
		return apps[info.App] == nil || status >= 0 && statusOf(&info) != status || !c.matches(cmp.Or(info.Spec.Title, info.Name), "jobDesc", "name") ||
			!c.matches(info.Spec.Handler, "executorHandler") || !c.matches(info.Spec.Owner, "author")
	})
	slices.SortFunc(jobs, func(a, b job.Info) int { return xxlimport.IDOf(&b) - xxlimport.IDOf(&a) })
	rows, size := []jobRow{}, 0
	for _, info := range window(c, jobs) {
		row := c.jobRow(&info, apps[info.App])
		if size += len(row.GlueSource) + len(row.Param); size > maxPageBytes {
			return nil, job.Refuse(job.ErrInvalid, "the page would be over %d MiB: ask for fewer jobs", maxPageBytes>>20)
		}
		row.Children = children[info.Spec.Ref().String()]
		rows = append(rows, row)
	}
	return c.page(rows, len(jobs))
}

func (c *call) jobRow(info *job.Info, app *job.AppSpec) jobRow {
	j, _ := xxlimport.RowOf(info, app, c.admin.Zone, time.Now())
	saved := c.date(info.At)
	row := jobRow{
		ID: j.ID, App: j.App, Title: j.Title, Author: j.Author, AlarmEmail: j.AlarmEmail,
		ScheduleType: j.ScheduleType, ScheduleConf: j.ScheduleConf, Misfire: j.Misfire, Route: j.Route, Block: j.Block,
		Handler: j.Handler, Param: j.Param, Timeout: j.Timeout, Retries: j.Retries,
		GlueType: j.GlueType, GlueSource: j.GlueSource, GlueRemark: j.GlueRemark,
		AddedAt: saved, UpdatedAt: saved, GlueSavedAt: saved, Status: statusOf(info),
	}
	if !info.NextFire.IsZero() {
		row.NextFire = info.NextFire.UnixMilli()
	}
	if c.admin.Version < 203 {
		row.Cron = j.ScheduleConf
	} else if c.admin.Version >= 305 {
		row.Name = j.Title
	}
	return row
}

type appRow struct {
	ID        int      `json:"id"`
	AppName   string   `json:"appname"`
	Title     string   `json:"title"`
	Name      string   `json:"name,omitempty"`
	Manual    int      `json:"addressType"`
	Addresses *string  `json:"addressList"`
	Registry  []string `json:"registryList"`
	UpdatedAt *string  `json:"updateTime"`
}

func (c *call) listApps() (any, error) {
	apps, errApps := c.service.Apps(c.ctx, c.who)
	workers, errWorkers := c.service.Workers(c.ctx, c.who, "")
	if err := cmp.Or(errApps, errWorkers); err != nil {
		return nil, err
	}
	live := map[string][]string{}
	for _, w := range workers {
		live[w.App] = append(live[w.App], w.Name)
	}
	rows := []appRow{}
	for i := range apps {
		app := xxlimport.AppOf(&apps[i].AppSpec)
		if !c.matches(app.Name, "appname") || !c.matches(app.Title, "title", "name") {
			continue
		}
		row := appRow{ID: app.ID, AppName: app.Name, Title: app.Title, Registry: slices.Compact(slices.Sorted(slices.Values(live[apps[i].Name])))}
		if app.Manual {
			row.Manual, row.Registry = 1, xxlimport.Items(app.Addresses)
		}
		if len(row.Registry) > 0 {
			row.Addresses = new(strings.Join(row.Registry, ","))
		}
		if c.admin.Version >= 305 {
			row.Name = app.Title
		}
		rows = append(rows, row)
	}
	return c.page(window(c, rows), len(rows))
}
