package console

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// A browser holds only a window of a log, so its size does not matter there. Searches are made here.
const (
	windowLines   = 1000
	shownBytes    = 4 << 10 // of a line; a download has it whole
	streamTimeout = time.Minute
)

// logRecord is one line of the stream that the log's script reads.
type logRecord struct {
	Lines []job.LogLine `json:"lines,omitempty"`
	// Earlier and Later say that the log goes on beyond the window.
	Earlier bool `json:"earlier,omitempty"`
	Later   bool `json:"later,omitempty"`
	// End closes a stream that is complete. One that stops without it is to be resumed.
	End bool `json:"end,omitempty"`
}

var errWindowFull = errors.New("the window is full")

// logPosition reads ATTEMPT-LINE.
func (v *visit) logPosition(name string) (p api.LogPosition, given bool) {
	_, err := fmt.Sscanf(v.text(name), "%d-%d", &p.Attempt, &p.Line)
	return p, err == nil
}

// readLog gives emit the lines that match the search, of the chosen attempt or of all.
func (v *visit) readLog(query api.LogQuery, emit func([]job.LogLine) error) error {
	if v.form.Has("number") {
		query.Shard, query.Attempt = new(int(v.number("shard"))), int(v.number("number"))
	}
	ctx, search := v.r.Context(), strings.ToLower(v.form.Get("q")) // a stream is not held to a page's time
	log, err := v.service.OpenLog(ctx, v.who, v.runID(), query)
	if err != nil {
		return err
	}
	var matches []job.LogLine
	return log.Read(ctx, func(lines []job.LogLine) error {
		matches = matches[:0]
		for _, l := range lines {
			if search == "" || strings.Contains(strings.ToLower(l.Text), search) {
				matches = append(matches, l)
			}
		}
		return emit(matches)
	})
}

// streamLog answers with the window that begins at "from", the one that ends at "before", or else
// the last one and then what follows it. With "resume", it only follows.
func streamLog(v *visit) (*page, error) {
	position, resuming := v.logPosition("resume")
	_, forward := v.logPosition("from")
	_, backward := v.logPosition("before")
	var window logRecord
	var err error
	switch {
	case forward:
		window, err = v.firstLines()
	case !resuming:
		window, position, err = v.lastLines()
	}
	if err != nil {
		v.refuseAction(err)
		return nil, nil
	}
	v.w.Header().Set("Content-Type", "application/x-ndjson")
	v.w.Header().Set("X-Accel-Buffering", "no")
	if err = v.send(window); err == nil && !forward && !backward {
		err = v.readLog(api.LogQuery{From: position, Follow: true}, func(lines []job.LogLine) error {
			if len(lines) == 0 {
				return nil
			}
			return v.send(logRecord{Lines: v.appendShown(nil, lines)})
		})
	}
	if err == nil {
		_ = v.send(logRecord{End: true}) // it fails if the visitor has gone
	}
	return nil, nil
}

func (v *visit) send(record logRecord) error {
	control := http.NewResponseController(v.w)
	_ = control.SetWriteDeadline(time.Now().Add(streamTimeout)) // only a recorder has no deadlines
	return errors.Join(json.NewEncoder(v.w).Encode(record), control.Flush())
}

func (v *visit) appendShown(to, lines []job.LogLine) []job.LogLine {
	for _, l := range lines {
		if l.Level == subjects.LevelNotice {
			l.Text = v.lang.Note(l.Text)
		}
		l.Text = v.lang.CutMark(job.Cut(l.Text, shownBytes))
		to = append(to, l)
	}
	return to
}

func (v *visit) firstLines() (window logRecord, err error) {
	from, _ := v.logPosition("from")
	window.Earlier = from != api.LogPosition{}
	err = v.readLog(api.LogQuery{From: from}, func(lines []job.LogLine) error {
		if window.Lines = v.appendShown(window.Lines, lines); len(window.Lines) > windowLines {
			window.Lines, window.Later = window.Lines[:windowLines], true
			return errWindowFull
		}
		return nil
	})
	if window.Later {
		return window, nil
	}
	return window, err
}

// lastLines also says from where to follow. That is no later than the first attempt that was under
// way, because the attempts after it are read again once it has ended.
func (v *visit) lastLines() (window logRecord, next api.LogPosition, err error) {
	before, bounded := v.logPosition("before")
	run, err := v.service.Run(v.r.Context(), v.who, v.runID(), 0)
	if err != nil {
		return window, next, err
	}
	if !bounded && !v.form.Has("number") {
		before = firstUnfinished(run)
	}
	err = v.readLog(api.LogQuery{}, func(lines []job.LogLine) error {
		for i, l := range lines {
			if before.Attempt != 0 && (l.Attempt > before.Attempt || l.Attempt == before.Attempt && l.Line >= before.Line) {
				window.Lines, window.Later = v.appendShown(window.Lines, lines[:i]), true
				return errWindowFull
			}
		}
		if window.Lines = v.appendShown(window.Lines, lines); len(window.Lines) > 2*windowLines {
			window.Lines = append(window.Lines[:0], window.Lines[len(window.Lines)-windowLines-1:]...)
		}
		return nil
	})
	if window.Later {
		window.Later, err = bounded, nil
	}
	if n := len(window.Lines); n > 0 {
		next, window.Earlier, window.Lines = api.After(window.Lines[n-1]), n > windowLines, window.Lines[max(n-windowLines, 0):]
	}
	return window, next, err
}

// firstUnfinished is the position after the first attempt that may still write, or zero for a run that has ended.
func firstUnfinished(run *job.Run) (p api.LogPosition) {
	for _, a := range run.Attempts {
		if !a.Status.Ended() && (p.Attempt == 0 || a.ID < p.Attempt) {
			p.Attempt = a.ID + 1
		}
	}
	return p
}

func downloadLog(v *visit) (*page, error) {
	if _, err := v.service.Run(v.ctx, v.who, v.runID(), 0); err != nil {
		return nil, err
	}
	v.w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	v.w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="run-%d.log"`, v.runID()))
	out, control := bufio.NewWriterSize(v.w, 64<<10), http.NewResponseController(v.w)
	err := v.readLog(api.LogQuery{}, func(lines []job.LogLine) error {
		_ = control.SetWriteDeadline(time.Now().Add(streamTimeout)) // only a recorder has no deadlines
		for _, l := range lines {
			fmt.Fprintf(out, "%s shard=%d attempt=%d %s %s\n", l.At.In(v.zone).Format("2006-01-02T15:04:05.000Z07:00"), l.Shard, l.Number, l.Level, l.Text)
		}
		return out.Flush()
	})
	if err != nil {
		panic(http.ErrAbortHandler) // so that the browser does not take a part for the whole
	}
	return nil, nil
}
