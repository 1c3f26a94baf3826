package api_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
)

func overTheWire(t *testing.T, sent error) (*api.Problem, error) {
	text, err := json.Marshal(api.ProblemOf(sent))
	require.NoError(t, err)
	var problem api.Problem
	require.NoError(t, json.Unmarshal(text, &problem))
	return &problem, problem.Err()
}

func TestKindsSurviveTheWire(t *testing.T) {
	for kind, status := range map[error]int{
		job.ErrInvalid: 400, api.ErrUnauthorized: 401, job.ErrNotFound: 404, job.ErrConflict: 409,
		api.ErrTooLarge: 413, job.ErrFull: 429, job.ErrUnavailable: 503,
	} {
		sent := fmt.Errorf("because: %w", kind)
		problem, got := overTheWire(t, sent)
		assert.Equal(t, status, problem.Status)
		require.ErrorIs(t, got, kind)
		require.EqualError(t, got, sent.Error())
	}
	problem, got := overTheWire(t, errors.New("a bug"))
	assert.Equal(t, api.CodeInternal, problem.Code)
	require.NoError(t, errors.Unwrap(got))
}

func TestItemAndFieldSurviveTheWire(t *testing.T) {
	sent := &job.ItemError{Index: 0, Err: &job.FieldError{Field: "retry.count", Message: "is too high"}}
	_, got := overTheWire(t, sent)
	assert.Equal(t, sent, got)
}

func TestHugeValuesAreNotEchoed(t *testing.T) {
	huge := strings.Repeat("é", 1<<20)
	for _, err := range []error{errors.New(huge), &job.FieldError{Field: huge, Message: huge}} {
		problem := api.ProblemOf(err)
		assert.Less(t, len(problem.Detail)+len(problem.Field), 4<<10)
	}
}
