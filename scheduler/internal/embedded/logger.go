package embedded

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"go.uber.org/zap"
)

// logger passes the server's log to zap. Notices tell that all is well, so they are for debugging.
type logger struct {
	*zap.SugaredLogger

	mu      sync.Mutex
	running bool
	fatal   error
}

func newLogger(log *zap.Logger) *logger {
	// A stack would show this adapter, not the cause.
	return &logger{SugaredLogger: log.Named("nats").WithOptions(zap.WithCaller(false), zap.AddStacktrace(zap.FatalLevel)).Sugar()}
}

func (l *logger) Noticef(format string, args ...any) { l.Debugf(format, args...) }
func (l *logger) Tracef(string, ...any)              {}

// routine holds the warnings that every start or stop of a cluster's member brings.
var routine = regexp.MustCompile(`^(Waiting for routing|JetStream has not established contact|Metalayer blocking snapshot|Failed to install snapshot .* store is closed)`)

func (l *logger) Warnf(format string, args ...any) {
	if message := fmt.Sprintf(format, args...); routine.MatchString(message) {
		l.Debug(message)
	} else {
		l.Warn(message)
	}
}

// Errorf makes a warning of a refused client, which is no fault of the server's. It is routine that
// a member does not know the accounts of another, and the scheduler reports members that are away.
func (l *logger) Errorf(format string, args ...any) {
	switch message := fmt.Sprintf(format, args...); {
	case strings.Contains(message, "Unknown account"), strings.Contains(message, "Error trying to connect to route"):
		l.Debug(message)
	case strings.Contains(message, "TLS route handshake error") && strings.Contains(message, "certificate"):
		l.Warn("refused a member of the cluster: check that all have the same secret: " + message)
	case strings.Contains(message, "authentication error"), strings.Contains(message, " Violation"):
		l.Warn(message)
	default:
		l.Error(message)
	}
}

// Fatalf never ends the process. During the start it is how the server says that it failed.
func (l *logger) Fatalf(format string, args ...any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.running {
		l.Errorf(format, args...)
	} else if l.fatal == nil {
		l.fatal = fmt.Errorf(format, args...)
	}
}

// started returns what the start failed of, if anything.
func (l *logger) started() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.running = true
	return l.fatal
}
