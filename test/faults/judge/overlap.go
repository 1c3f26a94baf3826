package judge

import (
	"cmp"
	"slices"
	"time"
)

func (t *trial) findOverlaps() {
	byJob := map[string][]*execution{}
	for i := range t.Witness {
		if e := &t.Witness[i]; t.Jobs[e.Job].Exclusive {
			byJob[e.Job] = append(byJob[e.Job], e)
		}
	}
	for _, executions := range byJob {
		slices.SortFunc(executions, func(a, b *execution) int { return a.Start.Compare(b.Start) })
		for i, a := range executions {
			end := a.End
			if end.IsZero() {
				end, _ = t.death(a)
			}
			for _, b := range executions[i+1:] {
				if !b.Start.Before(end) {
					break
				}
				pair := []*execution{a, b}
				slices.SortFunc(pair, func(a, b *execution) int { return cmp.Compare(a.Fence, b.Fence) })
				if t.givenUp(pair[0], pair[1].Start) {
					t.CutOff++
				} else {
					t.find(Overlapped, "%+v and %+v", *a, *b)
				}
			}
		}
	}
}

// givenUp reports whether an attempt may have been lost at some time. History does not always show
// that, since a late result replaces the loss. Then the attempt must have been out for long enough,
// and a fault must have come between its worker and NATS.
func (t *trial) givenUp(e *execution, at time.Time) bool {
	const recovery = time.Second // for a process to wake, or to connect again
	out := e.Start
	for _, i := range t.Injuries {
		if i.Harm == Freeze && i.Worker == e.Worker && i.From.Before(out) && i.Until.Add(recovery).After(e.Start) {
			out = i.From // it may have had the attempt before it froze
		}
	}
	return t.lost[e.Fence] || at.Sub(out) >= t.GoneAfter && slices.ContainsFunc(t.Injuries, func(i Injury) bool {
		return (i.Worker == "" || i.Worker == e.Worker) && i.From.Before(at) && i.Until.Add(recovery).After(out)
	})
}
