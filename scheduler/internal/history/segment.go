package history

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// indexFormat must rise with any change to the files or to a body. The index is then rebuilt.
const indexFormat = 5

const (
	segmentSuffix = ".segment"
	draftName     = "draft" + segmentSuffix
)

// anchor identifies a message, and with it the stream up to there.
type anchor struct {
	Seq      uint64
	Checksum uint32
}

// segment indexes one segment of the stream. It grows in memory, and is then saved as a file that
// is never changed in place: the parts of its tables, its exported fields as JSON, and their length.
// Only the exported fields stay in memory.
type segment struct {
	Format   int
	ID       uint64
	Previous uint64 // the segment before it, so that a missing file is noticed
	Kept     bool   // it is from subjects.HistoryKept, so its runs are summaries

	Last             anchor
	Reached          subjects.Mark
	Opened, Modified time.Time
	StreamBytes      int64

	Tables   [tableCount]table
	Runs     int64
	FirstEnd time.Time // of its runs
	Days     []int64   // that it has tallies for
	Jobs     jobSieve  // that it has runs or tallies of

	// What it does to earlier segments.
	Amended  map[int64]uint64 // see index.amended
	Recounts []int64          // see index.recounted
	Floor    uint64

	path   string  // empty until it is saved
	counts counter // of its own runs, until it is saved
	pulse  pulse   // likewise
}

func (s *segment) indexBytes() int64 {
	n := int64(4 << 10) // its outline, and the rest of a disk block
	for i := range s.Tables {
		for p, e := range s.Tables[i].Extents {
			n += max(e.Length, int64(len(s.Tables[i].parts[p])))
		}
	}
	return n
}

func (s *segment) bytes() int64 { return s.StreamBytes + s.indexBytes() }

// addRun adds one row for each worker of the run, and at least one. Flags go into their keys.
func (s *segment) addRun(r *job.Run, seq uint64, flags int64) {
	workers := make([]int64, 0, 8)
	for i := range r.Attempts {
		workers = append(workers, hash(r.Attempts[i].Worker, workerBits))
	}
	if len(workers) == 0 {
		workers = append(workers, 0)
	}
	slices.Sort(workers)
	s.addStep(r)
	t := &s.Tables[runTable]
	key, span := nameKey(r.App, r.Job)|statusKey(r.Status)|flags, addBody(t, r, codeSummary)
	for _, worker := range slices.Compact(workers) {
		t.add(row{key | worker, r.ID, r.ScheduledAt.UnixMilli(), r.JobUID, int64(seq), span})
		key |= repeatBit
	}
	if s.Runs++; s.Runs == 1 || r.EndedAt.Before(s.FirstEnd) {
		s.FirstEnd = r.EndedAt
	}
}

func (s *segment) addRevision(r *job.Revision) {
	data, _ := subjects.Marshal(r) // it has been through JSON as part of its frame
	t := &s.Tables[revisionTable]
	t.add(row{idColumn: int64(r.Number), uidColumn: r.UID, spanColumn: addBody(t, new(string(data)), text)})
}

func (s *segment) addTally(c *tally) {
	t := &s.Tables[dayTable(c.job)]
	t.add(row{keyColumn: nameKey(c.app, c.job), timeColumn: c.day, uidColumn: c.uid, spanColumn: addBody(t, c, codeTally)})
	if at, found := slices.BinarySearch(s.Days, c.day); !found {
		s.Days = slices.Insert(s.Days, at, c.day)
	}
}

// settleCounts turns the counts of the segment's runs into rows. No run is added afterwards.
func (s *segment) settleCounts() {
	for _, tallies := range [][]tally{s.counts.tallies, s.counts.totals()} {
		for i := range tallies {
			s.addTally(&tallies[i])
		}
	}
	s.counts.tallies = s.counts.tallies[:0]
	clear(s.counts.places)
	s.settlePulse()
}

// inherit takes over the memory of a segment that has been saved, and that nobody reads any more.
func (s *segment) inherit(old *segment) {
	s.counts = old.counts
	for i := range s.Tables {
		for p, part := range old.Tables[i].parts {
			s.Tables[i].parts[p] = part[:0]
		}
	}
}

// draft writes the segment to a file that is whole and on disk, but not yet under its name, and
// returns the segment as it is once the file is there.
func (s segment) draft(dir string) (_ *segment, err error) {
	file, err := os.OpenFile(filepath.Join(dir, draftName), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	s.Tables[runTable].setStraysApart()
	s.Tables[flowTable].setStraysApart()
	s.counts, s.Jobs = counter{}, sieveOf(s.Tables[runTable].parts[keyColumn], s.Tables[jobDayTable].parts[keyColumn])
	var offset int64
	for i := range s.Tables {
		t := &s.Tables[i]
		for p, part := range t.parts {
			if _, err := file.Write(part); err != nil {
				return nil, err
			}
			t.Extents[p], t.parts[p] = extent{offset, int64(len(part)), checksum(part)}, nil
			offset += int64(len(part))
		}
	}
	s.Format, s.path = indexFormat, filepath.Join(dir, fmt.Sprintf("%020d%s", s.ID, segmentSuffix))
	outline, err := subjects.Marshal(&s)
	if err != nil {
		return nil, err
	}
	outline = seal(outline, 0)
	if _, err := file.Write(binary.LittleEndian.AppendUint32(outline, uint32(len(outline)))); err != nil {
		return nil, err
	}
	return &s, file.Sync()
}

func loadSegment(path string) (*segment, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	var tail [4]byte
	end := info.Size() - int64(len(tail))
	if _, err := file.ReadAt(tail[:], end); err != nil {
		return nil, err
	}
	start := end - int64(binary.LittleEndian.Uint32(tail[:]))
	if start < 0 {
		return nil, errDamaged
	}
	outline := make([]byte, end-start)
	if _, err := file.ReadAt(outline, start); err != nil {
		return nil, err
	}
	if outline, err = unseal(outline); err != nil {
		return nil, err
	}
	s := &segment{path: path}
	if err := subjects.Unmarshal(outline, s); err != nil {
		return nil, err
	}
	if s.Format != indexFormat {
		return nil, fmt.Errorf("it has format %d, not %d", s.Format, indexFormat)
	}
	return s, nil
}
