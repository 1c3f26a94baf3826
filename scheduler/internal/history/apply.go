package history

import (
	"errors"
	"slices"
	"time"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// message is a frame as the stream holds it.
type message struct {
	*subjects.Frame
	anchor
	kept bool
	size int
}

func newMessage(frame *subjects.Frame, subject string, seq uint64, data []byte) message {
	const overhead = 100 // the stream's own record, with the subject and the fence
	return message{frame, anchor{seq, checksum(data)}, subject == subjects.HistoryKept, len(data) + overhead}
}

// vet refuses a frame that no leader would have written at this point of the stream.
func (x *index) vet(m message) error {
	switch newest := x.newest(); {
	case m.Segment == 0 || m.Segment > m.Seq || m.Segment < newest.ID,
		m.Segment == newest.ID && (m.kept || x.open() == nil):
		return errors.New("its segment is out of order")
	case !m.Reached.Covers(x.reached):
		return errors.New("its journal position is out of order")
	case slices.Contains(m.Revisions, nil):
		return errors.New("it has an empty record")
	case m.Spilled != 0 && (len(m.Runs) != 1 || m.Spilled < 0 || m.Spilled > len(x.spill)):
		return errors.New("the attempts of its run are missing")
	case m.Commit != nil && (!m.kept || m.Commit.Floor > m.Segment):
		return errors.New("its commit is out of place")
	default:
		return nil
	}
}

// skip passes over a message that is no frame.
func (x *index) skip(a anchor) { x.last, x.seq, x.spill = a, a.Seq, nil }

// apply folds in the next frame. After an error it may be tried again.
func (x *index) apply(m message) error {
	seg, err := x.segmentFor(m)
	if err != nil {
		return err
	}
	x.mu.Lock()
	x.addFrame(seg, m)
	x.mu.Unlock()
	if m.Commit != nil {
		if err := x.commit(seg, m.Commit); err != nil {
			// Part of it may have taken effect, and only a fresh start is sure to be right.
			x.damaged.Store(true)
			return err
		}
	}
	x.last, x.seq = m.anchor, m.Seq
	return nil
}

func (x *index) segmentFor(m message) (*segment, error) {
	for _, seg := range []*segment{x.staged, x.open()} {
		if seg != nil && seg.ID == m.Segment && seg.Kept == m.kept {
			return seg, nil
		}
	}
	old := x.open()
	if err := x.saveOpen(); err != nil {
		return nil, err
	}
	seg := &segment{ID: m.Segment, Previous: x.newest().ID, Kept: m.kept, Opened: m.At, Amended: map[int64]uint64{}}
	if old != nil && !m.kept {
		seg.inherit(old)
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.staged = nil; m.kept {
		x.staged = seg
	} else {
		x.segments = append(x.segments, seg)
	}
	return seg, nil
}

func (x *index) addFrame(seg *segment, m message) {
	seg.Last, seg.Reached, seg.Modified = m.anchor, m.Reached, m.At
	seg.StreamBytes += int64(m.size)
	x.reached = m.Reached
	if len(m.Attempts) > 0 {
		attempts := slices.Clone(m.Attempts)
		dropDetails(attempts)
		x.spill = append(x.spill, attempts)
		return
	}
	amends := make(map[int64]*job.Day, len(m.Amends))
	for _, a := range m.Amends {
		amends[a.Run], seg.Amended[a.Run], x.amended[a.Run] = a.Was, m.Seq, m.Seq
	}
	for _, run := range m.Runs {
		var flags int64
		if !m.kept && (m.Spilled > 0 || hasDetails(run)) {
			flags = detailBit
		}
		if m.Spilled > 0 {
			run = clone(run)
			run.Attempts = slices.Concat(x.spill[len(x.spill)-m.Spilled:]...)
		}
		seg.addRun(run, m.Seq, flags)
		if was, amended := amends[run.ID]; amended {
			seg.counts.amend(run, was)
			seg.pulse.amend(run, was)
		} else if !m.kept {
			seg.counts.count(run)
			seg.pulse.count(run)
		}
	}
	x.spill = nil
	for _, revision := range m.Revisions {
		seg.addRevision(revision)
	}
	for _, uid := range m.Deleted {
		seg.Tables[revisionTable].add(row{idColumn: deletion, uidColumn: uid})
	}
	for _, stored := range m.Tallies {
		seg.addTally(&tally{scope{stored.App, stored.Job, stored.JobUID, dayOf(stored.Date)}, sumsOf(&stored.Day)})
	}
}

// commit makes the staged segment count. Its file is written last, so that a crash repeats the rest.
func (x *index) commit(seg *segment, c *subjects.Commit) error {
	seg.Floor, seg.Recounts = c.Floor, nil
	for _, date := range c.Days {
		seg.Recounts = append(seg.Recounts, dayOf(date))
	}
	if c.Purge != nil {
		// The summaries that it keeps must show before their originals go.
		x.mu.Lock()
		x.segments = append(x.segments, seg)
		x.mu.Unlock()
		for _, old := range x.segments {
			if old != seg && slices.Contains(c.Segments, old.ID) {
				if err := x.purge(old, c.Purge); err != nil {
					return err
				}
			}
		}
	}
	x.staged = nil
	return x.save(seg)
}

// purge writes a segment anew, without the runs that p selects.
func (x *index) purge(old *segment, p *subjects.Purge) error {
	fresh := *old
	fresh.Tables[runTable], fresh.Tables[flowTable], fresh.Runs, fresh.FirstEnd = table{}, table{}, 0, time.Time{}
	fresh.Tables[minuteTable], fresh.Tables[hourTable] = table{}, table{}
	err := x.eachRun(old, func(v *view, row int) {
		if run := decode(v, row, codeSummary); !p.Matches(run) {
			fresh.addRun(run, uint64(v.at(seqColumn, row)), v.at(keyColumn, row)&detailBit)
			if !old.Kept {
				fresh.pulse.count(run)
			}
		}
	})
	fresh.settlePulse()
	for _, kind := range []int{revisionTable, jobDayTable, totalDayTable} {
		err = errors.Join(err, x.scan([]*segment{old}, kind, func(v *view) {
			for p := range partCount {
				fresh.Tables[kind].parts[p] = slices.Clone(v.part(p))
			}
		}))
	}
	if err != nil {
		return err
	}
	return x.save(&fresh)
}

// eachRun visits the first row of each run whose latest record is in the segment.
func (x *index) eachRun(seg *segment, visit func(v *view, row int)) error {
	return x.scan([]*segment{seg}, runTable, func(v *view) {
		v.part(bodyPart)
		for row := range v.Rows {
			if v.at(keyColumn, row)&repeatBit == 0 && !x.superseded(v, row) && v.err == nil {
				visit(v, row)
			}
		}
	})
}
