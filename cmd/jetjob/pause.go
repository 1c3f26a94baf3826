package main

import (
	"context"
	"errors"
	"strings"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects/job"
)

// jobOrGroup is one job, or those of an app or with a tag.
type jobOrGroup struct {
	Job jobName `arg:"" optional:"" name:"app/job" help:"The job."`
	App string  `help:"In place of a job: all of this app's."`
	Tag string  `help:"In place of a job: all that have this tag."`
}

func (j *jobOrGroup) group() job.Group { return job.Group{App: j.App, Tag: j.Tag} }

func (j *jobOrGroup) Validate() error {
	if (j.Job.Name == "") == (j.group() == job.Group{}) {
		return errors.New("name either a job as APP/JOB, or a group with --app or --tag")
	}
	return nil
}

func withGroups(holds []job.Hold) string {
	var words strings.Builder
	for _, hold := range holds {
		words.WriteString(" (with " + hold.String() + ")")
	}
	return words.String()
}

type jobPause struct {
	jobOrGroup
	Note string `help:"Why, for whoever finds the job paused."`
}

func (j *jobPause) Run(ctx context.Context, c *client.Client, p *printer) error {
	if j.Job.Name == "" {
		change, err := c.PauseGroup(ctx, api.PauseGroup{Group: j.group(), Note: j.Note})
		if err != nil {
			return err
		}
		return p.say(change, "%s: %d paused, %d paused already", j.group(), change.Changed, change.Kept)
	}
	info, err := c.Pause(ctx, j.Job.Ref, j.Note)
	if err != nil {
		return err
	}
	return p.say(info, "%s paused", j.Job)
}

type jobResume struct {
	jobOrGroup
	Force bool `help:"With --app or --tag: also resume the jobs that were paused in another way."`
}

func (j *jobResume) Run(ctx context.Context, c *client.Client, p *printer) error {
	if j.Job.Name == "" {
		change, err := c.ResumeGroup(ctx, api.ResumeGroup{Group: j.group(), Force: j.Force})
		if err != nil {
			return err
		}
		return p.say(change, "%s: %d resumed, %d left paused", j.group(), change.Changed, change.Kept)
	}
	info, err := c.Resume(ctx, j.Job.Ref)
	if err != nil {
		return err
	}
	if info.NextFire.IsZero() {
		return p.say(info, "%s resumed", j.Job)
	}
	return p.say(info, "%s resumed; next at %s", j.Job, instant(info.NextFire))
}
