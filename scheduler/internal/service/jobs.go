package service

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/scheduler/internal/engine"
	"github.com/jetjob/jetjob/subjects/job"
)

// Apply creates and edits jobs, and creates their apps: all of them or none.
func (s *Service) Apply(ctx context.Context, who Principal, apply api.Apply) ([]job.Change, error) {
	if err := cmp.Or(checkBatchLength("jobs", len(apply.Jobs)), checkNote(apply.Note), checkAppDocuments(who, apply.Apps)); err != nil {
		return nil, err
	}
	if len(apply.Expect) != 0 && len(apply.Expect) != len(apply.Jobs) {
		return nil, wrong("expect", "has %d revisions for %d jobs: give one for each, or none", len(apply.Expect), len(apply.Jobs))
	}
	if len(apply.Jobs)+len(apply.Calendars)+len(apply.Apps) == 0 {
		return nil, nil
	}
	request := core.Apply{Jobs: make([]*job.Spec, len(apply.Jobs)), By: who.Name, Note: apply.Note, DryRun: apply.DryRun, Prune: apply.Prune}
	request.Sight, request.Audit = who.sight(), who.did("job.apply", apply.Note)
	needed := edit
	if apply.DryRun {
		needed = view
	}
	now := time.Now()
	for i, given := range apply.Jobs {
		if given == nil {
			return nil, &job.ItemError{Index: i, Err: job.Refuse(job.ErrInvalid, "a job cannot be null")}
		}
		spec, err := prepareSpec(given, now)
		if len(apply.Expect) != 0 {
			request.Expect, err = apply.Expect, cmp.Or(err, checkNotNegative("expect", apply.Expect[i]))
		}
		if err := cmp.Or(who.mayDefine(needed, cmp.Or(spec, given)), err); err != nil {
			return nil, &job.ItemError{Index: i, Err: err}
		}
		request.Jobs[i] = spec
	}
	if err := s.addApps(ctx, who, &request, apply.Apps); err != nil {
		return nil, err
	}
	if err := s.addCalendars(ctx, who, &request, apply.Calendars); err != nil {
		return nil, err
	}
	if err := s.checkJobParams(ctx, request.Jobs, now); err != nil {
		return nil, err
	}
	return engine.Apply.Do(ctx, s.cfg.Engine, request)
}

// PutJob creates or edits one job, if it is at the expected revision.
func (s *Service) PutJob(ctx context.Context, who Principal, put api.PutJob) (job.Change, error) {
	if put.Spec == nil {
		return job.Change{}, wrong("spec", "is required: give the job's definition")
	}
	if err := cmp.Or(checkNotNegative("expect", put.Expect), checkNote(put.Note)); err != nil {
		return job.Change{}, err
	}
	changes, err := s.Apply(ctx, who, api.Apply{Jobs: []*job.Spec{put.Spec}, Expect: []int{put.Expect}, Note: put.Note})
	if fault, ok := errors.AsType[*job.FieldError](err); ok {
		return job.Change{}, wrong("spec."+fault.Field, "%s", fault.Message)
	}
	if err != nil {
		return job.Change{}, alone(err)
	}
	return changes[0], nil
}

