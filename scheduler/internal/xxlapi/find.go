package xxlapi

import (
	"errors"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/xxlimport"
	"github.com/jetjob/jetjob/subjects/job"
)

// jobs lists all that the caller may see.
func (c *call) jobs() (all []job.Info, err error) {
	for cursor := ""; ; {
		page, err := c.service.FindJobs(c.ctx, c.who, job.Filter{}, cursor, api.MaxPageSize)
		if all, cursor = append(all, page.Items...), page.Next; err != nil || cursor == "" {
			return all, err
		}
	}
}

// job finds a job by its id, among those that the caller may see.
func (c *call) job(id int) (job.Info, error) {
	if ref, ok := c.refs.Get(id); ok {
		if info, err := c.service.Job(c.ctx, c.who, ref); err == nil && xxlimport.IDOf(&info) == id {
			return info, nil
		}
	}
	all, err := c.jobs()
	if err != nil {
		return job.Info{}, err
	}
	owners := make(map[int][]job.Ref, len(all))
	for i := range all {
		number := xxlimport.IDOf(&all[i])
		owners[number] = append(owners[number], all[i].Spec.Ref())
	}
	for number, refs := range owners {
		if len(refs) == 1 {
			c.refs.Add(number, refs[0])
		} else {
			c.refs.Remove(number)
		}
	}
	switch refs := owners[id]; len(refs) {
	case 0:
		return job.Info{}, job.Refuse(job.ErrNotFound, "no job that you may see has the id %d", id)
	case 1:
		return c.service.Job(c.ctx, c.who, refs[0])
	default:
		return job.Info{}, job.Refuse(job.ErrConflict, "%s and %s both have the id %d: change the xxl_job_id of one", refs[0], refs[1], id)
	}
}

// subject is the job that the request names.
func (c *call) subject() (job.Info, error) {
	if c.required("id", "ids[]"); len(c.form["id"])+len(c.form["ids[]"]) > 1 {
		c.wrong("id", "must be given once")
	}
	id := c.number(0, "id", "ids[]")
	if c.fault != nil {
		return job.Info{}, c.fault
	}
	return c.job(id)
}

func (c *call) app(id int) (*job.AppSpec, error) {
	apps, err := c.service.Apps(c.ctx, c.who)
	var found *job.AppSpec
	for i := range apps {
		if spec := &apps[i].AppSpec; xxlimport.AppOf(spec).ID == id {
			if found != nil {
				return nil, job.Refuse(job.ErrConflict, "apps %s and %s both have the id %d: change the xxl_job_id of one", found.Name, spec.Name, id)
			}
			found = spec
		}
	}
	if err == nil && found == nil {
		err = job.Refuse(job.ErrNotFound, "no app that you may see has the id %d", id)
	}
	return found, err
}

func unlessGone(err error) error {
	if errors.Is(err, job.ErrNotFound) {
		return nil
	}
	return err
}
