package worker

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/subjects/params"
)

// Declare defines a job that runs the handler. The worker tells the scheduler when it starts, and
// logs whatever is not taken. App and Handler may be left out, and Name is the handler's by default.
// Paused counts only when the job is created.
//
// A declaration that the job has had before does not replace a later one, so an old replica that
// restarts undoes nothing. To go back on purpose, see Config.JobsVersion.
func Declare(spec job.Spec) HandlerOption {
	return func(h *Handler) { h.jobs = append(h.jobs, spec) }
}

// schemasOf leaves out those past the limit. Their handlers find wrong parameters only when they run.
func schemasOf(handlers []Handler, log *zap.Logger) map[string]json.RawMessage {
	schemas, room := map[string]json.RawMessage{}, subjects.MaxSchemaBytes
	for _, h := range handlers {
		if h.schema == nil {
			continue
		}
		if text, err := json.Marshal(h.schema); err == nil && len(text) <= room {
			schemas[h.name], room = text, room-len(text)
		} else {
			log.Warn("too many schemas: the scheduler will not check this handler's parameters", zap.String("handler", h.name))
		}
	}
	return schemas
}

// declarationOf is the report that declares the handlers' jobs, or nil if there are none.
func declarationOf(config Config, handlers []Handler, schemas map[string]json.RawMessage) ([]byte, error) {
	d := subjects.Declaration{Version: config.JobsVersion, Schemas: map[string]json.RawMessage{}}
	jobs := map[string]job.Spec{}
	for _, h := range handlers {
		for _, spec := range h.jobs {
			spec.App, spec.Name, spec.Handler = cmp.Or(spec.App, config.App), cmp.Or(spec.Name, h.name), cmp.Or(spec.Handler, h.name)
			spec.Normalize()
			if _, taken := jobs[spec.Name]; taken {
				return nil, fmt.Errorf("two jobs are declared as %q: give one another Name", spec.Name)
			}
			if err := checkDeclared(&spec, config.App, h.name, h.schema); err != nil {
				return nil, fmt.Errorf("declared job %q: %w", spec.Name, err)
			}
			jobs[spec.Name] = spec
		}
		if len(h.jobs) > 0 {
			d.Handlers = append(d.Handlers, h.name)
			if schema := schemas[h.name]; schema != nil {
				d.Schemas[h.name] = schema
			}
		}
	}
	if len(jobs) == 0 {
		return nil, nil
	}
	for _, name := range slices.Sorted(maps.Keys(jobs)) {
		d.Jobs = append(d.Jobs, jobs[name])
	}
	report, err := subjects.Marshal(&subjects.Report{Header: subjects.Current, Declaration: &d})
	if len(jobs) > subjects.MaxDeclaredJobs || len(report) > subjects.MaxDeclarationBytes {
		return nil, fmt.Errorf("%d jobs of %d KiB are declared, and the limits are %d and %d KiB: define some in a file",
			len(jobs), len(report)>>10, subjects.MaxDeclaredJobs, subjects.MaxDeclarationBytes>>10)
	}
	return report, err
}

// checkDeclared finds what it can without the scheduler, which alone reads schedules and placeholders.
func checkDeclared(spec *job.Spec, app, handler string, schema *params.Schema) error {
	if spec.App != app || spec.Handler != handler {
		return fmt.Errorf("it must run handler %q of app %s: leave out App and Handler", handler, app)
	}
	if err := spec.Validate(); err != nil || spec.Params == nil || strings.Contains(string(spec.Params), "{{") {
		return err
	}
	return schema.Check(spec.Params)
}

// herald declares the worker's jobs until the leader has answered.
type herald struct {
	verdicts chan *subjects.Verdict
	signs    chan struct{} // of a leader
}

func newHerald() herald { return herald{make(chan *subjects.Verdict, 1), make(chan struct{}, 1)} }

func (h herald) hear(signal *subjects.Signal) {
	if signal.Verdict == nil {
		hint(h.signs)
		return
	}
	select {
	case h.verdicts <- signal.Verdict:
	default:
	}
}

const firstVerdictWait, maxVerdictWait = 2 * time.Second, time.Minute

// declare repeats itself only while a leader is heard, so that an outage does not fill the inbox.
func (s *session) declare(ctx context.Context) {
	for wait := firstVerdictWait; s.link.Store(ctx, subjects.Results(s.config.App, s.id), s.declaration) == nil; wait = min(2*wait, maxVerdictWait) {
		var signs <-chan struct{}
		for overdue, again := time.After(wait), false; !again; {
			select {
			case <-ctx.Done():
				return
			case verdict := <-s.herald.verdicts:
				if s.logVerdict(verdict); !verdict.Again {
					return
				}
			case <-overdue:
				signs = s.herald.signs
			case <-signs:
				again = true
			}
		}
	}
}

func (s *session) logVerdict(verdict *subjects.Verdict) {
	for _, o := range verdict.Objections {
		fields := []zap.Field{zap.String("job", o.Job), zap.String("reason", o.Reason)}
		switch {
		case o.Job == "":
			s.log.Error("the scheduler refused the declared jobs", fields[1])
		case o.Overruled:
			s.log.Warn("a job is not as this worker declares it", fields...)
		default:
			s.log.Error("the scheduler refused a declared job", fields...)
		}
	}
	if len(verdict.Objections) == 0 {
		s.log.Info("the declared jobs are in place")
	}
}
