package core

import (
	"cmp"
	"slices"
	"strings"

	"github.com/jetjob/jetjob/subjects/job"
)

// appsNamed is the one app, or all of them for an empty name.
func (l *Leader) appsNamed(name string) []*app {
	if name == "" {
		return l.state.sortedApps()
	}
	if a := l.state.apps[name]; a != nil {
		return []*app{a}
	}
	return nil
}

// look readies the Leader to be read.
func (l *Leader) look(now Millis) {
	l.now = now
	l.catchUp()
}

// Apps lists the apps by name.
func (l *Leader) Apps(now Millis, _ struct{}) ([]job.AppInfo, error) {
	l.look(now)
	infos := []job.AppInfo{}
	for _, a := range l.state.sortedApps() {
		if a.declared {
			infos = append(infos, a.info())
		}
	}
	return infos, nil
}

func (a *app) info() job.AppInfo {
	return job.AppInfo{AppSpec: a.spec, Jobs: len(a.jobs), LiveWorkers: len(a.ready), Slots: a.slots, Waiting: a.unstarted, Running: a.running}
}

// Summary counts what the Leader holds.
func (l *Leader) Summary(now Millis, _ struct{}) (Summary, error) {
	apps, err := l.Apps(now, struct{}{})
	sum := Summary{Apps: len(apps)}
	for _, a := range apps {
		sum.Jobs += a.Jobs
		sum.Workers += a.LiveWorkers
		sum.Waiting += a.Waiting
		sum.Running += a.Running
	}
	return sum, err
}

// Job describes one job.
func (l *Leader) Job(now Millis, ref job.Ref) (job.Info, error) {
	l.look(now)
	j, err := l.state.needJob(ref)
	if err != nil {
		return job.Info{}, err
	}
	return l.jobInfo(j), nil
}

// Jobs returns a page of jobs.
func (l *Leader) Jobs(now Millis, q JobQuery) ([]job.Info, error) {
	l.look(now)
	q.Search = strings.ToLower(q.Search)
	infos := []job.Info{}
	for _, a := range l.appsNamed(q.App) {
		if a.spec.Name < q.After.App || len(infos) == q.Limit {
			continue
		}
		jobs := a.sortedJobs()
		if a.spec.Name == q.After.App {
			i, found := slices.BinarySearchFunc(jobs, q.After.Name, func(j *jobState, name string) int { return cmp.Compare(j.definition.Name, name) })
			if jobs = jobs[i:]; found {
				jobs = jobs[1:]
			}
		}
		for i := 0; i < len(jobs) && len(infos) < q.Limit; i++ {
			if jobs[i].matches(&q.Filter) {
				infos = append(infos, l.jobInfo(jobs[i]))
			}
		}
	}
	return infos, nil
}

// matches needs the filter's Search in lower case.
func (j *jobState) matches(f *job.Filter) bool {
	spec, profile := j.pattern(), j.definition.Profile
	if f.Paused != nil && *f.Paused != (j.pause != nil) || f.Owner != "" && f.Owner != profile.Owner ||
		f.Handler != "" && f.Handler != spec.Handler || !f.Has(spec.App, profile.Tags) {
		return false
	}
	if f.Search != "" && j.searchable == "" {
		j.searchable = strings.ToLower(strings.Join(append([]string{j.ref().String(), j.definition.Title, profile.Owner, spec.Handler}, profile.Tags...), "\n"))
	}
	return strings.Contains(j.searchable, f.Search)
}

func (j *jobState) info() job.Info {
	info := job.Info{
		App: j.pattern().App, Name: j.definition.Name, Revision: *j.definition.Revision(), Paused: j.pause != nil, Pause: j.pause, Declared: j.lineage != nil,
		NextFire: j.next.Time(), Waiting: j.unstarted, Running: int(j.runs.len) - j.unstarted,
	}
	if j.gap != nil {
		info.Running--
	}
	if j.schedule != nil {
		info.When = j.schedule.Describe()
	}
	return info
}

