package xxlapi

import (
	"cmp"
	"crypto/rand"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/xxlimport"
	"github.com/jetjob/jetjob/subjects/job"
)

// note tells in revisions and in the audit trail where a change came from.
const note = "through the XXL-JOB endpoints"

// row reads what add and update have in common.
func (c *call) row() xxlimport.Job {
	c.required("jobGroup")
	row := xxlimport.Job{
		App: c.number(0, "jobGroup"), Title: c.required("jobDesc", "name"), Author: c.required("author"), AlarmEmail: c.text("alarmEmail"),
		ScheduleType: xxlimport.Cron, ScheduleConf: c.text("scheduleConf", "jobCron"), Misfire: c.text("misfireStrategy"),
		Route: c.required("executorRouteStrategy"), Block: c.required("executorBlockStrategy"),
		Handler: strings.TrimSpace(c.text("executorHandler")), Param: c.text("executorParam"),
		Timeout: c.number(0, "executorTimeout"), Retries: c.number(0, "executorFailRetryCount"),
	}
	if c.text("scheduleType") != "" || c.text("jobCron") == "" {
		row.ScheduleType = c.required("scheduleType")
	}
	return row
}

// spec refuses what an import would change and report, since a program reads no report.
func (c *call) spec(row *xxlimport.Job, ref job.Ref) (*job.Spec, error) {
	spec, line, err := row.Spec(ref, c.admin.Zone, time.Now())
	if err == nil && line.Verdict != xxlimport.Same {
		err = job.Refuse(job.ErrInvalid, "the job is not saved, because it would not be as given: %s", strings.Join(line.Notes, "; "))
	}
	if err != nil {
		return nil, job.Refuse(job.ErrInvalid, "%v", err)
	}
	return spec, nil
}

func (c *call) add() (any, error) {
	row := c.row()
	row.GlueType, row.GlueSource = c.required("glueType"), strings.ReplaceAll(c.text("glueSource"), "\r\n", "\n")
	started := c.number(0, "triggerStatus") == 1
	if c.fault != nil {
		return nil, c.fault
	}
	app, err := c.app(row.App)
	if err != nil {
		return nil, err
	}
	spec, err := c.spec(&row, job.Ref{App: app.Name, Name: "job-" + strings.ToLower(rand.Text()[:10])})
	if err != nil {
		return nil, err
	}
	// A job with no schedule is not paused, so that it can run as a child.
	spec.Paused = new(spec.Schedule != nil && !started)
	if err := c.save(spec, &job.Info{}, xxlimport.Items(c.text("childJobId"))); err != nil {
		return nil, err
	}
	info, err := c.service.Job(c.ctx, c.who, spec.Ref())
	if err != nil {
		return nil, err
	}
	id := xxlimport.IDOf(&info)
	c.refs.Add(id, spec.Ref())
	return strconv.Itoa(id), nil
}

func (c *call) update() (any, error) {
	row := c.row()
	info, err := c.subject()
	if err != nil {
		return nil, err
	}
	app, err := c.service.App(c.ctx, c.who, info.App)
	if err != nil {
		return nil, err
	}
	shown, _ := xxlimport.RowOf(&info, &app.AppSpec, c.admin.Zone, time.Now())
	if row.App != shown.App {
		return nil, &job.FieldError{Field: "jobGroup", Message: "cannot be changed: add the job to the other app, and remove this one"}
	}
	// As in XXL-JOB, an update leaves the script alone.
	row.GlueType, row.GlueSource = shown.GlueType, shown.GlueSource
	rescheduled := row.ScheduleType != shown.ScheduleType || row.ScheduleConf != shown.ScheduleConf && row.ScheduleType != xxlimport.NoSchedule
	if !rescheduled {
		row.ScheduleType = xxlimport.NoSchedule // or one that has run out would stand in the way of other edits
	}
	given, err := c.spec(&row, info.Spec.Ref())
	if err != nil {
		return nil, err
	}
	spec := edited(*info.Spec, given, &shown, &row)
	if rescheduled {
		if spec.Schedule = given.Schedule; info.Spec.Schedule == nil {
			spec.Paused = new(true) // it had none, so it was stopped
		}
	}
	return nil, c.save(spec, &info, xxlimport.Items(c.text("childJobId")))
}

