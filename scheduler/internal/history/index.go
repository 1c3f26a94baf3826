package history

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"go.uber.org/zap"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// index is a fold over the history stream. Only the holder of Store.turn changes it, under mu,
// and so may read it without.
type index struct {
	dir string
	// damaged is set by whoever finds a file unfit. The next catch-up starts afresh.
	damaged atomic.Bool

	mu sync.RWMutex
	contents
}

type contents struct {
	// segments are in stream order. Only the last may be unsaved; it is read again after a restart.
	segments []*segment
	reached  subjects.Mark
	// amended has the sequence of the latest record of each run that has more than one.
	amended map[int64]uint64
	// recounted has, for a day, the segment before which its tallies no longer count.
	recounted map[int64]uint64
	floor     uint64

	last anchor // the last message
	seq  uint64 // the last sequence, which is later if that message was deleted
	// staged is the segment on subjects.HistoryKept that awaits its commit.
	staged *segment
	// spill has the attempts of the frames just before, without their details.
	spill [][]job.Attempt
}

func openIndex(dir string, log *zap.Logger) (*index, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	x := &index{dir: dir}
	if err := x.load(); err != nil {
		log.Warn("rebuilding the history index", zap.Error(err))
		return x, x.reset()
	}
	return x, nil
}

// files lists the index's files in stream order.
func (x *index) files() (paths []string, err error) {
	entries, err := os.ReadDir(x.dir)
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), segmentSuffix) {
			paths = append(paths, filepath.Join(x.dir, entry.Name()))
		}
	}
	return paths, err
}

func (x *index) load() error {
	paths, err := x.files()
	if err != nil {
		return err
	}
	for _, path := range paths {
		if filepath.Base(path) == draftName {
			continue
		}
		seg, err := loadSegment(path)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		x.segments = append(x.segments, seg)
		x.last, x.seq, x.reached = seg.Last, seg.Last.Seq, seg.Reached
	}
	if err := x.review(); err != nil {
		return err
	}
	var previous uint64
	for _, seg := range x.segments {
		if seg.Previous != previous && seg.Previous >= x.floor {
			return fmt.Errorf("the file before %s is missing", seg.path)
		}
		previous = seg.ID
	}
	return nil
}

// review works out what the segments do to each other, and deletes those below the floor.
func (x *index) review() (err error) {
	for _, seg := range x.segments {
		x.floor = max(x.floor, seg.Floor)
	}
	x.amended, x.recounted = map[int64]uint64{}, map[int64]uint64{}
	x.segments = slices.DeleteFunc(x.segments, func(seg *segment) bool {
		if seg.ID < x.floor {
			err = errors.Join(err, os.RemoveAll(seg.path))
		}
		return seg.ID < x.floor
	})
	for _, seg := range x.segments {
		maps.Copy(x.amended, seg.Amended)
		for _, day := range seg.Recounts {
			x.recounted[day] = seg.ID
		}
	}
	return err
}

// reset empties the index.
func (x *index) reset() error {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.contents = contents{amended: map[int64]uint64{}}
	paths, err := x.files()
	for _, path := range paths {
		err = errors.Join(err, os.Remove(path))
	}
	x.damaged.Store(err != nil)
	return err
}

// newest returns the last segment, or an empty one.
func (x *index) newest() *segment {
	if len(x.segments) == 0 {
		return &segment{}
	}
	return x.segments[len(x.segments)-1]
}

// newestFirst returns the segments against the order of the stream.
func (x *index) newestFirst() []*segment {
	segments := slices.Clone(x.segments)
	slices.Reverse(segments)
	return segments
}

// open returns the segment that may still grow, or nil.
func (x *index) open() *segment {
	if seg := x.newest(); seg.ID != 0 && seg.path == "" {
		return seg
	}
	return nil
}

// superseded reports whether a later record replaces a row of runTable.
func (x *index) superseded(v *view, row int) bool {
	seq, ok := x.amended[v.at(idColumn, row)]
	return ok && uint64(v.at(seqColumn, row)) < seq
}

// save writes a segment's file, and puts the segment in place of the one with its id, or else last.
func (x *index) save(seg *segment) error {
	saved, err := seg.draft(x.dir)
	if err != nil {
		return err
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if err := os.Rename(filepath.Join(x.dir, draftName), saved.path); err != nil {
		return err
	}
	if i := slices.IndexFunc(x.segments, func(s *segment) bool { return s.ID == seg.ID }); i >= 0 {
		x.segments[i] = saved
		return nil
	}
	x.segments = append(x.segments, saved)
	return x.review()
}

// saveOpen ends the open segment.
func (x *index) saveOpen() error {
	seg := x.open()
	if seg == nil {
		return nil
	}
	x.mu.Lock()
	seg.settleCounts()
	x.mu.Unlock()
	return x.save(seg)
}
