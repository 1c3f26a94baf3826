package core

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/jetjob/jetjob/scheduler/placeholder"
	"github.com/jetjob/jetjob/scheduler/schedule"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/subjects/params"
)

const (
	rememberedDeclarations = 64
	maxObjectionBytes      = 512
	workerAuthor           = "worker:"
)

// lineage is what workers have declared for a job. It is replaced, never changed.
type lineage struct {
	Digests []string `json:"digests"` // the newest last
	Version int64    `json:"version,omitempty"`
}

func (j *jobState) noteDeclared(d *subjects.Declared) {
	var digests []string
	if j.lineage != nil {
		digests = slices.DeleteFunc(slices.Clone(j.lineage.Digests), func(digest string) bool { return digest == d.Digest })
	}
	digests = append(digests, d.Digest)
	digests = digests[max(len(digests)-rememberedDeclarations, 0):]
	j.changeRarities(func(r *rarities) { r.lineage = &lineage{digests, d.Version} })
}

// declaring is one Declaration on its way to a Verdict.
type declaring struct {
	*Leader
	given   *subjects.Declaration
	app     *app
	room    int // for more declared jobs
	schemas map[string]*params.Schema
	verdict subjects.Verdict

	edits []*job.Spec
	notes []pendingNote
}

type pendingNote struct{ name, digest string }

func (l *Leader) takeDeclaration(from Address, declaration *subjects.Declaration) {
	w := l.contact(from)
	if w == nil {
		return
	}
	d := &declaring{Leader: l, given: declaration, app: w.app, schemas: map[string]*params.Schema{}}
	if err := d.decide(workerAuthor + w.id); err != nil {
		d.object("", err)
	}
	l.out.AfterCommit = append(l.out.AfterCommit, to(w, subjects.Signal{Header: subjects.Current, Verdict: &d.verdict}))
}

// overruled is an objection to a declaration that is sound.
type overruled struct{ error }

func (d *declaring) object(name string, err error) {
	_, sound := errors.AsType[overruled](err)
	d.verdict.Objections = append(d.verdict.Objections, subjects.Objection{
		Job: job.Cut(name, job.MaxNameLength), Reason: job.Cut(err.Error(), maxObjectionBytes), Overruled: sound,
	})
}

// decide judges each job by itself, and then saves together those that are new or changed.
func (d *declaring) decide(author string) error {
	if !d.app.declared {
		d.verdict.Again = true
		return fmt.Errorf("there is no app %s: create it", d.app.spec.Name)
	}
	if len(d.given.Jobs) > subjects.MaxDeclaredJobs {
		return fmt.Errorf("%d jobs are declared, and the limit is %d", len(d.given.Jobs), subjects.MaxDeclaredJobs)
	}
	d.room = subjects.MaxDeclaredJobs - d.app.declaredJobs
	seen := map[string]bool{}
	for _, spec := range d.given.Jobs {
		err := errors.New("is declared twice: remove or rename one")
		if !seen[spec.Name] {
			seen[spec.Name], err = true, d.judge(&spec)
		}
		if err != nil {
			d.object(spec.Name, err)
		}
	}
	note := "declared in code"
	if d.given.Version != 0 {
		note += fmt.Sprintf(", version %d", d.given.Version)
	}
	_, err := d.Apply(d.now, Apply{
		Jobs: d.edits, By: author, Note: note, Sight: Sight{d.app.spec.Name},
		Audit: &job.AuditEntry{Who: author, Action: "job.declare", Note: note},
	})
	if item, ok := errors.AsType[*job.ItemError](err); ok {
		err = fmt.Errorf("no job was changed, because of %s: %w", d.edits[item.Index].Name, err)
	}
	if err != nil {
		return err
	}
	for _, n := range d.notes {
		j := d.app.jobs[n.name]
		d.state.declare(j, recordItem(d.Leader, 0, func(rec *subjects.Record) *[]subjects.Declared { return &rec.Declared },
			subjects.Declared{Job: j.uid(), Digest: n.digest, Version: d.given.Version}))
	}
	return nil
}

func (s *State) declare(j *jobState, d *subjects.Declared) {
	if j.lineage == nil {
		j.app.declaredJobs++
	}
	j.noteDeclared(d)
}