// edited takes over the fields that differ from what the list showed, so that a program which sends
// a job back as it got it loses nothing that XXL-JOB has no words for.
func edited(spec job.Spec, given *job.Spec, shown, row *xxlimport.Job) *job.Spec {
	spec.Title, spec.Owner, spec.Handler = given.Title, given.Owner, given.Handler
	if row.Param != shown.Param {
		spec.Params = given.Params
	}
	if row.Route != shown.Route {
		spec.Route = given.Route
	}
	if row.Block != shown.Block {
		spec.Overlap, spec.MaxRunning = given.Overlap, 0
	}
	if row.Misfire != shown.Misfire && row.Misfire != "" {
		spec.Misfire, spec.MisfireWindow = given.Misfire, 0
	}
	if row.Timeout != shown.Timeout {
		spec.Timeout = given.Timeout
	}
	if row.Retries != shown.Retries {
		spec.Retry = new(*cmp.Or(spec.Retry, &job.Retry{}))
		spec.Retry.Count = max(row.Retries, 0)
	}
	if row.AlarmEmail != shown.AlarmEmail {
		spec.Alerts = new(*cmp.Or(spec.Alerts, &job.Alerts{}))
		spec.Alerts.Email = cmp.Or(given.Alerts, &job.Alerts{}).Email
	}
	return &spec
}

// save stores a job and makes exactly these its children, all at once, unless someone else has edited any of them.
func (c *call) save(spec *job.Spec, was *job.Info, childIDs []string) error {
	if len(childIDs) > job.MaxListLength {
		return &job.FieldError{Field: "childJobId", Message: "has too many ids"}
	}
	apply, parent := api.Apply{Jobs: []*job.Spec{spec}, Expect: []int{was.Number}, Note: note}, spec.Ref().String()
	relink := func(child job.Info, parents []string) {
		next := *child.Spec
		if next.After = nil; len(parents) > 0 {
			next.After = &job.After{Jobs: parents, Wait: job.WaitAny}
		}
		apply.Jobs, apply.Expect = append(apply.Jobs, &next), append(apply.Expect, child.Number)
	}
	kept := map[string]bool{}
	for _, item := range childIDs {
		id, err := strconv.Atoi(item)
		if err != nil {
			return &job.FieldError{Field: "childJobId", Message: "must be ids with commas between them"}
		}
		child, err := c.job(id)
		if err != nil {
			return err
		}
		name, after := child.Spec.Ref().String(), cmp.Or(child.Spec.After, &job.After{})
		switch {
		case kept[name], slices.Contains(after.Jobs, parent):
		case child.Spec.After != nil && !xxlimport.IsChild(after):
			return job.Refuse(job.ErrConflict, "%s has an `after` that XXL-JOB cannot express: edit it in jetjob", name)
		default:
			relink(child, append(slices.Clone(after.Jobs), parent))
		}
		kept[name] = true
	}
	for _, name := range was.Dependants {
		ref, err := job.ParseRef(name)
		if err != nil || kept[name] {
			continue
		}
		child, err := c.service.Job(c.ctx, c.who, ref)
		if err != nil {
			return err
		}
		if xxlimport.IsChild(child.Spec.After) {
			relink(child, slices.DeleteFunc(slices.Clone(child.Spec.After.Jobs), func(name string) bool { return name == parent }))
		}
	}
	_, err := c.service.Apply(c.ctx, c.who, apply)
	return err
}

// remove succeeds for an unknown id, as in XXL-JOB.
func (c *call) remove() (any, error) {
	info, err := c.subject()
	if err != nil {
		return nil, unlessGone(err)
	}
	if len(info.Dependants) > 0 {
		if err := c.save(info.Spec, &info, nil); err != nil {
			return nil, err
		}
	}
	return nil, unlessGone(c.service.DeleteJob(c.ctx, c.who, info.Spec.Ref(), info.Number))
}

func (c *call) addApp() (any, error) {
	app := xxlimport.App{Name: c.required("appname"), Title: c.required("title", "name"), Manual: c.number(0, "addressType") != 0}
	if app.Manual {
		app.Addresses = c.required("addressList")
	}
	document, _ := app.Document()
	if app.Manual && len(document.Settings.Workers) != len(xxlimport.Items(app.Addresses)) {
		c.wrong("addressList", "must be distinct addresses such as http://10.0.0.5:9999, with commas between them")
	}
	if c.fault != nil {
		return nil, c.fault
	}
	_, err := c.service.CreateApp(c.ctx, c.who, document.Over(job.AppSpec{}))
	return nil, err
}
