package judge

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/jetjob/jetjob/subjects/job"
)

func second(n float64) time.Time {
	return time.Unix(1_800_000_000, 0).Add(time.Duration(n * float64(time.Second)))
}

// story is evidence that can be doctored.
type story struct {
	Evidence
	runs []*job.Run
}

// ran adds a run that succeeds within half a second. Its attempt has ten times its id.
func (s *story) ran(id int64, name string, at float64) *execution {
	e := execution{
		Job: name, Run: id, Fence: 10 * id, Attempt: 1, Revision: 1, Worker: "a", PID: 7,
		ScheduledAt: second(at), Start: second(at), End: second(at + 0.5),
	}
	run := &job.Run{ID: id, Job: name, Status: job.Succeeded, ScheduledAt: e.ScheduledAt, Attempts: []job.Attempt{
		{ID: e.Fence, Number: 1, Revision: 1, Worker: "a", Status: job.Succeeded, StartedAt: e.Start, EndedAt: e.End},
	}}
	if s.Jobs[name].Grid != nil {
		run.Cause = job.CauseSchedule
	}
	s.Witness, s.runs = append(s.Witness, e), append(s.runs, run)
	return s.seen(id)
}

func (s *story) seen(id int64) *execution {
	return &s.Witness[slices.IndexFunc(s.Witness, func(e execution) bool { return e.Run == id })]
}

func (s *story) run(id int64) *job.Run {
	return s.runs[slices.IndexFunc(s.runs, func(r *job.Run) bool { return r.ID == id })]
}

func (s *story) unsee(id int64) {
	s.Witness = slices.DeleteFunc(s.Witness, func(e execution) bool { return e.Run == id })
}

func (s *story) unlist(id int64) {
	s.runs = slices.DeleteFunc(s.runs, func(r *job.Run) bool { return r.ID == id })
}

func (s *story) erase(id int64) { s.unsee(id); s.unlist(id) }

func (s *story) lose(id int64) {
	run := s.run(id)
	run.Status, run.Reason, run.Attempts[0].Status = job.Lost, &job.Reason{Code: job.ReasonWorkerGone}, job.Lost
}

func (s *story) prolong(id int64, until float64) {
	s.seen(id).End, s.run(id).Attempts[0].EndedAt = second(until), second(until)
}

func (s *story) injure(harm Harm, worker string, pid int) {
	s.Injuries = append(s.Injuries, Injury{Harm: harm, Worker: worker, PID: pid, From: second(1.2), Until: second(4)})
}

const (
	firstTick, middleTick, lastTick = 1, 2, 3
	firstSolo, middleSolo, lastSolo = 4, 5, 6
	parent, child, once             = 7, 8, 9
)

func honest() *story {
	grid := &Grid{Every: time.Second, From: second(0.5), Until: second(3.5)}
	s := &story{Evidence: Evidence{
		Jobs: map[string]*Job{
			"tick": {Grid: grid, Certain: true}, "solo": {Grid: grid, Exclusive: true},
			"parent": {Certain: true}, "child": {Parent: "parent", Certain: true}, "once": {},
		},
		Triggers: []Trigger{{"parent", parent}, {"once", once}}, GoneAfter: time.Second,
	}}
	for i := range int64(3) {
		s.ran(firstTick+i, "tick", float64(i+1))
		s.ran(firstSolo+i, "solo", float64(i+1))
	}
	s.ran(parent, "parent", 1).Tag = "0"
	s.ran(child, "child", 2).Parent = parent
	s.ran(once, "once", 1).Tag = "1"
	return s
}

func (s *story) judge() *Verdict {
	s.History = slices.Values(s.runs)
	return Judge(&s.Evidence)
}

