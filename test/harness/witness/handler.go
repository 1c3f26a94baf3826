package witness

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/worker"
)

// Params say what the handler does, in the order of the fields. With none it succeeds at once.
type Params struct {
	// Tag is only noted.
	Tag string `json:"tag,omitempty"`
	// Deaf makes the handler ignore its context.
	Deaf bool `json:"deaf,omitempty"`

	// Lines is how many lines to log, as "line 1" and so on, each followed by Padding bytes and a LinePause.
	Lines     int          `json:"lines,omitempty"`
	Padding   int          `json:"padding,omitempty"`
	LinePause job.Duration `json:"line_pause,omitempty"`
	// Progress is reported as a message.
	Progress string       `json:"progress,omitempty"`
	Sleep    job.Duration `json:"sleep,omitempty"`
	// Gate makes the handler wait until the gate of this name is open.
	Gate   string          `json:"gate,omitempty"`
	Output json.RawMessage `json:"output,omitempty"`
	Fail   *Failure        `json:"fail,omitempty"`
}

// JSON is the parameters as a job or a trigger takes them.
func (p Params) JSON() json.RawMessage {
	data, err := json.Marshal(p)
	if err != nil {
		panic(err)
	}
	return data
}

// Failure says when and how the handler fails. The zero value is always, with a short error.
type Failure struct {
	Attempts []int `json:"attempts,omitempty"` // only these
	Shards   []int `json:"shards,omitempty"`   // only these
	// Until names a gate. Once that is open, the handler fails no more.
	Until string `json:"until,omitempty"`

	Panic      bool         `json:"panic,omitempty"`
	Permanent  bool         `json:"permanent,omitempty"`
	RetryAfter job.Duration `json:"retry_after,omitempty"`
	// Bytes makes the error at least this long, by repeating Awkward.
	Bytes int `json:"bytes,omitempty"`
}

// Awkward is text that breaks careless quoting and encoding.
const Awkward = `"quoted" \back\ <script>&amp; 🙂 ` + "\x00\x1b[31m \xff\xfe\n"

// Handler notes each call in the witness of a folder, under the name of a worker.
type Handler struct {
	dir, worker string
	file        *os.File
}

// Open opens the witness of a folder for as long as the process lasts.
func Open(dir, worker string) (*Handler, error) {
	file, err := os.OpenFile(filepath.Join(dir, File), os.O_WRONLY|os.O_APPEND, 0)
	return &Handler{dir: dir, worker: worker, file: file}, err
}

// Handle is the function to give to [worker.Func].
func (h *Handler) Handle(ctx context.Context, run *worker.Run[Params]) error {
	l := line{Call: rand.Text(), Execution: Execution{
		App: run.App, Job: run.Job, Revision: run.Revision, ScheduledAt: run.ScheduledAt, Run: run.ID, Attempt: run.Attempt,
		Shard: run.Shard.Index, Shards: run.Shard.Total, Fence: run.Fence, Key: run.IdempotencyKey(),
		Parent: run.Parent, Input: run.Input, Tag: run.Params.Tag, Worker: h.worker, PID: os.Getpid(), Start: time.Now(),
	}}
	h.note(&l)
	l.Failed = true // stands after a panic
	defer func() {
		if l.End = time.Now(); ctx.Err() != nil {
			l.Stopped = context.Cause(ctx).Error()
		}
		h.note(&l)
	}()
	err := h.act(ctx, run)
	l.Failed = err != nil
	return err
}

func (h *Handler) note(l *line) {
	if err := json.NewEncoder(h.file).Encode(l); err != nil { // one write, so lines do not mix
		fmt.Fprintln(os.Stderr, "fatal error: cannot write the witness:", err)
		os.Exit(2)
	}
}

func (h *Handler) act(ctx context.Context, run *worker.Run[Params]) error {
	p := run.Params
	if p.Deaf {
		ctx = context.WithoutCancel(ctx)
	}
	for i := range p.Lines {
		run.Log.Info(fmt.Sprintf("line %d%s", i+1, strings.Repeat(".", p.Padding)))
		sleep(ctx, p.LinePause.Std())
	}
	if p.Progress != "" {
		run.Progress(1, 2, p.Progress)
	}
	sleep(ctx, p.Sleep.Std())
	for p.Gate != "" && !h.isOpen(p.Gate) && ctx.Err() == nil {
		sleep(ctx, 20*time.Millisecond)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if p.Output != nil {
		if err := run.SetOutput(p.Output); err != nil {
			return err
		}
	}
	if f := p.Fail; f != nil && among(f.Attempts, run.Attempt) && among(f.Shards, run.Shard.Index) && (f.Until == "" || !h.isOpen(f.Until)) {
		return f.err()
	}
	return nil
}

func (h *Handler) isOpen(gate string) bool {
	_, err := os.Stat(GatePath(h.dir, gate))
	return err == nil
}

func (f *Failure) err() error {
	err := errors.New("failed as asked" + strings.Repeat(Awkward, (f.Bytes+len(Awkward)-1)/len(Awkward)))
	switch {
	case f.Panic:
		panic(err)
	case f.Permanent:
		return worker.Permanent(err)
	case f.RetryAfter > 0:
		return worker.RetryAfter(err, f.RetryAfter.Std())
	default:
		return err
	}
}

func among(only []int, n int) bool { return len(only) == 0 || slices.Contains(only, n) }

func sleep(ctx context.Context, d time.Duration) {
	if d > 0 {
		select {
		case <-ctx.Done():
		case <-time.After(d):
		}
	}
}
