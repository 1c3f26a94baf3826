package xxlimport

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/jetjob/jetjob/scheduler/placeholder"
	"github.com/jetjob/jetjob/scheduler/schedule"
	"github.com/jetjob/jetjob/subjects/job"
)

// Spec converts what the row says of the job itself: not its id, its children or its state.
// The line says what differs. With an error, the job cannot run here at all.
func (j *Job) Spec(ref job.Ref, zone string, now time.Time) (*job.Spec, *Line, error) {
	spec := &job.Spec{App: ref.App, Name: ref.Name, Title: oneLine(j.Title), Owner: oneLine(j.Author)}
	line := &Line{ID: j.ID, Title: spec.Title, Verdict: Same}
	if j.Fault != "" {
		return nil, line, errors.New(j.Fault)
	}
	if len(spec.Owner) > job.MaxLabelLength {
		spec.Owner = job.Cut(spec.Owner, job.MaxLabelLength)
		line.change("its author is cut to %d bytes", job.MaxLabelLength)
	}
	if j.Param != "" {
		spec.Params = Params(placeholder.Escape(j.Param))
	}
	if err := j.setAction(spec, line); err != nil {
		return nil, line, err
	}
	j.setPolicies(spec, line)
	j.setAlerts(spec, line)
	j.setSchedule(spec, line, zone, now)
	spec.Normalize()
	_, err := placeholder.Parse(spec)
	return spec, line, cmp.Or(spec.Validate(), err)
}

// Params makes a parameter a JSON string, even if it looks like JSON, so that it reaches a handler byte for byte.
func Params(text string) json.RawMessage {
	quoted, _ := json.Marshal(text) // any string can be encoded
	return quoted
}

func oneLine(text string) string {
	return strings.TrimSpace(strings.Join(strings.FieldsFunc(text, unicode.IsControl), " "))
}

func (j *Job) setAction(spec *job.Spec, line *Line) error {
	if lang, ok := langs.ours(j.GlueType); ok {
		spec.Script = &job.Script{Lang: lang, Source: j.GlueSource}
		if lang == job.LangShell && strings.Contains(j.GlueSource, "\r\n") {
			line.change("its script had CRLF line ends, which bash does not take, and now has LF")
		}
		return nil
	}
	if !strings.EqualFold(strings.TrimSpace(j.GlueType), Bean) {
		return fmt.Errorf("the GLUE type %.60q is not known", j.GlueType)
	}
	if spec.Handler = strings.TrimSpace(j.Handler); spec.Handler != j.Handler {
		line.change("the blanks around its handler's name are removed")
	}
	return nil
}

func (j *Job) setPolicies(spec *job.Spec, line *Line) {
	var known bool
	if spec.Route, known = routes.ours(j.Route); !known {
		line.change("the route %.60q is not known, so it gets %s", j.Route, job.RoutePool)
	}
	if spec.Overlap, known = overlaps.ours(j.Block); !known && j.Block != "" {
		line.change("the block strategy %.60q is not known, so runs queue, as they did on a Java executor", j.Block)
	}
	if spec.Misfire, known = misfires.ours(j.Misfire); !known {
		if spec.Misfire = job.MisfireSkip; j.Misfire != "" {
			line.change("the misfire strategy %.60q is not known, so misfires are skipped", j.Misfire)
		}
	}
	const maxSeconds = int(job.MaxDuration / time.Second)
	spec.Timeout = job.Duration(time.Duration(min(max(j.Timeout, 0), maxSeconds)) * time.Second)
	spec.Retry = &job.Retry{Count: min(max(j.Retries, 0), job.MaxRetries)}
	if j.Timeout > maxSeconds {
		line.change("its timeout of %d s is cut to the limit of %s", j.Timeout, spec.Timeout)
	}
	if j.Retries > job.MaxRetries {
		line.change("its %d retries are cut to the limit of %d", j.Retries, job.MaxRetries)
	}
}

func (j *Job) setAlerts(spec *job.Spec, line *Line) {
	var addresses []string
	for _, address := range Items(j.AlarmEmail) {
		switch {
		case slices.Contains(addresses, address):
		case job.ValidateAddress(address) != nil:
			// It is not quoted: people keep the secret addresses of chat robots in this column.
			line.change("an alarm address is left out, as it is not one e-mail address")
		case len(addresses) == job.MaxAlertTargets:
			line.change("the alarm address %s is left out, past the limit of %d", address, job.MaxAlertTargets)
		default:
			addresses = append(addresses, address)
		}
	}
	spec.Alerts = &job.Alerts{Email: addresses}
}

func (j *Job) scheduleType() string {
	return cmp.Or(strings.ToUpper(strings.TrimSpace(j.ScheduleType)), NoSchedule)
}

func (j *Job) setSchedule(spec *job.Spec, line *Line, zone string, now time.Time) {
	if j.scheduleType() == NoSchedule {
		return
	}
	wanted, err := j.schedule(line, zone)
	var fires schedule.Schedule
	if err == nil {
		fires, err = schedule.Compile(wanted, now)
	}
	switch next := time.UnixMilli(j.NextFire); {
	case err != nil:
		line.refuse("its schedule %.130q is left out: %v", j.ScheduleConf, err)
	case fires.Next(now).IsZero():
		line.change("its schedule %q has no time left, and is left out", j.ScheduleConf)
	default:
		if spec.Schedule = &wanted; j.Running && j.NextFire > 0 && wanted.Cron != "" && !firesAt(fires, next) {
			line.change("XXL-JOB was to fire it next at %s, which is not a time of its schedule here (%s)", next.UTC().Format(time.RFC3339), fires.Describe())
		}
	}
}

func (j *Job) schedule(line *Line, zone string) (job.Schedule, error) {
	switch j.scheduleType() {
	case Cron:
		expression, ignored, err := cronAsRun(j.ScheduleConf)
		if ignored {
			line.change("XXL-JOB ignores part of %q, and ran it as %q, which is kept", j.ScheduleConf, expression)
		}
		return job.Schedule{Cron: expression, Zone: zone}, err
	case FixedRate:
		seconds, err := strconv.ParseInt(strings.TrimSpace(j.ScheduleConf), 10, 32)
		if err != nil || seconds < 1 {
			return job.Schedule{}, errors.New("a fixed rate is a whole number of seconds, from 1")
		}
		rate := job.Schedule{Every: job.Duration(time.Duration(seconds) * time.Second), Zone: zone}
		if j.Running && j.NextFire > 0 {
			rate.Start = time.UnixMilli(j.NextFire) // keeps its phase
		}
		return rate, nil
	}
	return job.Schedule{}, fmt.Errorf("the schedule type %.60q is not known", j.ScheduleType)
}
