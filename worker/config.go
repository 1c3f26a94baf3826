package worker

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/nats-io/nats.go"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/jetjob/jetjob/subjects/job"
)

// What the zero values of a Config stand for.
const (
	DefaultSlots     = 1024
	DefaultDrain     = 30 * time.Second
	DefaultGrace     = 15 * time.Second
	DefaultIdle      = 90 * time.Second
	DefaultLogBuffer = 64 << 20
)

// Config describes a worker. Only App is required.
type Config struct {
	// URL is the address of NATS, or several with commas between. Default nats://127.0.0.1:4222.
	URL string
	// App is the app whose jobs the worker runs.
	App string
	// Token is the app's worker credential, from `jetjob app token`.
	Token string

	// Name is how people and jobs refer to the worker. Default: the host's name.
	Name string
	// Labels are matched against those that a job asks for.
	Labels map[string]string
	// Slots is how many attempts may run at once. Default 1,024.
	Slots int

	// JobsVersion orders deploys for the jobs that handlers [Declare]. A higher one wins, even with a
	// definition that the job has had before, and a lower one changes nothing. Optional.
	JobsVersion int64

	// Drain is how long running attempts may go on once the worker is told to stop. Default 30 s.
	Drain time.Duration
	// Grace is how long a handler has to return once its context is cancelled. After that it is
	// flagged as stuck, and a worker that is stopping no longer waits for it. Default 15 s.
	Grace time.Duration
	// Idle is how long the state of a handler or a job is kept unused. Default 90 s.
	Idle time.Duration
	// LogBuffer is how many bytes of the attempts' logs may wait to be stored. Default 64 MiB.
	LogBuffer int

	// Middleware wraps every handler. The first is the outermost.
	Middleware []Middleware
	// Logger takes the worker's own messages, not those of runs. Default: warnings to standard error.
	Logger *zap.Logger

	// NATSOptions are applied after the worker's own, as for TLS or a credentials file.
	NATSOptions []nats.Option
	// Conn stands in for URL, Token and NATSOptions. The worker neither closes it nor changes its
	// callbacks. Open it with nats.MaxReconnects(-1): the worker stops if it closes.
	Conn *nats.Conn
}

func (c Config) withDefaults(host string) Config {
	c.Name = cmp.Or(c.Name, host, "worker")
	c.Labels = maps.Clone(c.Labels)
	c.Slots = cmp.Or(c.Slots, DefaultSlots)
	c.Drain = cmp.Or(c.Drain, DefaultDrain)
	c.Grace = cmp.Or(c.Grace, DefaultGrace)
	c.Idle = cmp.Or(c.Idle, DefaultIdle)
	c.LogBuffer = cmp.Or(c.LogBuffer, DefaultLogBuffer)
	if c.Logger == nil {
		encoder := zapcore.NewConsoleEncoder(zap.NewDevelopmentEncoderConfig())
		c.Logger = zap.New(zapcore.NewCore(encoder, zapcore.Lock(os.Stderr), zap.WarnLevel))
	}
	return c
}

func (c Config) validate() error {
	if err := job.ValidateName(c.App); err != nil {
		return fmt.Errorf("the worker's app %w", err)
	}
	switch {
	case c.Slots < 0, c.Drain < 0, c.Grace < 0, c.Idle < 0, c.LogBuffer < 0:
		return errors.New("slots, drain, grace, idle and log buffer cannot be negative: leave one zero for its default")
	case c.JobsVersion < 0:
		return errors.New("the jobs' version cannot be negative")
	case c.Conn != nil && (c.URL != "" || c.Token != "" || len(c.NATSOptions) > 0):
		return errors.New("set either Conn, or URL, Token and NATSOptions")
	case len(c.Labels) > job.MaxListLength:
		return fmt.Errorf("there are %d labels, and the limit is %d", len(c.Labels), job.MaxListLength)
	}
	problems := []error{checkLabel("worker name", c.Name)}
	for key, value := range c.Labels {
		problems = append(problems, checkLabel("label", key))
		if value != "" {
			problems = append(problems, checkLabel("label value", value))
		}
	}
	for i, middleware := range c.Middleware {
		if middleware == nil {
			problems = append(problems, fmt.Errorf("middleware %d is nil", i))
		}
	}
	return errors.Join(problems...)
}

// checkLabel refuses what no job could refer to.
func checkLabel(what, text string) error {
	unprintable := func(r rune) bool { return !unicode.IsPrint(r) }
	if text == "" || len(text) > job.MaxLabelLength || text != strings.TrimSpace(text) ||
		!utf8.ValidString(text) || strings.ContainsFunc(text, unprintable) {
		return fmt.Errorf("%s %q: use 1 to %d bytes of printable characters, with no blank at either end", what, job.Cut(text, 2*job.MaxLabelLength), job.MaxLabelLength)
	}
	return nil
}