func TestTheJudgeFindsWhatWasDoctored(t *testing.T) {
	for name, c := range map[string]struct {
		doctor func(*story)
		want   Offence
	}{
		"the first fire is dropped":    {func(s *story) { s.erase(firstTick) }, Missed},
		"a fire is dropped":            {func(s *story) { s.erase(middleTick) }, Missed},
		"the last fire is dropped":     {func(s *story) { s.erase(lastTick) }, Missed},
		"a fire is skipped unseen":     {func(s *story) { s.erase(middleSolo) }, Missed},
		"a job never fires":            {func(s *story) { s.erase(firstSolo); s.erase(middleSolo); s.erase(lastSolo) }, Missed},
		"a trigger is dropped":         {func(s *story) { s.erase(once) }, Missed},
		"a child is dropped":           {func(s *story) { s.erase(child) }, Missed},
		"lost on the way to a worker":  {func(s *story) { s.lose(once); s.unsee(once) }, Missed},
		"a due time has two runs":      {func(s *story) { s.ran(20, "tick", 2) }, Doubled},
		"a fire is off the grid":       {func(s *story) { s.ran(20, "solo", 3.6) }, Doubled},
		"a key has two runs":           {func(s *story) { s.ran(20, "once", 1).Tag = "1" }, Doubled},
		"a parent has two children":    {func(s *story) { s.ran(20, "child", 3).Parent = parent }, Doubled},
		"an attempt starts twice":      {func(s *story) { s.Witness = append(s.Witness, *s.seen(once)) }, Doubled},
		"history forgets a run":        {func(s *story) { s.unlist(once) }, LostResult},
		"history forgets an attempt":   {func(s *story) { s.run(middleTick).Attempts = nil }, LostResult},
		"history invents a success":    {func(s *story) { s.unsee(once) }, LostResult},
		"history turns a failure":      {func(s *story) { s.seen(once).Failed = true }, LostResult},
		"history has other times":      {func(s *story) { s.seen(once).End = second(9) }, LostResult},
		"a run never ends":             {func(s *story) { s.run(once).Status = job.Running }, LostResult},
		"lost though its worker lived": {func(s *story) { s.lose(once); s.injure(Cut, "a", 7) }, LostResult},
		"lost as another process died": {func(s *story) { s.lose(once); s.injure(Kill, "a", 6) }, LostResult},
		"lost long before a kill":      {func(s *story) { s.lose(once); s.injure(Kill, "a", 7) }, LostResult},
		"two runs overlap":             {func(s *story) { s.prolong(firstSolo, 2.1) }, Overlapped},
		"as another worker is cut off": {func(s *story) { s.prolong(firstSolo, 2.1); s.injure(Cut, "b", 8) }, Overlapped},
		"a paused job fires":           {func(s *story) { s.Jobs["solo"].Edits = []Edit{{1, second(2.4), second(2.5), true}} }, Disobeyed},
		"an old revision runs":         {func(s *story) { s.Jobs["solo"].Edits = []Edit{{2, second(2.4), second(2.5), false}} }, Disobeyed},
	} {
		t.Run(name, func(t *testing.T) {
			s := honest()
			c.doctor(s)
			verdict := s.judge()
			assert.False(t, verdict.Clean())
			for offence, count := range verdict.Offences {
				assert.Equal(t, Offence(offence) == c.want, count > 0, "%s: %q", Offence(offence), verdict.Examples)
			}
		})
	}
}

func TestTheJudgeAllowsWhatIsPromisedNoBetter(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*story)
		want   Verdict
	}{
		"nothing goes wrong": {func(*story) {}, Verdict{Runs: 9, Executions: 9}},
		"an attempt dies with its worker": {
			func(s *story) { s.lose(firstSolo); s.seen(firstSolo).End = time.Time{}; s.injure(Kill, "a", 7) },
			Verdict{Runs: 9, Executions: 9, Died: 1},
		},
		"a worker that is cut off goes on": {
			func(s *story) { s.prolong(firstSolo, 2.1); s.injure(Cut, "a", 7) },
			Verdict{Runs: 9, Executions: 9, CutOff: 1},
		},
		"one record stands for two due times": {func(s *story) {
			s.unsee(firstSolo)
			s.erase(middleSolo)
			run := s.run(firstSolo)
			run.Status, run.Attempts = job.Missed, nil
			run.Reason, run.Gap = &job.Reason{Code: job.ReasonNoLeader}, &job.Gap{Through: second(2), Count: 2}
		}, Verdict{Runs: 7, Executions: 7}},
		"a paused job does not fire": {
			func(s *story) { s.erase(lastSolo); s.Jobs["solo"].Edits = []Edit{{1, second(2.4), second(2.5), true}} },
			Verdict{Runs: 8, Executions: 8},
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := honest()
			c.change(s)
			assert.Equal(t, &c.want, s.judge())
		})
	}
}
