package service

import (
	"cmp"
	"context"
	"strings"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/scheduler/internal/engine"
	"github.com/jetjob/jetjob/subjects/job"
)

// PauseGroup pauses the jobs of an app or with a tag, all at once.
func (s *Service) PauseGroup(ctx context.Context, who Principal, pause api.PauseGroup) (job.GroupChange, error) {
	return s.setGroupPaused(ctx, who, "job.pause", core.SetGroupPaused{Group: pause.Group, Paused: true, Note: pause.Note})
}

// ResumeGroup undoes PauseGroup or, with Force, resumes every job of the group.
func (s *Service) ResumeGroup(ctx context.Context, who Principal, resume api.ResumeGroup) (job.GroupChange, error) {
	return s.setGroupPaused(ctx, who, "job.resume", core.SetGroupPaused{Group: resume.Group, Force: resume.Force, Note: resume.Note})
}

func (s *Service) setGroupPaused(ctx context.Context, who Principal, action string, set core.SetGroupPaused) (job.GroupChange, error) {
	if set.Group == (job.Group{}) {
		return job.GroupChange{}, wrong("app", "is required without a tag: name either, or both")
	}
	if err := cmp.Or(who.may(operate, set.App), checkGroup(set.Group), checkText("note", set.Note, job.MaxHoldNoteBytes)); err != nil {
		return job.GroupChange{}, err
	}
	set.By, set.Audit = who.Name, who.did(action, strings.TrimSuffix(set.String()+": "+set.Note, ": "))
	return engine.SetGroupPaused.Do(ctx, s.cfg.Engine, set)
}

func checkGroup(g job.Group) error {
	return cmp.Or(checkScope(g.App, ""), checkText("tag", g.Tag, job.MaxKeyLength))
}
