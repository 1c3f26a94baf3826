package job_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects/job"
)

func TestDefinitionGivesItsRevisionBack(t *testing.T) {
	revision := &job.Revision{UID: 7, Number: 2, Author: "ops", Note: "later", At: time.UnixMilli(1_900_000_000_123).UTC(), Spec: &job.Spec{
		App: "a", Name: "j", Title: "Settle", Handler: "h", Params: []byte("1"), Schedule: &job.Schedule{Cron: "@daily"},
		Owner: "ops", Tags: []string{"t"}, Runbook: "call", XXLJobID: 3, Script: &job.Script{}, Command: []string{"true"}, HTTP: &job.HTTPCall{},
	}}
	definition := revision.Definition()
	require.Equal(t, job.Spec{App: "a", Handler: "h"}, definition.Pattern.Spec)
	require.Equal(t, revision, definition.Revision())
}
