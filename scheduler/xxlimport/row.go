package xxlimport

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/jetjob/jetjob/scheduler/placeholder"
	"github.com/jetjob/jetjob/subjects/job"
)

// IDOf is a job's id in XXL-JOB.
func IDOf(info *job.Info) int { return job.XXLJobNumber(info.Spec.XXLJobID, info.UID) }

// AppOf is an app as XXL-JOB would have it. Pinned workers whose names are addresses are its manual list.
func AppOf(spec *job.AppSpec) App {
	addresses := slices.DeleteFunc(slices.Clone(spec.Workers), func(worker string) bool { return !strings.Contains(worker, "://") })
	return App{
		ID:   job.XXLJobNumber(spec.XXLJobID, int64(xxhash.Sum64String(spec.Name)>>1)),
		Name: cmp.Or(spec.XXLJobName, spec.Name), Title: cmp.Or(spec.Title, spec.Name),
		Manual: len(addresses) > 0, Addresses: strings.Join(addresses, ","),
	}
}

// IsChild reports whether XXL-JOB's children can say when the job runs: after each success of any parent.
func IsChild(after *job.After) bool {
	return after != nil && (len(after.Jobs) == 1 || after.Wait == job.WaitAny) && after.On == "" && after.Match == "" && !after.FanOut
}

// ChildLists gives the value of Job.Children for each parent, by APP/JOB.
func ChildLists(jobs []job.Info) map[string]string {
	lists := map[string]string{}
	for i := range jobs {
		if after := jobs[i].Spec.After; IsChild(after) {
			for _, parent := range after.Jobs {
				lists[parent] = strings.TrimPrefix(lists[parent]+","+strconv.Itoa(IDOf(&jobs[i])), ",")
			}
		}
	}
	return lists
}

// RowOf is the nearest that an admin in zone has to a job, without its children. The line names
// what it cannot express.
func RowOf(info *job.Info, app *job.AppSpec, zone string, now time.Time) (Job, *Line) {
	spec := info.Spec
	row := Job{
		ID: IDOf(info), App: AppOf(app).ID, Title: cmp.Or(spec.Title, spec.Name), Author: spec.Owner,
		AlarmEmail: strings.Join(spec.Alerts.Over(app.Alerts).Email, ","),
		Route:      cmp.Or(routes.theirs(spec.Route), routes.theirs(job.RouteRoundRobin)),
		Block:      cmp.Or(overlaps.theirs(spec.Overlap), overlaps.theirs(job.OverlapQueue)),
		Misfire:    cmp.Or(misfires.theirs(spec.Misfire), misfires.theirs(job.MisfireOnce)),
		Handler:    spec.Handler, Param: job.Bare(spec.Params), GlueType: Bean,
		Timeout: int((spec.Timeout.Std() + time.Second - 1) / time.Second),
	}
	line := &Line{ID: row.ID, Name: spec.Ref().String(), Title: spec.Title, Verdict: Same}
	if spec.Retry != nil {
		row.Retries = spec.Retry.Count
	}
	if spec.Script != nil {
		row.GlueType, row.GlueSource, row.GlueRemark = langs.theirs(spec.Script.Lang), spec.Script.Source, cmp.Or(info.Note, "from jetjob")
	}
	faithful := row.setTimes(info, line, zone, now)
	if template, _ := placeholder.Parse(spec); template != nil && template.InParams() {
		// Escapes come out the same at any time, and placeholders do not.
		if text := job.Bare(template.Params(now)); text == job.Bare(template.Params(now.AddDate(1, 1, 1).Add(time.Hour+time.Minute+time.Second))) {
			row.Param = text
		} else {
			faithful = false
			line.refuse("XXL-JOB does not fill in the placeholders of its params, so it is stopped")
		}
	}
	if row.Running = faithful && !info.Paused && !info.NextFire.IsZero(); row.Running {
		row.NextFire = info.NextFire.UnixMilli()
	}
	if lost := unexpressed(spec); len(lost) > 0 {
		line.change("XXL-JOB has nothing for %s", strings.Join(lost, ", "))
	}
	if IsChild(spec.After) && info.Paused {
		line.change("it is paused, but XXL-JOB runs it whenever a parent succeeds")
	} else if spec.After != nil && !IsChild(spec.After) {
		line.refuse("it follows nothing: XXL-JOB starts a child only on each success of any parent")
	}
	return row, line
}

func unexpressed(s *job.Spec) (names []string) {
	retry, alerts := *cmp.Or(s.Retry, &job.Retry{}), *cmp.Or(s.Alerts, &job.Alerts{})
	retry.Count, alerts.Email = 0, nil
	for name, set := range map[string]bool{
		"route pool (it gets ROUND)":           s.Route == "",
		"overlap allow (runs queue)":           s.Overlap == job.OverlapAllow,
		"misfire all (only one run is made)":   s.Misfire == job.MisfireAll,
		"shards (it runs as the only one)":     s.Shards > 0,
		"retry delays and on_lost":             retry != job.Retry{},
		"alerts other than e-mail on failures": alerts.Normal() != nil,
		"jitter":                               s.Schedule != nil && s.Schedule.Jitter != 0,
		"labels":                               len(s.Labels) > 0,
		"workers":                              len(s.Workers) > 0,
		"secrets":                              len(s.Secrets) > 0,
		"priority":                             s.Priority != 0,
		"start_deadline":                       s.StartDeadline != 0,
		"pause_after_failures":                 s.PauseAfterFailures != 0,
		"runbook":                              s.Runbook != "",
		"tags":                                 slices.ContainsFunc(s.Tags, func(tag string) bool { return tag != ActiveTag }),
	} {
		if set {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
