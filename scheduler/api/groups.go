package api

import "github.com/jetjob/jetjob/subjects/job"

// PauseGroup pauses the jobs of an app, those with a tag, or those of an app with a tag.
type PauseGroup struct {
	job.Group
	Note string `json:"note,omitempty" doc:"Why. At most 256 bytes."`
}

// ResumeGroup undoes the PauseGroup with the same app and tag. What was paused in another way stays paused.
type ResumeGroup struct {
	job.Group
	Force bool   `json:"force,omitempty" doc:"Resumes every job of the group, whatever paused it."`
	Note  string `json:"note,omitempty" doc:"Why, for the audit trail."`
}