// FindJobs gives a page of the jobs that a filter selects, by app and name.
func (s *Service) FindJobs(ctx context.Context, who Principal, filter job.Filter, cursor string, limit int) (api.List[job.Info], error) {
	scopes, err := who.scopes(filter.App)
	if err := cmp.Or(err, checkJobFilter(filter), checkLimit(limit)); err != nil {
		return api.List[job.Info]{}, err
	}
	after, err := job.ParseRef(cursor)
	if cursor != "" && cmp.Or(err, checkRef(after)) != nil {
		return api.List[job.Info]{}, wrong("cursor", "is not from a page of jobs: pass that page's next as it is")
	}
	limit = cmp.Or(limit, api.DefaultPageSize)
	var jobs []job.Info
	for _, app := range scopes {
		if len(jobs) > limit {
			break
		}
		filter.App = app
		more, err := engine.Jobs.Do(ctx, s.cfg.Engine, core.JobQuery{Filter: filter, After: after, Limit: limit + 1 - len(jobs)})
		if err != nil {
			return api.List[job.Info]{}, err
		}
		jobs = append(jobs, more...)
	}
	// A page of long scripts is cut short, so that an answer stays small.
	weight := 0
	for i, info := range jobs {
		if weight += bulk(info.Spec); weight > maxPageBytes && i < limit {
			limit = i + 1
			break
		}
	}
	return page(jobs, limit, func(last job.Info) string { return job.Ref{App: last.App, Name: last.Name}.String() }), nil
}

func checkJobFilter(f job.Filter) error {
	return cmp.Or(
		checkGroup(f.Group), checkText("owner", f.Owner, job.MaxTextBytes),
		checkText("handler", f.Handler, job.MaxLabelLength), checkText("search", f.Search, job.MaxKeyLength),
	)
}

const maxPageBytes = 8 << 20

// bulk is the size of the parts of a spec that can be large.
func bulk(spec *job.Spec) int {
	size := len(spec.Params)
	for _, arg := range spec.Command {
		size += len(arg)
	}
	if spec.Script != nil {
		size += len(spec.Script.Source)
	}
	if spec.HTTP != nil {
		size += len(spec.HTTP.Body)
	}
	return size
}

// Job gets one job.
func (s *Service) Job(ctx context.Context, who Principal, ref job.Ref) (job.Info, error) {
	if err := cmp.Or(who.may(view, ref.App), checkRef(ref)); err != nil {
		return job.Info{}, err
	}
	info, err := engine.Job.Do(ctx, s.cfg.Engine, ref)
	if err != nil {
		return info, err
	}
	return s.withDependants(ctx, who, info)
}

// withDependants adds those that the principal may see.
func (s *Service) withDependants(ctx context.Context, who Principal, info job.Info) (job.Info, error) {
	refs, err := engine.Dependants.Do(ctx, s.cfg.Engine, info.Spec.Ref())
	for _, ref := range refs {
		if who.has(view, ref.App) {
			info.Dependants = append(info.Dependants, ref.String())
		}
	}
	slices.Sort(info.Dependants)
	return info, err
}

// DeleteJob removes a job. If expect is not zero, the job must be at that revision.
func (s *Service) DeleteJob(ctx context.Context, who Principal, ref job.Ref, expect int) error {
	if err := cmp.Or(who.may(edit, ref.App), checkRef(ref), checkNotNegative("expect", expect)); err != nil {
		return err
	}
	_, err := engine.Delete.Do(ctx, s.cfg.Engine, core.Delete{Job: ref, Expect: expect, By: who.Name, Sight: who.sight(), Audit: who.did("job.delete", "")})
	return err
}

// Pause stops a job's fires.
func (s *Service) Pause(ctx context.Context, who Principal, ref job.Ref, note string) (job.Info, error) {
	return s.setPaused(ctx, who, core.SetPaused{Job: ref, Paused: true, By: who.Name, Note: note, Audit: who.did("job.pause", note)})
}

// Resume lets a job fire again.
func (s *Service) Resume(ctx context.Context, who Principal, ref job.Ref) (job.Info, error) {
	return s.setPaused(ctx, who, core.SetPaused{Job: ref, By: who.Name, Audit: who.did("job.resume", "")})
}

func (s *Service) setPaused(ctx context.Context, who Principal, set core.SetPaused) (job.Info, error) {
	if err := cmp.Or(who.may(operate, set.Job.App), checkRef(set.Job), checkNote(set.Note)); err != nil {
		return job.Info{}, err
	}
	return engine.SetPaused.Do(ctx, s.cfg.Engine, set)
}
