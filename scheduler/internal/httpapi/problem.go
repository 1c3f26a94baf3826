package httpapi

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"go.uber.org/zap"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
)

const problemType = "application/problem+json"

// huma takes these two settings only as globals.
func init() {
	huma.DefaultArrayNullable = false
	huma.NewError = parameterProblem
}

// problem is an api.Problem that huma can send.
type problem api.Problem

func (p *problem) Error() string           { return p.Detail }
func (p *problem) GetStatus() int          { return p.Status }
func (*problem) ContentType(string) string { return problemType }

// parameterProblem words what huma refuses by itself: parameters in the path and the query.
func parameterProblem(_ int, message string, causes ...error) huma.StatusError {
	err := job.Refuse(job.ErrInvalid, "%s", message)
	if detail, ok := errors.AsType[*huma.ErrorDetail](errors.Join(causes...)); ok {
		_, name, _ := strings.Cut(detail.Location, ".")
		err = &job.FieldError{Field: name, Message: detail.Message}
	}
	return (*problem)(api.ProblemOf(err))
}

// problemOf describes an error of the service, and logs it if it is the scheduler's own fault.
func (s *server) problemOf(operation string, err error) *api.Problem {
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		err = job.Refuse(job.ErrUnavailable, "the scheduler is stopping or did not finish in time; a change may still take effect")
	}
	p := api.ProblemOf(err)
	if p.Code == api.CodeInternal {
		s.log.Error("API request failed", zap.String("operation", operation), zap.Error(err))
	}
	return p
}

func writeProblem(w http.ResponseWriter, p *api.Problem) {
	w.Header().Set("Content-Type", problemType)
	w.WriteHeader(p.Status)
	_ = writeJSON(w, p) // a Problem can always be encoded
}