// Workers lists the workers of an app, or of all.
func (l *Leader) Workers(now Millis, appName string) ([]job.WorkerInfo, error) {
	l.look(now)
	infos := []job.WorkerInfo{}
	for _, a := range l.appsNamed(appName) {
		for _, w := range a.sortedWorkers() {
			if len(w.shards) > 0 || w.beat != nil && !w.leaving {
				infos = append(infos, w.info())
			}
		}
	}
	return infos, nil
}

func (w *worker) info() job.WorkerInfo {
	info := job.WorkerInfo{
		ID: w.id, App: w.app.spec.Name, Name: w.displayName(), State: w.state(),
		Handlers: []string{}, Running: len(w.shards), HeardAt: w.heardAt.Time(),
	}
	if b := w.beat; b != nil {
		info.Handlers = append(info.Handlers, b.Handlers...)
		info.Labels, info.Slots, info.Version, info.Host, info.StartedAt = b.Labels, b.Slots, b.Version, b.Host, b.StartedAt
	}
	return info
}

// Run describes a live run.
func (l *Leader) Run(now Millis, id int64) (*job.Run, error) {
	l.look(now)
	r, err := l.state.needRun(id)
	if err != nil {
		return nil, err
	}
	return l.view(r), nil
}

// Runs returns a page of live runs, without their parameters, errors and outputs.
func (l *Leader) Runs(now Millis, f job.RunFilter) ([]*job.Run, error) {
	l.look(now)
	views := []*job.Run{}
	candidates := l.state.runsFor(&f).backward()
	if f.Flow != 0 {
		candidates = l.state.liveInFlow(f.Flow)
	}
	for r := range candidates {
		if len(views) == f.Limit {
			break
		}
		if f.Flow != 0 && f.Flow != r.flowID() || !f.MatchesID(r.id) || !f.MatchesJob(r.job.ref()) || !f.MatchesStatus(r.status()) ||
			!f.MatchesTime(r.scheduledAt.Time()) || f.Worker != "" && r.attempts == 0 {
			continue
		}
		if v := l.view(r); f.Matches(v) {
			v.Params, v.Input, v.Inherited = nil, nil, nil
			for i := range v.Attempts {
				v.Attempts[i].Error, v.Attempts[i].Output = "", nil
			}
			views = append(views, v)
		}
	}
	return views, nil
}

// runsFor is the shortest list that has all the live runs which a filter selects.
func (s *State) runsFor(f *job.RunFilter) *runList {
	if j := s.jobNamed(job.Ref{App: f.App, Name: f.Job}); j != nil {
		return &j.runs
	}
	return &s.runsByID
}

func (l *Leader) view(r *run) *job.Run {
	v := r.view()
	if v.Status == job.Waiting {
		v.Reason = l.whyWaiting(r)
	} else if r.cancelled() {
		v.Reason = r.halt.Reason // it is being stopped
	}
	return v
}

func (l *Leader) whyWaiting(r *run) *job.Reason {
	j, a := r.job, r.job.app
	sh := &r.shards[slices.IndexFunc(r.shards, func(sh shard) bool { return sh.status == job.Waiting })]
	switch c := l.crewOf(r); {
	case r.stage == held:
		return &job.Reason{Code: job.ReasonNotDue, Until: r.readyAt().Time()}
	case sh.retryAt > l.now:
		return &job.Reason{Code: job.ReasonRetry, Until: sh.retryAt.Time()}
	case c.starved():
		return c.whyStarved(a)
	case r.stage == queued && r.backfilling():
		return &job.Reason{Code: job.ReasonYielding}
	case r.stage == queued:
		return &job.Reason{Code: job.ReasonQueued, Run: cmp.Or(r.links[inStage].prev, j.admitted.tail).id}
	case sh.offeredTo != nil:
		return &job.Reason{Code: job.ReasonStarting, Text: sh.offeredTo.displayName()}
	case j.routing != nil && sh.lane == &j.routing.parked:
		return &job.Reason{Code: job.ReasonBusy}
	case a.atLimit():
		return &job.Reason{Code: job.ReasonAppLimit}
	case r.slow() && a.onlyReserveLeft():
		return &job.Reason{Code: job.ReasonReserved}
	default:
		return &job.Reason{Code: job.ReasonSlots}
	}
}