func (d *declaring) judge(spec *job.Spec) error {
	paused, initial := spec.Paused, spec.Initial
	spec.Paused, spec.Initial = nil, nil
	spec.Normalize()
	if err := cmp.Or(d.checkRights(spec), spec.Validate()); err != nil { // only a valid spec is sure to encode
		return err
	}
	j, definition := d.app.jobs[spec.Name], encoded(spec)
	digest := strconv.FormatUint(xxhash.Sum64(definition), 36)
	inForce := j != nil && bytes.Equal(definition, encoded(j.definition.Spec()))
	if j != nil && j.lineage != nil {
		if isNews, err := d.weigh(j, digest, inForce); !isNews {
			return err
		}
	}
	if j == nil { // from then on, pausing is the operator's
		spec.Paused, spec.Initial = paused, initial
	}
	if err := d.checkDefinition(spec, j); err != nil {
		return err
	}
	if j == nil || j.lineage == nil {
		if d.room--; d.room < 0 {
			return fmt.Errorf("app %s has %d declared jobs, which is the limit: delete those that no worker declares any more", spec.App, subjects.MaxDeclaredJobs)
		}
	}
	d.edits, d.notes = append(d.edits, spec), append(d.notes, pendingNote{spec.Name, digest})
	return nil
}

// weigh tells whether a declaration should become the definition of a job that has been declared before.
func (d *declaring) weigh(j *jobState, digest string, inForce bool) (isNews bool, err error) {
	past := j.lineage
	switch newest := past.Digests[len(past.Digests)-1]; {
	case d.given.Version < past.Version:
		err = fmt.Errorf("version %d has declared it, and this worker has version %d", past.Version, d.given.Version)
	case digest == newest:
		if d.given.Version > past.Version {
			d.notes = append(d.notes, pendingNote{j.definition.Name, digest})
		}
		err = fmt.Errorf("%s edited it in revision %d, which stands until the declaration changes", j.definition.Pattern.Author, j.definition.Number)
	case d.given.Version > past.Version, inForce, !slices.Contains(past.Digests, digest):
		return true, nil
	default:
		err = errors.New("this declaration has been replaced by a newer one: to go back to it, raise the worker's JobsVersion or use `jetjob job rollback`")
	}
	if inForce {
		return false, nil
	}
	return false, overruled{err}
}

// checkRights keeps a worker's credential from reaching beyond what the worker itself runs.
func (d *declaring) checkRights(spec *job.Spec) error {
	switch j := d.app.jobs[spec.Name]; {
	case spec.App != d.app.spec.Name:
		return fmt.Errorf("a worker of app %s can declare only that app's jobs", d.app.spec.Name)
	case spec.Handler == "" || strings.Contains(spec.Handler, ":"):
		return errors.New("a worker can declare only jobs that run a handler: define scripts, commands and HTTP calls in a file")
	case !slices.Contains(d.given.Handlers, spec.Handler):
		return fmt.Errorf("this worker has no handler %q", spec.Handler)
	case j != nil && j.pattern().Handler == "":
		return errors.New("a script, command or HTTP job has this name: rename or delete one of them")
	case slices.ContainsFunc(parentsOf(spec), func(parent job.Ref) bool { return parent.App != spec.App }):
		return errors.New("after.jobs: a declared job cannot run after another app's: define it in a file")
	}
	return nil
}

func (d *declaring) checkDefinition(spec *job.Spec, j *jobState) error {
	if err := spec.Validate(); err != nil {
		return err
	}
	if spec.Schedule != nil {
		if _, err := schedule.Compile(*spec.Schedule, d.now.Time()); err != nil {
			return err
		}
	}
	if _, err := d.checkEdit(spec, j, nil); err != nil {
		return err
	}
	value, matters := ParamsToCheck(spec, d.now)
	if !matters {
		return nil
	}
	schema, known := d.schemas[spec.Handler]
	if !known {
		schema = params.Parse(d.given.Schemas[spec.Handler])
		d.schemas[spec.Handler] = schema
	}
	return schema.Check(value)
}

// ParamsToCheck gives what a job's handler would get at a time. A job that has no parameters and
// runs only by hand has nothing to check, since its triggers may bring them.
func ParamsToCheck(spec *job.Spec, at Millis) (value []byte, matters bool) {
	template, err := placeholder.Parse(spec)
	if err != nil || spec.Handler == "" {
		return nil, false
	}
	if template != nil {
		return template.Params(at.Time()), true
	}
	return spec.Params, spec.Params != nil || spec.Schedule != nil || spec.After != nil
}
